// A table that is just a grid of numbers, of any width. docs/files.md has the rules.
#ifndef IO_MATRIX_CSV_H
#define IO_MATRIX_CSV_H

#include "io/array.h"

// A single row or column has rank 1. A refusal names the line and the column.
Array *matrix_read(GBytes *text, KsType type, GError **error);

#endif
