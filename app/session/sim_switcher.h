// Replaces the state that is on show: by another sim's, a scene's, a checkpoint's, or an earlier
// one. It owns the suspended sims and the rewind history, and closes the debugging tools before a
// switch.
#ifndef SESSION_SIM_SWITCHER_H
#define SESSION_SIM_SWITCHER_H

#include "core/command.h"
#include "session/deferred.h"
#include "session/run_monitor.h"

typedef struct SimSwitcher SimSwitcher;

extern const CommandGroup switcher_commands; // Its target is a SimSwitcher.

// All four outlive the switcher. It replaces the engine in `controls`.
SimSwitcher *switcher_new(const Plan *plan, Controls *controls, Deferred *deferred,
                          RunMonitor *monitor);
void switcher_free(SimSwitcher *switcher);

// Starts `scene` in a new engine, from `saved` unless that is NULL.
bool switcher_open_scene(SimSwitcher *switcher, const Scene *scene, const Snapshot *saved,
                         GError **error);

// How often another engine has come on, and how many of those times opened a scene or a checkpoint.
unsigned switcher_switch_count(const SimSwitcher *switcher);
unsigned switcher_scene_count(const SimSwitcher *switcher);

// Returns the engine of the sim that the run began with. Logs, outputs and edited kernels belong to
// that sim, whether or not it is on show.
Engine *switcher_first_engine(const SimSwitcher *switcher);
bool switcher_shows_first_sim(const SimSwitcher *switcher);

// Returns the run's sketch or plug-in, or NULL.
const KsSim *switcher_own_sim(const SimSwitcher *switcher);

// Keeps the state from just before a command that changes it, so that `rewind` takes the change
// back.
void switcher_snapshot_before(SimSwitcher *switcher, const Command *command);

// Call it between steps. It keeps a state for `rewind` if one is due.
void switcher_snapshot_if_due(SimSwitcher *switcher);

// Call it when the state has moved on, so that `forward` no longer leads anywhere.
void switcher_note_change(SimSwitcher *switcher);

#endif
