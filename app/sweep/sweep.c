#include "sweep/sweep.h"

#include <string.h>

#include "core/defaults.h"
#include "core/outputs.h"
#include "core/settings.h"
#include "sweep/samples.h"

const char *const swept_time_names[SWEPT_TIMES] = {"kernel_ms", "transfer_ms", "wall_ms"};

void sweep_row_clear(SweepRow *row) {
    g_clear_pointer(&row->scene, scene_free);
    g_free(row->observables);
    g_free(row->why_no_error);
}

void sweep_clear(Sweep *sweep) {
    for (unsigned i = 0; sweep->rows && i < sweep->rows->len; i++)
        sweep_row_clear(&g_array_index(sweep->rows, SweepRow, i));
    g_clear_pointer(&sweep->rows, g_array_unref);
    for (size_t i = 0; i < MAX_AXES; i++)
        axis_clear(&sweep->axes[i]);
    g_clear_pointer(&sweep->scene, scene_free);
}

size_t sweep_points(const Sweep *sweep) {
    return sweep->axes[0].count * (sweep->axis_count > 1 ? sweep->axes[1].count : 1);
}

static size_t index_on_axis(const Sweep *sweep, size_t point, size_t axis) {
    const size_t inner = sweep->axis_count > 1 ? sweep->axes[1].count : 1;
    return axis == 0 ? point / inner : point % inner;
}

