// What the engine's commands do.
#ifndef ENGINE_ACTIONS_H
#define ENGINE_ACTIONS_H

#include "engine/command.h"
#include "engine/engine.h"

// Tells the user something: what a command did, or with `is_warning`, what it had to pass over.
typedef void Tell(void *listener, bool is_warning, const char *text);

// An engine with its transport controls.
typedef struct {
    Engine *engine;
    bool paused;
    unsigned single_steps; // Still to be taken while paused.
    bool quit;
    KsStroke stroke;       // The last piece of the present drag.
    double switch_seconds; // How long the last change of device took.
    Tell *tell;
    void *listener;
} Controls;

bool action_perform(Controls *controls, const Command *command, GError **error);

// Finds what is wrong with any command before the run starts, as far as that can be known.
bool action_check(const Scene *scene, const Command *command, GError **error);

#endif
