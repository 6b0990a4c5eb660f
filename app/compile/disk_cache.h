// A cache of compiled kernels, kept on disk between runs. It only saves time, so it reports no
// errors: a binary that is missing or damaged is built again, and one that cannot be stored is
// dropped.
//
// A binary is keyed by its source `text` and by `target`, which must name everything else that the
// binary depends on: the compiler, its options and the device.
#ifndef COMPILE_DISK_CACHE_H
#define COMPILE_DISK_CACHE_H

#include <glib.h>

// Returns the cached binary, or NULL if there is none or it is damaged. The caller drops the
// reference.
GBytes *cache_load(const char *target, const char *text);

// Stores a binary, and replaces any that has the same key.
void cache_store(const char *target, const char *text, GBytes *binary);

// Names a file, such as a compiler, in a way that changes when it is upgraded. `path` may be NULL.
// The caller frees the result.
char *file_version(const char *path);

#endif
