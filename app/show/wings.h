// The sims that have been on show, and wait in the wings with their state still on a device.
//
// Everything else holds on to one Engine, so a sim comes on by trading places with that.
#ifndef SHOW_WINGS_H
#define SHOW_WINGS_H

#include "engine/engine.h"

typedef struct {
    Engine *on_show;
    GPtrArray *waiting; // Of Engine.
} Wings;

Wings wings_new(Engine *on_show);
void wings_clear(Wings *wings);

// A sketch counts as one sim through all its edits.
bool sims_are_same(const KsSim *a, const KsSim *b);

// The sim's engine, on show or waiting. Or NULL.
Engine *wings_find(const Wings *wings, const KsSim *sim);

// The sketch or plug-in, or NULL.
const KsSim *wings_own_sim(const Wings *wings);

// Round the built-in sims and that one.
const KsSim *wings_next_sim(const Wings *wings, int direction);

// Both go to the device that is on show, if the sim can. A refusal changes nothing.
bool wings_visit(Wings *wings, const KsSim *sim, GError **error); // As it was left, if it was.
bool wings_open(Wings *wings, const Scene *scene, const Snapshot *saved, GError **error);

#endif
