// The clock, the memory and the embedded files of this process.
#ifndef BASE_SYSTEM_H
#define BASE_SYSTEM_H

#include "base/error.h"

// Seconds on a clock that never goes back.
double now(void);

// The bytes that can still be allocated and used without meeting the out-of-memory killer.
double memory_available(void);

// A file built into the program, such as "shaders/quad.vert". Never freed. NULL if there is none.
const char *embedded_text(const char *path);

// The same for any kind of file. The caller drops the reference.
GBytes *embedded_bytes(const char *path);

// The files below a folder of those, such as "kernels", by their paths within it and in order.
GStrv embedded_files(const char *folder);

#endif
