// A run with the user's kernels happens in a child process, and its parent stands guard. Nothing
// within a process survives a wild write: it crashes PoCL, and leaves CUDA dead until exit.
//
// If the child crashes or hangs, the guard names the kernel. For a window it then starts another
// child, which finds a recent state and the source sets that were in use in the guard's folder.
#ifndef USER_SUPERVISOR_H
#define USER_SUPERVISOR_H

#include <limits.h>

#include "core/engine.h"
#include "core/window_state.h"
#include "io/file.h"

enum { MAX_LOGS = 16 }; // Files of one run that grow with each step.

// Both processes see this.
typedef struct {
    Heartbeat heartbeat;
    char fault[1024];  // What ended the last child. Empty in the first.
    bool has_given_up; // The child has set `fault` itself.
    bool is_settled;   // It has got as far as drawing a picture.
    unsigned source_sets;
    unsigned kept_source_set; // The one that the kept state belongs to.
    char device[24];
    unsigned stop; // Of its tour.
    WindowState window_state;
    struct {
        char temporary[PATH_MAX], path[PATH_MAX];
    } logs[MAX_LOGS]; // The files that grow with each step, until they are complete.
    bool keeps_logs;  // They are to get their names even if the child dies.
    char doing[200];  // What goes before the fault in a message.
} CrashState;

typedef struct {
    CrashState *crash_state;
    char *folder; // Or NULL.
    double time_limit;
    double next_snapshot_time;
} Supervisor;

typedef struct {
    bool comes_back;
    bool needs_folder; // Even if it does not.
    double time_limit; // Seconds for one launch, or 0 for no limit.
} SupervisorPlan;

// Returns twice, in the child with what `run` returned, and in the parent with the same or with a
// failure. No thread or driver may have started.
Status supervisor_run(SupervisorPlan plan, Status (*run)(const void *, Supervisor *),
                      const void *data);

// The rest is for the child.

// Tells the guard of a log that is being written.
void supervisor_note_log(Supervisor *supervisor, size_t index, const AtomicFile *log);

// Ends it, after a device has failed.
G_NORETURN void supervisor_give_up(Supervisor *supervisor, const char *why);

// Keeps the state if it is time, and says whether it did. That is every few seconds, or so seldom
// that it takes a fiftieth of the time.
bool supervisor_keep_state(Supervisor *supervisor, Engine *engine);
char *supervisor_state_path(const Supervisor *supervisor);

// The source sets that have been in use form a stack, and are numbered from 1. Number 0 is NULL.
void supervisor_push_source_set(Supervisor *supervisor, const SourceSet *source_set);
SourceSet *supervisor_source_set(const Supervisor *supervisor, unsigned number);

#endif
