// A snapshot as a NumPy .npz file. docs/files.md describes the format.
#ifndef ENGINE_CHECKPOINT_H
#define ENGINE_CHECKPOINT_H

#include "engine/engine.h"

// It may replace a checkpoint that the run has read only if the state has run on from that one.
bool checkpoint_save(Engine *engine, const char *path, GError **error);

bool checkpoint_write(const Snapshot *snapshot, const char *path, GError **error);

// Does not wait for the disk, so it is for what need not outlast a power cut.
bool checkpoint_write_scratch(const Snapshot *snapshot, const char *path, GError **error);

// `own` is the sketch or plug-in that it belongs to, or NULL. That may have gained buffers since,
// which the snapshot then lacks. A checkpoint only names its video, and `video`, unless NULL, is
// where that is now.
Snapshot *checkpoint_load(const char *path, const KsSim *own, const char *video, GError **error);

#endif
