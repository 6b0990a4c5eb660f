// How the arrow keys move each kind of setting.
#ifndef CORE_ADJUST_H
#define CORE_ADJUST_H

#include "core/settings.h"

// Moves a setting by so many presses of an arrow key, which may be negative or a fraction. Where
// the scene names no rung, `kernel` moves on from `running`.
void scene_adjust(Scene *scene, size_t setting, double presses, const KsRung *running);

#endif
