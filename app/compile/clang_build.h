// Compiles kernel source to PTX with the clang program. CUDA C gets its built-ins from the
// kernels/prelude/simt_*.h files, and OpenCL C from libclc.
#ifndef COMPILE_CLANG_BUILD_H
#define COMPILE_CLANG_BUILD_H

#include "compile/ptx_purpose.h"
#include "compile/source.h"

// Returns the path of the newest clang on the PATH, for the caller to free, or NULL. The newest is
// the one that can read any libclc.
char *clang_find(void);

// Returns the path of libclc's library for NVIDIA's GPUs, or NULL. Without it, OpenCL C is
// translated to CUDA C, which works for the subset of docs/kernels.md.
const char *clang_find_libclc(void);

// Returns the PTX as ptx_build() does.
char *clang_build(const char *clang, const Source *source, PtxPurpose purpose, GError **error);

#endif
