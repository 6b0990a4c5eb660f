// Tables of numbers as CSV, read as people really save them. docs/files.md has the rules.
#ifndef IO_TABLE_H
#define IO_TABLE_H

#include "base/error.h"
#include "kernelscope/sim.h"

typedef struct {
    size_t rows;
    double *values; // Row by row, with the columns in the order that they were asked for. Finite.
    size_t *lines;  // The line of the file, from 1, on which each row begins.
    bool has_decimal_commas;
} Table;

// `columns` ends with NULL. A file without a header must have just those, in that order.
// A refusal names the line and the column, and leaves the file's name to the caller.
Table *table_read(GBytes *text, const char *const *columns, size_t most_rows, GError **error);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

// Writes a header, and rows of doubles that read back exactly.
bool table_write(const char *path, const char *const *columns, size_t rows, KsRowFunction *fill,
                 const void *source, GError **error);

// Writes the table `text` again with other numbers in `columns`. Its other columns, titles,
// comments, separators and line ends stay. It must have just as many rows.
bool table_update(const char *path, GBytes *text, const char *const *columns, size_t rows,
                  KsRowFunction *fill, const void *source, GError **error);

#endif
