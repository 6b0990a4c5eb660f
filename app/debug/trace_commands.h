// The commands of the trace view and the source panel.
#ifndef DEBUG_TRACE_COMMANDS_H
#define DEBUG_TRACE_COMMANDS_H

#include "debug/debug_commands.h"

extern const CommandGroup trace_commands; // The target of its handlers is a DebugTarget.

#endif
