#include "core/kernel_ladder.h"

bool rung_runs_on(const KsRung *rung, const DeviceInfo *device) {
    return (rung->needs & ~device->capabilities) == 0 && rung->group_size <= device->max_group_size;
}

bool rung_check(const KsSim *sim, const KsRung *rung, const DeviceInfo *device, GError **error) {
    const unsigned lacking = rung->needs & ~device->capabilities;
    if (lacking & KS_NEEDS_TENSOR_CORES && !(lacking & KS_NEEDS_WGMMA))
        return refusal(error, "%s cannot run the kernel '%s', which needs CUDA on sm_80 or later",
                       device->id, rung->name);
    if (lacking & KS_NEEDS_WGMMA)
        return refusal(error,
                       "%s cannot run the kernel '%s', which needs CUDA 12 or later on sm_90",
                       device->id, rung->name);
    if (lacking & KS_NEEDS_CPU)
        return refusal(error, "%s cannot run the kernel '%s', which is for CPUs", device->id,
                       rung->name);
    if (lacking & KS_NEEDS_CUDA)
        return refusal(
            error, "%s needs CUDA, so %s cannot run it; use cuda, or simt without an NVIDIA GPU",
            sim->name, device->id);
    if (lacking & KS_NEEDS_IMAGES)
        return refusal(error,
                       "%s uses images, so %s cannot run it; use an OpenCL device that has them",
                       sim->name, device->id);
    if (lacking & KS_NEEDS_COMPILER)
        return refusal(error,
                       "%s has no compiler, so it cannot run a sketch; use opencl, cuda or simt",
                       device->id);
    return rung_runs_on(rung, device) ||
           refusal(error, "%s cannot run the kernel '%s'; choose another", device->id, rung->name);
}

bool rung_can_do(const KsRung *rung, const Scene *scene) {
    return !rung->can_do || rung->can_do(scene->params);
}

bool rung_check_for(const Scene *scene, const KsRung *rung, const DeviceInfo *device,
                    GError **error) {
    return rung_check(scene->sim, rung, device, error) &&
           (rung_can_do(rung, scene) ||
            refusal(error, "the kernel '%s' is not for these settings: %s", rung->name,
                    rung->help));
}

const KsRung *rung_choose(const DeviceInfo *device, const DeviceInfo *reference_device,
                          GHashTable *barred, const Scene *scene) {
    const KsSim *sim = scene->sim;
    const bool is_like_gpu = device->is_gpu || device->is_simt;
    const KsRung *best = &sim->rungs[is_like_gpu ? sim->best_on_gpu : sim->best_on_cpu];
    const KsRung *rung = scene->rung ? scene->rung : best;
    while (!scene->rung && rung > sim->rungs &&
           ((is_like_gpu && rung->suits_only_cpu) || (rung->suits && !rung->suits(scene->params))))
        rung--;
    while (!(rung_can_do(rung, scene) && rung_runs_on(rung, device) &&
             (!reference_device || rung_runs_on(rung, reference_device)) &&
             !(barred && g_hash_table_contains(barred, rung))) &&
           rung > sim->rungs)
        rung--;
    return rung;
}

static bool check_group_size(Device *device, const Scene *scene, const KsRung *rung,
                             GError **error) {
    const KsSim *sim = scene->sim;
    for (const KsParam *param = sim->params; param < sim->params + sim->params_count; param++) {
        if (!param->is_group_size)
            continue;
        const uint32_t limit = MIN(device_max_group_size(device, sim->program),
                                   device_max_group_size(device, rung->program));
        if (scene_get(scene, param) > limit)
            return refusal(error,
                           "%s runs these kernels in groups of at most %u, so %s cannot be %.0f",
                           device_info(device)->id, limit, param->name, scene_get(scene, param));
    }
    return true;
}

bool rung_build(Device *device, const Scene *scene, const KsRung *rung, GError **error) {
    const KsSim *sim = scene->sim;
    return rung_check_for(scene, rung, device_info(device), error) &&
           device_build(device, sim->program, error) &&
           device_build(device, rung->program, error) &&
           check_group_size(device, scene, rung, error);
}

double rung_tolerance(const KsSim *sim, const KsRung *rung) {
    return fmax(sim->tolerance, rung ? rung->tolerance : 0);
}
