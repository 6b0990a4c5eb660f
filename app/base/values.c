#include "base/values.h"

#include <float.h>
#include <math.h>
#include <string.h>

// Each type of number, as X(its KsType, its C type).
// clang-format off
#define INTEGERS(X) \
    X(KS_I8, int8_t) X(KS_U8, uint8_t) X(KS_I16, int16_t) X(KS_U16, uint16_t) \
    X(KS_I32, int32_t) X(KS_U32, uint32_t) X(KS_I64, int64_t) X(KS_U64, uint64_t)
#define NUMBERS(X) INTEGERS(X) X(KS_F32, float) X(KS_F64, double)
// clang-format on

bool type_is_float(KsType type) {
    return type == KS_F32 || type == KS_F64;
}

size_t shape_count(KsShape shape) {
    size_t count = 1;
    for (size_t axis = 0; axis < shape.rank; axis++)
        count *= shape.size[axis];
    return count;
}

bool shapes_equal(KsShape a, KsShape b) {
    return a.rank == b.rank && memcmp(a.size, b.size, a.rank * sizeof *a.size) == 0;
}

ShortString shape_index_text(KsShape shape, size_t index) {
    g_autoptr(GString) text = g_string_new("]");
    for (size_t axis = shape.rank; axis-- > 0; index /= shape.size[axis]) {
        g_autofree char *part =
            g_strdup_printf("%s%zu", axis ? ", " : "[", index % shape.size[axis]);
        g_string_prepend(text, part);
    }
    ShortString result;
    g_strlcpy(result.text, text->str, sizeof result.text);
    return result;
}

size_t values_bit(Values values, size_t index) {
    if (values.type != KS_BITS)
        return 8 * index * type_size(values.type);
    const size_t last = values.shape.rank - 1;
    const size_t row = values.shape.size[last];
    return 8 * (index / row) * shape_as_stored(KS_BITS, values.shape).size[last] + index % row;
}

double values_at(Values values, size_t index) {
    switch (values.type) {
#define READ(name, type) \
    case name:           \
        return (double)((const type *)values.data)[index];
        NUMBERS(READ)
    default: {
        const size_t bit = values_bit(values, index);
        return ((const uint8_t *)values.data)[bit / 8] >> bit % 8 & 1;
    }
    }
}

ShortString values_text(Values values, size_t index) {
    const double value = values_at(values, index);
    ShortString result = {"NaN"};
    if (values.type == KS_I64)
        g_snprintf(result.text, sizeof result.text, "%" G_GINT64_FORMAT,
                   ((const int64_t *)values.data)[index]);
    else if (values.type == KS_U64)
        g_snprintf(result.text, sizeof result.text, "%" G_GUINT64_FORMAT,
                   ((const uint64_t *)values.data)[index]);
    else if (values.type != KS_F32 && !isnan(value))
        result = format_exact(value);
    static const char *const formats[] = {"%.6g", "%.7g", "%.8g", "%.9g"};
    for (size_t i = 0; values.type == KS_F32 && !isnan(value) && i < G_N_ELEMENTS(formats); i++)
        if ((float)g_ascii_strtod(
                g_ascii_formatd(result.text, sizeof result.text, formats[i], value), NULL) ==
            (float)value)
            break;
    return result;
}

void number_store(KsType type, double number, void *element) {
    const bool is_signed = type == KS_I8 || type == KS_I16 || type == KS_I32 || type == KS_I64;
    const double end = ldexp(1, 8 * (int)type_size(type) - is_signed);
    if (!type_is_float(type))
        number = isnan(number) ? 0 : CLAMP(number, is_signed ? -end : 0, nextafter(end, 0));
    switch (type) {
        // NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type.
#define WRITE(name, type)                \
    case name:                           \
        *(type *)element = (type)number; \
        break;
        // NOLINTEND(bugprone-macro-parentheses)
        NUMBERS(WRITE)
    default:
        break;
    }
}

