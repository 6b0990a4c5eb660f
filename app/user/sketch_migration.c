#include "user/sketch_migration.h"

#include "core/run.h"
#include "core/settings.h"

static const KsParam *find_param(const KsSim *sim, const char *name) {
    for (size_t i = 0; i < sim->params_count; i++)
        if (g_str_equal(sim->params[i].name, name))
            return &sim->params[i];
    return NULL;
}

// Copies the settings that the user has changed, so an edited default takes effect for the others.
// Returns false if the sim must restart.
static bool migrate_settings(const Scene *old, Scene *scene) {
    bool restarts = false;
    scene->seed = old->seed;
    if (old->rung)
        scene_set(scene, "kernel", old->rung->name, NULL);
    if (old->speed != old->sim->presets[0].speed)
        scene->speed = old->speed;
    for (size_t i = 0; i < old->sim->params_count; i++) {
        const KsParam *previous = &old->sim->params[i];
        const KsParam *param = find_param(scene->sim, previous->name);
        if (param && scene_get(old, previous) != previous->initial)
            scene_set(scene, previous->name, setting_text(old, i).text, NULL);
        restarts |= param && param->restarts && scene_get(scene, param) != scene_get(old, previous);
    }
    return !restarts;
}

static void migrate_buffers(const Scene *old, const GPtrArray *from, const Scene *scene,
                            const KsShape *shapes, GPtrArray *to) {
    for (size_t i = 0; from && i < old->sim->buffers_count; i++) {
        const KsBuffer *previous = old->sim->buffers[i];
        const int place = buffer_find(scene->sim, previous->name, NULL);
        const KsBuffer *buffer = place < 0 ? NULL : scene->sim->buffers[place];
        if (from->pdata[i] && buffer && buffer->type == previous->type &&
            buffer->role == KS_STATE &&
            (double)g_bytes_get_size(from->pdata[i]) == shape_bytes(buffer->type, shapes[place]))
            to->pdata[place] = g_bytes_ref(from->pdata[i]);
    }
}

Snapshot *sketch_migrate(const Snapshot *old, const KsSim *sim, GError **error) {
    g_autoptr(Snapshot) snapshot = snapshot_new(scene_new(sim), 0);
    Scene *scene = snapshot->scene;
    const bool keeps_state = migrate_settings(old->scene, scene);
    g_autofree KsShape *shapes = scene_layout(scene, error);
    if (!shapes)
        return NULL;
    if (old->scene->loads) {
        scene->loads = contents_new(sim);
        migrate_buffers(old->scene, old->scene->loads, scene, shapes, scene->loads);
    }
    if (sim->independent_steps > 0) { // It makes the state of that step itself.
        snapshot->step = MIN(old->step, sim->independent_steps);
        return g_steal_pointer(&snapshot);
    }
    snapshot->step = keeps_state ? old->step : 0;
    snapshot->origin = keeps_state ? g_strdup(old->origin) : NULL;
    migrate_buffers(old->scene, keeps_state ? old->contents : old->scene->loads, scene, shapes,
                    snapshot->contents);
    return g_steal_pointer(&snapshot);
}
