// A scene as the INI text that a checkpoint holds. docs/files.md describes the format.
#ifndef CORE_SCENE_INI_H
#define CORE_SCENE_INI_H

#include "core/scene.h"
#include "core/sim_list.h"

// Returns the scene, the format's version and `step` as text, for the caller to free.
char *scene_to_text(const SimList *sims, const Scene *scene, uint64_t step);

// Parses the text into a new scene, and sets `step`. `user_sim` is the sketch or plug-in that the
// text belongs to, or NULL for a built-in sim.
//
// The scene's input and its parameter's file get their names and shapes, but no values, and a video
// is not opened. The parameters that the text lists as automatic are pinned.
Scene *scene_from_text(const SimList *sims, const char *text, const KsSim *user_sim, uint64_t *step,
                       GError **error);

#endif
