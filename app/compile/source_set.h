// The user's own kernel files as they stood at one moment: a sketch with its includes, or what
// --kernels names. Counted by references, and never changed.
#ifndef COMPILE_SOURCE_SET_H
#define COMPILE_SOURCE_SET_H

#include "compile/source.h"

typedef struct {
    char *folder;
    char *sketch;      // Its name within the folder, or NULL.
    GHashTable *files; // Path within the folder, to text.
} SourceSet;

// Reads a sketch, or with none, whichever of the built-in kernel files the folder has.
SourceSet *source_set_read(const char *folder, const char *sketch, GError **error);
SourceSet *source_set_of_text(const char *sketch, const char *text);
SourceSet *source_set_ref(SourceSet *source_set);
void source_set_unref(SourceSet *source_set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceSet, source_set_unref)

// A path within the folder, as the user would write it.
char *source_set_path(const SourceSet *source_set, const char *path);

// Returns, in order, the paths at which the two sets differ in what the user has edited. A set that is NULL
// stands for the built-in files.
GStrv source_set_changes(const SourceSet *from, const SourceSet *to);

// Whether the set, which may be NULL, has a file as an earlier version wrote it.
bool source_set_has_outdated_files(const SourceSet *source_set);

// For handing one to another process. Either may be given NULL, and the second may return it.
#define SOURCE_SET_FORMAT "(ayaya(ayay))"
GVariant *source_set_pack(const SourceSet *source_set);
SourceSet *source_set_unpack(GVariant *packed);

// The source of a program, in that program's precision. Where the source set, which may be NULL,
// has changed it, its kernels must still take what the sim's launches give them.
Source *source_set_source(const SourceSet *source_set, const KsProgram *program, GStrv defines,
                          GError **error);

#endif
