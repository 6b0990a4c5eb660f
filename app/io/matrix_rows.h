// Checks on the rows of a CSV file, which the readers of matrices and datasets share.
#ifndef IO_MATRIX_ROWS_H
#define IO_MATRIX_ROWS_H

#include "io/matrix_layout.h"

// Puts "line L, column C: " before an error that has just been set, and returns false. `column`
// counts from 0.
bool error_at_cell(size_t line, size_t column, GError **error);

// Whether two lines have the same bytes.
bool lines_match(Line line, Line other);

// Refuses a row whose index cell is neither empty nor the row's number, since the column could then
// be data that has lost its name. `rows` is how many rows came before. The first row sets
// `counts_from_one`.
bool matrix_check_index(const Row *row, size_t rows, bool *counts_from_one, GError **error);

// Refuses a comment that could be a row of data, such as one that begins with a spreadsheet's
// "#N/A" in any language.
bool matrix_check_comment(const MatrixLayout *layout, const Row *row, GError **error);

#endif
