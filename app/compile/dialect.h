// Translates kernels from our subset of OpenCL C into the language that each backend's compiler
// takes: OpenCL C, CUDA C++ or plain C. See docs/kernels.md.
#ifndef COMPILE_DIALECT_H
#define COMPILE_DIALECT_H

#include "compile/source.h"

typedef enum { DIALECT_OPENCL, DIALECT_CUDA, DIALECT_C } Dialect;

// Returns the source's text with its keywords and vector literals rewritten, for the caller to
// free. Every line keeps its number.
char *dialect_translate(const Source *source, Dialect dialect);

// Returns all that a run-time compiler needs: the embedded prelude for the dialect, and then the
// result of dialect_translate(). The caller frees it.
char *dialect_whole_text(const Source *source, Dialect dialect);

// As dialect_whole_text(), for clang without the CUDA Toolkit. The built-ins that it lacks come
// first.
char *dialect_text_for_clang(const Source *source, Dialect dialect);

// The headers of the C library and of the CUDA runtime that a kernel may include. They count as
// empty, since what it needs from them is built in, or is in the prelude.
enum { C_HEADER_COUNT = 22 };
extern const char *const c_headers[C_HEADER_COUNT];

// What the translation puts before each kernel of a .cu file.
#define ADDED_LINKAGE "extern \"C\" "

#endif
