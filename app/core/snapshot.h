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
    GPtrArray *contents; // A GBytes for each of the sim's buffers, or NULL where one was left out.
    Playhead playhead;   // The position in the video, if the sim plays one.
    Equilibration *equilibration; // If it is NULL, any running means start again.
    char *origin;                 // The checkpoint that the run resumed from, or NULL.
} Snapshot;

// Takes ownership of the scene. The snapshot holds no buffers yet.
Snapshot *snapshot_new(Scene *scene, uint64_t step);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

// Which buffers a snapshot holds. The state is enough to resume from. With the inputs and results
// too, the sim need not measure again. Scratch buffers matter only in the middle of a step.
typedef enum { SNAPSHOT_STATE, SNAPSHOT_ALL_BUT_SCRATCH, SNAPSHOT_ALL } SnapshotScope;

// Downloads the buffers into the snapshot.
bool snapshot_fill(Snapshot *snapshot, const BufferSet *from, SnapshotScope scope, GError **error);

// Prepares `scene` to resume from the snapshot, by giving it the snapshot's automatic values.
// Refuses a scene whose parameters would restart the sim instead.
bool snapshot_prepare_scene(const Snapshot *snapshot, Scene *scene, GError **error);

// Whether the snapshot holds every state buffer. If not, the sim's `start` has to make the rest.
bool snapshot_has_all_state(const Snapshot *snapshot);

#endif
