#include "base/text.h"

#include <math.h>
#include <string.h>

bool parse_real(const char *text, const char *what, double *value, GError **error) {
    if (g_regex_match_simple("^\\s*[-+]?[1-9]\\d{0,2},\\d{3}\\s*$", text, G_REGEX_RAW, 0))
        return refusal(error,
                       "%s: the comma in '%s' could mark decimals or thousands; write a "
                       "point, or leave the comma out",
                       what, text);
    g_autofree char *plain = g_strdelimit(g_strstrip(g_strdup(text)), ",", '.');
    char *end = NULL;
    const double number = g_ascii_strtod(plain, &end);
    if (end == plain || *end != '\0' || !isfinite(number))
        return refusal(error, "%s must be a finite number, not '%s'", what, text);
    *value = number == 0 ? 0 : number; // No negative zero.
    return true;
}

bool parse_count(const char *text, const char *what, uint64_t max, uint64_t *value,
                 GError **error) {
    guint64 whole = 0;
    double real = 0;
    if (g_ascii_string_to_unsigned(text, 10, 0, max, &whole, NULL))
        *value = whole;
    else if (parse_real(text, what, &real, NULL) && real == floor(real) && real >= 0 &&
             real <= fmin((double)max, 0x1p53))
        *value = (uint64_t)real;
    else
        return refusal(error, "%s must be a whole number from 0 to %" G_GUINT64_FORMAT ", not '%s'",
                       what, max, text);
    return true;
}

bool parse_box(const char *text, const char *what, KsBox *box, GError **error) {
    const double max_coordinate = 1e8;
    g_auto(GStrv) parts = g_strsplit_set(text, ",;", 0);
    double numbers[4] = {0};
    bool ok = g_strv_length(parts) == G_N_ELEMENTS(numbers);
    for (size_t i = 0; ok && i < G_N_ELEMENTS(numbers); i++)
        ok = parse_real(parts[i], what, &numbers[i], NULL) && fabs(numbers[i]) <= max_coordinate;
    if (!ok && !names_match(text, "none"))
        return refusal(error,
                       "%s must be X,Y,W,H (the top left corner and the size, in pixels) or "
                       "none, not '%s'",
                       what, text);
    if (ok && fmin(numbers[2], numbers[3]) < 1)
        return refusal(error, "%s must be at least a pixel wide and high, not '%s'", what, text);
    *box = (KsBox){(int32_t)round(numbers[0]), (int32_t)round(numbers[1]),
                   (int32_t)round(numbers[2]), (int32_t)round(numbers[3])};
    return true;
}

ShortString format_box(KsBox box) {
    ShortString result = {"none"};
    if (box.width > 0)
        g_snprintf(result.text, sizeof result.text, "%d,%d,%d,%d", box.x, box.y, box.width,
                   box.height);
    return result;
}

ShortString short_string(const char *text) {
    ShortString result;
    g_strlcpy(result.text, text, sizeof result.text);
    return result;
}

ShortString format_exact(double value) {
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    ShortString result;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(result.text, sizeof result.text, formats[i], value),
                           NULL) == value)
            break;
    return result;
}

ShortString format_count(uint64_t value) {
    ShortString result;
    g_snprintf(result.text, sizeof result.text, "%" G_GUINT64_FORMAT, value);
    return result;
}

ShortString format_rounded(double value) {
    ShortString result;
    const double size = fabs(value);
    if (size < 999.5) {
        const int decimals = value == floor(value) ? 0 : (int)fmin(9, 2 - floor(log10(size)));
        char format[16];
        g_snprintf(format, sizeof format, "%%.%df", decimals);
        g_ascii_formatd(result.text, sizeof result.text, format, value);
        return result;
    }
    g_autoptr(GString) digits = g_string_new(NULL);
    g_string_printf(digits, "%.0f", size);
    for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
        g_string_insert_c(digits, at, ',');
    g_snprintf(result.text, sizeof result.text, "%s%s", value < 0 ? "-" : "", digits->str);
    return result;
}

ShortString count_text(uint64_t value) {
    return format_rounded((double)value);
}

// Formats a number, and strips the plus sign and leading zeros from its exponent.
static ShortString with_short_exponent(const char *format, double value) {
    ShortString result;
    char *exponent = strchr(g_ascii_formatd(result.text, sizeof result.text, format, value), 'e');
    if (exponent)
        g_snprintf(exponent, 8, "e%d", (int)g_ascii_strtoll(exponent + 1, NULL, 10));
    return result;
}

ShortString format_six_digits(double value) {
    return with_short_exponent("%.6g", value);
}

