// Running the points of a sweep.
#include "sweep/sweep.h"

#include <string.h>

#include "base/system.h"
#include "core/defaults.h"
#include "core/outputs.h"
#include "core/settings.h"
#include "sweep/samples.h"

const char *const swept_time_names[SWEPT_TIMES] = {"kernel_ms", "transfer_ms", "wall_ms"};

void sweep_clear(Sweep *sweep) {
    for (unsigned i = 0; sweep->rows && i < sweep->rows->len; i++) {
        scene_free(g_array_index(sweep->rows, Row, i).scene);
        g_free(g_array_index(sweep->rows, Row, i).observables);
        g_free(g_array_index(sweep->rows, Row, i).why_no_error);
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

char *sweep_output_path(const Sweep *sweep, const char *output, size_t point) {
    const char *extension = strrchr(output, '.');
    GString *path = g_string_new_len(output, extension - output);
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
    uint64_t planned_steps; // To be counted in this repeat. It grows as the run goes on.
    uint64_t max_steps;     // As in Sweep, or its `steps` once the point has shown no equilibrium.
    MeanWithError *runs;    // [observable, repeat]
    bool *lacks_error;      // For each observable, in any repeat.
    double correlation_time;
    bool is_unresolved; // Any repeat was too short for all of its observables.
    GArray *times[SWEPT_TIMES];
} Sitting;

static void show_progress(const Sitting *sitting) {
    Sweep *sweep = sitting->sweep;
    const double of_run =
        ((double)engine_steps(sitting->engine) + engine_progress(sitting->engine)) /
        (double)(sweep->warmup + sitting->planned_steps);
    const double of_point = ((double)sitting->repeat + of_run) / (double)sweep->repeats;
    g_autofree char *name = sweep_point_name(sweep, sitting->point);
    progress_show(&sweep->progress, "point %zu of %zu, %s: %.0f%%, after %s", sitting->point + 1,
                  sweep_points(sweep), name, 100 * of_point,
                  format_clock(now() - sweep->start_time).text);
}

// False after an interrupt too, however slow the step is.
static bool take_step(Sitting *sitting, GError **error) {
    Engine *engine = sitting->engine;
    for (const uint64_t step = engine_steps(engine);
         engine_steps(engine) == step && !engine_has_ended(engine);) {
        if (sitting->sweep->is_interrupted || !engine_advance(engine, error))
            return false;
        if (progress_is_due(&sitting->sweep->progress))
            show_progress(sitting);
    }
    return !engine_halt(engine) || refusal(error, "%s", engine_halt(engine));
}

static void note_times(Sitting *sitting) {
    const StepTime *time = &engine_timer(sitting->engine)->step;
    const double seconds[SWEPT_TIMES] = {time->device.kernel, time->device.transfer, time->wall};
    for (int i = 0; i < SWEPT_TIMES; i++)
        g_array_append_vals(sitting->times[i], &(double){1e3 * seconds[i]}, 1);
}

// Without random numbers there is no equilibrium to sample, and more steps would only give the
// mean of another stretch of time. They would also change any total.
static bool may_run_on(const Engine *engine) {
    const KsSim *sim = engine_sim(engine);
    bool has_total = false;
    for (size_t i = 0; i < sim->observables_count; i++)
        has_total |= sim->observables[i].span == KS_SO_FAR;
    return engine_is_stochastic(engine) && !engine_player(engine) && !has_total;
}

// A sim with running means is known to have an equilibrium. Any other may be like a random walk,
// whose correlation time is a fixed share of the run however long that is.
static bool is_drifting(const Sitting *sitting, const Samples *samples) {
    const uint64_t patience = 64; // Times the usual steps.
    return !engine_observables(sitting->engine)->equilibration &&
           sitting->planned_steps >= patience * sitting->sweep->steps &&
           samples_correlation_time(samples) > (double)sitting->planned_steps / 8;
}

// The run's length is tested only each time that it has doubled. Testing at every step would stop
// it just when its correlation time happened to look shortest.
static bool count_steps(Sitting *sitting, Samples *samples, GError **error) {
    Engine *engine = sitting->engine;
    for (uint64_t taken = 1; taken <= sitting->planned_steps && !engine_has_ended(engine);
         taken++) {
        const uint64_t before = engine_steps(engine);
        if (!take_step(sitting, error))
            return false;
        if (engine_steps(engine) == before)
            continue;
        samples_add(samples);
        note_times(sitting);
        if (taken == sitting->planned_steps && may_run_on(engine) &&
            !samples_are_resolved(samples) && !is_drifting(sitting, samples))
            sitting->planned_steps = MIN(2 * taken, sitting->max_steps);
    }
    return true;
}

static bool run_once(Sitting *sitting, GError **error) {
    const Sweep *sweep = sitting->sweep;
    Engine *engine = sitting->engine;
    sitting->planned_steps = sweep->steps;
    engine_set_looping(engine, true);
    for (uint64_t i = 0; i < sweep->warmup && !engine_has_ended(engine); i++)
        if (!take_step(sitting, error))
            return false;
    if (engine_has_ended(engine))
        return refusal(error, "it has finished before a step could count; lower --warmup");
    g_autoptr(Samples) samples = samples_begin(engine);
    if (!count_steps(sitting, samples, error))
        return false;
    for (size_t i = 0; i < engine_sim(engine)->observables_count; i++) {
        sitting->runs[i * sweep->repeats + sitting->repeat] = samples_estimate(samples, i);
        sitting->lacks_error[i] |= samples_lack_error(samples, i);
    }
    sitting->correlation_time = fmax(sitting->correlation_time, samples_correlation_time(samples));
    sitting->is_unresolved |= !samples_are_resolved(samples);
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
    const char *device_id = device_at(sweep, sitting->point);
    const bool is_swept = device_id != sweep->device; // Then no other device may stand in.
    if (is_swept &&
        !scene_suit(scene, catalog_find(sweep->context.catalog, device_id, NULL), error))
        return false;
    sitting->engine = engine_new(sweep->context, scene, NULL, device_id, error);
    if (!sitting->engine)
        return false;
    const DeviceInfo *device = engine_device(sitting->engine);
    if (!device_id) // All the points are to share it.
        sweep->device = catalog_find(sweep->context.catalog, device->id, NULL)->id;
    g_autofree char *warning = engine_take_warnings(sitting->engine);
    if (warning && sitting->repeat == 0) {
        g_autofree char *name = sweep_point_name(sweep, sitting->point);
        progress_hide(&sweep->progress);
        complain("%s: %s", name, warning);
    }
    return !scene->rung ||
           (rung_check_for(engine_scene(sitting->engine), scene->rung, device, error) &&
            (engine_rung(sitting->engine) == scene->rung ||
             refusal(error, "%s must not run the kernel '%s'", device->id, scene->rung->name)));
}

// The scatter between repeats is the error of a mean over just their steps. But it is none for an
// equilibrium, as short runs from one start share their bias.
static bool lacks_error(const Sitting *sitting, size_t observable) {
    return sitting->lacks_error[observable] &&
           (sitting->sweep->repeats == 1 || engine_observables(sitting->engine)->equilibration);
}

static char *explain_missing_errors(const Sitting *sitting) {
    const KsSim *sim = engine_sim(sitting->engine);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < sim->observables_count; i++)
        if (lacks_error(sitting, i))
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                                   sim->observables[i].name);
    if (names->len == 0)
        return NULL;
    const Word steps = format_rounded((double)sitting->planned_steps);
    if (sitting->max_steps < sitting->sweep->max_steps)
        return g_strdup_printf(
            "no errors, as running on found no equilibrium; the means are those of "
            "%s steps, and --repeats gives their scatter",
            steps.text);
    if (!sitting->is_unresolved)
        return g_strdup_printf("no error for %s, whose correlation time is too long for %s steps",
                               names->str, steps.text);
    if (!(sitting->correlation_time * MIN_CORRELATION_TIMES > (double)sitting->planned_steps))
        return g_strdup_printf("no errors, as %s steps are too few to find the correlation time; "
                               "give more --steps",
                               steps.text);
    return g_strdup_printf("no errors, as %s steps are fewer than %d times the correlation time, "
                           "which is at least %s; give more --steps",
                           steps.text, MIN_CORRELATION_TIMES,
                           format_rounded(ceil(sitting->correlation_time)).text);
}

