// Reads and writes a dataset as CSV. docs/files.md has the rules.
#ifndef IO_DATASET_CSV_H
#define IO_DATASET_CSV_H

#include "io/dataset.h"

// A refusal names the line and the column, and leaves the file's name to the caller.
Dataset *dataset_read(GBytes *text, GError **error);

// Whole or not at all. `fill` gives each row as doubles, and `examples->values` is not used. A row
// that still has the class that it has in `given`, which may be NULL, keeps its spelling too.
bool dataset_write(const char *path, const Dataset *dataset, const Dataset *given,
                   KsRowFunction *fill, const void *source, GError **error);

#endif
