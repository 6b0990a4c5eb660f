#include "io/matrix_csv.h"

#include <string.h>

#include "base/error.h"
#include "io/table_rows.h"

enum { MAX_COLUMNS = 65536, ROWS_SAMPLED = 16 };

typedef struct {
    KsType type;
    size_t count, capacity; // In values.
    void *values;

    // The first value that the type cannot hold. It is not refused at once, because 1.234 may yet
    // turn out to mean 1234.
    CellLocation bad_value;
    size_t bad_value_index;
} Matrix;

static void matrix_clear(Matrix *matrix) {
    g_free(matrix->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matrix, matrix_clear)

static bool read_cell(RowReader *reader, size_t column, GError **error) {
    Matrix *matrix = reader->data;
    const char *cell = row_cell(reader->row, column);
    Value value = {0};
    bool fits = true;
    if (!number_read_nonfinite(cell, &value.real)) {
        if (!rows_read_number(reader, column, &value.real, error))
            return false;
        value.is_integer = !type_is_float(matrix->type);
        value.negative = value.real < 0;
        fits =
            !value.is_integer || number_read_magnitude(cell, reader->thousands, &value.magnitude);
    }
    if (!(fits && value_store(value, matrix->type, matrix->values, matrix->count)) &&
        matrix->bad_value.line == 0) {
        matrix->bad_value = (CellLocation){reader->row->line, column, NULL, cell_excerpt(cell)};
        matrix->bad_value_index = matrix->count;
    }
    matrix->count++;
    return true;
}

static bool take_row(RowReader *reader, GError **error) {
    Matrix *matrix = reader->data;
    if (reader->rows == 0)
        matrix->count = matrix->bad_value.line = 0;
    const size_t needed = matrix->count + reader->numbers;
    const size_t size = type_size(matrix->type);
    if (needed * size > MAX_ARRAY_BYTES)
        return refusal(error, "line %zu: the numbers are over the limit of %s; use fewer",
                       reader->row->line, format_bytes((double)MAX_ARRAY_BYTES).text);
    if (needed > matrix->capacity) {
        matrix->capacity = MIN(2 * needed, MAX_ARRAY_BYTES / size);
        if (!check_array_memory((double)((matrix->capacity - matrix->count) * size), error))
            return false;
        matrix->values = g_realloc_n(matrix->values, matrix->capacity, size);
    }
    for (size_t column = reader->layout->has_index; column < reader->layout->width; column++)
        if (!read_cell(reader, column, error))
            return false;
    return true;
}

// pandas heads unnamed columns with 0, 1, 2 and so on, and writes every float with a point or an
// exponent. Above whole numbers, such a row could as well be data.
static bool settle_numbered_row(TableLayout *layout, GError **error) {
    g_autoptr(Row) first = row_new();
    g_autoptr(Row) row = row_new();
    Cursor below = layout->first;
    next_row(first, &below, layout->separator);
    const bool has_index = *row_cell(first, 0) == '\0';
    if (layout->header || layout->separator == ' ' ||
        count_numbered(first, has_index) + has_index != first->filled ||
        !next_row(row, &below, layout->separator))
        return true;
    const char *next = row_cell(row, 0);
    if (has_index ? !g_str_equal(next, "0") : g_str_equal(next, format_count(first->filled).text))
        return true; // It has a missing value, or the count goes on.
    bool has_whole = false;
    for (size_t rows = 0;
         rows == 0 || (rows < ROWS_SAMPLED && next_row(row, &below, layout->separator)); rows++)
        for (size_t i = 0; i < row->filled; i++)
            has_whole |= !strpbrk(row_cell(row, i), ".,eEnN");
    if (has_index || (first->filled > 2 && !has_whole))
        table_layout_take_first_as_header(layout);
    else if (first->filled > 2 || !has_whole)
        return refusal(error,
                       "line %zu could be a row, or a header that numbers the columns; remove it "
                       "if it is a header, or else write its 0 as 0.0",
                       first->line);
    return true;
}

// Returns the first line like "1,5", if every comma in the file could be a decimal comma. Otherwise
// the result's line is 0.
static Cursor find_ambiguous_comma(Cursor cursor) {
    Cursor first = {0};
    while (!cursor_at_end(cursor)) {
        const Cursor start = cursor;
        const Line line = cursor_take_line(&cursor);
        if (!memchr(line.text, ',', line.length) || strchr("#%\"", *line.text))
            continue;
        g_autofree char *text = g_strchomp(g_strndup(line.text, line.length));
        if (strchr(text, ',') != strrchr(text, ',') || !is_number(text))
            return (Cursor){0};
        first = first.line == 0 ? start : first;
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

// "1,5" is one number or two, as a header says. Without one, a buffer of integers takes it for two.
static bool settle_lone_commas(TableLayout *layout, Cursor start, KsType type, GError **error) {
    const Cursor ambiguous = layout->separator == ',' && !layout->has_index
                                 ? find_ambiguous_comma(layout->first)
                                 : (Cursor){0};
    const size_t columns = ambiguous.line > 0 ? columns_named(layout->above) : 2;
    if (columns == 1) // Split at tabs, since semicolons would also affect what 1,234 means.
        return table_layout_find(layout, start, (TableRules){.separator = '\t'}, error);
    if (columns > 0 || !type_is_float(type))
        return true;
    g_autoptr(Row) row = peek_row(ambiguous, '\t');
    return refusal(error,
                   "line %zu, column 1: '%s' could be one number or two; put a header above the "
                   "numbers, such as 'x' for one column or 'x,y' for two",
                   row->line, cell_excerpt(row_cell(row, 0)).text);
}

Array *matrix_read(GBytes *text, KsType type, GError **error) {
    Cursor start;
    g_auto(TableLayout) layout = {0};
    g_auto(Matrix) matrix = {type};
    if (!cursor_start(&start, text, error) ||
        !table_layout_find(&layout, start, (TableRules){0}, error) ||
        !settle_numbered_row(&layout, error) || !settle_lone_commas(&layout, start, type, error))
        return NULL;
    RowReader reader = {&layout, take_row, &matrix, SIZE_MAX, layout.width - layout.has_index};
    if (reader.numbers > MAX_COLUMNS) {
        (void)refusal(error, "line %zu is over the limit of %s numbers; save the array as .npy",
                      layout.width_line, format_rounded(MAX_COLUMNS).text);
        return NULL;
    }
    if (!rows_read(&reader, error))
        return NULL;
    const KsShape shape = reader.rows > 1 && reader.numbers > 1
                              ? KS_SHAPE(reader.rows, reader.numbers)
                              : KS_SHAPE(matrix.count);
    if (matrix.bad_value.line > 0) {
        (void)refuse_value(matrix.bad_value.cell.text, matrix.bad_value_index, shape, type, error);
        error_at_cell(&reader, matrix.bad_value.line, matrix.bad_value.column, error);
        return NULL;
    }
    const size_t size = matrix.count * type_size(type);
    return array_new(type, shape,
                     g_bytes_new_take(g_realloc(g_steal_pointer(&matrix.values), size), size));
}
