// Running the points of a sweep.
#include "sweep/sweep.h"

#include <string.h>

#include "base/system.h"

const char *const swept_time_names[SWEPT_TIMES] = {"kernel_ms", "transfer_ms", "wall_ms"};

void sweep_clear(Sweep *sweep) {
    for (unsigned i = 0; sweep->rows && i < sweep->rows->len; i++) {
        scene_free(g_array_index(sweep->rows, Row, i).scene);
        g_free(g_array_index(sweep->rows, Row, i).observables);
    }
    g_clear_pointer(&sweep->rows, g_array_unref);
    for (size_t i = 0; i < MOST_AXES; i++)
        axis_clear(&sweep->axes[i]);
    g_clear_pointer(&sweep->scene, scene_free);
}

size_t sweep_points(const Sweep *sweep) {
    return sweep->axes[0].count * (sweep->axis_count > 1 ? sweep->axes[1].count : 1);
}

static size_t place_on(const Sweep *sweep, size_t point, size_t axis) {
    const size_t inner = sweep->axis_count > 1 ? sweep->axes[1].count : 1;
    return axis == 0 ? point / inner : point % inner;
}

static const char *value_at(const Sweep *sweep, size_t point, size_t axis) {
    return sweep->axes[axis].values[place_on(sweep, point, axis)];
}

Scene *sweep_scene(const Sweep *sweep, size_t point, GError **error) {
    g_autoptr(Scene) scene = scene_copy(sweep->scene);
    for (size_t i = 0; i < sweep->axis_count; i++)
        if (sweep->axes[i].setting != DEVICE_AXIS &&
            !scene_set(scene, sweep->axes[i].name, value_at(sweep, point, i), error))
            return NULL;
    return g_steal_pointer(&scene);
}

char *sweep_point_name(const Sweep *sweep, size_t point) {
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < sweep->axis_count; i++)
        g_string_append_printf(name, "%s%s=%s", i > 0 ? " " : "", sweep->axes[i].name,
                               value_at(sweep, point, i));
    return g_string_free(name, FALSE);
}

char *sweep_output_path(const Sweep *sweep, size_t point) {
    const char *extension = strrchr(sweep->output, '.');
    GString *path = g_string_new_len(sweep->output, extension - sweep->output);
    for (size_t i = 0; i < sweep->axis_count; i++)
        g_string_append_printf(path, "-%s", value_at(sweep, point, i));
    return g_string_free(g_string_append(path, extension), FALSE);
}

// One point while it is being measured.
typedef struct {
    Sweep *sweep;
    size_t point;
    uint64_t repeat;
    Engine *engine;
    Chain *chains;  // For each observable, in this repeat.
    double *sums;   // And the sum of its chain.
    Estimate *runs; // [observable, repeat]
    GArray *times[SWEPT_TIMES];
} Sitting;

static void show_progress(const Sitting *sitting) {
    Sweep *sweep = sitting->sweep;
    const double of_run =
        ((double)sitting->engine->step + queue_progress(sitting->engine->step_queue)) /
        (double)(sweep->warmup + sweep->steps);
    const double of_point = ((double)sitting->repeat + of_run) / (double)sweep->repeats;
    g_autofree char *name = sweep_point_name(sweep, sitting->point);
    progress_show(&sweep->progress, "point %zu of %zu, %s: %.0f%%, after %s", sitting->point + 1,
                  sweep_points(sweep), name, 100 * of_point,
                  format_clock(now() - sweep->start_time).text);
}

// False after an interrupt too, however slow the step is.
static bool take_step(Sitting *sitting, GError **error) {
    Engine *engine = sitting->engine;
    for (const uint64_t step = engine->step; engine->step == step && !engine_has_ended(engine);) {
        if (sitting->sweep->is_interrupted || !engine_advance(engine, error))
            return false;
        if (progress_is_due(&sitting->sweep->progress))
            show_progress(sitting);
    }
    return !engine->halt || refusal(error, "%s", engine->halt);
}

// A running mean is turned back into what each step has added to it. Those have the same mean, and
// their scatter gives its error.
static void note_step(Sitting *sitting) {
    const Engine *engine = sitting->engine;
    const KsSim *sim = engine->scene->sim;
    for (size_t i = 0; i < sim->observables_count; i++) {
        double sample = engine->observables[i];
        if (!isfinite(sample))
            continue;
        if (sim->observables[i].span == KS_RUNNING_MEAN)
            sample = (double)(sitting->chains[i].count + 1) * sample - sitting->sums[i];
        sitting->sums[i] += sample;
        chain_add(&sitting->chains[i], sample);
    }
    const StepTime *time = &engine->step_time;
    const double seconds[SWEPT_TIMES] = {time->device.kernel, time->device.transfer, time->wall};
    for (int i = 0; i < SWEPT_TIMES; i++)
        g_array_append_vals(sitting->times[i], &(double){1e3 * seconds[i]}, 1);
}

