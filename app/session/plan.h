// What the command line asks of a run, and the tools that it has set up for it.
#ifndef SESSION_PLAN_H
#define SESSION_PLAN_H

#include "session/csv_log.h"
#include "session/tour.h"
#include "user/hot_reload.h"

#define NO_STEP_LIMIT UINT64_MAX

// A command that waits for a step.
typedef struct {
    uint64_t step;
    Command *command;
    const char *text; // As --at gave it, or NULL.
} Scheduled;

// All that it points to outlives the run.
typedef struct {
    const CommandTable *commands;
    uint64_t steps; // How many to take, or NO_STEP_LIMIT.
    bool headless;
    bool paused;
    bool
        ends_on_whole_step; // Quitting waits for the step under way, as its state is to be written.
    const GArray *schedule; // Of Scheduled, in the order of their steps.
    LogFiles files;
    void (*wake)(void); // Wakes the window when it has a message. Or NULL.

    double rewind_bytes;   // The memory for earlier states.
    bool must_compare;     // The exit status depends on a comparison.
    Tour *tour;            // Or NULL.
    bool hides_panel;      // Whatever the tour says.
    bool is_at_first_stop; // The engine has started with the scene of the tour's first stop.

    const UserCode *user_code;
    Debugger *debugger;     // It is also the engine's hooks.
    Reloader *reloader;     // NULL unless the user's kernel files are followed.
    Supervisor *supervisor; // NULL unless the run is to come back after a crash.
    const char *problem; // The crash that it has come back from, to show over the picture. Or NULL.
} Plan;

// Whether the run goes at full speed to its end, with nobody there to go on after a failure.
static inline bool plan_is_unattended(const Plan *plan) {
    return plan->headless || plan->steps != NO_STEP_LIMIT;
}

// Whether the sim is a sketch that has not built yet.
static inline bool plan_awaits_edit(const Plan *plan) {
    return plan->reloader && plan->reloader->is_waiting;
}

#endif
