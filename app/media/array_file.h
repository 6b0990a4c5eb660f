// Reads an array of numbers from a NumPy file, a table or an image. docs/files.md has the rules.
#ifndef MEDIA_ARRAY_FILE_H
#define MEDIA_ARRAY_FILE_H

#include "io/array.h"

// Reads .npy, a table of numbers, or a picture, converted to `type` (KS_I8 to KS_F64). `channels`
// is 3 or 4 if a picture is wanted in colour, and otherwise 1. A refusal leaves the file's name to
// the caller.
Array *array_read(const char *path, KsType type, size_t channels, GError **error);

#endif