static const char *value_at(const Sweep *sweep, size_t point, size_t axis) {
    return sweep->axes[axis].values[index_on_axis(sweep, point, axis)];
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

char *sweep_output_path(const Sweep *sweep, const char *output, size_t point) {
    const char *extension = strrchr(output, '.');
    GString *path = g_string_new_len(output, extension - output);
    for (size_t i = 0; i < sweep->axis_count; i++)
        g_string_append_printf(path, "-%s", value_at(sweep, point, i));
    return g_string_free(g_string_append(path, extension), FALSE);
}

// One point while it is being measured.
typedef struct {
    const Sweep *sweep;
    PointTask *task;
    uint64_t repeat;
    Engine *engine;
    Samples *samples;       // Of this repeat.
    uint64_t planned_steps; // The steps to measure in this repeat. It grows if the run is extended.
    uint64_t max_steps;     // Sweep.max_steps, or Sweep.steps once no equilibrium was found.
    MeanWithError *runs;    // The estimates, indexed by [observable, repeat].
    bool *lacks_error;      // For each observable, in any repeat.
    double correlation_time;
    bool is_unresolved; // Some repeat was too short: see samples_are_resolved().
    GArray *times[SWEPT_TIMES];
} PointRun;

static void report_progress(const PointRun *point_run) {
    const Sweep *sweep = point_run->sweep;
    const double of_run =
        ((double)engine_steps(point_run->engine) + engine_progress(point_run->engine)) /
        (double)(sweep->warmup + point_run->planned_steps);
    point_run->task->on_progress(point_run->task,
                                 ((double)point_run->repeat + of_run) / (double)sweep->repeats);
}

// Steps until the sim has taken `end` steps or has ended. It goes slice by slice, so that an
// interrupt is noticed however slow a step is, and returns false after an interrupt too.
static bool step_until(PointRun *point_run, uint64_t end, void (*on_step)(void *), GError **error) {
    Engine *engine = point_run->engine;
    while (engine_steps(engine) < end && !engine_has_ended(engine)) {
        const StepRequest request = {end - engine_steps(engine), SLICE_SECONDS, on_step, point_run};
        if (point_run->sweep->is_interrupted || !engine_run(engine, request, error))
            return false;
        if (engine_halt(engine) && !engine_is_mid_step(engine))
            return refusal(error, "%s", engine_halt(engine));
        report_progress(point_run);
    }
    return true;
}

static void discard_step(G_GNUC_UNUSED void *point_run) {
}

static void count_step(void *listener) {
    PointRun *point_run = listener;
    samples_add(point_run->samples);
    const StepTime *time = &engine_timer(point_run->engine)->step;
    const double seconds[SWEPT_TIMES] = {time->device.kernel, time->device.transfer, time->wall};
    for (int i = 0; i < SWEPT_TIMES; i++)
        g_array_append_vals(point_run->times[i], &(double){1e3 * seconds[i]}, 1);
}

// Without random numbers there is no equilibrium to sample, and more steps would only give the
// mean of another stretch of time. They would also change any total, so a sim with one is extended
// only if its running means have an equilibrium to wait for.
static bool may_extend_run(const Engine *engine) {
    const KsSim *sim = engine_sim(engine);
    bool has_total = false;
    for (size_t i = 0; i < sim->observables_count; i++)
        has_total |= sim->observables[i].span == KS_SO_FAR;
    return engine_is_stochastic(engine) && !engine_player(engine) &&
           (!has_total || engine_observables(engine)->equilibration);
}

// A sim with running means is known to have an equilibrium. Any other may be like a random walk,
// whose correlation time is a fixed share of the run however long that is.
static bool is_drifting(const PointRun *point_run, const Samples *samples) {
    const uint64_t min_extension_factor = 64; // Times the sweep's `steps`.
    return !engine_observables(point_run->engine)->equilibration &&
           point_run->planned_steps >= min_extension_factor * point_run->sweep->steps &&
           samples_correlation_time(samples) > (double)point_run->planned_steps / 8;
}

// The run's length is tested only each time that it has doubled. Testing at every step would stop
// it just when its correlation time happened to look shortest.
static bool count_steps(PointRun *point_run, Samples *samples, GError **error) {
    Engine *engine = point_run->engine;
    for (;;) {
        const uint64_t taken = point_run->planned_steps;
        if (!step_until(point_run, point_run->sweep->warmup + taken, count_step, error))
            return false;
        if (taken == point_run->max_steps || engine_has_ended(engine) || !may_extend_run(engine) ||
            samples_are_resolved(samples) || is_drifting(point_run, samples))
            return true;
        point_run->planned_steps = MIN(2 * taken, point_run->max_steps);
    }
}

static bool run_once(PointRun *point_run, GError **error) {
    const Sweep *sweep = point_run->sweep;
    Engine *engine = point_run->engine;
    point_run->planned_steps = sweep->steps;
    engine_set_looping(engine, true);
    if (!step_until(point_run, sweep->warmup, discard_step, error))
        return false;
    if (engine_has_ended(engine))
        return refusal(error, "it has finished before a step could count; lower --warmup");
    g_autoptr(Samples) samples = point_run->samples = samples_begin(engine);
    if (!count_steps(point_run, samples, error))
        return false;
    for (size_t i = 0; i < engine_sim(engine)->observables_count; i++) {
        point_run->runs[i * sweep->repeats + point_run->repeat] = samples_estimate(samples, i);
        point_run->lacks_error[i] |= samples_lack_error(samples, i);
    }
    point_run->correlation_time =
        fmax(point_run->correlation_time, samples_correlation_time(samples));
    point_run->is_unresolved |= !samples_are_resolved(samples);
    return true;
}

static const char *device_at(const Sweep *sweep, size_t point) {
    for (size_t i = 0; i < sweep->axis_count; i++)
        if (sweep->axes[i].setting == DEVICE_AXIS)
            return value_at(sweep, point, i);
    return sweep->device;
}

// Starts a new engine for this repeat. Refuses a fallback rung, which would be measured under the
// name of the one that was asked for.
static bool begin_repeat(PointRun *point_run, Scene *scene, GError **error) {
    const Sweep *sweep = point_run->sweep;
    PointTask *task = point_run->task;
    scene->seed = sweep->scene->seed + point_run->repeat;
    g_clear_pointer(&point_run->engine, engine_free);
    const char *device_id = device_at(sweep, point_run->task->point);
    const bool is_swept = device_id != sweep->device; // Then no other device may replace it.
    if (is_swept && !scene_resolve_defaults(
                        scene, registry_find(task->context.registry, device_id, NULL), error))
        return false;
    point_run->engine = engine_new(task->context, scene, NULL, device_id, error);
    if (!point_run->engine)
        return false;
    const DeviceInfo *device = engine_device(point_run->engine);
    task->device = registry_find(task->context.registry, device->id, NULL)->id;
    g_autofree char *warning = engine_take_warnings(point_run->engine);
    if (!task->warning)
        task->warning = g_steal_pointer(&warning);
    return !scene->rung ||
           (rung_check_for(engine_scene(point_run->engine), scene->rung, device, error) &&
            (engine_rung(point_run->engine) == scene->rung ||
             refusal(error, "%s must not run the kernel '%s'", device->id, scene->rung->name)));
}

// The scatter between repeats gives the error of a mean over just their steps. It does not give
// that of an equilibrium value, as short runs from one start share their bias.
static bool lacks_error(const PointRun *point_run, size_t observable) {
    return point_run->lacks_error[observable] &&
           (point_run->sweep->repeats == 1 || engine_observables(point_run->engine)->equilibration);
}

static char *explain_missing_errors(const PointRun *point_run) {
    const KsSim *sim = engine_sim(point_run->engine);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < sim->observables_count; i++)
        if (lacks_error(point_run, i))
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                                   sim->observables[i].name);
    if (names->len == 0)
        return NULL;
    const ShortString steps = format_rounded((double)point_run->planned_steps);
    if (point_run->max_steps < point_run->sweep->max_steps)
        return g_strdup_printf(
            "no errors, as a longer run found no equilibrium; the means are those of "
            "%s steps, and --repeats gives their scatter",
            steps.text);
    if (!point_run->is_unresolved)
        return g_strdup_printf("no error for %s, whose correlation time is too long for %s steps",
                               names->str, steps.text);
    if (!(point_run->correlation_time * MIN_CORRELATION_TIMES > (double)point_run->planned_steps))
        return g_strdup_printf("no errors, as %s steps are too few to find the correlation time; "
                               "give more --steps",
                               steps.text);
    return g_strdup_printf("no errors, as %s steps are fewer than %d times the correlation time, "
                           "which is at least %s; give more --steps",
                           steps.text, MIN_CORRELATION_TIMES,
                           format_rounded(ceil(point_run->correlation_time)).text);
}

