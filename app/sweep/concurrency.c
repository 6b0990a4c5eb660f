#include "sweep/concurrency.h"

#include "base/thread_pool.h"

enum { MAX_SIDE_BY_SIDE = 8, TRIAL_STEPS = 3, MAX_TRIAL_SLICES = 16, FEW_THREADS = 256 };

// The `cpu` backend gives launches this short to a single core.
static const double one_core_seconds = 100e-6;

static double largest_launch(Engine *engine) {
    g_autoptr(Queue) queue = queue_new((QueueOptions){0});
    if (!engine_queue_step(engine, engine_buffer_set(engine), engine_rung(engine), queue, NULL))
        return INFINITY;
    double threads = 1;
    for (size_t i = 0; queue_job(queue, i); i++) {
        const uint32_t *size = queue_job(queue, i)->grid.size;
        threads = fmax(threads, (double)size[0] * size[1] * size[2]);
    }
    return threads;
}

// Launches of few threads count whatever their time, as a busy machine can stretch any timing.
static bool leaves_cores_idle(Engine *engine) {
    return largest_launch(engine) <= FEW_THREADS ||
           engine_timer(engine)->step.device.kernel < one_core_seconds;
}

// Returns how many runs like this point's would fit on the device.
static double room_for(Sweep *sweep, size_t point) {
    g_autoptr(Scene) scene = sweep_scene(sweep, point, NULL);
    g_autoptr(Engine) engine =
        scene ? engine_new(sweep->context, scene, NULL, sweep->device, NULL) : NULL;
    if (!engine || engine_player(engine))
        return 1;
    const DeviceInfo *device = engine_device(engine);
    g_autofree char *warnings = engine_take_warnings(engine);
    if (!sweep->device)
        sweep->device = registry_find(sweep->context.registry, device->id, NULL)->id;
    if (warnings) { // The first point would not hear of a failed self-test again.
        g_autofree char *name = sweep_point_name(sweep, point);
        log_error("%s: %s", name, warnings);
        return 1;
    }
    bool ok = device->is_concurrent;
    for (int slice = 0; ok && engine_steps(engine) < TRIAL_STEPS; slice++)
        ok = slice < MAX_TRIAL_SLICES && engine_advance(engine, NULL);
    if (!ok || engine_observes_time(engine))
        return 1;
    const double bytes = (double)device_memory_used(engine_buffer_set(engine)->device);
    const double spare_factor = 4;
    return fmin(device->memory / (spare_factor * bytes),
                device->is_gpu              ? device->lanes / largest_launch(engine)
                : leaves_cores_idle(engine) ? INFINITY
                                            : 1);
}

unsigned sweep_concurrency(Sweep *sweep) {
    const Setup *setup = registry_setup(sweep->context.registry);
    bool changes_size = false;
    bool is_about_results = !sweep->plots_speed;
    for (size_t axis = 0; axis < sweep->axis_count; axis++) {
        const KsParam *param = sweep->axes[axis].param;
        is_about_results &= param && !param->cosmetic;
        changes_size |= param && param->restarts;
    }
    // The supervisor follows one point, and one of the user's kernels, at a time.
    if (!is_about_results || setup->heartbeat || setup->source_set || setup->defines)
        return 1;
    double room = MIN(MIN(MAX_SIDE_BY_SIDE, thread_pool_size()), sweep_points(sweep));
    for (size_t point = 0; point < (changes_size ? sweep_points(sweep) : 1) && room >= 2; point++)
        room = sweep->is_interrupted ? 1 : fmin(room, room_for(sweep, point));
    return (unsigned)fmax(room, 1);
}
