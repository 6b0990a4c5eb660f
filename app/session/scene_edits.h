// The SceneEdit functions of the commands that only change settings, each named after its command.
// Checking a command and carrying it out both use them, so the two cannot disagree.
#ifndef SESSION_SCENE_EDITS_H
#define SESSION_SCENE_EDITS_H

#include "core/command.h"

SceneEdit edit_set, edit_preset, edit_seed, edit_slower, edit_faster, edit_view, edit_kernel,
    edit_adjust, edit_default;

#endif
