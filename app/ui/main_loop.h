// The main loop is the main thread's side of a run. It handles the user's input, shows the frames
// that the runner sends, and makes screenshots and recordings.
#ifndef UI_MAIN_LOOP_H
#define UI_MAIN_LOOP_H

#include "core/window_state.h"
#include "session/runner.h"
#include "ui/window.h"

typedef struct {
    const CommandTable *commands;
    Window *window; // In a headless run it is offscreen, or NULL if nothing is to be drawn.
    bool headless;
    bool fullscreen;
    bool may_share;           // False with --no-share.
    GStrv screenshots, plots; // Files to write at the end. Each may be NULL.
    GStrv recordings;         // The first `record` names the first file, and starts the rest too.
    int recording_rate;       // Frames a second, or 0 for the default.
    double launch_time;       // When the program started, as now() gives it.
    bool has_tour;
    // The loop keeps this up to date, so that the window can be restored after a crash, and starts
    // from it if it `is_taken`. It may be NULL.
    WindowState *window_state;
    // A client's commands are not known in advance. So without a `window`, the first command that
    // needs one opens an offscreen window of `offscreen_size`. Failures go back to the runner.
    bool has_client;
    Size offscreen_size;
} MainLoopPlan;

typedef struct {
    Status status;
    const char *display;        // "shared", "copied" or "none".
    double fps;                 // New pictures a second, over the whole run.
    double first_frame_seconds; // From the launch to the first picture, or 0 if there was none.
} MainLoopOutcome;

typedef struct MainLoop MainLoop;

// Call it before the runner takes the engine. The loop only reads a first report from the engine,
// and keeps no pointer to it. Returns NULL if the compositor cannot be made.
MainLoop *main_loop_new(Engine *engine, MainLoopPlan plan, GError **error);

// Runs until the runner has finished. It then ends any recording, and writes the plan's screenshots
// and plots.
MainLoopOutcome main_loop_run(MainLoop *loop, Runner *runner);

// Call it after runner_join(), as the runner may hold the loop's frame until then.
void main_loop_free(MainLoop *loop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MainLoop, main_loop_free)

#endif
