#include "session/wings.h"

Wings wings_new(Engine **current) {
    return (Wings){current, g_ptr_array_new_with_free_func((GDestroyNotify)engine_free)};
}

void wings_clear(Wings *wings) {
    g_ptr_array_unref(wings->engines);
}

bool sims_are_same(const SimList *sims, const KsSim *a, const KsSim *b) {
    return sim_list_entry(sims, a) == sim_list_entry(sims, b);
}

Engine *wings_find(const Wings *wings, const KsSim *sim) {
    const SimList *sims = engine_context(*wings->current)->sims;
    for (unsigned i = 0; i <= wings->engines->len; i++) {
        Engine *engine = i == 0 ? *wings->current : wings->engines->pdata[i - 1];
        if (sims_are_same(sims, engine_sim(engine), sim))
            return engine;
    }
    return NULL;
}

const KsSim *wings_own_sim(const Wings *wings) {
    const Engine *engine =
        wings_find(wings, NULL); // Like the user's own sim, NULL is not built in.
    return engine ? engine_sim(engine) : NULL;
}

const KsSim *wings_next_sim(const Wings *wings, int direction) {
    const SimList *sims = engine_context(*wings->current)->sims;
    const BuiltInSim *entry = sim_list_entry(sims, engine_sim(*wings->current));
    const KsSim *own = wings_own_sim(wings);
    const size_t count = MAX(sims->count, 1) + (own != NULL);
    const size_t here = entry ? (size_t)(entry - sims->at) : sims->count;
    const size_t next = (here + (direction > 0 ? 1 : count - 1)) % count;
    return next < sims->count ? sims->at[next].sim : own;
}

static void make_current(Wings *wings, Engine *engine) {
    g_ptr_array_add(wings->engines, *wings->current);
    *wings->current = engine;
}

bool wings_open(Wings *wings, const Scene *scene, const Snapshot *saved, GError **error) {
    const Engine *current = *wings->current;
    Engine *old = wings_find(wings, scene->sim);
    const bool has_fixed_columns = old && engine_has_fixed_columns(old);
    if (has_fixed_columns && !scene_check_same_columns(engine_scene(old), scene, error))
        return false;
    const DeviceInfo *device = engine_device(current);
    const bool stays = !engine_has_failed(current) && rung_runs_on(scene->sim->rungs, device) &&
                       scene_check_offered(scene, device, NULL);
    Engine *engine =
        engine_new(*engine_context(current), scene, saved, stays ? device->id : NULL, error);
    if (!engine)
        return false;
    if (has_fixed_columns)
        engine_fix_columns(engine);
    engine_set_looping(engine, engine_is_looping(current));
    make_current(wings, engine);
    if (old)
        g_ptr_array_remove(wings->engines, old);
    return true;
}

bool wings_visit(Wings *wings, const KsSim *sim, GError **error) {
    const Engine *left = *wings->current;
    Engine *engine = wings_find(wings, sim);
    if (!engine) {
        g_autoptr(Scene) scene = scene_new(sim);
        return wings_open(wings, scene, NULL, error);
    }
    unsigned index = 0;
    if (g_ptr_array_find(wings->engines, engine, &index))
        make_current(wings, g_ptr_array_steal_index(wings->engines, index));
    const DeviceInfo *device =
        catalog_find(engine_context(left)->catalog, engine_device(left)->id, NULL);
    if (device && !engine_has_failed(left)) // If the move fails, the sim goes on where it was.
        engine_move(engine, device, NULL);
    return true;
}
