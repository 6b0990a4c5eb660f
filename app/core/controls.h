// The state that commands control: the current engine, and whether the run is paused,
// single-stepping or about to quit. It also gives commands a way to show messages to the user.
#ifndef CORE_CONTROLS_H
#define CORE_CONTROLS_H

#include "core/engine.h"

// Shows the user what a command did, or with `is_warning`, what it could not do.
typedef void MessageHandler(void *listener, bool is_warning, const char *text);

typedef struct {
    Engine *engine; // Going to another sim or scene replaces it, and so does an edit of a sketch.
    bool paused;
    bool is_paused_by_halt; // ks_halt() caused the pause, and not the user, so a restart ends it.
    unsigned single_steps;  // The steps that are still to be taken while paused.
    bool quit;
    bool has_finished; // The run takes no more steps or commands.
    bool needs_redraw; // Something other than a step has changed what the window should show.
    MessageHandler *tell;
    void *listener; // The first argument of `tell`.
} Controls;

// Shows a notice. It returns true, so that a handler can end with it.
bool controls_say(const Controls *controls, const char *format, ...) G_GNUC_PRINTF(2, 3);

void controls_warn(const Controls *controls, const char *text);

#endif
