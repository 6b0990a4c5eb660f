// Compiles kernel source to PTX with the clang program. CUDA C gets its built-ins from the
// kernels/prelude/simt_*.h files, and OpenCL C from libclc.
#ifndef COMPILE_CLANG_BUILD_H
#define COMPILE_CLANG_BUILD_H

#include "compile/ptx_purpose.h"
#include "compile/source.h"

#define CLANG_PTX_VERSION "-Xclang -target-feature -Xclang +ptx64 "
#define CLANG_CUDA_TARGET "-target nvptx64-nvidia-cuda -march=sm_75 " CLANG_PTX_VERSION

// Code as written takes two runs. The first only inlines functions, and gives LLVM's intermediate
// representation (IR). The second turns variables into registers, and makes the PTX. It must not
// move code out of a branch, or merge that of two lines: a trace would show lanes in the wrong
// line.
#define CLANG_TO_IR \
    " -g -fstandalone-debug -O0 -Xclang -disable-O0-optnone -fno-discard-value-names -emit-llvm"
#define CLANG_FROM_IR                                                                        \
    "-x ir -O1 -Xclang -disable-llvm-passes -ffp-contract=fast -mllvm -enable-tail-merge=0 " \
    "-mllvm -spec-exec-max-not-hoisted=0 "

// Returns the path of the newest clang on the PATH, for the caller to free, or NULL. The newest is
// the one that can read any libclc.
char *clang_find(void);

// Returns the path of libclc's library for NVIDIA's GPUs, or NULL. Without it, OpenCL C is
// translated to CUDA C, which works for the subset of docs/kernels.md.
const char *clang_find_libclc(void);

// Returns the PTX as ptx_build() does.
char *clang_build(const char *clang, const Source *source, PtxPurpose purpose, GError **error);

#endif
