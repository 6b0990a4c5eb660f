#include "session/suspended_sims.h"
#include "user/sketch.h"

SuspendedSims suspended_new(Engine **current) {
    return (SuspendedSims){current, g_ptr_array_new_with_free_func((GDestroyNotify)engine_free)};
}

void suspended_clear(SuspendedSims *suspended) {
    g_ptr_array_unref(suspended->engines);
}

bool sims_are_same(const SimList *sims, const KsSim *a, const KsSim *b) {
    return sim_list_entry(sims, a) == sim_list_entry(sims, b) &&
           sim_list_lesson_index(sims, a) == sim_list_lesson_index(sims, b) &&
           g_strcmp0(secondary_sketch_path(a), secondary_sketch_path(b)) == 0;
}

Engine *suspended_find(const SuspendedSims *suspended, const KsSim *sim) {
    const SimList *sims = engine_context(*suspended->current)->sims;
    for (unsigned i = 0; i <= suspended->engines->len; i++) {
        Engine *engine = i == 0 ? *suspended->current : suspended->engines->pdata[i - 1];
        if (sims_are_same(sims, engine_sim(engine), sim))
            return engine;
    }
    return NULL;
}

const KsSim *suspended_user_sim(const SuspendedSims *suspended) {
    // NULL is no built-in sim, so sims_are_same() matches it with the user's own.
    const Engine *engine = suspended_find(suspended, NULL);
    return engine ? engine_sim(engine) : NULL;
}

const KsSim *suspended_next_sim(const SuspendedSims *suspended, int direction) {
    const SimList *sims = engine_context(*suspended->current)->sims;
    const BuiltInSim *entry = sim_list_entry(sims, engine_sim(*suspended->current));
    const int lesson = sim_list_lesson_index(sims, engine_sim(*suspended->current));
    if (lesson >= 0) // The lessons go round among themselves.
        return sims->lesson((lesson + sims->lesson_count + direction) % sims->lesson_count);
    const KsSim *user_sim = suspended_user_sim(suspended);
    const size_t count = MAX(sims->count, 1) + (user_sim != NULL);
    const size_t here = entry ? (size_t)(entry - sims->at) : sims->count;
    const size_t next = (here + (direction > 0 ? 1 : count - 1)) % count;
    return next < sims->count ? sims->at[next].sim : user_sim;
}

static void make_current(SuspendedSims *suspended, Engine *engine) {
    g_ptr_array_add(suspended->engines, *suspended->current);
    *suspended->current = engine;
}

// A sim in CUDA C may be on simt only for want of a GPU, and another would be needlessly slow
// there.
static bool passes_device_on(const Engine *from, const KsSim *to) {
    return !engine_has_failed(from) &&
           !(engine_device(from)->is_simt &&
             engine_sim(from)->rungs->needs & ~to->rungs->needs & KS_NEEDS_CUDA);
}

bool suspended_open(SuspendedSims *suspended, const Scene *scene, const Snapshot *saved,
                    GError **error) {
    const Engine *current = *suspended->current;
    Engine *old = suspended_find(suspended, scene->sim);
    const bool has_fixed_columns = old && engine_has_fixed_columns(old);
    if (has_fixed_columns && !scene_check_same_columns(engine_scene(old), scene, error))
        return false;
    const DeviceInfo *device = engine_device(current);
    const bool keeps_device = passes_device_on(current, scene->sim) &&
                              rung_runs_on(scene->sim->rungs, device) &&
                              scene_check_supported(scene, device, NULL);
    Engine *engine =
        engine_new(*engine_context(current), scene, saved, keeps_device ? device->id : NULL, error);
    if (!engine)
        return false;
    if (has_fixed_columns)
        engine_fix_columns(engine);
    engine_set_looping(engine, engine_is_looping(current));
    make_current(suspended, engine);
    if (old)
        g_ptr_array_remove(suspended->engines, old);
    return true;
}

bool suspended_resume(SuspendedSims *suspended, const KsSim *sim, GError **error) {
    const Engine *previous = *suspended->current;
    Engine *engine = suspended_find(suspended, sim);
    if (!engine) {
        g_autoptr(Scene) scene = scene_new(sim);
        scene->is_opening = true;
        return suspended_open(suspended, scene, NULL, error);
    }
    unsigned index = 0;
    if (g_ptr_array_find(suspended->engines, engine, &index))
        make_current(suspended, g_ptr_array_steal_index(suspended->engines, index));
    const DeviceInfo *device =
        registry_find(engine_context(previous)->registry, engine_device(previous)->id, NULL);
    if (device &&
        passes_device_on(previous, sim)) // If the move fails, the sim goes on where it was.
        engine_move(engine, device, NULL);
    return true;
}
