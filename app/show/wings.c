#include "show/wings.h"

#include "sims.h"

Wings wings_new(Engine *on_show) {
    return (Wings){on_show, g_ptr_array_new_with_free_func((GDestroyNotify)engine_free)};
}

void wings_clear(Wings *wings) {
    g_ptr_array_unref(wings->waiting);
}

bool sims_are_same(const KsSim *a, const KsSim *b) {
    return a == b || (!sim_is_built_in(a) && !sim_is_built_in(b));
}

static Engine *engine_at(const Wings *wings, unsigned place) {
    return place == 0 ? wings->on_show : wings->waiting->pdata[place - 1];
}

Engine *wings_find(const Wings *wings, const KsSim *sim) {
    for (unsigned i = 0; i <= wings->waiting->len; i++)
        if (sims_are_same(engine_at(wings, i)->scene->sim, sim))
            return engine_at(wings, i);
    return NULL;
}

const KsSim *wings_own_sim(const Wings *wings) {
    for (unsigned i = 0; i <= wings->waiting->len; i++)
        if (!sim_is_built_in(engine_at(wings, i)->scene->sim))
            return engine_at(wings, i)->scene->sim;
    return NULL;
}

const KsSim *wings_next_sim(const Wings *wings, int direction) {
    const KsSim *own = wings_own_sim(wings);
    const size_t count = MAX(sim_count, 1) + (own != NULL);
    size_t place = 0;
    while (place < sim_count && sims[place] != wings->on_show->scene->sim)
        place++;
    place = (place + (direction > 0 ? 1 : count - 1)) % count;
    return place < sim_count ? sims[place] : own;
}

bool wings_open(Wings *wings, const Scene *scene, const Snapshot *saved, GError **error) {
    Engine *on_show = wings->on_show;
    Engine *old = wings_find(wings, scene->sim);
    if (old && old->columns_are_fixed && !scene_check_same_columns(old->scene, scene, error))
        return false;
    const DeviceInfo *device = engine_device(on_show);
    const bool suits = !on_show->failed && rung_runs_on(scene->sim->rungs, device) &&
                       scene_check_offered(scene, device, NULL);
    Engine *engine = engine_new_watched(on_show->catalog, scene, saved, suits ? device->id : NULL,
                                        on_show->watcher, error);
    if (!engine)
        return false;
    engine->columns_are_fixed = old && old->columns_are_fixed;
    engine_set_looping(engine, on_show->loops);
    engine_trade(on_show, engine);
    g_ptr_array_add(wings->waiting, engine);
    if (old)
        g_ptr_array_remove(wings->waiting, old == on_show ? engine : old);
    return true;
}

bool wings_visit(Wings *wings, const KsSim *sim, GError **error) {
    Engine *on_show = wings->on_show;
    Engine *engine = wings_find(wings, sim);
    if (!engine) {
        g_autoptr(Scene) scene = scene_new(sim);
        return wings_open(wings, scene, NULL, error);
    }
    const DeviceInfo *device = catalog_find(on_show->catalog, engine_device(on_show)->id, NULL);
    const bool follows = !on_show->failed && device;
    engine_trade(on_show, engine);
    if (follows) // If that fails, it goes on where it was.
        engine_move(on_show, device, NULL);
    return true;
}
