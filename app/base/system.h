// What the process gets from its environment: the time, the free memory, and the files that are
// embedded in the executable.
#ifndef BASE_SYSTEM_H
#define BASE_SYSTEM_H

#include "base/error.h"

// Returns the time in seconds on a monotonic clock.
double now(void);

// Estimates how many bytes can be allocated and used without meeting the out-of-memory killer: 90%
// of the machine's available memory or of the container's limit, whichever is less.
double memory_available(void);

// Returns the text of an embedded file, such as "shaders/quad.vert", or NULL if there is no such
// file. The text is static and must not be freed.
const char *embedded_text(const char *path);

// Returns the contents of an embedded file of any kind, or NULL if there is no such file. The
// caller drops the reference.
GBytes *embedded_bytes(const char *path);

// Returns the sorted paths of all embedded files below a folder such as "kernels", relative to that
// folder. The caller frees the list.
GStrv embedded_files(const char *folder);

#endif
