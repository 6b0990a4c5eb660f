// Builds a whole CUDA program, with its main().
//
// For simt, the host code becomes a shared library with our own CUDA runtime in it (runtime/), and
// the kernels become PTX. clang does that without the CUDA Toolkit, and nvcc where there is no
// clang. For a real GPU, nvcc builds an ordinary executable.
#ifndef COMPILE_PROGRAM_BUILD_H
#define COMPILE_PROGRAM_BUILD_H

#include "compile/ptx_purpose.h"
#include "compile/source.h"

typedef struct {
    const char *path;
    GStrv options;    // Each is "-DNAME=VALUE" or "-IFOLDER". It may be NULL.
    GStrv more_files; // Those options, and then the program's other files of host code. Or NULL.
    bool is_for_gpu;
    PtxPurpose purpose; // For simt.
} ProgramRecipe;

typedef struct {
    char *folder; // A temporary one, which is removed with the build.
    char *binary; // The library or the executable, in that folder.

    // These are for simt.
    char *ptx;
    Source *source; // The user's files one after another, for messages, and their kernels.
} ProgramBuild;

// Whether a file is a program: CUDA C that defines main(), and has none of a sketch's declarations.
bool is_program_file(const char *path);

// Returns the path of nvcc, for the caller to free, or NULL.
char *nvcc_find(void);

// A refusal holds the compiler's errors, and names any part of CUDA that simt lacks.
ProgramBuild *program_build(ProgramRecipe recipe, GError **error);
void program_build_free(ProgramBuild *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProgramBuild, program_build_free)

// Builds only the kernels of a Source with a `main_file`. It returns PTX for simt if `architecture`
// is 0, and otherwise a cubin for that GPU, such as 90. The caller drops the reference.
GBytes *program_build_kernels(const Source *source, PtxPurpose purpose, int architecture,
                              GError **error);

#endif
