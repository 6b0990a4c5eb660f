// Checks on the rows of a grid, whatever its cells hold.
#ifndef IO_GRID_ROWS_H
#define IO_GRID_ROWS_H

#include "io/grid_layout.h"

// Puts the place in front of a refusal that has just been made. `column` counts from 0.
bool at_place(size_t line, size_t column, GError **error);

bool lines_match(Line line, Line other);

// Anything but a count of the rows could be data that has lost its name. `rows` came before this
// one, and the first sets `counts_from_one`.
bool grid_check_index(const Row *row, size_t rows, bool *counts_from_one, GError **error);

// A row may begin with a spreadsheet's "#N/A", in any language.
bool grid_check_comment(const GridLayout *layout, const Row *row, GError **error);

#endif
