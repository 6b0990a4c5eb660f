// The sims that have been on show in this run. Each keeps its engine, with its state still on a
// device, so that going back to it finds it as it was left.
#ifndef SESSION_SUSPENDED_SIMS_H
#define SESSION_SUSPENDED_SIMS_H

#include "core/engine.h"

typedef struct {
    Engine **current; // Where the engine on show is kept. Opening or resuming a sim replaces that.
    GPtrArray *engines; // The others.
} SuspendedSims;

SuspendedSims suspended_new(Engine **current);

// Frees the suspended engines, and leaves the current one.
void suspended_clear(SuspendedSims *suspended);

// A sketch counts as one sim through all its edits, although each edit makes a new KsSim.
bool sims_are_same(const SimList *sims, const KsSim *a, const KsSim *b);

// Returns the sim's engine, whether it is on show or suspended. NULL if the sim has never run.
Engine *suspended_find(const SuspendedSims *suspended, const KsSim *sim);

// Returns the run's sketch or plug-in, or NULL.
const KsSim *suspended_own_sim(const SuspendedSims *suspended);

// Returns the sim after or before the current one, among the built-in sims and the user's own.
const KsSim *suspended_next_sim(const SuspendedSims *suspended, int direction);

// Suspends the current sim, and starts `scene` in a new engine, from `saved` unless that is NULL.
// An older engine of the same sim is freed. The new one runs on the same device if it can. A
// refusal changes nothing.
bool suspended_open(SuspendedSims *suspended, const Scene *scene, const Snapshot *saved,
                    GError **error);

// As suspended_open(), but resumes the sim where it was left, or opens its default scene.
bool suspended_resume(SuspendedSims *suspended, const KsSim *sim, GError **error);

#endif
