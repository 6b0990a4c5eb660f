#include "debug/run_version.h"

static SourceSet *source_set_of(const Engine *engine) {
    return registry_setup(engine_context(engine)->registry)->source_set;
}

unsigned run_version_changes(const RunVersion *version, const Engine *engine) {
    const Scene *scene = engine_active_scene(engine);
    if (!version->scene || version->scene->sim != scene->sim)
        return ~0U;
    return (version->step != engine_steps(engine) ? CHANGED_STEP : 0) |
           (scene_steps_differ(version->scene, scene) ? CHANGED_SETTINGS : 0) |
           (scene_needs_restart(version->scene, scene) || version->scene->input != scene->input
                ? CHANGED_PROBLEM
                : 0) |
           (version->rung != engine_rung(engine) ? CHANGED_RUNG : 0) |
           (version->source_set != source_set_of(engine) ? CHANGED_SOURCE : 0) |
           (version->device != engine_buffer_set(engine)->device ? CHANGED_DEVICE : 0);
}

void run_version_update(RunVersion *version, const Engine *engine) {
    SourceSet *source_set = source_set_of(engine);
    run_version_clear(version);
    *version = (RunVersion){scene_copy(engine_active_scene(engine)), engine_rung(engine),
                            source_set ? source_set_ref(source_set) : NULL,
                            engine_buffer_set(engine)->device, engine_steps(engine)};
}

void run_version_clear(RunVersion *version) {
    g_clear_pointer(&version->scene, scene_free);
    g_clear_pointer(&version->source_set, source_set_unref);
}
