// A scene as the INI text that a checkpoint holds. docs/files.md describes the format.
#ifndef CORE_SCENE_INI_H
#define CORE_SCENE_INI_H

#include "core/scene.h"
#include "core/sim_list.h"

// The text also has the format's version, and the step that the scene belongs to.
char *scene_to_text(const SimList *sims, const Scene *scene, uint64_t step);

// `own` is the sketch or plug-in that the text belongs to, or NULL for a built-in sim. The scene's
// input and its parameter's file get their names and shapes, but no values, and a video is not
// opened. The parameters that the text lists as automatic are pinned.
Scene *scene_from_text(const SimList *sims, const char *text, const KsSim *own, uint64_t *step,
                       GError **error);

#endif
