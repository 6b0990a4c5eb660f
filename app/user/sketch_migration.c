#include "user/sketch_migration.h"

#include "core/settings.h"
#include "user/sketch_model.h"

// A default that has been edited takes effect, unless the user has set another value.
static bool carry_settings(const Scene *old, Scene *scene) {
    bool restarts = false;
    scene->seed = old->seed;
    if (old->speed != old->sim->presets[0].speed)
        scene->speed = old->speed;
    for (size_t i = 0; i < old->sim->params_count; i++) {
        const KsParam *was = &old->sim->params[i];
        const KsParam *param = sketch_param((const Sketch *)scene->sim, was->name);
        if (param && scene_get(old, was) != was->initial)
            scene_set(scene, was->name, setting_text(old, i).text, NULL);
        restarts |= param && param->restarts && scene_get(scene, param) != scene_get(old, was);
    }
    return !restarts;
}

static void carry_buffers(const Scene *old, const GPtrArray *from, const Scene *scene,
                          const KsShape *shapes, GPtrArray *to) {
    for (size_t i = 0; from && i < old->sim->buffers_count; i++) {
        const KsBuffer *was = old->sim->buffers[i];
        const int place = buffer_find(scene->sim, was->name, NULL);
        const KsBuffer *buffer = place < 0 ? NULL : scene->sim->buffers[place];
        if (from->pdata[i] && buffer && buffer->type == was->type && buffer->role == KS_STATE &&
            (double)g_bytes_get_size(from->pdata[i]) == shape_bytes(buffer->type, shapes[place]))
            to->pdata[place] = g_bytes_ref(from->pdata[i]);
    }
}

Snapshot *sketch_carry_over(const Snapshot *old, const KsSim *sim, GError **error) {
    g_autoptr(Snapshot) snapshot = snapshot_new(scene_new(sim), 0);
    Scene *scene = snapshot->scene;
    const bool goes_on = carry_settings(old->scene, scene);
    g_autofree KsShape *shapes = scene_layout(scene, error);
    if (!shapes)
        return NULL;
    if (old->scene->loads) {
        scene->loads = contents_new(sim);
        carry_buffers(old->scene, old->scene->loads, scene, shapes, scene->loads);
    }
    snapshot->step = goes_on ? old->step : 0;
    snapshot->origin = goes_on ? g_strdup(old->origin) : NULL;
    carry_buffers(old->scene, goes_on ? old->contents : old->scene->loads, scene, shapes,
                  snapshot->contents);
    return g_steal_pointer(&snapshot);
}
