// Crash recovery resumes a run after one of the user's kernels has crashed or hung its process. The
// supervisor has started this process in its place, and has kept a recent state and the source sets
// that were in use.
#ifndef CLI_CRASH_RECOVERY_H
#define CLI_CRASH_RECOVERY_H

#include "cli/request.h"
#include "user/supervisor.h"
#include "user/user_code.h"

typedef struct {
    const Options *options;
    Supervisor *supervisor;
    UserCode *user_code;

    // recovery_read() fills these in, and the caller owns them even if it fails.
    SourceSet *source_set; // The last good kernels, or NULL.
    bool paused;           // There are no earlier kernels, so the run must start paused.
    char *problem;         // What happened, for the user.
} Recovery;

// Reads the options into `request` again, and makes it resume from the state that the supervisor
// has kept, if there is one. It goes back to the source set before the faulty one.
bool recovery_read(Recovery *recovery, Request *request, GError **error);

#endif
