// Finds where a matrix of numbers lies in a CSV file, with no column names or width to go by.
#ifndef IO_MATRIX_LAYOUT_H
#define IO_MATRIX_LAYOUT_H

#include "io/table_cells.h"

enum { MAX_MATRIX_COLUMNS = 65536 };

typedef struct {
    char separator;
    Cursor body;       // Where reading the rows begins.
    Line header;       // Empty if the file has no header.
    size_t width;      // How many cells a row must have.
    size_t width_line; // The line of the header or first row that sets the width.
    bool has_index;    // The first column only numbers the rows, as pandas and R write it.
} MatrixLayout;

// Searches from `start` on, and fills in `layout`. `integers_only` says that the values cannot be
// fractions, so that "1,5" is two numbers unless a header says otherwise.
bool matrix_layout_find(Cursor start, bool integers_only, MatrixLayout *layout, GError **error);

// Returns a new Row whose length limit allows for MAX_MATRIX_COLUMNS numbers.
Row *matrix_row_new(void);

// Whether a cell holds a number, NaN or infinity.
bool is_matrix_value(const char *cell);

// Returns how many of a row's cells pass is_matrix_value().
size_t count_matrix_values(const Row *row);

// Returns the row at `cursor` as a new Row, and ignores errors: a title need not be valid CSV, and
// a faulty row is refused later, when the data is read.
Row *peek_row(Cursor cursor, char separator);

// Whether a row above the first good one looks like damaged data. Such a row must be refused, and
// not skipped as a title or a header.
bool is_damaged_row(const Row *row, const MatrixLayout *layout);

// Whether `row`, which begins at `start`, is a header for `first_row`. A list of names counts as a
// header even if its width is wrong, so that the mistake is reported and not skipped as a title.
bool is_matrix_header(const Row *row, Cursor start, const Row *first_row, char separator);

// Sets the layout's header, width and index column from `header`.
void matrix_use_header(MatrixLayout *layout, const Row *header);

#endif
