// Writes NumPy's .npy files, which hold one array, and reads and writes its .npz archives, which
// hold several by name.
#ifndef IO_NUMPY_H
#define IO_NUMPY_H

#include "base/types.h"

// Writes a .npy file atomically. It calls `fill` with `source` for each row along the last axis.
bool npy_write(const char *path, KsType type, KsShape shape, KsRowFunction *fill,
               const void *source, GError **error);

// One array of an archive that is to be written.
typedef struct {
    const char *name;
    const char *numpy_type; // Such as "<f8".
    KsShape shape;
    GBytes *data;
} NpzEntry;

// Writes an uncompressed archive atomically. An error gives only the reason, and not the path.
bool npz_write(const char *path, const NpzEntry *entries, size_t count, GError **error);

typedef struct zip Npz;

// Opens an archive for reading, and protects the file from being replaced by an output.
Npz *npz_open(const char *path, GError **error);
void npz_close(Npz *npz);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Npz, npz_close)

// Whether the archive has an array of that name, which is given without ".npy".
bool npz_has(Npz *npz, const char *name);

// Returns the data of an array that must have exactly this type and shape. Both are checked before
// any memory is allocated for it. The caller drops the reference.
GBytes *npz_read(Npz *npz, const char *name, KsType type, KsShape shape, GError **error);

// Returns a byte string of up to 64 MiB that is stored as an array without dimensions. The caller
// frees it.
char *npz_read_text(Npz *npz, const char *name, GError **error);

#endif
