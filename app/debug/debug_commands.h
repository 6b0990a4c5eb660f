// The commands of the debugging tools: `launch`, `inspect`, `jump`, `compare` and `timing`.
#ifndef DEBUG_DEBUG_COMMANDS_H
#define DEBUG_DEBUG_COMMANDS_H

#include "core/command.h"
#include "core/controls.h"
#include "debug/debugger.h"

// What the handlers of these commands work on.
typedef struct {
    Debugger *debugger;
    Controls *controls;
} DebugTarget;

extern const CommandGroup debug_commands; // Its target is a DebugTarget.

#endif
