// The main thread's side of a run: it answers the user, and shows what the runner sends.
#ifndef UI_FRONT_H
#define UI_FRONT_H

#include "core/seat.h"
#include "session/runner.h"
#include "ui/window.h"

typedef struct {
    const CommandTable *commands;
    Window *window; // Offscreen, or NULL, when headless.
    bool headless;
    bool fullscreen;
    bool may_share;
    GStrv screenshots, plots; // To make at the end. Each may be NULL.
    GStrv recordings; // The first `record` command is for the first, and makes the others too.
    int film_rate;    // Or 0 for the usual one.
    double launch_time;
    bool has_tour;
    Seat *seat; // To take if it has been taken before, and to keep up to date. Or NULL.
} FrontPlan;

typedef struct {
    Status status;
    const char *display; // "shared", "copied" or "none".
    double fps;          // New pictures a second, over the whole run.
    double first_frame_seconds;
} FrontOutcome;

typedef struct Front Front;

// Called before the runner has the engine.
Front *front_new(Engine *engine, FrontPlan plan, GError **error);

// Returns when the runner has finished.
FrontOutcome front_run(Front *front, Runner *runner);

// Called after the runner has been joined.
void front_free(Front *front);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Front, front_free)

#endif
