// What each command that only changes settings does to a scene. Both checking and running use
// these.
#ifndef SESSION_SCENE_EDITS_H
#define SESSION_SCENE_EDITS_H

#include "core/command.h"

SceneEdit edit_set, edit_preset, edit_seed, edit_slower, edit_faster, edit_view, edit_kernel,
    edit_adjust, edit_default;

#endif
