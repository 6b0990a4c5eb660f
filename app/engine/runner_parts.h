// What the runner's files have in common.
#ifndef ENGINE_RUNNER_PARTS_H
#define ENGINE_RUNNER_PARTS_H

#include "engine/pace.h"
#include "engine/runner.h"
#include "show/guide.h"
#include "show/rewind.h"
#include "show/wings.h"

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

    Wings wings;
    const KsSim *home; // The first sim. Logs, outputs and the user's kernels are its own.
    Rewind rewind;

    Guide guide;
    bool has_left_scene;      // A checkpoint has been opened since its stop was.
    const KsSim *toured;      // The sim of its stop.
    char *caption;            // Or NULL.
    char *marked_path;        // The tour that stops were last added to, or NULL.
    bool is_cueing;           // It has just had something to do, and may have more.
    double tour_time;         // When its clock was last moved on, or 0 while that stands.
    uint64_t rehearsed_steps; // Of the stop, when that last skipped.
};

void runner_post(Runner *runner, Message message);

// In the window the show goes on, and a script's exit status says what was lost.
void runner_report(Runner *runner, const GError *error, bool lost_something);

// Nobody is pacing the run, or would be there to go on after a failure.
bool runner_is_unattended(const Runner *runner);

// Steps, the schedule and the log all count from here.
void runner_begin_counting(Runner *runner);

// A view command goes to the window, and the runner is then `waiting`. A failure counts in the exit
// status unless it `may_fail` and someone is there to see it.
void runner_perform_scheduled(Runner *runner, const Command *command, bool may_fail);

// Carries out the strokes and saves that wait, unless a step is under way.
void runner_catch_up(Runner *runner, bool scheduled);

// Before the state that they were meant for is left.
void runner_finish_saves(Runner *runner);

// From runner_show.c.
bool is_show_command(const Command *command);
bool runner_perform_show(Runner *runner, const Command *command, GError **error);
bool runner_open_scene(Runner *runner, const Scene *scene, const Snapshot *saved, GError **error);
bool runner_is_at_home(const Runner *runner);
void runner_foresee(Runner *runner, const Command *command); // Before it is carried out.
void runner_remember(Runner *runner);                        // Between steps.

// From runner_tour.c.
void runner_begin_tour(Runner *runner);
bool runner_perform_tour(Runner *runner, const Command *command, GError **error);
bool runner_follow_tour(Runner *runner);
void runner_count_tour_step(Runner *runner);
bool runner_tour_is_timed(const Runner *runner);
bool runner_has_tour_left(const Runner *runner);     // That the sim's end should not cut short.
const char *runner_scene_path(const Runner *runner); // See Framing.
void runner_report_tour(const Runner *runner, Report *report);

// From runner_frame.c.
void runner_answer_frame(Runner *runner, bool stepping);
bool runner_is_at_picture(const Runner *runner);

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
