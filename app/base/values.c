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
    ShortString word;
    g_strlcpy(word.text, text->str, sizeof word.text);
    return word;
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
    ShortString word = {"NaN"};
    if (values.type == KS_I64)
        g_snprintf(word.text, sizeof word.text, "%" G_GINT64_FORMAT,
                   ((const int64_t *)values.data)[index]);
    else if (values.type == KS_U64)
        g_snprintf(word.text, sizeof word.text, "%" G_GUINT64_FORMAT,
                   ((const uint64_t *)values.data)[index]);
    else if (values.type != KS_F32 && !isnan(value))
        word = format_exact(value);
    static const char *const formats[] = {"%.6g", "%.7g", "%.8g", "%.9g"};
    for (size_t i = 0; values.type == KS_F32 && !isnan(value) && i < G_N_ELEMENTS(formats); i++)
        if ((float)g_ascii_strtod(g_ascii_formatd(word.text, sizeof word.text, formats[i], value),
                                  NULL) == (float)value)
            break;
    return word;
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

// The mean size, without markers such as 1e9 or FLT_MAX: huge values that tower over all the rest.
static double default_size(Values values) {
    enum { HUGE_POWER = 24, TOWERING_POWERS = 12 };
    const size_t count = shape_count(values.shape);
    double shares[DBL_MAX_EXP] = {0}; // Of the mean, by the power of two.
    int below = DBL_MAX_EXP;
    for (size_t i = 0; i < count; i++) {
        const double size = fabs(values_at(values, i));
        const int power = size >= 2 && isfinite(size) ? ilogb(size) : 0;
        shares[power] += isfinite(size) ? size / (double)count : 0;
        below = MIN(below, power);
    }
    double mean = 0;
    for (int power = below; power < DBL_MAX_EXP; power++) {
        if (power >= HUGE_POWER && power - below > TOWERING_POWERS)
            break;
        mean += shares[power];
        below = shares[power] > 0 ? power : below;
    }
    return mean;
}

static double relative_difference(double a, double b, double min_size) {
    return fabs(a - b) / fmax(min_size, fmax(fabs(a), fabs(b)));
}

static bool floats_agree(double a, double b, double tolerance, double min_size, bool nan_passes) {
    if (!isfinite(a) || !isfinite(b))
        return a == b || (nan_passes && isnan(a) && isnan(b));
    return fabs(a - b) <= tolerance * fmax(min_size, fmax(fabs(a), fabs(b)));
}

Mismatch values_compare(Values a, const void *b, double tolerance, bool nan_passes) {
    const Values other = {a.type, a.shape, b};
    const bool is_float = type_is_float(a.type);
    const size_t size = type_size(a.type);
    const size_t count = shape_count(a.shape);
    Mismatch found = {0};
    if (count == 0 ||
        ((!is_float || nan_passes) && memcmp(a.data, b, (size_t)shape_bytes(a.type, a.shape)) == 0))
        return found;
    found.min_size = is_float ? default_size(other) : 0;
    for (size_t i = 0; i < count; i++) {
        const bool agree = is_float ? floats_agree(values_at(a, i), values_at(other, i), tolerance,
                                                   found.min_size, nan_passes)
                           : a.type == KS_BITS ? values_at(a, i) == values_at(other, i)
                                               : memcmp((const char *)a.data + i * size,
                                                        (const char *)b + i * size, size) == 0;
        if (!agree && found.count++ == 0)
            found.first = i;
        if (!agree && is_float)
            found.largest =
                fmax(found.largest,
                     relative_difference(values_at(a, i), values_at(other, i), found.min_size));
    }
    return found;
}

ShortString mismatch_text(Mismatch mismatch, KsShape shape) {
    g_autofree char *text = g_strdup_printf(
        "%s of %s values differ%s", format_rounded((double)mismatch.count).text,
        format_rounded((double)shape_count(shape)).text, mismatch.count == 1 ? "s" : "");
    return short_string(text);
}
