// Where a table of named columns lies in its file: below which titles, and in which cells.
#ifndef IO_TABLE_LAYOUT_H
#define IO_TABLE_LAYOUT_H

#include "io/table_cells.h"

typedef struct {
    Names columns;
    size_t *places;     // The cell of a row that holds each column.
    size_t width;       // How many cells a row must have.
    size_t header_line; // Zero if there is no header.
    char separator;
    Cursor body;
} Layout;

Layout *layout_find(Cursor start, Names columns, GError **error);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

// The name of the column in that cell, or NULL if it is not one that was asked for.
const char *layout_name_at(const Layout *layout, size_t place);

typedef enum { HEADER_NONE, HEADER_SAME, HEADER_DIFFERENT } HeaderMatch;

// Whether the row names every column, and if so, in the layout's order.
HeaderMatch layout_match_header(const Layout *layout, const Row *row);

size_t count_numbers(const Row *row);

#endif
