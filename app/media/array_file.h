// Reads an array of numbers from a NumPy file, a table or an image. docs/files.md has the rules.
#ifndef MEDIA_ARRAY_FILE_H
#define MEDIA_ARRAY_FILE_H

#include "io/array.h"

// Reads a .npy file, a table of numbers or a picture into a new array of `type` (KS_I8 to KS_F64).
// `channels` is 3 or 4 if a picture is wanted in colour, and otherwise 1. A refusal leaves it to
// the caller to name the file.
Array *array_read(const char *path, KsType type, size_t channels, GError **error);

// Whether array_read() takes a file of this name for a table.
bool array_file_is_table(const char *path);

#endif
