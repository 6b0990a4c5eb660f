// The user's own kernel files as they stood at one moment: a sketch with its includes, or what
// --kernels names. Counted by references, and never changed.
#ifndef COMPILE_EDITION_H
#define COMPILE_EDITION_H

#include "compile/source.h"

typedef struct {
    char *folder;
    char *sketch;      // Its name within the folder, or NULL.
    GHashTable *files; // Path within the folder, to text.
} Edition;

// Reads a sketch, or with none, whichever of the built-in kernel files the folder has.
Edition *edition_read(const char *folder, const char *sketch, GError **error);
Edition *edition_of_text(const char *sketch, const char *text);
Edition *edition_ref(Edition *edition);
void edition_unref(Edition *edition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edition, edition_unref)

// A path within the folder, as the user would write it.
char *edition_path(const Edition *edition, const char *path);

// The paths whose text differs between the two, in order. NULL stands for the built-in files.
GStrv edition_changes(const Edition *from, const Edition *to);

// For handing one to another process. Either may be given NULL, and the second may return it.
#define EDITION_FORMAT "(ayaya(ayay))"
GVariant *edition_pack(const Edition *edition);
Edition *edition_unpack(GVariant *packed);

// The source of a program, in that program's precision. Where the edition, which may be NULL, has
// changed it, its kernels must still take what the sim's launches give them.
Source *edition_source(const Edition *edition, const KsProgram *program, GStrv defines,
                       GError **error);

#endif
