#include "core/defaults.h"

#include "core/run.h"

// Resolves the automatic parameters that restart, or else those that do not.
static bool resolve_params(Scene *scene, bool restarts, const DeviceInfo *device, GError **error) {
    for (size_t i = 0; i < scene->sim->params_count; i++) {
        const KsParam *param = &scene->sim->params[i];
        if (param->restarts != restarts)
            continue;
        const bool is_inapplicable =
            param->automatic && param->applies && !param->applies(scene->params);
        if (!is_inapplicable && !(scene->automatic & scene_automatic_bit(scene, param)))
            continue;
        const double value = param->automatic(&(KsRun){.scene = scene});
        const bool is_supported = scene_check_choice(scene, param, value, "", NULL);
        if (!is_supported && scene_unmet_needs(scene, param) & ~KS_NEEDS_INPUT)
            return refusal(error, "%s cannot do %s=%s, which is needed here for a correct result",
                           device->id, param->name, param->choices[(int)value]);
        scene_put(scene, param, is_supported ? value : 0);
        if (is_inapplicable || !param->restarts)
            scene->automatic |= scene_automatic_bit(scene, param);
        else // If it stayed automatic, a change of device could throw the state away.
            scene->pinned |= scene_automatic_bit(scene, param);
    }
    return true;
}

bool scene_resolve_defaults(Scene *scene, const DeviceInfo *device, GError **error) {
    scene->has_resolved_defaults &= scene->device_capabilities == device->capabilities;
    scene->device_capabilities = device->capabilities;
    scene->nominal_gflops = device_nominal_gflops(device);
    if (!scene_check_supported(scene, device, error) || !scene_update_input(scene, error))
        return false;
    if (scene->has_resolved_defaults)
        return true;

    // The parameters that restart go first, as the others may depend on them.
    scene->has_resolved_defaults =
        resolve_params(scene, true, device, error) && resolve_params(scene, false, device, error);
    return scene->has_resolved_defaults;
}

void scene_pin_defaults(Scene *scene) {
    for (size_t i = 0; i < scene->sim->params_count; i++) {
        const KsParam *param = &scene->sim->params[i];
        if (!param->automatic || !(scene->automatic >> i & 1))
            continue;
        const double value = scene_get(scene, param);
        if (value == param->automatic(&(KsRun){.scene = scene}) ||
            (param->choices && value == param->initial))
            scene->pinned |= (uint64_t)1 << i;
    }
    scene->automatic = 0;
}