static void add_row(const Sitting *sitting) {
    Sweep *sweep = sitting->sweep;
    Engine *engine = sitting->engine;
    const size_t count = engine_sim(engine)->observables_count;
    Row row = {sitting->point,
               {place_on(sweep, sitting->point, 0), place_on(sweep, sitting->point, 1)},
               scene_copy(engine_scene(engine)),
               *engine_device(engine),
               engine_rung(engine),
               sitting->times[WALL_MS]->len,
               g_new(MeanWithError, count),
               sitting->correlation_time,
               explain_missing_errors(sitting)};
    for (size_t i = 0; i < count; i++) {
        row.observables[i] = estimates_pool(&sitting->runs[i * sweep->repeats], sweep->repeats);
        if (lacks_error(sitting, i))
            row.observables[i].error = NAN;
    }
    for (int i = 0; i < SWEPT_TIMES; i++)
        row.times[i] = spread_of(sitting->times[i]);
    row.rate = 1e3 * engine_work(engine) / row.times[WALL_MS].median;
    g_array_append_val(sweep->rows, row);
}

static bool write_outputs(const Sitting *sitting, GError **error) {
    for (char **output = sitting->sweep->outputs; output && *output; output++) {
        g_autofree char *path = sweep_output_path(sitting->sweep, *output, sitting->point);
        g_autoptr(GError) why = NULL;
        if (!engine_write_output(sitting->engine, path, &why))
            return failure(error, "%s", why->message);
    }
    return true;
}

