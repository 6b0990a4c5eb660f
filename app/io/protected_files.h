// The files that this process has read, or is going to, and that no output may therefore replace.
//
// Every reader adds its file here, and atomic_file_open() checks here. That makes it one list for
// the whole process, as the files themselves are. Any thread may call.
#ifndef IO_PROTECTED_FILES_H
#define IO_PROTECTED_FILES_H

#include "base/error.h"

// Does nothing if there is no such plain file, or if it is the process's own.
void protect_input(const char *path);

// Marks a file as the process's own output, unless it is protected already. Reading it back later
// does not protect it.
void protect_as_own(const char *path);

bool is_protected(const char *path);

// Refuses a protected file, unless someone holds a permit for it.
bool check_not_protected(const char *path, GError **error);

// While it is held, a protected file may be replaced. It is for whoever has made sure that the new
// contents come from that file, and keep all that the user put there.
typedef struct UpdatePermit UpdatePermit;
UpdatePermit *update_permit_new(const char *path);
void update_permit_free(UpdatePermit *permit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UpdatePermit, update_permit_free)

// The refusal for an update in place, once the state has another origin.
bool refuse_stale_update(const char *path, GError **error);

#endif
