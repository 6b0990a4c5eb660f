// A checkpoint is a snapshot saved as a NumPy .npz file. docs/files.md describes the format.
#ifndef CORE_CHECKPOINT_H
#define CORE_CHECKPOINT_H

#include "core/engine.h"

// Finishes the step under way, and saves the engine's state. It refuses to overwrite a file that
// this run has read, unless that is the checkpoint which the engine resumed from.
bool checkpoint_save(Engine *engine, const char *path, GError **error);

// Writes a snapshot atomically: the file is either complete or left as it was.
bool checkpoint_write(const SimList *sims, const Snapshot *snapshot, const char *path,
                      GError **error);

// As checkpoint_write(), but does not wait for the disk. It is for a temporary file, which need not
// survive a power cut.
bool checkpoint_write_scratch(const SimList *sims, const Snapshot *snapshot, const char *path,
                              GError **error);

// Returns the snapshot in a checkpoint, for the caller to free, or NULL.
//
// `user_sim` is the sketch or plug-in that the checkpoint belongs to, or NULL for a built-in sim.
// An edit may have given it more buffers, which the snapshot then lacks. A checkpoint holds only
// the path of its video. If the video has moved, `video` is its new path, and otherwise NULL.
Snapshot *checkpoint_load(const SimList *sims, const char *path, const KsSim *user_sim,
                          const char *video, GError **error);

#endif
