#include "engine/ladder.h"

bool rung_runs_on(const KsRung *rung, const DeviceInfo *device) {
    return (rung->needs & ~device->offers) == 0 && rung->group_size <= device->largest_group;
}

const KsRung *rung_on(const DeviceInfo *device, const Scene *scene) {
    const KsSim *sim = scene->sim;
    const KsRung *best = &sim->rungs[device->is_gpu ? sim->best_on_gpu : sim->best_on_cpu];
    const KsRung *rung = scene->rung ? scene->rung : best;
    while (!scene->rung && rung->suits && !rung->suits(scene->params) && rung > sim->rungs)
        rung--;
    while (!rung_runs_on(rung, device) && rung > sim->rungs)
        rung--;
    return rung;
}

bool build_for(Device *device, const Scene *scene, GError **error) {
    return device_build(device, scene->sim->program, error) &&
           device_build(device, rung_on(device_info(device), scene)->program, error);
}
