#include "core/snapshot.h"

Snapshot *snapshot_new(Scene *scene, uint64_t step) {
    Snapshot *snapshot = g_new(Snapshot, 1);
    *snapshot = (Snapshot){scene, step, contents_new(scene->sim)};
    return snapshot;
}

void snapshot_free(Snapshot *snapshot) {
    scene_free(snapshot->scene);
    g_ptr_array_unref(snapshot->contents);
    g_free(snapshot->equilibration);
    g_free(snapshot->origin);
    g_free(snapshot);
}

bool snapshot_fill(Snapshot *snapshot, const BufferSet *from, SnapshotScope scope, GError **error) {
    for (size_t i = 0; i < from->count; i++) {
        const KsBuffer *declared = from->buffers[i].declared;
        if (scope == SNAPSHOT_STATE ? !buffer_is_state(declared)
                                    : scope != SNAPSHOT_ALL && declared->role == KS_SCRATCH)
            continue;
        snapshot->contents->pdata[i] = buffer_read(&from->buffers[i], error);
        if (!snapshot->contents->pdata[i])
            return false;
    }
    return true;
}

bool snapshot_prepare_scene(const Snapshot *snapshot, Scene *scene, GError **error) {
    scene_inherit(scene, snapshot->scene);
    const KsParam *clash = scene_needs_restart(snapshot->scene, scene);
    return !clash || refusal(error,
                             "changing %s would throw away the checkpoint's state; leave it as "
                             "it is, or start without the checkpoint",
                             clash->name);
}

bool snapshot_has_all_state(const Snapshot *snapshot) {
    const KsSim *sim = snapshot->scene->sim;
    for (size_t i = 0; i < sim->buffers_count; i++)
        if (buffer_is_state(sim->buffers[i]) && !snapshot->contents->pdata[i])
            return false;
    return true;
}
