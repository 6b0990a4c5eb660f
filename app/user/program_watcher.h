// Keeps a recording of a CUDA program up to date for the window. A process of its own watches the
// program's files, and runs it again when one is saved.
//
// Each run gets a new folder, and a link is then moved to it. The window opens the link as it would
// any recording, and reloads when that changes. A program that does not build leaves a recording
// with no launches, whose note has the errors.
#ifndef USER_PROGRAM_WATCHER_H
#define USER_PROGRAM_WATCHER_H

#include "user/program.h"

typedef struct {
    ProgramRecipe recipe;
    ProgramPlan run;     // Without `build` and `capture`.
    CapturePlan capture; // Without the folder.
} RecordedRun;

typedef struct ProgramWatcher ProgramWatcher;

// All that `plan` points to must outlive the watcher.
ProgramWatcher *program_watcher_new(const RecordedRun *plan, GError **error);

// Ends the watching process, and removes the recordings. In a later fork it only frees the memory.
void program_watcher_free(ProgramWatcher *watcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProgramWatcher, program_watcher_free)

// Builds and runs the program, and gives its exit status. Returns how many launches were recorded,
// or -1 after an error.
int64_t program_watcher_record(ProgramWatcher *watcher, int *status, GError **error);

// Starts the watching process. It forks, so call it before any device has been opened.
void program_watcher_start(ProgramWatcher *watcher);

// Returns the path of the link.
const char *program_watcher_recording(const ProgramWatcher *watcher);

#endif
