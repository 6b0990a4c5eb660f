// A kernel file with its includes joined in, and the signatures of its kernels.
#ifndef DEVICE_SOURCE_H
#define DEVICE_SOURCE_H

#include "base/types.h"

typedef struct {
    char *name;
    char *type_text; // "Lattice", or "uint" for a `global const uint *`.
    KsType type;     // Of the value, or of what it points to. A vector has its component's type.
    bool is_pointer;
} Formal;

typedef struct {
    char *name;
    GArray *formals; // Of Formal.
} Signature;

typedef struct {
    char *text;            // With #line directives, so compilers name the original places.
    GPtrArray *signatures; // Of Signature.
    bool cooperates;       // It uses barriers or local memory.
    bool sees_whole_grid;  // It asks for the size of the grid, which a slice would misreport.
} Source;

// Returns a file's text, or NULL if there is no such file. `shown` is its name in messages.
typedef char *SourceReader(const char *path, void *context, char **shown);

// Reads the files that are built into the program.
SourceReader source_read_embedded;

// An `#include "path"` is relative to kernels/, and each file is joined in once. Drivers never see
// an include: their caches miss edits to included files, and some cannot take a space in a path.
Source *source_load(const char *path, SourceReader *read, void *context, GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

// Defines a macro above the first line.
void source_define(Source *source, const char *name);

// The embedded source of a program, in that program's precision.
Source *source_of_program(const KsProgram *program, GError **error);

const Signature *source_find(const Source *source, const char *kernel);

#endif
