// Checks, before a run starts, on the files that it will read and write.
#ifndef CLI_PATHS_H
#define CLI_PATHS_H

#include "cli/options.h"
#include "core/snapshot.h"

// Refuses two outputs that go to one file, and a table on standard output together with --json.
bool paths_check_distinct(const Options *options, GError **error);

// Protects the files that commands and tours will read later, so that no output can replace them.
// `schedule` is an array of Scheduled.
void paths_protect_later_inputs(const Options *options, const GArray *schedule);

// Whether the run starts from the checkpoint or scene at `path`, and so may save to it. `saved` is
// the checkpoint that it resumes, or NULL.
bool paths_is_start(const Options *options, const Snapshot *saved, const char *path);

#endif