// Returns the mean magnitude, without sentinels such as 1e9 or FLT_MAX: huge values that are many
// powers of two above all the rest.
static double typical_magnitude(Values values) {
    enum { MIN_SENTINEL_EXPONENT = 24, SENTINEL_GAP = 12 };
    const size_t count = shape_count(values.shape);
    double partial_means[DBL_MAX_EXP] = {0}; // Each binary exponent's part of the mean.
    int last_exponent = DBL_MAX_EXP;
    for (size_t i = 0; i < count; i++) {
        const double size = fabs(values_at(values, i));
        const int exponent = size >= 2 && isfinite(size) ? ilogb(size) : 0;
        partial_means[exponent] += isfinite(size) ? size / (double)count : 0;
        last_exponent = MIN(last_exponent, exponent);
    }
    double mean = 0;
    for (int exponent = last_exponent; exponent < DBL_MAX_EXP; exponent++) {
        if (exponent >= MIN_SENTINEL_EXPONENT && exponent - last_exponent > SENTINEL_GAP)
            break;
        mean += partial_means[exponent];
        last_exponent = partial_means[exponent] > 0 ? exponent : last_exponent;
    }
    return mean;
}

static double relative_difference(double a, double b, double min_size) {
    return fabs(a - b) / fmax(min_size, fmax(fabs(a), fabs(b)));
}

static bool floats_agree(double a, double b, double tolerance, double min_size, bool allow_nan) {
    if (!isfinite(a) || !isfinite(b))
        return a == b || (allow_nan && isnan(a) && isnan(b));
    return fabs(a - b) <= tolerance * fmax(min_size, fmax(fabs(a), fabs(b)));
}

bool values_agree_at(Values a, const void *b, size_t index, double tolerance, double min_size,
                     bool allow_nan) {
    const Values other = {a.type, a.shape, b};
    if (type_is_float(a.type))
        return floats_agree(values_at(a, index), values_at(other, index), tolerance, min_size,
                            allow_nan);
    if (a.type == KS_BITS)
        return values_at(a, index) == values_at(other, index);
    const size_t size = type_size(a.type);
    return memcmp((const char *)a.data + index * size, (const char *)b + index * size, size) == 0;
}

Mismatch values_compare(Values a, const void *b, double tolerance, bool allow_nan) {
    const Values other = {a.type, a.shape, b};
    const bool is_float = type_is_float(a.type);
    const size_t count = shape_count(a.shape);
    Mismatch mismatch = {0};
    if (count == 0 ||
        ((!is_float || allow_nan) && memcmp(a.data, b, (size_t)shape_bytes(a.type, a.shape)) == 0))
        return mismatch;
    mismatch.min_size = is_float ? typical_magnitude(other) : 0;
    for (size_t i = 0; i < count; i++) {
        const bool agree = values_agree_at(a, b, i, tolerance, mismatch.min_size, allow_nan);
        if (!agree && mismatch.count++ == 0)
            mismatch.first = i;
        if (!agree && is_float)
            mismatch.largest =
                fmax(mismatch.largest,
                     relative_difference(values_at(a, i), values_at(other, i), mismatch.min_size));
    }
    return mismatch;
}

ShortString mismatch_text(Mismatch mismatch, KsShape shape) {
    g_autofree char *text = g_strdup_printf(
        "%s of %s values differ%s", format_rounded((double)mismatch.count).text,
        format_rounded((double)shape_count(shape)).text, mismatch.count == 1 ? "s" : "");
    return short_string(text);
}

KsShape shape_squeezed(KsShape shape) {
    KsShape result = {0};
    for (size_t axis = 0; axis < shape.rank; axis++)
        if (shape.size[axis] != 1)
            result.size[result.rank++] = shape.size[axis];
    return result;
}

bool shape_fits(KsShape file, KsShape buffer) {
    return shapes_equal(shape_squeezed(file), shape_squeezed(buffer)) ||
           (shape_squeezed(file).rank == 1 && shape_count(file) == shape_count(buffer));
}
