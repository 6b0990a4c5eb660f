// Turns the stops of a tour into the scenes that they describe, and checks them. Wherever it
// appears, `user_sim` is the run's sketch or plug-in, or NULL.
#ifndef SESSION_TOUR_SCENE_H
#define SESSION_TOUR_SCENE_H

#include "core/snapshot.h"
#include "session/tour.h"
#include "user/user_code.h"

// Returns the scene of a stop that starts a sim, or NULL after a refusal. `*saved` gets the stop's
// checkpoint, or NULL if it has none. The caller frees both.
Scene *stop_scene(const SimList *sims, const Tour *tour, const Stop *stop, const KsSim *user_sim,
                  Snapshot **saved, GError **error);

// Applies the stop's preset, input, seed and parameters to `scene`. After a refusal, some of them
// may have been applied.
bool stop_apply(const Tour *tour, const Stop *stop, Scene *scene, GError **error);

// Checks every stop and its commands in advance, so that no mistake turns up during a lecture.
// `first` is the first stop's scene, if its files have been read already, or NULL.
bool tour_check(const SimList *sims, const Tour *tour, const KsSim *user_sim, const Scene *first,
                GError **error);

// Reads the sketches of a tour that are not the run's own, and binds its stops to them.
bool tour_load_sketches(Tour *tour, UserCode *user_code, GError **error);

// Binds a tour's stops to the sketches that the run has loaded. Refuses a tour that asks for any
// other user code.
bool tour_bind_code(Tour *tour, const UserCode *user_code, GError **error);

#endif
