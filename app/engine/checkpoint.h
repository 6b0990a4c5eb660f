// A snapshot as a NumPy .npz file. docs/files.md describes the format.
#ifndef ENGINE_CHECKPOINT_H
#define ENGINE_CHECKPOINT_H

#include "engine/engine.h"

bool checkpoint_save(Engine *engine, const char *path, GError **error);

// A checkpoint only names its video. `video`, unless NULL, is where that is now.
Snapshot *checkpoint_load(const char *path, const char *video, GError **error);

#endif
