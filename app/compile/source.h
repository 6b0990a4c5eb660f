// A kernel file with its includes joined in, and the signatures of its kernels.
#ifndef COMPILE_SOURCE_H
#define COMPILE_SOURCE_H

#include "compile/kernel_signature.h"

enum { MAX_SOURCE_FILES = 64 }; // In one program.

typedef struct {
    char *text;            // With #line directives, so compilers name the original places.
    GPtrArray *signatures; // Of Signature.
    bool cooperates;       // It uses barriers or local memory.
    bool sees_whole_grid;  // It asks for the size of the grid, which a slice would misreport.
    bool is_cuda_c;        // It is a .cu file, and not in our dialect.
    bool uses_host_types;  // Those of arguments.h.

    // For whoever has it built to set.
    bool is_sketch; // It is built as nearly as possible as it stands.
    bool is_users;  // It has not been through our tests.
    bool is_reversed;
    bool fast_math;
} Source;

// Returns a file's text, or NULL if there is no such file. `shown` is its name in messages.
typedef char *SourceReader(const char *path, void *context, char **shown);

// Reads the files that are built into the program.
SourceReader source_read_embedded;

// An `#include "path"` is relative to kernels/, and each file is joined in once. Drivers never see
// an include: their caches miss edits to included files, and some cannot take a space in a path.
Source *source_load(const char *path, SourceReader *read, void *context, GError **error);

// The same, and its kernels are those that its #if lines and `defines`, as of -D, leave in.
Source *source_load_sketch(const char *path, SourceReader *read, void *context, GStrv defines,
                           GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

// The paths that a file's text includes.
GStrv source_includes(const char *text);

// Defines a macro above the first line, as "NAME" or "NAME VALUE".
void source_define(Source *source, const char *definition);

// The embedded source of a program, in that program's precision.
Source *source_of_program(const KsProgram *program, GError **error);

const Signature *source_find(const Source *source, const char *kernel);

#endif
