// How the arrow keys change each kind of setting.
#ifndef CORE_SETTINGS_ADJUST_H
#define CORE_SETTINGS_ADJUST_H

#include "core/settings.h"

// Changes a setting as `presses` presses of an arrow key would. That number may be negative or a
// fraction. If the scene names no rung, the `kernel` setting moves on from the rung `running`.
void scene_adjust(Scene *scene, size_t setting, double presses, const KsRung *running);

#endif
