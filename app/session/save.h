// Saves a running sim as a checkpoint (.npz) or as a scene file (.ini).
#ifndef SESSION_SAVE_H
#define SESSION_SAVE_H

#include "session/scene_file.h"

// Refuses a name with neither extension, or a path that could not be written.
bool save_check_path(const char *path, GError **error);

// Saves in the format that the extension of `path` names, and refuses any other extension.
bool save_to(Engine *engine, const ViewState *view_state, const char *path, GError **error);

#endif
