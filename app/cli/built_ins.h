// The lists of this program's sims and commands. The layers below know neither list, and are handed
// them as arguments.
#ifndef CLI_BUILT_INS_H
#define CLI_BUILT_INS_H

#include "core/command.h"
#include "core/engine_context.h"

extern const SimList built_in_sims;

// The commands of every layer, in the order in which the help lists them.
extern const CommandTable all_commands;

// Returns a context for engines that know the built-in sims and self-test their rungs. `hooks` may
// be NULL.
EngineContext built_in_context(DeviceRegistry *registry, EngineHooks *hooks);

#endif
