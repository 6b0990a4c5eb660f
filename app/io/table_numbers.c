#include "io/table_numbers.h"

#include <math.h>
#include <string.h>

enum { GROUP_DIGITS = 3 };
enum { MAX_NUMBER_LENGTH = 400 }; // Enough for the largest double without an exponent.

static const char *const mark_names[] = {[MARK_POINT] = "point", [MARK_COMMA] = "comma"};

// The state of copying a number into the plain form that strtod takes. The copy also checks the
// syntax, since strtod alone would accept "nan", "inf" and "0x1p3".
typedef struct {
    const char *from;
    char *to;
} Copy;

static Mark mark_of(char letter) {
    return letter == '.' ? MARK_POINT : letter == ',' ? MARK_COMMA : MARK_NONE;
}

static Mark other_mark(Mark mark) {
    return mark == MARK_POINT ? MARK_COMMA : MARK_POINT;
}

static bool skip(Copy *copy, const char *text) {
    if (*copy->from != *text || strncmp(copy->from, text, strlen(text)) != 0)
        return false;
    copy->from += strlen(text);
    return true;
}

static void copy_sign(Copy *copy) {
    if (skip(copy, "-") || skip(copy, "\u2212"))
        *copy->to++ = '-';
    else
        skip(copy, "+");
}

static size_t copy_digits(Copy *copy) {
    size_t count = 0;
    for (; copy->from[count] >= '0' && copy->from[count] <= '9'; count++)
        copy->to[count] = copy->from[count];
    copy->from += count;
    copy->to += count;
    return count;
}

static size_t copy_groups(Copy *copy, const char *divider) {
    size_t groups = 0;
    for (Copy ahead = *copy; skip(&ahead, divider) && copy_digits(&ahead) == GROUP_DIGITS; groups++)
        *copy = ahead;
    return groups;
}

// Copies the groups that follow the leading digits of 1,234,567 or 1 234,5. It leaves the mark in
// 1,234 or 1.234e5 to be read as a decimal mark, unless 1,234 has the `thousands` mark.
static void copy_thousands(Copy *copy, Mark thousands, Number *number) {
    static const char *const dividers[] = {".", ",", " ", "\u00a0", "\u202f", "'", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(dividers); i++) {
        Copy ahead = *copy;
        const size_t groups = copy_groups(&ahead, dividers[i]);
        if (groups == 0)
            continue;
        const Mark mark = mark_of(*dividers[i]);
        const bool lone = mark != MARK_NONE && groups == 1 && mark_of(*ahead.from) == MARK_NONE;
        if (lone && *ahead.from != '\0')
            return;
        *number = (Number){.mark = mark, .use = lone ? USE_AMBIGUOUS : USE_THOUSANDS};
        if (!lone || mark == thousands)
            *copy = ahead;
        return;
    }
}

static bool copy_mantissa(Copy *copy, Mark thousands, Number *number) {
    const bool leading_zero = *copy->from == '0';
    const size_t whole = copy_digits(copy);
    if (whole > 0 && whole <= GROUP_DIGITS && !leading_zero)
        copy_thousands(copy, thousands, number);
    const Mark mark = mark_of(*copy->from);
    if (mark == MARK_NONE)
        return whole > 0;
    if (number->mark == MARK_NONE)
        *number = (Number){.mark = mark, .use = USE_DECIMAL};
    else if (number->mark == mark && number->use == USE_THOUSANDS)
        return false;
    copy->from++;
    *copy->to++ = '.';
    const size_t decimals = copy_digits(copy);
    // A comma at either end is more likely a separator.
    return mark == MARK_POINT ? whole + decimals > 0 : whole > 0 && decimals > 0;
}

static bool copy_number(const char *cell, Mark thousands, Number *number,
                        char plain[MAX_NUMBER_LENGTH + 1]) {
    Copy copy = {.from = cell, .to = plain};
    *number = (Number){.mark = MARK_NONE};
    if (strlen(cell) > MAX_NUMBER_LENGTH)
        return false;
    copy_sign(&copy);
    if (!copy_mantissa(&copy, thousands, number))
        return false;
    if (skip(&copy, "e") || skip(&copy, "E") ||
        (number->mark == MARK_POINT &&
         (skip(&copy, "d") || skip(&copy, "D")))) { // Fortran's, for a double.
        *copy.to++ = 'e';
        copy_sign(&copy);
        if (copy_digits(&copy) == 0)
            return false;
    }
    *copy.to = '\0';
    return *copy.from == '\0';
}

bool number_read(const char *cell, Mark thousands, Number *number) {
    char plain[MAX_NUMBER_LENGTH + 1];
    if (!copy_number(cell, thousands, number, plain))
        return false;
    number->value = g_ascii_strtod(plain, NULL);
    return true;
}

static bool append_digit(uint64_t *whole, char digit) {
    return g_uint64_checked_mul(whole, *whole, 10) &&
           g_uint64_checked_add(whole, *whole, (uint64_t)(digit - '0'));
}

