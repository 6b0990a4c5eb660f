// Where a grid of numbers lies in its file, with no names or width to go by.
#ifndef IO_MATRIX_LAYOUT_H
#define IO_MATRIX_LAYOUT_H

#include "io/table_cells.h"

enum { MAX_MATRIX_COLUMNS = 65536 };

typedef struct {
    char separator;
    Cursor body;
    Line header;       // Empty if there is none.
    size_t width;      // How many cells a row must have.
    size_t width_line; // The header or first row that shows this.
    bool has_index;    // The first column only numbers the rows, as pandas and R write it.
} MatrixLayout;

// `whole` says that the values cannot be fractions, which settles what "1,5" means.
bool matrix_layout_find(Cursor start, bool whole, MatrixLayout *layout, GError **error);

// With room for the widest grid.
Row *matrix_row_new(void);

// A number, NaN or infinity.
bool is_matrix_value(const char *cell);
size_t count_matrix_values(const Row *row);

// A title need not be valid CSV, and a faulty row is refused when it is read in earnest.
Row *peek_row(Cursor cursor, char separator);

// A damaged first row must not pass for a title or a header.
bool is_damaged_row(const Row *row, const MatrixLayout *layout);

// A header of another width than the rows is a fault, which would be missed if it were a title.
bool is_matrix_header(const Row *row, Cursor start, const Row *first_row, char separator);
void matrix_use_header(MatrixLayout *layout, const Row *header);

#endif
