// A kernel file as the build presents it. sim.h includes this, and so do the generated wrappers.
#ifndef KERNELSCOPE_PROGRAM_H
#define KERNELSCOPE_PROGRAM_H

#include "kernelscope/arguments.h"

// Runs a kernel, compiled as C, for each of `items`. `arguments` points at each argument's value.
typedef void KsCpuFunction(const KsItems *items, void *const *arguments);

typedef struct {
    const char *name;
    KsCpuFunction *run;
} KsCpuKernel;

// The build defines `const KsProgram NAME_FILE_program` for each kernels/NAME/FILE.cl.
typedef struct {
    const char *path;               // Below kernels/.
    const KsCpuKernel *cpu_kernels; // Ends with a NULL name. Empty if the work items cooperate.
} KsProgram;

#endif