ShortString format_to_fit(const char *text, double value, size_t room) {
    ShortString fitted = short_string(text);
    for (int decimals = 3; strlen(fitted.text) > room && decimals >= 0 && value != floor(value);
         decimals--) {
        g_ascii_formatd(fitted.text, sizeof fitted.text,
                        (char[]){'%', '.', (char)('0' + decimals), 'f', '\0'}, value);
        char *first_digit = fitted.text + (value < 0);
        if (g_str_has_prefix(first_digit, "0.") && strlen(fitted.text) == room + 1)
            memmove(first_digit, first_digit + 1, strlen(first_digit));
    }
    if (strlen(fitted.text) > room && isfinite(value))
        fitted = format_power(value);
    return strlen(fitted.text) <= room ? fitted : short_string("");
}

ShortString format_power(double value) {
    return with_short_exponent("%.0e", value);
}

ShortString format_brief(double value) {
    const double size = fabs(value);
    if (isnan(value))
        return (ShortString){"NaN"};
    return with_short_exponent(size >= 999.5 && size < 1e5 ? "%.0f"
                               : size > 0 && size < 0.01   ? "%.1e"
                                                           : "%.3g",
                               value);
}

ShortString format_four_digits(double value) {
    const double size = fabs(value);
    if (isnan(value))
        return (ShortString){"NaN"};
    return with_short_exponent(size >= 9999.5 && size < 1e7 ? "%.0f"
                               : size > 0 && size < 1e-3    ? "%.3e"
                                                            : "%.4g",
                               value);
}

ShortString format_clock(double seconds) {
    const int64_t tenths = (int64_t)fmin(fmax(10 * seconds + 1e-6, 0), 1e10);
    const int whole = (int)(tenths / 10);
    ShortString result;
    if (whole >= 3600)
        g_snprintf(result.text, sizeof result.text, "%d:%02d:%02d", whole / 3600, whole / 60 % 60,
                   whole % 60);
    else
        g_snprintf(result.text, sizeof result.text, "%d:%02d.%d", whole / 60, whole % 60,
                   (int)(tenths % 10));
    return result;
}

ShortString format_bytes(double bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1024;
    ShortString result;
    g_snprintf(result.text, sizeof result.text, "%s %s", format_rounded(bytes).text, units[unit]);
    return result;
}

size_t byte_order_mark_size(const char *text, size_t size) {
    static const char mark[] = "\xEF\xBB\xBF";
    return size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

GStrv split_words(const char *text) {
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    return g_regex_split_simple("[ \\t\\r\\n]+", trimmed, G_REGEX_RAW, 0);
}

static char fold_letter(char letter) {
    return (char)(letter == '-' ? '_' : g_ascii_tolower(letter));
}

bool names_match(const char *a, const char *b) {
    while (*a != '\0' && fold_letter(*a) == fold_letter(*b)) {
        a++;
        b++;
    }
    return *a == '\0' && *b == '\0';
}

const char *names_at(Names names, size_t index) {
    return *(const char *const *)((const char *)names.rows + index * names.stride);
}

char *names_join(Names names) {
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < names.count; i++)
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", names_at(names, i));
    return g_string_free(list, FALSE);
}

int names_find(Names names, const char *name, const char *what, GError **error) {
    for (size_t i = 0; i < names.count; i++)
        if (names_match(names_at(names, i), name))
            return (int)i;
    g_autofree char *valid = names_join(names);
    (void)refusal(error, "unknown %s '%s'; choose from: %s", what, name, valid);
    return -1;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GStrv names_sorted(GPtrArray *names) {
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

char *format_duration(double seconds) {
    if (seconds >= 999.5e-6)
        return g_strdup_printf("%.*f ms", seconds < 99.5e-3, 1e3 * seconds);
    return g_strdup_printf("%.*f µs", seconds < 9.95e-6, 1e6 * seconds);
}

ShortString format_rate(double rate) {
    return rate >= 0.01 ? format_rounded(rate) : rate > 0 ? format_power(rate) : (ShortString){"–"};
}

char *shell_quote_if_needed(const char *text) {
    return g_regex_match_simple("^[\\w./+-]+\\z", text, G_REGEX_RAW, 0) ? g_strdup(text)
                                                                        : g_shell_quote(text);
}

bool parse_non_negative(const char *text, const char *what, double *value, GError **error) {
    return parse_real(text, what, value, error) &&
           (*value >= 0 || refusal(error, "%s must be 0 or more, not %s", what, text));
}

char *unquoted(char *text) {
    const size_t length = strlen(g_strstrip(text));
    if (length < 2 || !strchr("\"'", text[0]) || strchr(text + 1, text[0]) != text + length - 1)
        return text;
    text[length - 1] = '\0';
    return memmove(text, text + 1, length - 1);
}

const char *plural_ending(const char *noun, double count) {
    return count == 1                                                    ? ""
           : g_str_has_suffix(noun, "s") || g_str_has_suffix(noun, "ch") ? "es"
                                                                         : "s";
}
