// Reading a whole file, and files that are written whole or not at all: under a temporary
// name, and renamed at the end.
#ifndef IO_FILE_H
#define IO_FILE_H

#include <stdio.h>

#include "base/error.h"

// Refuses more than `most` bytes, also from a pipe or a device.
// No output may replace the file from then on: see protected.h.
GBytes *file_read(const char *path, size_t most, GError **error);

// The same, for a file that is no input of the run.
GBytes *file_peek(const char *path, size_t most, GError **error);

typedef struct {
    FILE *stream;
    char *path;
    char *temporary; // NULL for "-" (standard output), a pipe or a device, which are written
                     // directly.
} AtomicFile;

// Refuses a file that the run reads.
AtomicFile *atomic_file_open(const char *path, GError **error);

// Fails if any write so far has. Call it straight after writing, while errno holds the reason.
bool atomic_file_check(const AtomicFile *file, GError **error);

// Puts the file in place. Freeing it without this leaves what was there before.
bool atomic_file_commit(AtomicFile *file, GError **error);
void atomic_file_free(AtomicFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AtomicFile, atomic_file_free)

bool file_write_text(const char *path, const char *text, GError **error);

// Gives a file that is in the way a name with a number. `aside` gets that, or NULL if none was.
bool file_set_aside(const char *path, char **aside, GError **error);

// A pipe could hold a run up for ever, so only the command line may name one.
bool check_not_pipe(const char *path, GError **error);

// A path that a file in `folder` gives, from the current folder. It may begin with ~/ or file://.
// With no folder, it stays as it is.
char *path_from(const char *folder, const char *given);

bool is_same_file(const char *a, const char *b);

// Refuses a path that could not be written, and changes nothing.
bool check_writable(const char *path, GError **error);

// The same, and refuses a name without that extension.
bool check_output_path(const char *path, const char *extension, GError **error);

// For what cannot be written as a stream.
bool check_plain_file(const char *path, GError **error);

// In any letter case.
bool has_extension(const char *path, const char *extension);

// "STEM-1EXTENSION", or with the first higher number that no file has.
char *unused_path(const char *stem, const char *extension);

#endif
