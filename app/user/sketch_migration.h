// Migrates a running sketch's state to an edited version of the sketch.
#ifndef USER_SKETCH_MIGRATION_H
#define USER_SKETCH_MIGRATION_H

#include "core/snapshot.h"

// Returns a new snapshot for the edited sketch `sim`, with what still applies of `old`: the
// parameters that the user has set, and the buffers that have kept their name, type and size. If a
// parameter that restarts has changed, the snapshot is for step 0. Returns NULL on a refusal.
Snapshot *sketch_migrate(const Snapshot *old, const KsSim *sim, GError **error);

#endif
