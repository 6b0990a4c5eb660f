// Reading whole files, writing files atomically, and checking paths.
#ifndef IO_FILE_H
#define IO_FILE_H

#include <stdio.h>

#include "base/error.h"

// Returns a file's contents, and refuses more than `max_size` bytes, also from a pipe or a device.
// From then on no output may replace the file: see io/protected_files.h. A refusal leaves it to the
// caller to name the file.
GBytes *file_read(const char *path, size_t max_size, GError **error);

// Reads a file as file_read() does, but does not protect it. This is for a file that is not an
// input of the run.
GBytes *file_read_unprotected(const char *path, size_t max_size, GError **error);

// A file that is written under a temporary name and renamed at the end, so that it is replaced
// completely or not at all. Standard output ("-"), pipes and devices are written directly.
typedef struct {
    FILE *stream;
    char *path;
    char *temporary; // The temporary name, or NULL if the file is written directly.
} AtomicFile;

// Opens `path` for writing. Refuses a path that cannot be written, or a protected file.
AtomicFile *atomic_file_open(const char *path, GError **error);

// Fails if any write so far has failed. Call it straight after writing, while errno holds the
// reason.
bool atomic_file_check(const AtomicFile *file, GError **error);

// Flushes the file to disk and renames it into place. The caller still frees `file`.
bool atomic_file_commit(AtomicFile *file, GError **error);

// Closes the file. Unless it has been committed, whatever was at its path stays as it was.
void atomic_file_free(AtomicFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AtomicFile, atomic_file_free)

// Writes `text` as the whole contents of a file, atomically.
bool file_write_text(const char *path, const char *text, GError **error);

// If `path` is a regular file that is not empty, renames it with a number, as unused_path() does.
// `new_path` gets the new name, for the caller to free, or NULL if nothing was renamed.
bool file_rename_to_backup(const char *path, char **new_path, GError **error);

// Removes a temporary folder with all that is in it. It follows no links.
void remove_tree(const char *path);

// Refuses a pipe, or a character device other than a camera. Reading one could block for ever, so
// only the command line may name one.
bool check_not_pipe(const char *path, GError **error);

// Resolves a path that is given in a file in `folder`, so that it works from the current folder.
// `given` may begin with ~/ or file://. If `folder` is NULL, `given` is copied unchanged. The
// caller frees the result.
char *path_from(const char *folder, const char *given);

// Whether two paths lead to the same existing file or folder. It is false for pipes and devices.
bool is_same_file(const char *a, const char *b);

// Refuses a path that could not be written, and changes nothing.
bool check_writable(const char *path, GError **error);

// Refuses a path that does not end with `extension`, or that check_writable() refuses.
bool check_output_path(const char *path, const char *extension, GError **error);

// Refuses a pipe or a device, for an output that cannot be written as a stream.
bool check_plain_file(const char *path, GError **error);

// Whether `path` ends with `extension`, such as ".png", in any letter case.
bool has_extension(const char *path, const char *extension);

// Returns "STEM-1EXTENSION", or that with the first higher number that no file has. The caller
// frees the result.
char *unused_path(const char *stem, const char *extension);

#endif
