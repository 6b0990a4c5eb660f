// Gives a scene another INPUT, and keeps its parameters consistent with that.
#ifndef CORE_SCENE_INPUT_H
#define CORE_SCENE_INPUT_H

#include "core/scene.h"

// Loads `path` as the input, and applies the sim's `input_settings`.
bool scene_open_input(Scene *scene, const char *path, GError **error);

// Replaces the input, taking a reference to the new one. The automatic parameters will be chosen
// afresh, and those that pointed into the old input are reset.
void scene_use_input(Scene *scene, InputFile *input);

// Resets the parameters that refer to a place in the input, such as a box on an image.
void scene_reset_input_params(Scene *scene);

// Applies the sim's `input_settings`, if it has any: the settings under which it uses its input.
bool scene_apply_input_settings(Scene *scene, GError **error);

// Whether an output at `path` would update the table that the sim starts from.
bool scene_input_is_updated_by(const Scene *scene, const char *path);

// Whether the settings make the sim use its input. It may start from a built-in shape instead.
bool scene_uses_input(const Scene *scene);

#endif
