// Reads and writes a dataset as CSV. docs/files.md has the rules.
#ifndef IO_DATASET_CSV_H
#define IO_DATASET_CSV_H

#include "io/dataset.h"

// Parses CSV text into a new dataset. A refusal names the line and the column, and leaves it to the
// caller to name the file. `class_column` is the heading of the classes, or "" to find them.
Dataset *dataset_read(GBytes *text, const char *class_column, GError **error);

// Writes a dataset atomically. `fill` gives each row as doubles, and `dataset->values` is not used.
// `original` is the dataset as it was read, or NULL. A row whose class is the same as in `original`
// keeps its spelling of that class, and the columns keep their order and what they carried.
bool dataset_write(const char *path, const Dataset *dataset, const Dataset *original,
                   KsRowFunction *fill, const void *source, GError **error);

#endif
