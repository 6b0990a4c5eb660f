// The sims that have been on show in this run. Each keeps its engine, with its state still on a
// device, so that going back to it finds it as it was left.
#ifndef SESSION_WINGS_H
#define SESSION_WINGS_H

#include "core/engine.h"

typedef struct {
    Engine **current; // Where the engine on show is kept. Opening or resuming a sim replaces that.
    GPtrArray *engines; // The others.
} Wings;

Wings wings_new(Engine **current);

// Frees the suspended engines, and leaves the current one.
void wings_clear(Wings *wings);

// A sketch counts as one sim through all its edits, although each edit makes a new KsSim.
bool sims_are_same(const SimList *sims, const KsSim *a, const KsSim *b);

// Returns the sim's engine, whether it is on show or suspended. NULL if the sim has never run.
Engine *wings_find(const Wings *wings, const KsSim *sim);

// Returns the run's sketch or plug-in, or NULL.
const KsSim *wings_own_sim(const Wings *wings);

// Returns the sim after or before the current one, among the built-in sims and the user's own.
const KsSim *wings_next_sim(const Wings *wings, int direction);

// Suspends the current sim, and starts `scene` in a new engine, from `saved` unless that is NULL.
// An older engine of the same sim is freed. The new one runs on the same device if it can. A
// refusal changes nothing.
bool wings_open(Wings *wings, const Scene *scene, const Snapshot *saved, GError **error);

// As wings_open(), but resumes the sim where it was left, or opens its default scene.
bool wings_visit(Wings *wings, const KsSim *sim, GError **error);

#endif