static bool run_repeats(Sitting *sitting, Scene *scene, GError **error) {
    bool ok = true;
    for (; ok && sitting->repeat < sitting->sweep->repeats; sitting->repeat++)
        ok = begin_repeat(sitting, scene, error) && run_once(sitting, error) &&
             (sitting->repeat > 0 || write_outputs(sitting, error));
    return ok && sitting->engine;
}

// Running on in vain would give the mean of an arbitrary stretch of time, unless the sim is known
// to have an equilibrium. Then this returns false with `ran_in_vain` set, and adds no row.
static bool measure_up_to(Sweep *sweep, size_t point, uint64_t max_steps, bool *ran_in_vain,
                          GError **error) {
    const size_t count = sweep->scene->sim->observables_count + 1;
    g_autofree bool *lacks_error = g_new0(bool, count);
    g_autofree MeanWithError *runs = g_new0(MeanWithError, count * sweep->repeats);
    Sitting sitting = {sweep, point,       .max_steps = max_steps,
                       runs,  lacks_error, .correlation_time = NAN};
    for (int i = 0; i < SWEPT_TIMES; i++)
        sitting.times[i] = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(Scene) scene = sweep_scene(sweep, point, error);
    const bool ok = scene && run_repeats(&sitting, scene, error);
    *ran_in_vain = ok && sitting.is_unresolved &&
                   !engine_observables(sitting.engine)->equilibration &&
                   sitting.times[WALL_MS]->len > sweep->steps * sweep->repeats;
    if (ok && !*ran_in_vain)
        add_row(&sitting);
    g_clear_pointer(&sitting.engine, engine_free);
    for (int i = 0; i < SWEPT_TIMES; i++)
        g_array_unref(sitting.times[i]);
    return ok && !*ran_in_vain;
}

bool sweep_measure(Sweep *sweep, size_t point, GError **error) {
    bool ran_in_vain = false;
    return measure_up_to(sweep, point, sweep->max_steps, &ran_in_vain, error) ||
           (ran_in_vain && measure_up_to(sweep, point, sweep->steps, &ran_in_vain, error));
}
