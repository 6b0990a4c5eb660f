// The list of files that this process has read, or is going to read, and that no output may
// therefore replace.
//
// Every reader adds its file here, and atomic_file_open() checks here. There is one list for the
// whole process, because the file system is shared too. Any thread may call these functions.
#ifndef IO_PROTECTED_FILES_H
#define IO_PROTECTED_FILES_H

#include "base/error.h"

// Protects a file. It does nothing if `path` is not a regular file, or is the process's own output.
void protect_input(const char *path);

// Marks a file as the process's own output, unless it is protected already. Reading it back later
// does not protect it.
void mark_as_own_output(const char *path);

bool is_protected(const char *path);

// Refuses a protected file, unless an UpdatePermit is held for it.
bool check_not_protected(const char *path, GError **error);

// A permit lets a protected file be replaced for as long as it is held. Take one only after making
// sure that the new contents come from that file, and keep all that the user put there.
typedef struct UpdatePermit UpdatePermit;
UpdatePermit *update_permit_new(const char *path);
void update_permit_free(UpdatePermit *permit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UpdatePermit, update_permit_free)

// Sets the refusal for updating an input in place when the sim's state no longer comes from that
// file. Returns false.
bool refuse_stale_update(const char *path, GError **error);

#endif
