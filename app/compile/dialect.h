// Turns our subset of OpenCL C into what each backend's compiler takes. See docs/kernels.md.
#ifndef COMPILE_DIALECT_H
#define COMPILE_DIALECT_H

#include "compile/source.h"

typedef enum { DIALECT_OPENCL, DIALECT_CUDA, DIALECT_C } Dialect;

// The source with its keywords and vector literals rewritten, and every line where it was.
// Refuses what would compile but mean something else.
char *dialect_translate(const Source *source, Dialect dialect, GError **error);

// The same, after the dialect's embedded prelude: all that a run-time compiler needs.
char *dialect_whole_text(const Source *source, Dialect dialect, GError **error);

#endif
