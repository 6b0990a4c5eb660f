#include "core/device_placement.h"

#include "core/defaults.h"
#include "core/kernel_ladder.h"
#include "core/run.h"

const DeviceInfo *placement_reference_device(const EngineContext *context) {
    return context->hooks ? context->hooks->reference_device : NULL;
}

static GHashTable *barred_rungs(const EngineContext *context, const DeviceInfo *device) {
    return registry_record(context->registry, device)->barred_rungs;
}

bool placement_has_barred(const EngineContext *context, const DeviceInfo *device,
                          const KsRung *rung) {
    return g_hash_table_contains(barred_rungs(context, device), rung);
}

const KsRung *placement_rung(const EngineContext *context, const DeviceInfo *device,
                             const Scene *scene) {
    return rung_choose(device, placement_reference_device(context), barred_rungs(context, device),
                       scene);
}

// Returns why the device must not run a rung that it has built, or NULL. The lowest rung is tested
// only once another has failed, as the fault may then be in the kernels that they share.
static char *find_rung_problem(const EngineContext *context, Device *device, const Scene *scene,
                               const KsRung *rung) {
    const DeviceInfo *info = device_info(device);
    const uint32_t limit = rung->group_size ? device_max_group_size(device, rung->program) : 0;
    if (rung->group_size > limit)
        return g_strdup_printf("the kernel '%s' needs groups of %u, and %s allows it %u",
                               rung->name, rung->group_size, info->id, limit);
    const bool needs_test =
        rung > scene->sim->rungs || g_hash_table_size(barred_rungs(context, info)) > 0;
    g_autofree char *wrong =
        needs_test && context->test_rung ? context->test_rung(context, info, scene, rung) : NULL;
    return wrong ? g_strdup_printf("%s (%s) gets the kernel '%s' wrong in a self-test: %s",
                                   info->id, info->driver, rung->name, wrong)
                 : NULL;
}

bool placement_build(const EngineContext *context, Device *device, const Scene *scene,
                     char **warnings, GError **error) {
    const DeviceInfo *info = device_info(device);
    for (;;) {
        const KsRung *rung = placement_rung(context, info, scene);
        if (!rung_build(device, scene, rung, error))
            return false;
        g_autofree char *problem = find_rung_problem(context, device, scene, rung);
        if (!problem)
            return true;
        if (rung == scene->sim->rungs)
            return failure(error, "%s", problem);
        g_hash_table_add(barred_rungs(context, info), (void *)rung);
        warning_add(warnings, "%s. Using '%s' instead.", problem,
                    placement_rung(context, info, scene)->name);
    }
}

// On a CPU, the `cpu` backend starts soonest, as it has nothing to build. So OpenCL is used there
// only for kernels that need it, or to have two devices to compare.
bool placement_is_candidate(const EngineContext *context, const DeviceInfo *device,
                            const Scene *scene) {
    const KsRung *on_cpu = scene->rung ? scene->rung : &scene->sim->rungs[scene->sim->best_on_cpu];
    const DeviceInfo *reference_device = placement_reference_device(context);
    const bool has_compiler = device->capabilities & KS_NEEDS_COMPILER;
    if (scene->sim->rungs->needs & (KS_NEEDS_CUDA | KS_NEEDS_IMAGES) & ~device->capabilities)
        return false;
    if (registry_setup(context->registry)->wants_compiler)
        return has_compiler && device != reference_device;
    return device != reference_device &&
           (device->is_gpu || device->is_simt || !has_compiler || on_cpu->needs & KS_NEEDS_GROUPS ||
            (reference_device && !(reference_device->capabilities & KS_NEEDS_COMPILER)));
}

const DeviceInfo *placement_device(const EngineContext *context, Scene *scene,
                                   const DeviceInfo *wanted, char **warnings, GError **error) {
    g_autoptr(GError) why = NULL;
    if (!scene_check_supported(scene, wanted, error))
        return NULL;
    if (scene_resolve_defaults(scene, wanted, &why))
        return wanted;
    g_autoptr(GPtrArray) all = registry_all(context->registry);
    for (unsigned i = 0; i < all->len; i++) {
        const DeviceInfo *other = all->pdata[i];
        if (placement_is_candidate(context, other, scene) &&
            scene_resolve_defaults(scene, other, NULL)) {
            warning_add(warnings, "%s. Using %s instead.", why->message, other->id);
            return other;
        }
    }
    g_propagate_error(error, g_steal_pointer(&why));
    return NULL;
}
