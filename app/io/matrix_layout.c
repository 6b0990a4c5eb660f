#include "io/matrix_layout.h"

#include <string.h>

#include "io/table_numbers.h"

Row *matrix_row_new(void) {
    enum { MAX_BYTES_PER_CELL = 64 };
    Row *row = row_new();
    row->max_length = (size_t)MAX_MATRIX_COLUMNS * MAX_BYTES_PER_CELL;
    return row;
}

bool is_matrix_value(const char *cell) {
    double value;
    return is_number(cell) || number_read_nonfinite(cell, &value);
}

size_t count_matrix_values(const Row *row) {
    size_t count = 0;
    for (size_t i = 0; i < row->filled; i++)
        count += is_matrix_value(row_cell(row, i));
    return count;
}

Row *peek_row(Cursor cursor, char separator) {
    Row *row = matrix_row_new();
    row_read(row, &cursor, separator, NULL);
    return row;
}

// The first line that is mostly numbers, and the last above it that is not blank or a comment.
typedef struct {
    Cursor first_row, above; // A line that was not found has the number 0.
} KeyLines;

static bool find_key_lines(Cursor cursor, KeyLines *found, GError **error) {
    KeyLines with_a_number = {0}; // Reading from here will at least name a cell that is wrong.
    Cursor above = {0};
    while (!cursor_at_end(cursor) && cursor.line <= MAX_TITLE_LINES + 1) {
        const Cursor start = cursor;
        const Line line = cursor_take_line(&cursor);
        if (line.length == 0 || *line.text == '#')
            continue;
        g_auto(GStrv) words = line_words(line);
        size_t count = 0, values = 0;
        for (; words[count]; count++)
            values += is_matrix_value(words[count]);
        *found = (KeyLines){start, above};
        if (2 * values > count)
            return true;
        if (values > 0 && with_a_number.first_row.line == 0)
            with_a_number = *found;
        if (count > 0)
            above = start;
    }
    *found = with_a_number;
    return found->first_row.line > 0 ||
           refusal(error,
                   "found no row of numbers up to line %zu; write plain numbers, with commas, "
                   "semicolons, tabs or spaces between them",
                   cursor.line - 1);
}

// Prefers a separator that leaves no words, then one that yields more values, then more cells.
static char find_separator(Cursor first_row) {
    char best = ',';
    size_t best_values = 0, best_count = 0;
    bool best_is_clean = false;
    for (const char *separator = SEPARATORS; *separator != '\0'; separator++) {
        g_autoptr(Row) row = peek_row(first_row, *separator);
        const size_t values = count_matrix_values(row);
        size_t empty = 0;
        for (size_t i = 0; i < row->filled; i++)
            empty += *row_cell(row, i) == '\0';
        const bool is_clean = values > 0 && values + empty == row->filled;
        const bool has_more =
            values == best_values ? row->count > best_count : values > best_values;
        if (is_clean == best_is_clean ? has_more : is_clean) {
            best = *separator;
            best_values = values;
            best_count = row->count;
            best_is_clean = is_clean;
        }
    }
    if (best_count < 2) // A later row may yet be "1,5".
        return ',';
    return best;
}

// Whether the row is like ",0,1,2", and the row below it begins with 0.
static bool is_pandas_header(const Row *row, Cursor cursor, char separator) {
    for (size_t i = 1; i < row->filled; i++)
        if (strcmp(row_cell(row, i), format_exact((double)(i - 1)).text) != 0)
            return false;
    g_autoptr(Row) next = matrix_row_new();
    cursor_take_line(&cursor);
    while (!cursor_at_end(cursor) && (next->filled == 0 || next->comment))
        row_read(next, &cursor, separator, NULL);
    return *row_cell(row, 0) == '\0' && strcmp(row_cell(next, 0), "0") == 0;
}

// True for "1.5kg", "<2" or "about 1.5", but not for "x1" or "Run 3".
static bool resembles_number(const char *cell) {
    g_autofree char *text = g_utf8_make_valid(cell, -1);
    return g_regex_match_simple("^\\PL*\\p{Nd}| -?\\d+[.,]\\d+$", text, 0, 0);
}

bool is_damaged_row(const Row *row, const MatrixLayout *layout) {
    static const char *const missing_values[] = {"NA",   "N/A",  "n/a", "NULL",
                                                 "null", "None", "-",   NULL};
    const char *first = row_cell(row, 0);
    if (row->filled == layout->width && g_strv_contains(missing_values, first))
        return true;
    if (layout->width == 1)
        return is_matrix_value(first) || resembles_number(first);
    const size_t values = count_matrix_values(row);
    return values >= layout->width || (values > 0 && row->filled == layout->width) ||
           (layout->separator != ' ' && is_matrix_value(first));
}

