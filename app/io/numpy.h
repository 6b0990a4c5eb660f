// NumPy's files: one array in .npy, and several by name in .npz.
#ifndef IO_NUMPY_H
#define IO_NUMPY_H

#include "base/types.h"

bool npy_write(const char *path, KsType type, KsShape shape, KsRowFunction *fill,
               const void *source, GError **error);

typedef struct {
    const char *name;
    const char *numpy_type; // "<f8"
    KsShape shape;
    GBytes *data;
} NpzEntry;

// A failure gives only the reason, and not the path.
bool npz_write(const char *path, const NpzEntry *entries, size_t count, GError **error);

typedef struct zip Npz;

Npz *npz_open(const char *path, GError **error);
void npz_close(Npz *npz);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Npz, npz_close)

bool npz_has(Npz *npz, const char *name);

// Reads an array that must have just this type and shape, which is checked before memory is taken.
GBytes *npz_read(Npz *npz, const char *name, KsType type, KsShape shape, GError **error);

// Reads a byte string of up to 64 MiB that is stored as an array without dimensions.
char *npz_read_text(Npz *npz, const char *name, GError **error);

#endif
