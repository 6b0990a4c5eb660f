// A snapshot is a copy of a running sim in main memory: all that it takes to go on later, or on
// another device. Checkpoints, rewind and device switches are all made of snapshots.
#ifndef CORE_SNAPSHOT_H
#define CORE_SNAPSHOT_H

#include "core/buffer_set.h"
#include "core/equilibration.h"
#include "core/scene.h"

typedef struct {
    Scene *scene;
    uint64_t step;
    GPtrArray *contents; // GBytes for each of the sim's buffers, or NULL where it was left out.
    Playhead playhead;   // If the sim plays a video.
    Equilibration *equilibration; // Or NULL, with which any running means start again.
    char *origin;                 // The checkpoint that the state has run on from. Or NULL.
} Snapshot;

// Takes ownership of the scene. The snapshot holds no buffers yet.
Snapshot *snapshot_new(Scene *scene, uint64_t step);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

// Which buffers a snapshot holds. The state is enough to start from. Inputs and results spare
// measuring again, and scratch buffers matter only in the middle of a step.
typedef enum { SNAPSHOT_STATE, SNAPSHOT_ALL_BUT_SCRATCH, SNAPSHOT_ALL } SnapshotScope;

// Downloads the buffers into the snapshot.
bool snapshot_fill(Snapshot *snapshot, const BufferSet *from, SnapshotScope scope, GError **error);

// Readies `scene` to go on from the snapshot, by giving it the snapshot's automatic values. Refuses
// a scene whose parameters would restart the sim instead.
bool snapshot_prepare_scene(const Snapshot *snapshot, Scene *scene, GError **error);

// Whether it holds every state buffer. If not, the sim's `start` has to make the rest.
bool snapshot_has_all_state(const Snapshot *snapshot);

#endif
