// Launches a whole CUDA program's kernels on simt, after a dry run that checks or counts them. A
// function that returns an int returns one of CUDA's error codes.
#ifndef USER_PROGRAM_LAUNCH_H
#define USER_PROGRAM_LAUNCH_H

#include "debug/profiler.h"
#include "host.h"
#include "user/program_memory.h"

typedef struct {
    ProgramMemory *memory;
    SimtModule *module;
    Profiler *profiler; // Or NULL.
    double time_limit;  // For a group, in seconds. 0 for none.
    ThreadPool *pool;
    GHashTable *launch_counts; // From a kernel's Program.
    uint64_t launches;
    int sticky_error; // That of a kernel's fault, which every later call returns.
} ProgramKernels;

// Loads the build's kernels into the memory's address space. Refuses one that simt cannot run.
bool program_kernels_load(ProgramKernels *kernels, GError **error);

// These take mangled names.
int program_find_variable(const ProgramKernels *kernels, const char *name, void **address,
                          size_t *size);
int program_find_kernel(const ProgramKernels *kernels, const char *name, size_t *shared_bytes,
                        int *max_threads);
int program_launch(ProgramKernels *kernels, const char *name, const KsCudaLaunch *given);

#endif
