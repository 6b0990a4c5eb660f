// Loads a kernel file, expands its includes, and finds the signatures of its kernels.
#ifndef COMPILE_SOURCE_H
#define COMPILE_SOURCE_H

#include "compile/kernel_signature.h"

#define LESSONS_FOLDER "lessons/" // Of the embedded files. A lesson's program has this in its path.

enum { MAX_SOURCE_FILES = 64 }; // In one program, with its includes.

typedef struct {
    char *text;            // It has #line directives, so compilers name the original lines.
    GPtrArray *signatures; // Pointers to Signature.
    GHashTable *files;     // From each file's name in those directives to its text as written.
    bool uses_work_groups; // The source uses barriers or local memory.
    bool reads_grid_size;  // The source asks for the grid's size, which a slice would misreport.
    bool is_cuda_c;        // The source is a .cu file, and not in our dialect.
    bool uses_host_types;  // The source uses KsRandom, from kernelscope/arguments.h.

    // Build options, which the caller may set before it hands the source to a backend.
    bool is_sketch;    // Build it with as few changes as possible.
    bool is_user_code; // The code is the user's, so it has not been through our tests.
    bool is_reversed;  // Number the work items backwards, to expose races.
    bool fast_math;
    bool is_confined; // It is not trusted: clang builds it, with no files and within limits.
    GStrv options;    // More options for the compiler, as a recorded program gave them. Or NULL.

    // For a whole CUDA program, the one of `files` that has main(). Those are then compiled, and
    // not `text`. Otherwise NULL.
    char *main_file;
} Source;

// A callback that returns a file's text, or NULL if there is no such file. `display_name` gets the
// file's name for messages. The caller frees both strings.
typedef char *SourceReader(const char *path, void *context, char **display_name);

// The SourceReader for the kernel files that are embedded in the program. It needs no context.
SourceReader source_read_embedded;

// Loads `path` and its includes through `read`, and returns a new Source. An `#include "path"` is
// relative to kernels/, and each file is included only once. Includes are expanded here because
// drivers' caches miss edits to included files, and some drivers cannot take a space in a path.
Source *source_load(const char *path, SourceReader *read, void *context, GError **error);

// Loads a sketch as source_load() does, but finds only the kernels that its #if lines leave in.
// `defines` are "NAME" or "NAME=VALUE" as for -D, and may be NULL.
Source *source_load_sketch(const char *path, SourceReader *read, void *context, GStrv defines,
                           GError **error);

// Loads the OpenCL C of a recorded program. Its compiler has accepted it, so nothing is refused
// that only hides a kernel from our own parser.
Source *source_load_recorded(const char *path, SourceReader *read, void *context, GError **error);

// Returns a new Source for a whole CUDA program, with the text of each of `files`, a table of
// strings that it keeps a reference to.
Source *source_of_cuda_program(const char *main_file, GHashTable *files);

// Returns a new Source, which shares the signatures and the files.
Source *source_copy(const Source *source);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

// Returns the sorted paths of the `#include "path"` lines in `text`. The caller frees the list.
GStrv source_includes(const char *text);

// Defines a macro above the first line, as "NAME" or "NAME VALUE".
void source_define(Source *source, const char *definition);

// Makes get_work_dim() a constant. Otherwise it leaves out a grid's last dimensions of size 1.
void source_set_work_dim(Source *source, unsigned dimensions);

// Defines a macro as -D does, from "NAME" or "NAME=VALUE".
void source_define_option(Source *source, const char *option);

// Adds to the source's `options`, and takes ownership of the string.
void source_add_option(Source *source, char *option);

// Returns a new Source from a program's embedded file, in that program's precision.
Source *source_of_program(const KsProgram *program, GError **error);

// Returns the signature of the named kernel, which `source` owns, or NULL if there is none.
const Signature *source_find(const Source *source, const char *kernel);

// Returns the names of the files that the source was made from. The caller frees the list.
GStrv source_files(const Source *source);

// Returns a line of one of those files, as token_line() does. It is empty if there is no such line.
char *source_line(const Source *source, const char *file, unsigned line);

#endif
