// Copies a program's source files into a recording. They all go into one folder, and each #include
// of one of them is rewritten to its name there. So a replay needs no search path.
#ifndef USER_RECORDING_SOURCES_H
#define USER_RECORDING_SOURCES_H

#include "base/error.h"

typedef struct {
    char *folder;
    GHashTable *names; // From the real path of each original file to the name of its copy.
    GHashTable *texts; // From such a name to the copy's text.
} SourceCopies;

SourceCopies source_copies_new(const char *folder);
void source_copies_clear(SourceCopies *copies);

// Copies a file and what it includes, and returns the copy's name, which `copies` owns.
// `include_folders` may be NULL.
const char *source_copies_add_file(SourceCopies *copies, const char *path, GStrv include_folders,
                                   GError **error);

// Does the same for a text that is no file, under `name` or a name like it. Its includes are looked
// for in `folder` first.
const char *source_copies_add_text(SourceCopies *copies, const char *name, const char *text,
                                   const char *folder, GStrv include_folders, GError **error);

#endif
