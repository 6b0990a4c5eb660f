#include "io/matrix_rows.h"

#include <string.h>

#include "io/table_numbers.h"

bool error_at_cell(size_t line, size_t column, GError **error) {
    g_prefix_error(error, "line %zu, column %zu: ", line, column + 1);
    return false;
}

bool lines_match(Line line, Line other) {
    return line.length == other.length && memcmp(line.text, other.text, line.length) == 0;
}

bool matrix_check_index(const Row *row, size_t rows, bool *counts_from_one, GError **error) {
    const char *cell = row_cell(row, 0);
    if (rows == 0)
        *counts_from_one = strcmp(cell, "1") == 0;
    uint64_t index = 0;
    if (*cell == '\0' ||
        (number_read_magnitude(cell, MARK_NONE, &index) && index == rows + *counts_from_one))
        return true;
    (void)refusal(error,
                  "the column has no name, but '%s' is not the row's number; name the column if "
                  "it is data, or save without it (index=False in pandas)",
                  cell_excerpt(cell).text);
    return error_at_cell(row->line, 0, error);
}

// Whether a cell is a spreadsheet's "#N/A" or "#DIV/0!", without the '#'.
static bool is_error_value(const char *cell) {
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    const char *sign = cell + strspn(cell, CAPITALS);
    return g_str_equal(cell, "NV") || (sign > cell && *sign != '\0' && strchr("/!?", *sign) &&
                                       sign[1 + strspn(sign + 1, CAPITALS "0!")] == '\0');
}

bool matrix_check_comment(const MatrixLayout *layout, const Row *row, GError **error) {
    const char *first = row_cell(row, 0);
    if (row->filled != layout->width || row->source.length < 2 || row->source.text[1] == ' ' ||
        is_matrix_value(first))
        return true;
    const bool before_values = layout->width > 1 && count_matrix_values(row) + 1 == layout->width;
    if (!before_values && !is_error_value(first))
        return true;
    (void)refusal(error, "'#%s' could begin a row or a comment; put a space after a comment's '#'",
                  cell_excerpt(first).text);
    return error_at_cell(row->line, 0, error);
}
