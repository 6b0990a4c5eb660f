// A sim's buffers on one device, and snapshots of them in main memory.
#ifndef ENGINE_WORKSPACE_H
#define ENGINE_WORKSPACE_H

#include "base/values.h"
#include "device/device.h"
#include "engine/player.h"
#include "engine/scene.h"

typedef struct {
    const KsBuffer *declared;
    KsShape shape;
    size_t size;
    Memory *memory; // NULL if it lives only on the host.
    void *host;     // NULL if it lives only on the device.
} Buffer;

typedef struct {
    Device *device;
    GPtrArray *annex; // Of Buffer. See workspace_annex().
    size_t count;
    Buffer buffers[]; // In the order of the sim's table.
} Workspace;

// Allocates and zeroes a buffer of each shape, or refuses before taking any memory.
Workspace *workspace_new(Device *device, const KsSim *sim, const KsShape *shapes, GError **error);
Workspace *workspace_like(Device *device, const KsSim *sim, const Workspace *model, GError **error);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

Buffer *workspace_find(Workspace *workspace, const KsBuffer *declared);

// A buffer of the host's own, beside the sim's, with that shape. It keeps its
// contents until it is asked for in another size, and is in no snapshot.
Buffer *workspace_annex(Workspace *workspace, const KsBuffer *declared, KsShape shape,
                        GError **error);

// Takes GBytes or NULL for each of the sim's buffers.
bool workspace_fill(Workspace *workspace, const GPtrArray *all, GError **error);
bool workspace_clear(Workspace *workspace, GError **error);
void workspace_clear_averages(Workspace *workspace);

// As a .npy file, in which each bit is a byte.
bool buffer_save(const Buffer *buffer, const char *path, GError **error);

// Whether checkpoints hold this buffer. The others can be made again from those.
bool buffer_is_state(const KsBuffer *declared);

GBytes *buffer_read(const Buffer *buffer, GError **error);
Values buffer_values(const Buffer *buffer, GBytes *contents);

// Compares a buffer in two workspaces. Where they differ, `values` gets both as text.
bool buffers_compare(const Buffer *a, const Buffer *b, double tolerance, Mismatch *mismatch,
                     Word values[2], GError **error);

// The sim's buffer of that name, by its index. Or -1, and a refusal that lists them.
int buffer_find(const KsSim *sim, const char *name, GError **error);

typedef struct Equilibration Equilibration; // See equilibration.h.

// All that it takes to carry on elsewhere or later.
typedef struct {
    Scene *scene;
    uint64_t step;
    GPtrArray *contents; // GBytes for each of the sim's buffers, or NULL where it was left out.
    Playhead playhead;   // If the sim plays a video.
    Equilibration *equilibration; // Or NULL, with which any running means start again.
    char *origin;                 // The checkpoint that the state has run on from. Or NULL.
} Snapshot;

// A NULL for each of the sim's buffers, to be replaced by GBytes.
GPtrArray *contents_new(const KsSim *sim);

// Takes the scene. The contents start as NULLs.
Snapshot *snapshot_new(Scene *scene, uint64_t step);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

// State is enough to start from, scratch matters only in the middle of a step, and the rest spares
// measuring again.
typedef enum { KEEP_STATE, KEEP_ALL_BUT_SCRATCH, KEEP_ALL } Keeping;

bool snapshot_fill(Snapshot *snapshot, const Workspace *from, Keeping keeping, GError **error);

// Gives a scene that is to go on from the snapshot its automatic values, and refuses one that
// would start again instead.
bool snapshot_suits(const Snapshot *snapshot, Scene *scene, GError **error);

// If not, the sim's `start` has to make the rest.
bool snapshot_has_all_state(const Snapshot *snapshot);

#endif