// Of a sim that finishes, what counts is where it ends up.
static bool run_once(Sitting *sitting, GError **error) {
    const Sweep *sweep = sitting->sweep;
    Engine *engine = sitting->engine;
    const KsSim *sim = engine->scene->sim;
    engine_set_looping(engine, true);
    for (uint64_t i = 0; i < sweep->warmup && !engine_has_ended(engine); i++)
        if (!take_step(sitting, error))
            return false;
    if (engine_has_ended(engine))
        return refusal(error, "it has finished before a step could count; lower --warmup");
    workspace_clear_averages(engine->workspace);
    memset(sitting->chains, 0, sim->observables_count * sizeof(Chain));
    memset(sitting->sums, 0, sim->observables_count * sizeof(double));
    for (uint64_t i = 0; i < sweep->steps && !engine_has_ended(engine); i++) {
        const uint64_t before = engine->step;
        if (!take_step(sitting, error))
            return false;
        if (engine->step > before)
            note_step(sitting);
    }
    for (size_t i = 0; i < sim->observables_count; i++)
        sitting->runs[i * sweep->repeats + sitting->repeat] =
            sim->finishes || sim->observables[i].span == KS_SO_FAR
                ? (Estimate){engine->observables[i], NAN}
                : chain_estimate(&sitting->chains[i]);
    return true;
}

static const char *device_at(const Sweep *sweep, size_t point) {
    for (size_t i = 0; i < sweep->axis_count; i++)
        if (sweep->axes[i].setting == DEVICE_AXIS)
            return value_at(sweep, point, i);
    return sweep->device;
}

// A rung that has fallen back would be measured under another's name.
static bool begin_repeat(Sitting *sitting, Scene *scene, GError **error) {
    Sweep *sweep = sitting->sweep;
    scene->seed = sweep->scene->seed + sitting->repeat;
    g_clear_pointer(&sitting->engine, engine_free);
    sitting->engine =
        engine_new(sweep->catalog, scene, NULL, device_at(sweep, sitting->point), error);
    if (!sitting->engine)
        return false;
    const DeviceInfo *device = engine_device(sitting->engine);
    if (!device_at(sweep, sitting->point)) // All the points are to share it.
        sweep->device = catalog_find(sweep->catalog, device->id, NULL)->id;
    g_autofree char *warning = g_steal_pointer(&sitting->engine->warning);
    if (warning && sitting->repeat == 0) {
        g_autofree char *name = sweep_point_name(sweep, sitting->point);
        progress_hide(&sweep->progress);
        complain("%s: %s", name, warning);
    }
    return !scene->rung || rung_check_for(sitting->engine->scene, scene->rung, device, error);
}

static void add_row(const Sitting *sitting) {
    Sweep *sweep = sitting->sweep;
    Engine *engine = sitting->engine;
    const size_t count = engine->scene->sim->observables_count;
    Row row = {{place_on(sweep, sitting->point, 0), place_on(sweep, sitting->point, 1)},
               scene_copy(engine->scene),
               *engine_device(engine),
               engine->rung,
               sitting->times[WALL_MS]->len,
               g_new(Estimate, count)};
    for (size_t i = 0; i < count; i++)
        row.observables[i] = estimates_pool(&sitting->runs[i * sweep->repeats], sweep->repeats);
    for (int i = 0; i < SWEPT_TIMES; i++)
        row.times[i] = spread_of(sitting->times[i]);
    row.rate = 1e3 * engine_work(engine) / row.times[WALL_MS].median;
    g_array_append_val(sweep->rows, row);
}

static bool write_output(const Sitting *sitting, GError **error) {
    g_autofree char *path = sweep_output_path(sitting->sweep, sitting->point);
    g_autoptr(GError) why = NULL;
    return engine_write_output(sitting->engine, path, &why) || failure(error, "%s", why->message);
}

bool sweep_measure(Sweep *sweep, size_t point, GError **error) {
    const size_t count = sweep->scene->sim->observables_count + 1;
    g_autofree Chain *chains = g_new(Chain, count);
    g_autofree double *sums = g_new(double, count);
    g_autofree Estimate *runs = g_new0(Estimate, count * sweep->repeats);
    Sitting sitting = {sweep, point, .chains = chains, sums, runs};
    for (int i = 0; i < SWEPT_TIMES; i++)
        sitting.times[i] = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(Scene) scene = sweep_scene(sweep, point, error);
    bool ok = scene != NULL;
    for (; ok && sitting.repeat < sweep->repeats; sitting.repeat++)
        ok = begin_repeat(&sitting, scene, error) && run_once(&sitting, error) &&
             (sitting.repeat > 0 || !sweep->output || write_output(&sitting, error));
    if (ok && sitting.engine)
        add_row(&sitting);
    g_clear_pointer(&sitting.engine, engine_free);
    for (int i = 0; i < SWEPT_TIMES; i++)
        g_array_unref(sitting.times[i]);
    return ok;
}
