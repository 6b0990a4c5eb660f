// Any .npy file of plain numbers, whichever program wrote it.
#ifndef IO_ARRAY_NPY_H
#define IO_ARRAY_NPY_H

#include "io/array_values.h"

#define NPY_MAGIC "\x93NUMPY"
enum { LONGEST_NPY_HEADER = 1 << 17 };

typedef struct {
    Storage storage;
    size_t offset, size; // Of the numbers, in bytes.
} NpyHeader;

// `start` is the file, or at least LONGEST_NPY_HEADER bytes of it, and begins with NPY_MAGIC.
bool npy_read_header(GBytes *start, NpyHeader *header, GError **error);

Array *npy_read(GBytes *file, const NpyHeader *header, KsType type, GError **error);

#endif
