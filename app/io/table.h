// Reads and writes CSV tables of numbers in named columns, as people really save them.
// docs/files.md has the rules.
#ifndef IO_TABLE_H
#define IO_TABLE_H

#include "base/error.h"
#include "kernelscope/sim.h"

typedef struct {
    size_t rows;
    double *values; // Finite numbers, row by row, with the columns in the order asked for.
    size_t *lines;  // The line of the file, from 1, on which each row begins.
    GStrv
        headings; // For each column, its cell of the header, with any unit. NULL without a header.

    // What table_update() needs.
    size_t *cells; // For each column, the index of its cell.
    char separator;
    bool has_decimal_commas;
} Table;

// Reads the named columns into a new table. `columns` ends with NULL, and a name may be followed by
// others that a header may use instead, as in "mass|m". A file without a header must have just
// those columns, in that order. A refusal names the line and the column, and leaves it to the
// caller to name the file.
Table *table_read(GBytes *text, const char *const *columns, size_t max_rows, GError **error);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

// Writes a header and `rows` rows atomically, with numbers that read back exactly. It calls `fill`
// with `source` for each row, as doubles.
bool table_write(const char *path, const char *const *columns, size_t rows, KsRowFunction *fill,
                 const void *source, GError **error);

// Writes the table `text` to `path` with new numbers, from `fill`, in `columns`. Its other columns,
// titles, comments, separators and line ends stay. Refuses a table that does not have `rows` rows.
bool table_update(const char *path, GBytes *text, const char *const *columns, size_t rows,
                  KsRowFunction *fill, const void *source, GError **error);

#endif
