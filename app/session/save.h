// Saves a running sim as a checkpoint or as a scene file, whichever the file's name ends with.
#ifndef SESSION_SAVE_H
#define SESSION_SAVE_H

#include "session/scene_file.h"

// Refuses a name that is neither a scene's nor a checkpoint's, or a path that could not be written.
bool save_check_path(const char *path, GError **error);

bool save_to(Engine *engine, const ViewState *view_state, const char *path, GError **error);

#endif
