// A kernel file as the build presents it. sim.h includes this, and so do the generated wrappers.
#ifndef KERNELSCOPE_PROGRAM_H
#define KERNELSCOPE_PROGRAM_H

#include <stdbool.h>

#include "kernelscope/arguments.h"

// Runs a kernel, compiled as C, for each of `items`. `arguments` points at each argument's value.
typedef void KsCpuFunction(const KsItems *items, void *const *arguments);

typedef struct {
    const char *name;
    KsCpuFunction *run;
} KsCpuKernel;

// Kernels are compiled as C once for each width of vector, and the backend picks for the machine.
typedef enum { KS_CPU_BASELINE, KS_CPU_AVX2, KS_CPU_AVX512, KS_CPU_LEVELS } KsCpuLevel;

// The build defines `const KsProgram NAME_FILE_program` for each kernels/NAME/FILE.cl.
typedef struct KsProgram {
    const char *path; // Below kernels/.
    // Each list ends with a NULL name, and is empty if the work items cooperate.
    const KsCpuKernel *cpu_kernels[KS_CPU_LEVELS];
    // A file that includes real.h is built twice. This is its second build, or else NULL.
    const struct KsProgram *in_doubles;
    bool is_in_doubles;
} KsProgram;

#endif