// True for "x,y", but not for "Run 3, final" or "Bodies,2".
static bool is_list_of_names(const Row *row) {
    return row->filled > 1 && count_matrix_values(row) == 0 &&
           !memchr(row->source.text, ' ', row->source.length);
}

bool is_matrix_header(const Row *row, Cursor start, const Row *first_row, char separator) {
    if (row->filled >= first_row->filled && row->filled <= first_row->count)
        return true;
    if (separator == ' ') // Between spaces, an index has no cell in the header.
        return row->filled + 1 == first_row->filled && strchr(" \"", *start.next) &&
               (strcmp(row_cell(first_row, 0), "0") == 0 || *first_row->source.text == '"');
    const bool is_padded = row->filled < first_row->filled && row->count >= first_row->filled;
    return !is_padded && is_list_of_names(row);
}

void matrix_use_header(MatrixLayout *layout, const Row *header) {
    layout->header = header->source;
    layout->width = header->filled;
    layout->width_line = header->line;
    layout->has_index = header->filled > 1 && *row_cell(header, 0) == '\0';
}

static void start_below(MatrixLayout *layout, Cursor line) {
    layout->body = line;
    cursor_take_line(&layout->body);
}

static void set_layout(MatrixLayout *layout, Cursor start, KeyLines found, char separator) {
    g_autoptr(Row) first_row = peek_row(found.first_row, separator);
    *layout = (MatrixLayout){.separator = separator,
                             .body = start,
                             .width = first_row->filled,
                             .width_line = first_row->line};
    if (is_pandas_header(first_row, found.first_row, separator)) {
        matrix_use_header(layout, first_row);
        start_below(layout, found.first_row);
    } else if (found.above.line > 0) {
        g_autoptr(Row) above = peek_row(found.above, separator);
        if (layout->width > 0 && is_damaged_row(above, layout)) {
            layout->body = found.above;
            return;
        }
        if (is_matrix_header(above, found.above, first_row, separator))
            matrix_use_header(layout, above);
        start_below(layout, found.above);
    }
}

// Returns the first line like "1,5", if every comma in the file could be a decimal comma. Otherwise
// the result's line is 0.
static Cursor find_ambiguous_comma(Cursor cursor) {
    Cursor first = {0};
    while (!cursor_at_end(cursor)) {
        const Cursor start = cursor;
        const Line line = cursor_take_line(&cursor);
        if (!memchr(line.text, ',', line.length) || *line.text == '#' || *line.text == '"')
            continue;
        g_autofree char *text = g_strchomp(g_strndup(line.text, line.length));
        if (strchr(text, ',') != strrchr(text, ',') || !is_number(text))
            return (Cursor){0};
        if (first.line == 0)
            first = start;
    }
    return first;
}

// Returns how many columns the line above the numbers names, or 0 if it could as well be a title.
static size_t columns_named(Cursor above) {
    if (above.line == 0)
        return 0;
    g_autoptr(Row) row = peek_row(above, ',');
    if (row->count == 2) // "Length, mm" heads one column.
        return g_strstr_len(row->source.text, (gssize)row->source.length, ", ") ? 0 : 2;
    const char *space = strchr(row_cell(row, 0), ' ');
    return row->count == 1 && (!space || space[1] == '(' || space[1] == '[');
}

bool matrix_layout_find(Cursor start, bool integers_only, MatrixLayout *layout, GError **error) {
    KeyLines found;
    if (!find_key_lines(start, &found, error))
        return false;
    set_layout(layout, start, found, find_separator(found.first_row));
    if (layout->separator != ',' || layout->has_index)
        return true;
    Cursor ambiguous = find_ambiguous_comma(found.first_row);
    if (ambiguous.line == 0)
        return true;
    const size_t columns = columns_named(found.above);
    // One column: split at tabs, since semicolons would also affect what 1,234 is taken to mean.
    if (columns == 1)
        set_layout(layout, start, found, '\t');
    if (columns > 0 || integers_only)
        return true;
    g_autoptr(Row) row = peek_row(ambiguous, '\t');
    return refusal(error,
                   "line %zu, column 1: '%s' could be one number or two; put a header above the "
                   "numbers, such as 'x' for one column or 'x,y' for two",
                   row->line, cell_excerpt(row_cell(row, 0)).text);
}
