#include "io/array.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/system.h"

static const struct {
    NumberKind kind;
    uint64_t max;
} ranges[] = {
    [KS_I8] = {NUMBER_SIGNED, INT8_MAX},
    [KS_U8] = {NUMBER_UNSIGNED, UINT8_MAX},
    [KS_I16] = {NUMBER_SIGNED, INT16_MAX},
    [KS_U16] = {NUMBER_UNSIGNED, UINT16_MAX},
    [KS_I32] = {NUMBER_SIGNED, INT32_MAX},
    [KS_U32] = {NUMBER_UNSIGNED, UINT32_MAX},
    [KS_I64] = {NUMBER_SIGNED, INT64_MAX},
    [KS_U64] = {NUMBER_UNSIGNED, UINT64_MAX},
    [KS_F32] = {NUMBER_REAL},
    [KS_F64] = {NUMBER_REAL},
};

static uint64_t max_negative_magnitude(KsType type) {
    return ranges[type].kind == NUMBER_SIGNED ? ranges[type].max + 1 : 0;
}

static bool store_integer(Value value, KsType type, void *values, size_t index) {
    if (!value.is_integer) {
        const double size = fabs(value.real);
        if (!(size < 0x1p64) || size != (double)(uint64_t)size)
            return false;
        value = (Value){.negative = value.real < 0, .magnitude = (uint64_t)size};
    }
    if (value.magnitude > (value.negative ? max_negative_magnitude(type) : ranges[type].max))
        return false;
    const uint64_t bits = value.negative ? -value.magnitude : value.magnitude;
    if (ranges[type].max <= UINT8_MAX)
        ((uint8_t *)values)[index] = (uint8_t)bits;
    else if (ranges[type].max <= UINT16_MAX)
        ((uint16_t *)values)[index] = (uint16_t)bits;
    else if (ranges[type].max <= UINT32_MAX)
        ((uint32_t *)values)[index] = (uint32_t)bits;
    else
        ((uint64_t *)values)[index] = bits;
    return true;
}

bool value_store(Value value, KsType type, void *values, size_t index) {
    const int sign = value.negative ? -1 : 1;
    if (type == KS_F64) {
        ((double *)values)[index] = value.is_integer ? sign * (double)value.magnitude : value.real;
        return true;
    }
    if (type == KS_F32) {
        const float real =
            value.is_integer ? (float)sign * (float)value.magnitude : (float)value.real;
        ((float *)values)[index] = real;
        return !isinf(real) || isinf(value.real);
    }
    return store_integer(value, type, values, index);
}

bool refuse_value(const char *text, size_t index, KsShape shape, KsType type, GError **error) {
    const ShortString coordinates = shape_index_text(shape, index);
    if (type_is_float(type))
        return refusal(error, "the value at %s is %s, which is too large for a %s; scale it down",
                       coordinates.text, text, type_name(type));
    return refusal(error,
                   "the value at %s is %s, but the type %s holds whole numbers from %s%" PRIu64
                   " to %" PRIu64 "; round or scale the values",
                   coordinates.text, text, type_name(type),
                   max_negative_magnitude(type) > 0 ? "-" : "", max_negative_magnitude(type),
                   ranges[type].max);
}

static uint64_t load_bits(const uint8_t *from, size_t size, bool swapped) {
    union {
        uint16_t two;
        uint32_t four;
        uint64_t eight;
    } bits;
    switch (size) {
    case 1:
        return *from;
    case 2:
        memcpy(&bits, from, 2);
        return swapped ? GUINT16_SWAP_LE_BE(bits.two) : bits.two;
    case 4:
        memcpy(&bits, from, 4);
        return swapped ? GUINT32_SWAP_LE_BE(bits.four) : bits.four;
    default:
        memcpy(&bits, from, 8);
        return swapped ? GUINT64_SWAP_LE_BE(bits.eight) : bits.eight;
    }
}

// Decodes a half-precision float: a sign, 5 bits of exponent and 10 of fraction.
static double half_from_bits(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    const double size = exponent == 31  ? (fraction > 0 ? NAN : INFINITY)
                        : exponent == 0 ? ldexp(fraction, -24)
                                        : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

static double real_from_bits(uint64_t bits, size_t size) {
    const union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double real;
    } wide = {bits};
    return size == 2 ? half_from_bits(bits) : size == 4 ? narrow.real : wide.real;
}

