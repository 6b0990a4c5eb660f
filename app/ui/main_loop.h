// The main thread's side of a run: it answers the user, and shows what the runner sends.
#ifndef UI_MAIN_LOOP_H
#define UI_MAIN_LOOP_H

#include "core/window_state.h"
#include "session/runner.h"
#include "ui/window.h"

typedef struct {
    const CommandTable *commands;
    Window *window; // Offscreen, or NULL, when headless.
    bool headless;
    bool fullscreen;
    bool may_share;
    GStrv screenshots, plots; // To make at the end. Each may be NULL.
    GStrv recordings;   // The first `record` command is for the first, and makes the others too.
    int recording_rate; // Or 0 for the usual one.
    double launch_time;
    bool has_tour;
    WindowState
        *window_state; // To take if it has been taken before, and to keep up to date. Or NULL.
} MainLoopPlan;

typedef struct {
    Status status;
    const char *display; // "shared", "copied" or "none".
    double fps;          // New pictures a second, over the whole run.
    double first_frame_seconds;
} MainLoopOutcome;

typedef struct MainLoop MainLoop;

// Called before the runner has the engine.
MainLoop *main_loop_new(Engine *engine, MainLoopPlan plan, GError **error);

// Returns when the runner has finished.
MainLoopOutcome main_loop_run(MainLoop *loop, Runner *runner);

// Called after the runner has been joined.
void main_loop_free(MainLoop *loop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MainLoop, main_loop_free)

#endif
