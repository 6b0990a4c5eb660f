// Describes a kernel file, with its kernels compiled as C for the `cpu` backend. sim.h includes
// this, and so do the wrappers that the build generates.
#ifndef KERNELSCOPE_PROGRAM_H
#define KERNELSCOPE_PROGRAM_H

#include <stdbool.h>

#include "kernelscope/arguments.h"

// Runs a kernel, compiled as C, once for each of `items`. `arguments` has a pointer to each
// argument's value.
typedef void KsCpuFunction(const KsItems *items, void *const *arguments);

typedef struct {
    const char *name;
    KsCpuFunction *run;
} KsCpuKernel;

// Kernels are compiled as C once for each SIMD instruction set. The `cpu` backend picks the widest
// that the machine has.
typedef enum { KS_CPU_BASELINE, KS_CPU_AVX2, KS_CPU_AVX512, KS_CPU_LEVELS } KsCpuLevel;

// A kernel file. The build defines `const KsProgram NAME_FILE_program` for each
// kernels/NAME/FILE.cl.
typedef struct KsProgram {
    const char *path; // Relative to kernels/.
    // Each list ends with a NULL name. The lists are empty if the file's work items cooperate
    // within a group, which the `cpu` backend cannot do.
    const KsCpuKernel *cpu_kernels[KS_CPU_LEVELS];
    // A file that includes real.h is built twice, in floats and in doubles. This points to the
    // build in doubles, and is NULL for any other file.
    const struct KsProgram *in_doubles;
    bool is_in_doubles;
} KsProgram;

#endif