static Value load_value(const uint8_t *from, const Storage *storage) {
    const uint64_t bits = load_bits(from, storage->size, storage->swapped);
    const uint64_t sign_bit = (uint64_t)1 << (8 * storage->size - 1);
    if (storage->kind == NUMBER_REAL)
        return (Value){.real = real_from_bits(bits, storage->size)};
    if (storage->full_scale > 0)
        return (Value){.real = (double)bits / storage->full_scale};
    if (storage->kind == NUMBER_SIGNED && bits >= sign_bit)
        return (Value){.is_integer = true, .negative = true, .magnitude = 2 * sign_bit - bits};
    return (Value){.is_integer = true,
                   .magnitude = storage->kind == NUMBER_BOOL ? bits != 0 : bits};
}

static ShortString format_value(Value value) {
    if (!value.is_integer)
        return format_exact(isnan(value.real) ? NAN : value.real); // Not "-nan".
    ShortString result;
    g_snprintf(result.text, sizeof result.text, "%s%" PRIu64, value.negative ? "-" : "",
               value.magnitude);
    return result;
}

// Returns the offset of a row's first number. Rows run along the last axis, in row-major order.
static size_t row_offset(const Storage *storage, size_t row) {
    size_t offset = 0;
    for (size_t axis = storage->shape.rank - 1; axis-- > 0; row /= storage->shape.size[axis])
        offset += row % storage->shape.size[axis] * storage->strides[axis];
    return offset;
}

// Whether value_store() keeps every digit of a value that it accepts. A long double holds any
// 64-bit integer.
static bool is_stored_exactly(Value value, KsType type) {
    const long double exact = value.is_integer ? (long double)value.magnitude : value.real;
    return !type_is_float(type) || isnan(exact) ||
           exact == (type == KS_F32 ? (double)(float)exact : (double)exact);
}

static bool convert(const uint8_t *data, const Storage *storage, KsType type, void *values,
                    bool *is_rounded, GError **error) {
    const KsShape shape = storage->shape;
    const size_t count = (size_t)shape_bytes(KS_U8, shape), last = shape.rank - 1;
    for (size_t row = 0, index = 0; index < count; row++) {
        size_t offset = row_offset(storage, row);
        for (size_t i = 0; i < shape.size[last]; i++, index++, offset += storage->strides[last]) {
            const Value value = load_value(data + offset * storage->size, storage);
            if (!value_store(value, type, values, index))
                return refuse_value(format_value(value).text, index, shape, type, error);
            *is_rounded = *is_rounded || !is_stored_exactly(value, type);
        }
    }
    return true;
}

static bool needs_no_conversion(const void *data, const Storage *storage, KsType type) {
    size_t stride = 1;
    for (size_t axis = storage->shape.rank; axis-- > 0; stride *= storage->shape.size[axis])
        if (storage->shape.size[axis] > 1 && storage->strides[axis] != stride)
            return false;
    return storage->kind == ranges[type].kind && storage->size == type_size(type) &&
           !storage->swapped && (uintptr_t)data % storage->size == 0;
}

Array *array_convert(GBytes *data, const Storage *storage, KsType type, GError **error) {
    const uint8_t *from = g_bytes_get_data(data, NULL);
    if (needs_no_conversion(from, storage, type))
        return array_new(type, storage->shape, g_bytes_ref(data));
    const double size = shape_bytes(type, storage->shape);
    if (!check_array_memory(size, error))
        return NULL;
    g_autofree void *values = g_malloc((size_t)size);
    bool is_rounded = false;
    if (!convert(from, storage, type, values, &is_rounded, error))
        return NULL;
    Array *array =
        array_new(type, storage->shape, g_bytes_new_take(g_steal_pointer(&values), (size_t)size));
    array->is_rounded = is_rounded;
    return array;
}

Array *array_new(KsType type, KsShape shape, GBytes *values) {
    Array *array = g_new(Array, 1);
    *array = (Array){type, shape, values};
    return array;
}

void array_free(Array *array) {
    g_bytes_unref(array->values);
    g_free(array);
}

bool check_array_memory(double bytes, GError **error) {
    return bytes < memory_available() ||
           refusal(error, "it needs %s of memory, which is more than is free; use a smaller one",
                   format_bytes(bytes).text);
}
