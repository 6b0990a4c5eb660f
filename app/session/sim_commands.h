// The commands that work the sim on show: pausing, settings, devices, the mouse, video and saving.
#ifndef SESSION_SIM_COMMANDS_H
#define SESSION_SIM_COMMANDS_H

#include "core/command.h"
#include "session/deferred.h"

#define CPU_HAS_NO_COMPILER \
    "cpu runs the kernels that were built in, without edits, -D or --fast-math"

typedef struct {
    Controls *controls;
    Deferred *deferred;
    double switch_seconds; // How long the last change of device took, or 0.
} SimTarget;

extern const CommandGroup sim_commands; // Its target is a SimTarget.

#endif
