// Turns the stops of a tour into the scenes that they describe, and checks them. In each function,
// `own` is the sketch or plug-in that is running, or NULL.
#ifndef SESSION_TOUR_SCENE_H
#define SESSION_TOUR_SCENE_H

#include "core/snapshot.h"
#include "session/tour.h"
#include "user/user_code.h"

// Returns the scene of a stop that starts anew. `saved` gets its checkpoint, or NULL.
Scene *stop_scene(const SimList *sims, const Tour *tour, const Stop *stop, const KsSim *own,
                  Snapshot **saved, GError **error);

// Makes the changes of a stop that goes on with the scene of the stop before.
bool stop_apply(const Tour *tour, const Stop *stop, Scene *scene, GError **error);

// Finds the mistakes of every stop now, so that none turns up during a lecture. `first` is the
// first stop's scene, if its files have been read already, or NULL.
bool tour_check(const SimList *sims, const Tour *tour, const KsSim *own, const Scene *first,
                GError **error);

// Refuses a tour that asks for other user code than what the run has loaded.
bool tour_check_code(const Tour *tour, const UserCode *user_code, GError **error);

#endif
