// A source set is a snapshot of the user's own kernel files: a sketch with its includes, or the
// folder that --kernels names. It is reference-counted and immutable.
#ifndef COMPILE_SOURCE_SET_H
#define COMPILE_SOURCE_SET_H

#include "compile/source.h"

enum { MAX_SET_FILES = 256, MAX_SET_FILE_SIZE = 1 << 20 };

typedef struct {
    char *folder;
    char *sketch;      // The sketch's name within the folder, or NULL for a folder of kernels.
    GHashTable *files; // From a path within the folder to that file's text.
} SourceSet;

// Reads a sketch and its includes into a new set. If `sketch` is NULL, it reads whichever of the
// built-in kernel files the folder has copies of, and their includes.
SourceSet *source_set_read(const char *folder, const char *sketch, GError **error);

// Decides whether a file may be read. `path` is as source_set_path() gives it.
typedef bool FileFilter(const char *path, const void *context);

// Reads a sketch as source_set_read() does, but takes a file that the filter rejects for missing.
SourceSet *source_set_read_some(const char *folder, const char *sketch, FileFilter *accepts,
                                const void *context, GError **error);

// Reads every file of a folder into a new set, apart from hidden ones and editors' backups.
// `sketch` is as in a SourceSet, and need not be among them.
SourceSet *source_set_read_all(const char *folder, const char *sketch, GError **error);

// Returns a new set with one sketch, whose name and text are given.
SourceSet *source_set_of_text(const char *sketch, const char *text);

// Takes another reference, and returns `source_set`.
SourceSet *source_set_ref(SourceSet *source_set);
void source_set_unref(SourceSet *source_set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceSet, source_set_unref)

// Joins the set's folder and a path within it, as the user would write that. The caller frees it.
char *source_set_path(const SourceSet *source_set, const char *path);

// Returns the sorted paths at which the two sets differ in what the user has edited. A set that is
// NULL stands for the built-in files. The caller frees the list.
GStrv source_set_changes(const SourceSet *from, const SourceSet *to);

// Whether the set, which may be NULL, has a file exactly as an earlier version wrote it.
bool source_set_has_outdated_files(const SourceSet *source_set);

// Packing turns a set, or NULL, into a GVariant of this format, to be sent to another process.
#define SOURCE_SET_FORMAT "(ayaya(ayay))"
GVariant *source_set_pack(const SourceSet *source_set);

// Returns a new set from a packed one. Returns NULL if `packed` is NULL or was packed from NULL.
SourceSet *source_set_unpack(GVariant *packed);

// Returns a new Source for a program, in that program's precision, with the user's files in place
// of the built-in ones. `source_set` may be NULL, and `defines` matters only for a sketch. Refuses
// edited kernels that no longer accept what the sim's launches give them.
Source *source_set_source(const SourceSet *source_set, const KsProgram *program, GStrv defines,
                          GError **error);

// A folder with outdated files may mix two versions, and only a compiler can tell which files go
// together. These are the sources to try, in this order, if that of source_set_source() does not
// compile.
typedef enum {
    FALLBACK_CURRENT_HEADERS, // The user's edits, with the built-in version of every other file.
    FALLBACK_BUILT_IN, // No edits. It is only for a current .cl file, which is newer than the
                       // headers.
    FALLBACK_COUNT
} SourceFallback;

// Returns a new Source, or NULL if that fallback does not apply to the program.
Source *source_set_fallback(const SourceSet *source_set, const KsProgram *program,
                            SourceFallback fallback);

#endif
