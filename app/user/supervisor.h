// A run with the user's kernels happens in a child process, and its parent is the supervisor. No
// code within a process can recover from a wild write: it crashes PoCL, and leaves CUDA unusable
// until the process exits.
//
// If the child crashes or hangs, the supervisor names the kernel. For a window it then starts
// another child, which finds a recent state, and the source sets that were in use, in the
// supervisor's folder.
#ifndef USER_SUPERVISOR_H
#define USER_SUPERVISOR_H

#include <limits.h>

#include "core/engine.h"
#include "core/window_state.h"
#include "io/file.h"

enum { MAX_LOGS = 16 }; // A log is a file that grows with each step.

// The memory that the supervisor shares with its child. It outlives a crash of the child.
typedef struct {
    Heartbeat heartbeat;
    char fault[1024];          // What ended the previous child. Empty in the first child.
    bool has_reported_fault;   // The child has set `fault` itself.
    bool has_drawn_picture;    // The child has got as far as drawing a picture.
    unsigned source_sets;      // How many source sets are on the stack.
    unsigned saved_source_set; // The number of the source set that the saved state belongs to.
    char device[24];           // The ID of the child's device. Empty until its engine runs.
    unsigned stop;             // The current stop of the child's tour.
    WindowState window_state;
    struct {
        char temporary[PATH_MAX], path[PATH_MAX];
    } logs[MAX_LOGS]; // The logs that are still being written.
    bool keeps_logs;  // The logs get their final names even if the child dies.
    char doing[200];  // What the child is doing, as the start of a message about a fault.
} CrashState;

typedef struct {
    CrashState *crash_state;
    char *folder; // A temporary folder for the run's files, or NULL.
    double time_limit;
    double next_snapshot_time; // When supervisor_save_state() next saves the state.
} Supervisor;

typedef struct {
    bool replaces_crashed_child; // A child that crashes is replaced by another.
    bool needs_folder; // The run needs the temporary folder even if no child is to be replaced.
    double time_limit; // Seconds for one launch, or 0 for no limit.
} SupervisorPlan;

// Forks a child that calls `run`, and supervises it. Like fork(), this returns in both processes.
// The child gets what `run` returned. The parent gets the child's exit status, or reports a fault
// and gets a failure. Call it before any thread or driver has started.
Status supervisor_run(SupervisorPlan plan, Status (*run)(const void *, Supervisor *),
                      const void *data);

// The functions below are for the child.

// Tells the supervisor of a log that is being written, so that it can rename or remove the
// temporary file after a crash.
void supervisor_register_log(Supervisor *supervisor, size_t index, const AtomicFile *log);

// Ends the child after a device has failed. The supervisor treats that as a crash, with `why` as
// the fault.
G_NORETURN void supervisor_abort_child(Supervisor *supervisor, const char *why);

// Saves the state for a later child, if the engine is between steps and a save is due. Returns
// whether it tried. Saves are a few seconds apart, or further, so that they take at most a fiftieth
// of the time.
bool supervisor_save_state(Supervisor *supervisor, Engine *engine);

// Returns the path of the saved state, for the caller to free.
char *supervisor_state_path(const Supervisor *supervisor);

// Adds a source set to the stack of those that have been in use, which is kept in the folder.
void supervisor_push_source_set(Supervisor *supervisor, const SourceSet *source_set);

// Returns a source set from the stack, counted from 1, for the caller to unref. 0 gives NULL.
SourceSet *supervisor_source_set(const Supervisor *supervisor, unsigned number);

#endif
