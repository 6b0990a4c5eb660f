// Finds where a table of named columns lies in a CSV file: below which titles, and in which cells.
#ifndef IO_TABLE_LAYOUT_H
#define IO_TABLE_LAYOUT_H

#include "io/table_cells.h"

typedef struct {
    Names columns;        // The columns that were asked for.
    size_t *cell_indices; // For each column, the index of the cell that holds it.
    size_t width;         // How many cells a row must have.
    size_t header_line;   // 0 if the file has no header.
    char separator;
    Cursor body; // Where reading the rows begins.
} Layout;

// Searches from `start` on, and returns a new layout. The names in `columns` must outlive it.
// Refuses a header that lacks or repeats a column, and a file with neither a header nor numbers.
Layout *layout_find(Cursor start, Names columns, GError **error);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

// Returns the name of the column in that cell, or NULL if it is not one that was asked for.
const char *layout_name_at(const Layout *layout, size_t cell_index);

typedef enum { HEADER_NONE, HEADER_SAME, HEADER_DIFFERENT } HeaderMatch;

// Returns HEADER_NONE unless the row names every column. If it does, the result says whether they
// are in the same cells as in the layout.
HeaderMatch layout_match_header(const Layout *layout, const Row *row);

// Returns how many of a row's cells are numbers.
size_t count_numbers(const Row *row);

#endif
