// A snapshot as a NumPy .npz file. docs/files.md describes the format.
#ifndef ENGINE_CHECKPOINT_H
#define ENGINE_CHECKPOINT_H

#include "engine/engine.h"

// Refuses a name that checkpoint_save() could not write, or that would not open as a checkpoint.
bool checkpoint_check_path(const char *path, GError **error);

bool checkpoint_save(Engine *engine, const char *path, GError **error);
Snapshot *checkpoint_load(const char *path, GError **error);

#endif