static void make_row(const PointRun *point_run) {
    const Sweep *sweep = point_run->sweep;
    Engine *engine = point_run->engine;
    const size_t count = engine_sim(engine)->observables_count;
    SweepRow row = {point_run->task->point,
                    {index_on_axis(sweep, point_run->task->point, 0),
                     index_on_axis(sweep, point_run->task->point, 1)},
                    scene_copy(engine_scene(engine)),
                    *engine_device(engine),
                    engine_rung(engine),
                    point_run->times[WALL_MS]->len,
                    g_new(MeanWithError, count),
                    point_run->correlation_time,
                    explain_missing_errors(point_run)};
    for (size_t i = 0; i < count; i++) {
        row.observables[i] = estimates_pool(&point_run->runs[i * sweep->repeats], sweep->repeats);
        if (lacks_error(point_run, i))
            row.observables[i].error = NAN;
    }
    for (int i = 0; i < SWEPT_TIMES; i++)
        row.times[i] = spread_of(point_run->times[i]);
    row.rate = 1e3 * engine_work(engine) / row.times[WALL_MS].median;
    point_run->task->row = row;
}

static bool write_outputs(const PointRun *point_run, GError **error) {
    for (char **output = point_run->sweep->outputs; output && *output; output++) {
        g_autofree char *path =
            sweep_output_path(point_run->sweep, *output, point_run->task->point);
        g_autoptr(GError) why = NULL;
        if (!engine_write_output(point_run->engine, path, &why))
            return failure(error, "%s", why->message);
    }
    return true;
}

static bool run_repeats(PointRun *point_run, Scene *scene, GError **error) {
    bool ok = true;
    for (; ok && point_run->repeat < point_run->sweep->repeats; point_run->repeat++)
        ok = begin_repeat(point_run, scene, error) && run_once(point_run, error) &&
             (point_run->repeat > 0 || write_outputs(point_run, error));
    return ok && point_run->engine;
}

// Measures a point with runs of up to `max_steps`. An extended run that still has not converged
// would give the mean of an arbitrary stretch of time, unless the sim is known to have an
// equilibrium. In that case this sets `*is_unconverged`, makes no row, and returns false.
static bool measure_up_to(const Sweep *sweep, PointTask *task, uint64_t max_steps,
                          bool *is_unconverged, GError **error) {
    const size_t count = sweep->scene->sim->observables_count + 1;
    g_autofree bool *lacks_error = g_new0(bool, count);
    g_autofree MeanWithError *runs = g_new0(MeanWithError, count * sweep->repeats);
    PointRun point_run = {sweep, task,        .max_steps = max_steps,
                          runs,  lacks_error, .correlation_time = NAN};
    for (int i = 0; i < SWEPT_TIMES; i++)
        point_run.times[i] = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(Scene) scene = sweep_scene(sweep, task->point, error);
    const bool ok = scene && run_repeats(&point_run, scene, error);
    *is_unconverged = ok && point_run.is_unresolved &&
                      !engine_observables(point_run.engine)->equilibration &&
                      point_run.times[WALL_MS]->len > sweep->steps * sweep->repeats;
    if (ok && !*is_unconverged)
        make_row(&point_run);
    g_clear_pointer(&point_run.engine, engine_free);
    for (int i = 0; i < SWEPT_TIMES; i++)
        g_array_unref(point_run.times[i]);
    return ok && !*is_unconverged;
}

bool sweep_measure(const Sweep *sweep, PointTask *task, GError **error) {
    bool is_unconverged = false;
    return measure_up_to(sweep, task, sweep->max_steps, &is_unconverged, error) ||
           (is_unconverged && measure_up_to(sweep, task, sweep->steps, &is_unconverged, error));
}
