// Makes up kernels of integer arithmetic, with branches, loops, calls, private and shared arrays,
// barriers and atomics. They have no faults and no undefined behaviour, so every device must give
// the same results.
#ifndef TESTS_RANDOM_KERNEL_H
#define TESTS_RANDOM_KERNEL_H

#include <stdint.h>

// A group is two and a half warps.
enum { RANDOM_GROUPS = 3, RANDOM_THREADS = 80, RANDOM_INPUTS = 256, RANDOM_TOTALS = 8 };

// Returns OpenCL C, within the subset that CUDA takes too, for the caller to free. It has the
// kernels random_0, random_1 and so on, each of which takes (in, out, totals) as arrays of uint.
char *random_kernels(uint32_t seed, unsigned count);

#endif
