// Translates kernels from our subset of OpenCL C into the language that each backend's compiler
// takes: OpenCL C, CUDA C++ or plain C. See docs/kernels.md.
#ifndef COMPILE_DIALECT_H
#define COMPILE_DIALECT_H

#include "compile/source.h"

typedef enum { DIALECT_OPENCL, DIALECT_CUDA, DIALECT_C } Dialect;

// Returns the source's text with its keywords and vector literals rewritten, for the caller to
// free. Every line keeps its number. Refuses code that would compile but mean something else.
char *dialect_translate(const Source *source, Dialect dialect, GError **error);

// Returns all that a run-time compiler needs: the embedded prelude for the dialect, and then the
// result of dialect_translate(). The caller frees it.
char *dialect_whole_text(const Source *source, Dialect dialect, GError **error);

#endif
