// What the runner's two files have in common.
#ifndef ENGINE_RUNNER_PARTS_H
#define ENGINE_RUNNER_PARTS_H

#include "engine/pace.h"
#include "engine/runner.h"

struct Runner {
    Controls controls;
    Plan plan;
    GThread *thread;
    GAsyncQueue *inbox, *outbox;
    Outcome outcome;
    Log log;

    uint64_t first_step;
    unsigned next_scheduled;
    bool waiting; // For the window to carry out a scheduled command.
    unsigned halts_seen;
    bool paused_by_halt;
    bool finished;
    bool stopped;

    Frame *frame; // One that is to be filled, or NULL.
    Pace pace;
    double step_time; // When the last step ended.
    Viewport drawn;
    const Device *drawn_for_download;
    bool stepped, commanded; // Since the last picture.

    char *problem; // A finding, or what the run has come back from. Or NULL.
    bool is_paused_by_problem;
    bool is_kept; // The guard has the state as it is now.
};

void runner_post(Runner *runner, Message message);

// In the window the show goes on, and a script's exit status says what was lost.
void runner_report(Runner *runner, const GError *error, bool lost_something);

// Nobody is pacing the run, or would be there to go on after a failure.
bool runner_is_unattended(const Runner *runner);

// Steps, the schedule and the log all count from here.
void runner_begin_counting(Runner *runner);

// From runner_tools.c.
void runner_tend_tools(Runner *runner);
void runner_give_up_if_dead(const Runner *runner, const GError *error);
void runner_release(Runner *runner); // The user has moved on from where the tools held the run.
// On a CPU the sim slows down while an edit is built, which would otherwise take three times as
// long.
bool runner_yields_to_compiler(const Runner *runner);
bool runner_awaits_edit(const Runner *runner);
char *runner_problem(const Runner *runner);

#endif