bool number_read_magnitude(const char *cell, Mark thousands, uint64_t *magnitude) {
    char plain[MAX_NUMBER_LENGTH + 1];
    Number number;
    if (!copy_number(cell, thousands, &number, plain))
        return false;
    const char *digit = plain + (*plain == '-');
    const char *end = digit + strcspn(digit, "e");
    const double exponent = *end == 'e' ? g_ascii_strtod(end + 1, NULL) : 0;
    double digits_left = (double)strcspn(digit, ".e") + exponent; // Still to come before the point.
    for (*magnitude = 0; digit < end; digit++)
        if (*digit != '.' && !(digits_left-- > 0 ? append_digit(magnitude, *digit) : *digit == '0'))
            return false;
    while (*magnitude > 0 && digits_left-- > 0)
        if (!append_digit(magnitude, '0'))
            return false;
    return true;
}

bool number_read_nonfinite(const char *cell, double *value) {
    char sign = '+';
    Copy copy = {.from = cell, .to = &sign};
    copy_sign(&copy);
    if (names_match(copy.from, "nan"))
        *value = NAN;
    else if (names_match(copy.from, "inf") || names_match(copy.from, "infinity"))
        *value = sign == '-' ? -INFINITY : INFINITY;
    else
        return false;
    return true;
}

bool is_number(const char *cell) {
    Number number;
    return number_read(cell, MARK_NONE, &number);
}

static bool seen(const MarkTracker *tracker, Mark mark, MarkUse use) {
    return tracker->first[mark][use].line > 0;
}

void mark_tracker_add(MarkTracker *tracker, Number number, const Row *row, size_t column,
                      const char *name) {
    if (number.mark != MARK_NONE && !seen(tracker, number.mark, number.use))
        tracker->first[number.mark][number.use] =
            (CellLocation){row->line, column, name, cell_excerpt(row_cell(row, column))};
}

static bool marks_decimals(const MarkTracker *tracker, Mark mark) {
    return seen(tracker, mark, USE_DECIMAL) || seen(tracker, other_mark(mark), USE_THOUSANDS);
}

// Returns what the ambiguous numbers with this mark most likely mean. Semicolons as separators are
// a sign of decimal commas, because that is why spreadsheets use them.
static MarkUse likely_use(const MarkTracker *tracker, Mark mark, char separator) {
    const bool points = marks_decimals(tracker, MARK_POINT);
    const bool commas = marks_decimals(tracker, MARK_COMMA);
    const bool semicolons = separator == ';';
    if (points && (commas || (semicolons && mark == MARK_COMMA)))
        return USE_AMBIGUOUS;
    if (points || commas)
        return points == (mark == MARK_POINT) ? USE_DECIMAL : USE_THOUSANDS;
    return semicolons == (mark == MARK_COMMA) ? USE_DECIMAL : USE_AMBIGUOUS;
}

static bool refuse_mark(const CellLocation *location, Mark mark, GError **error) {
    g_autofree char *name =
        location->name ? g_strdup_printf(" (%s)", location->name) : g_strdup("");
    return refusal(error,
                   "line %zu, column %zu%s: the %s in '%s' could mark decimals or thousands; "
                   "use one decimal mark throughout, and no marks between thousands, or add a "
                   "zero after the decimals",
                   location->line, location->column + 1, name, mark_names[mark],
                   location->cell.text);
}

bool mark_tracker_resolve(const MarkTracker *tracker, char separator, Mark *thousands,
                          GError **error) {
    *thousands = MARK_NONE;
    for (Mark mark = MARK_POINT; mark < MARK_NONE; mark++) {
        if (seen(tracker, mark, USE_THOUSANDS) && marks_decimals(tracker, mark))
            return refuse_mark(&tracker->first[mark][USE_THOUSANDS], mark, error);
        if (!seen(tracker, mark, USE_AMBIGUOUS))
            continue;
        const MarkUse use = likely_use(tracker, mark, separator);
        if (use == USE_AMBIGUOUS)
            return refuse_mark(&tracker->first[mark][USE_AMBIGUOUS], mark, error);
        if (use == USE_THOUSANDS)
            *thousands = mark;
    }
    return true;
}

Mark mark_tracker_decimal_mark(const MarkTracker *tracker, char separator, Mark thousands) {
    for (Mark mark = MARK_POINT; mark <= MARK_COMMA; mark++) {
        const Mark other = mark == MARK_POINT ? MARK_COMMA : MARK_POINT;
        if (tracker->first[mark][USE_DECIMAL].line > 0 || thousands == other ||
            tracker->first[other][USE_THOUSANDS].line > 0 ||
            (tracker->first[mark][USE_AMBIGUOUS].line > 0 && thousands != mark))
            return mark;
    }
    return separator == ';' ? MARK_COMMA : MARK_POINT;
}
