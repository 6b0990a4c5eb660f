// Compiles kernel source to PTX, NVIDIA's assembly language, for the simt device. It uses clang,
// which needs no CUDA Toolkit. It uses NVRTC where there is no clang, or clang cannot build the
// source, as when that includes the toolkit's own headers.
#ifndef COMPILE_PTX_BUILD_H
#define COMPILE_PTX_BUILD_H

#include "compile/ptx_purpose.h"
#include "compile/source.h"

// Returns the compilers that there are, and what is missing, for the caller to free. If there is
// none, it returns NULL and the error says what to install.
char *ptx_compilers(GError **error);

// Returns the PTX, from the disk cache if it is there, for the caller to free. A compile error is a
// refusal that holds the compiler's log.
char *ptx_build(const Source *source, PtxPurpose purpose, GError **error);

#endif
