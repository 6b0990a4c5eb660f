// What the engine's commands do.
#ifndef ENGINE_ACTIONS_H
#define ENGINE_ACTIONS_H

#include "engine/command.h"
#include "engine/engine.h"
#include "show/scene_file.h"

#define CPU_HAS_NO_COMPILER \
    "cpu runs the kernels that were built in, without edits, -D or --fast-math"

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
    Framing framing;       // For scenes that are saved.
    GArray *waiting_strokes;
    GPtrArray *waiting_saves;
    Tell *tell;
    void *listener;
} Controls;

Controls controls_new(Engine *engine, Tell *tell, void *listener);
void controls_clear(Controls *controls);

// Returns true, so that an action can end with it.
bool controls_say(const Controls *controls, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Strokes and saves need a whole state, and strokes come in floods, so this only notes those.
bool action_perform(Controls *controls, const Command *command, GError **error);

// Carries out what was noted, unless a step is under way.
bool action_catch_up(Controls *controls, GError **error);

// Refuses a name that is neither a scene's nor a checkpoint's, or that could not be written.
bool action_check_save(const char *path, GError **error);
bool action_save(Engine *engine, const Framing *framing, const char *path, GError **error);

// Finds what is wrong with any command before the run starts, as far as that can be known.
bool action_check(const Scene *scene, const Command *command, bool columns_are_fixed,
                  GError **error);

#endif
