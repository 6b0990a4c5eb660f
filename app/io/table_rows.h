// Goes through the rows of a table whose layout is known. It skips blank rows, comments and
// repeated headers, checks each row's width, and settles what the marks in its numbers mean.
#ifndef IO_TABLE_ROWS_H
#define IO_TABLE_ROWS_H

#include "io/table_layout.h"
#include "io/table_numbers.h"

typedef struct RowReader RowReader;

// Takes `reader->row`. The rows may be gone through twice, so it starts afresh when `reader->rows`
// is 0.
typedef bool RowFunction(RowReader *reader, GError **error);

struct RowReader {
    // The caller sets these, and leaves the rest as zeros.
    const TableLayout *layout;
    RowFunction *take;
    void *data;
    size_t max_rows;
    size_t numbers;           // How many of a row's cells are read as numbers.
    bool begins_with_text;    // The first is not one of them.
    const char *const *names; // For messages: the name of each cell, or NULL. May be NULL.

    const Row *row;
    size_t rows; // How many have been taken.
    Mark thousands;
    MarkTracker marks;
    bool counts_from_one; // The index column starts at 1.
};

// Refuses a table with no rows.
bool rows_read(RowReader *reader, GError **error);

// Reads a cell of the current row as a finite number.
bool rows_read_number(RowReader *reader, size_t cell, double *value, GError **error);

// Each of these returns false. The first puts the line and the column before an error that has just
// been set.
bool error_at_cell(const RowReader *reader, size_t line, size_t cell, GError **error);
bool refuse_width(const RowReader *reader, size_t line, size_t cells, GError **error);

#endif
