// What the suites about the user's own kernels share.
#pragma once

#include "process.h"

// cmocka's skip() jumps past clean-up, so this comes first in a test.
#define NEEDS_COMPILER SKIP_UNLESS(compilers()[0], "OpenCL or CUDA")
#define NEEDS_SIMT SKIP_UNLESS(count_devices("", "id", "simt") > 0, "clang or NVRTC")
// NOLINTNEXTLINE(bugprone-macro-parentheses): `id` is declared.
#define EACH_COMPILER(id) for (const char *const *id = compilers(); *id; id++)

// A statement that simt refuses, which leaves a kernel to the device's own checks. PoCL must not
// see it, as its version 5 aborts on assembly.
#define NOT_FOR_SIMT \
    "\n#if defined(__NVPTX__) || defined(__CUDA_ARCH__)\n__asm__ volatile(\"nop\");\n#endif\n"

// The IDs of the devices that can build kernels, and of all. They are kept for the whole suite.
const char *const *compilers(void);
const char *const *all_devices(void);

// A GPU may be drawing the desktop, or be shared. So kernels hang only on PoCL, which is the first
// of these, and crash on a GPU only with KERNELSCOPE_TEST_GPU_FAULTS=1. Either may be NULL.
const char *device_to_hang(void);
const char *device_to_crash(void);

// Saves as editors do, by renaming. `old` must be in the file.
void file_replace(const char *path, const char *old, const char *with);

// The line, from 1, on which a text first stands in a file.
unsigned line_of(const char *path, const char *text);

// Asserts that a message names that line of the file, as any compiler would.
void assert_names_place(const char *message, const char *path, const char *text);

// The values of a .npy file that must have this dtype and shape, as in "'<f4'" and "(2, 3)".
void *npy_values(const char *path, const char *type, const char *shape);
