// An array of numbers from a NumPy file, a table or a picture. docs/files.md has the rules.
#ifndef IO_ARRAY_H
#define IO_ARRAY_H

#include "base/types.h"

typedef struct {
    KsType type;
    KsShape shape;  // Of rank 1 to KS_MAX_RANK.
    GBytes *values; // In C order, and in the machine's byte order.
} Array;

// Reads .npy, a table of numbers, or a picture, converted to `type` (KS_I8 to KS_F64). `channels`
// is 3 or 4 if a picture is wanted in colour, and otherwise 1. A refusal leaves the file's name to
// the caller.
Array *array_read(const char *path, KsType type, size_t channels, GError **error);
void array_free(Array *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Array, array_free)

#endif
