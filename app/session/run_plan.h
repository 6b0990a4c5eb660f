// A plan is what the command line asks of a run, with the tools that have been set up for it.
#ifndef SESSION_RUN_PLAN_H
#define SESSION_RUN_PLAN_H

#include "session/csv_log.h"
#include "session/tour.h"
#include "user/hot_reload.h"

#define NO_STEP_LIMIT UINT64_MAX

// A command that is to be given once the run reaches `step`.
typedef struct {
    uint64_t step;
    Command *command;
    const char *text; // The command as --at gave it, or NULL if another option implies it.
} Scheduled;

// All that a plan points to outlives the run.
typedef struct {
    const CommandTable *commands;
    uint64_t steps; // How many to take, or NO_STEP_LIMIT.
    bool headless;
    bool has_pictures;       // There is a window, or there are screenshots or recordings to draw.
    bool paused;             // The run starts paused.
    bool ends_on_whole_step; // Quitting waits for the step under way, whose state is needed.
    const GArray *schedule;  // Of Scheduled, in the order of their steps.
    LogFiles files;
    void (*wake)(void); // Wakes the window when there is a message for it. Or NULL.

    double rewind_bytes;   // The memory that the rewind history may use.
    bool must_compare;     // The exit status depends on a comparison.
    Tour *tour;            // Or NULL.
    bool hides_panel;      // --no-panel was given, which overrules the tour.
    bool is_at_first_stop; // The engine has started with the scene of the tour's first stop.

    const UserCode *user_code;
    Debugger *debugger; // The engine was made with this debugger's hooks.
    Reloader *reloader; // NULL unless the user's kernel files are watched for edits.
    const GPtrArray *secondary_reloaders; // Of Reloader, for a tour's further sketches.
    Supervisor *supervisor;               // NULL unless the run is to be restarted after a crash.
    const char *problem; // The crash that the run has recovered from, for display. Or NULL.
    bool has_client;     // The run follows another program's requests. See client_request.h.
} Plan;

// Whether the run goes at full speed to its end, with nobody there to deal with a failure.
static inline bool plan_is_unattended(const Plan *plan) {
    return plan->headless || plan->steps != NO_STEP_LIMIT;
}

// Returns the reloader for the current sim, or NULL.
static inline Reloader *plan_reloader_for(const Plan *plan, const KsSim *sim, bool is_first_sim) {
    for (unsigned i = 0; i < plan->secondary_reloaders->len; i++) {
        Reloader *reloader = plan->secondary_reloaders->pdata[i];
        if (reloader->user_code->current == sim)
            return reloader;
    }
    return is_first_sim ? plan->reloader : NULL;
}

// Whether the sim is a sketch that has not built yet.
static inline bool plan_awaits_edit(const Plan *plan) {
    return plan->reloader && plan->reloader->is_waiting;
}

#endif
