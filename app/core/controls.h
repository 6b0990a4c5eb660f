// The engine that is on show, with the transport controls that commands work: pause, single step
// and quit. It also gives commands a way to talk to the user.
#ifndef CORE_CONTROLS_H
#define CORE_CONTROLS_H

#include "core/engine.h"

// Tells the user what a command did, or with `is_warning`, what it could not do.
typedef void Tell(void *listener, bool is_warning, const char *text);

typedef struct {
    Engine *engine; // Going to another sim or scene replaces it, and so does an edit of a sketch.
    bool paused;
    bool is_paused_by_halt; // The user did not ask for that pause, so a restart ends it.
    unsigned single_steps;  // Still to be taken while paused.
    bool quit;
    bool has_finished; // The run takes no more steps or commands.
    bool needs_redraw; // Something other than a step has changed what the window should show.
    Tell *tell;
    void *listener;
} Controls;

// Shows a notice. It returns true, so that a handler can end with it.
bool controls_say(const Controls *controls, const char *format, ...) G_GNUC_PRINTF(2, 3);

void controls_warn(const Controls *controls, const char *text);

#endif
