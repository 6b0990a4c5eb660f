// The switcher replaces the current state with that of another sim, a scene, a checkpoint, or an
// earlier moment. It owns the suspended sims and the rewind history, and closes the debugging tools
// before a switch to another sim or scene.
#ifndef SESSION_SIM_SWITCHER_H
#define SESSION_SIM_SWITCHER_H

#include "core/command.h"
#include "session/deferred_commands.h"
#include "session/run_monitor.h"

typedef struct SimSwitcher SimSwitcher;

extern const CommandGroup switcher_commands; // The target of its handlers is a SimSwitcher.

// The four arguments must outlive the switcher. Each switch replaces `controls->engine`, so keep no
// copy of that pointer across one.
SimSwitcher *switcher_new(const Plan *plan, Controls *controls, Deferred *deferred,
                          RunMonitor *monitor);

// Frees the suspended engines too, but not the current one.
void switcher_free(SimSwitcher *switcher);

// Starts `scene` in a new engine, from `saved` unless that is NULL, and makes that the current
// engine. If it fails, the current engine stays.
bool switcher_open_scene(SimSwitcher *switcher, const Scene *scene, const Snapshot *saved,
                         GError **error);

// Returns how many switches to another sim, scene or checkpoint there have been.
unsigned switcher_switch_count(const SimSwitcher *switcher);

// Returns how many times switcher_open_scene() has succeeded.
unsigned switcher_scene_count(const SimSwitcher *switcher);

// Returns the engine of the sim that the run began with. Logs, outputs and edited kernels belong to
// that sim, whether it is current or suspended.
Engine *switcher_first_engine(const SimSwitcher *switcher);
bool switcher_shows_first_sim(const SimSwitcher *switcher);

// Returns the run's sketch or plug-in, or NULL.
const KsSim *switcher_user_sim(const SimSwitcher *switcher);

// Call it before each command. If the command changes the state, this takes a snapshot, so that
// `rewind` undoes the change. A slow snapshot is taken only if one is due.
void switcher_snapshot_before(SimSwitcher *switcher, const Command *command);

// Call it between steps. It takes a snapshot for `rewind` if one is due.
void switcher_snapshot_if_due(SimSwitcher *switcher);

// Whether one is due after every step, as without a window, where `rewind` counts steps.
bool switcher_snapshots_every_step(const SimSwitcher *switcher);

// Call it when the state has changed. It discards the snapshots that `forward` would lead to.
void switcher_note_change(SimSwitcher *switcher);

#endif
