// Keeps a sketch's state through an edit.
#ifndef USER_SKETCH_MIGRATION_H
#define USER_SKETCH_MIGRATION_H

#include "core/snapshot.h"

// Returns what of `old` carries over to the edited sketch `sim`: the parameters that the user has
// set, and the buffers that still have their name, type and size.
Snapshot *sketch_carry_over(const Snapshot *old, const KsSim *sim, GError **error);

#endif
