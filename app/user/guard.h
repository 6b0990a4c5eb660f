// A run with the user's kernels happens in a child process, and its parent stands guard. Nothing
// within a process survives a wild write: it crashes PoCL, and leaves CUDA dead until exit.
//
// If the child crashes or hangs, the guard names the kernel. For a window it then starts another
// child, which finds a recent state and the editions that were in use in the guard's folder.
#ifndef USER_GUARD_H
#define USER_GUARD_H

#include <limits.h>

#include "core/engine.h"
#include "core/seat.h"
#include "io/file.h"

enum { MAX_LOGS = 16 }; // Files of one run that grow with each step.

// Both processes see this.
typedef struct {
    Pulse pulse;
    char fault[1024];  // What ended the last child. Empty in the first.
    bool has_given_up; // The child has set `fault` itself.
    bool is_settled;   // It has got as far as drawing a picture.
    unsigned editions;
    unsigned kept_edition; // The one that the kept state belongs to.
    char device[24];
    unsigned stop; // Of its tour.
    Seat seat;
    struct {
        char temporary[PATH_MAX], path[PATH_MAX];
    } logs[MAX_LOGS]; // The files that grow with each step, until they are complete.
    bool keeps_logs;  // They are to get their names even if the child dies.
    char doing[200];  // What goes before the fault in a message.
} Lifeline;

typedef struct {
    Lifeline *lifeline;
    char *folder; // Or NULL.
    double time_limit;
    double next_keeping;
} Guard;

typedef struct {
    bool comes_back;
    bool needs_folder; // Even if it does not.
    double time_limit; // Seconds for one launch, or 0 for no limit.
} GuardPlan;

// Returns twice, in the child with what `run` returned, and in the parent with the same or with a
// failure. No thread or driver may have started.
Status guard_run(GuardPlan plan, Status (*run)(const void *, Guard *), const void *data);

// The rest is for the child.

// Tells the guard of a log that is being written.
void guard_note_log(Guard *guard, size_t index, const NewFile *log);

// Ends it, after a device has failed.
G_NORETURN void guard_give_up(Guard *guard, const char *why);

// Keeps the state if it is time, and says whether it did. That is every few seconds, or so seldom
// that it takes a fiftieth of the time.
bool guard_keep_state(Guard *guard, Engine *engine);
char *guard_state_path(const Guard *guard);

// The editions that have been in use form a stack, and are numbered from 1. Number 0 is NULL.
void guard_push_edition(Guard *guard, const Edition *edition);
Edition *guard_edition(const Guard *guard, unsigned number);

#endif
