// The sims that the run has switched away from. Each keeps its engine, with its state still on a
// device, so that it can be resumed where it was left.
#ifndef SESSION_SUSPENDED_SIMS_H
#define SESSION_SUSPENDED_SIMS_H

#include "core/engine.h"

typedef struct {
    Engine **current;   // Points to the current engine. Opening or resuming a sim replaces that.
    GPtrArray *engines; // The suspended engines.
} SuspendedSims;

SuspendedSims suspended_new(Engine **current);

// Frees the suspended engines, and leaves the current one.
void suspended_clear(SuspendedSims *suspended);

// Whether `a` and `b` are the same built-in sim, or the same one of the user's own. So a sketch
// counts as one sim through all its edits, although each edit makes a new KsSim.
bool sims_are_same(const SimList *sims, const KsSim *a, const KsSim *b);

// Returns the sim's engine, whether it is current or suspended. NULL if the sim has never run.
Engine *suspended_find(const SuspendedSims *suspended, const KsSim *sim);

// Returns the run's sketch or plug-in, or NULL.
const KsSim *suspended_user_sim(const SuspendedSims *suspended);

// Returns the sim after the current one if `direction` is positive, and otherwise the one before.
// The order is the built-in sims and then the user's own, and it wraps round.
const KsSim *suspended_next_sim(const SuspendedSims *suspended, int direction);

// Suspends the current sim, and starts `scene` in a new engine, from `saved` unless that is NULL.
// An older engine of the same sim is freed, even if it was the current one. The new engine runs on
// the same device if it can. A refusal changes nothing.
bool suspended_open(SuspendedSims *suspended, const Scene *scene, const Snapshot *saved,
                    GError **error);

// Suspends the current sim, and resumes `sim` where it was left, on the same device if it can. A
// sim that has never run starts from its default scene.
bool suspended_resume(SuspendedSims *suspended, const KsSim *sim, GError **error);

#endif
