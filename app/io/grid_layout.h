// Where a grid of numbers lies in its file, with no names or width to go by.
#ifndef IO_GRID_LAYOUT_H
#define IO_GRID_LAYOUT_H

#include "io/table_cells.h"

enum { MOST_GRID_COLUMNS = 65536 };

typedef struct {
    char separator;
    Cursor body;
    Line header;       // Empty if there is none.
    size_t width;      // How many cells a row must have.
    size_t width_line; // The header or first row that shows this.
    bool has_index;    // The first column only numbers the rows, as pandas and R write it.
} GridLayout;

// `whole` says that the values cannot be fractions, which settles what "1,5" means.
bool grid_layout_find(Cursor start, bool whole, GridLayout *layout, GError **error);

// With room for the widest grid.
Row *grid_row_new(void);

// A number, NaN or infinity.
bool is_grid_value(const char *cell);
size_t count_grid_values(const Row *row);

#endif
