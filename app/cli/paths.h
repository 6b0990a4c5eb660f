// What can be known before a run of the files that it will read and write.
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include "cli/options.h"
#include "core/snapshot.h"

// Refuses two outputs with one name, and a table on standard output beside --json.
bool paths_check_apart(const Options *options, GError **error);

// Protects the files that commands and tours will read later, as if they had been read already.
// `schedule` is of Scheduled.
void paths_protect_later_inputs(const Options *options, const GArray *schedule);

// Whether the run starts from the checkpoint or scene at `path`, and so may save to it. `saved` is
// the checkpoint that it resumes, or NULL.
bool paths_is_start(const Options *options, const Snapshot *saved, const char *path);

#endif
