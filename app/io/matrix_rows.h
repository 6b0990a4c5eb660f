// Checks on the rows of a grid, whatever its cells hold.
#ifndef IO_MATRIX_ROWS_H
#define IO_MATRIX_ROWS_H

#include "io/matrix_layout.h"

// Puts the place in front of a refusal that has just been made. `column` counts from 0.
bool at_place(size_t line, size_t column, GError **error);

bool lines_match(Line line, Line other);

// Anything but a count of the rows could be data that has lost its name. `rows` came before this
// one, and the first sets `counts_from_one`.
bool matrix_check_index(const Row *row, size_t rows, bool *counts_from_one, GError **error);

// A row may begin with a spreadsheet's "#N/A", in any language.
bool matrix_check_comment(const MatrixLayout *layout, const Row *row, GError **error);

#endif
