// Reads a CSV file that is just a matrix of numbers, of any width. docs/files.md has the rules.
#ifndef IO_MATRIX_CSV_H
#define IO_MATRIX_CSV_H

#include "io/array.h"

// Parses CSV text into a new array of `type`. A single row or column gives an array of rank 1. A
// refusal names the line and the column.
Array *matrix_read(GBytes *text, KsType type, GError **error);

#endif
