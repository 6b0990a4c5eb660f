// A checkpoint is a snapshot saved as a NumPy .npz file. docs/files.md describes the format.
#ifndef CORE_CHECKPOINT_H
#define CORE_CHECKPOINT_H

#include "core/engine.h"

// Finishes the step under way, and saves the engine's state. It may replace a checkpoint that the
// run has read only if the state has run on from that one.
bool checkpoint_save(Engine *engine, const char *path, GError **error);

// Writes the file whole or not at all.
bool checkpoint_write(const SimList *sims, const Snapshot *snapshot, const char *path,
                      GError **error);

// Writes without waiting for the disk, so it is for a file that need not outlast a power cut.
bool checkpoint_write_scratch(const SimList *sims, const Snapshot *snapshot, const char *path,
                              GError **error);

// `own` is the sketch or plug-in that the checkpoint belongs to, or NULL. That may have gained
// buffers since, which the snapshot then lacks. A checkpoint holds only the path of its video;
// `video`, unless it is NULL, says where that is now.
Snapshot *checkpoint_load(const SimList *sims, const char *path, const KsSim *own,
                          const char *video, GError **error);

#endif
