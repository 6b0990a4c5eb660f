// Runs compilers on the files of a temporary folder.
#ifndef COMPILE_BUILD_FOLDER_H
#define COMPILE_BUILD_FOLDER_H

#include "base/error.h"

// A compiler that is running. This is no GSubprocess, which would hang in a process that has forked
// since it last used one.
typedef struct {
    GPid process; // 0 if it did not start.
    int log;      // The file with its messages.
} Compiler;

// Starts a compiler with the words of `flags`, then `options`, which may be NULL, and then the
// arguments up to a NULL. One that begins with '@' is a path within `folder`.
G_GNUC_NULL_TERMINATED Compiler compiler_start(const char *folder, GStrv options,
                                               const char *compiler, const char *flags, ...);

// Waits for a compiler. A refusal holds its errors. One that is already set is kept.
bool compiler_finish(Compiler started, const char *folder, GError **error);

// `name` is a path within `folder`. The caller frees the text that is read.
bool write_in(const char *folder, const char *name, const char *text, GError **error);
char *read_in(const char *folder, const char *name, GError **error);

// Copies a folder of embedded files, such as "runtime", into `folder`.
bool write_embedded(const char *folder, const char *embedded, GError **error);

#endif
