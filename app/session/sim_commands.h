// The commands for the current sim: pausing, settings, devices, the mouse, video and saving.
#ifndef SESSION_SIM_COMMANDS_H
#define SESSION_SIM_COMMANDS_H

#include "core/command.h"
#include "session/deferred_commands.h"

// The warning for a run that needs a compiler, and is on the `cpu` backend.
#define CPU_HAS_NO_COMPILER \
    "cpu runs the kernels that were built in, without edits, -D or --fast-math"

// What the handlers of these commands work on.
typedef struct {
    Controls *controls;
    Deferred *deferred;
    double switch_seconds; // How long the last change of device took, or 0.
} SimTarget;

extern const CommandGroup sim_commands; // The target of its handlers is a SimTarget.

#endif
