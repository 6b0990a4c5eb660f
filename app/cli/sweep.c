// The `sweep` subcommand reads what is asked for, measures the points in turn, and writes the table
// and the figure.
#include "sweep/sweep.h"

#include <unistd.h>

#include "base/system.h"
#include "cli/built_ins.h"
#include "cli/interrupt.h"
#include "cli/json.h"
#include "cli/json_output.h"
#include "cli/paths.h"
#include "cli/startup.h"
#include "cli/subcommands.h"
#include "core/input_reader.h"
#include "core/outputs.h"
#include "core/settings.h"
#include "io/file.h"
#include "session/csv_log.h"
#include "sweep/scheduler.h"
#include "sweep/sweep_curves.h"
#include "sweep/sweep_figure.h"
#include "sweep/sweep_table.h"
#include "ui/figure.h"

enum { DEFAULT_WARMUP = 10, DEFAULT_STEPS = 100, MAX_STEPS = 10000000, MAX_REPEATS = 10000 };

// Without --steps, a run may be extended to this many times its default length.
enum { MAX_EXTENSION_FACTOR = 1024 };

static const double first_progress_seconds = 0.5;

// The sim's own settings for sweeps come first. The preset overrides them, and the user's options
// override both.
static bool read_scene(Sweep *sweep, const Options *options, const KsSim *sim, GError **error) {
    const char *path = options->words[2];
    Scene *scene = sweep->scene = scene_new(sim);
    if (path && (!scene->input_kind->takes_file || strchr(path, '=')) &&
        !g_file_test(path, G_FILE_TEST_EXISTS))
        return refusal(
            error,
            "unexpected '%s'; what to sweep goes after --over, and other parameters after --set",
            path);
    if (path && !scene->input_kind->takes_file)
        return refusal(error, "unexpected '%s'; %s takes no input", path, sim->name);
    if (path && !(scene->input = input_file_read(scene, path, error)))
        return false;
    const KsPreset *preset = preset_find(sim, options->preset ? options->preset : "1", error);
    Options rest = *options;
    rest.preset = NULL;
    return preset && scene_assign(scene, sim->sweep.settings ? sim->sweep.settings : "", error) &&
           scene_assign(scene, preset->settings, error) && options_apply(&rest, scene, error);
}

static bool read_counts(Sweep *sweep, const Options *options, GError **error) {
    const KsSim *sim = sweep->scene->sim;
    sweep->warmup = sim->finishes ? 0 : sim->sweep.steps ? sim->sweep.warmup : DEFAULT_WARMUP;
    sweep->steps = sim->sweep.steps ? sim->sweep.steps
                   : sim->finishes  ? 100 * DEFAULT_STEPS
                                    : DEFAULT_STEPS;
    sweep->repeats = 1;
    if ((options->warmup &&
         !parse_count(options->warmup, "--warmup", INT32_MAX, &sweep->warmup, error)) ||
        (options->steps &&
         !parse_count(options->steps, "--steps", MAX_STEPS, &sweep->steps, error)) ||
        (options->repeats &&
         !parse_count(options->repeats, "--repeats", MAX_REPEATS, &sweep->repeats, error)))
        return false;
    if (sweep->steps == 0 || sweep->repeats == 0)
        return refusal(error, "--steps and --repeats must be at least 1");
    sweep->explains_missing_errors = sweep_plots_observables(sweep, options->ys);
    sweep->plots_speed = sweep_plots_speed(sweep, options->ys);
    const uint64_t limit = MIN(MAX_EXTENSION_FACTOR * sweep->steps, MAX_STEPS / sweep->repeats);
    const bool may_extend = !options->steps && sweep->explains_missing_errors;
    sweep->max_steps = may_extend ? MAX(limit, sweep->steps) : sweep->steps;
    return sweep->steps * sweep->repeats <= MAX_STEPS ||
           refusal(error, "--steps times --repeats may be at most %d", MAX_STEPS);
}

static bool is_set(GStrv sets, const char *name) {
    for (char **set = sets; set && *set; set++) {
        g_autofree char *given = g_strndup(*set, strcspn(*set, "= "));
        if (names_match(given, name))
            return true;
    }
    return false;
}

static bool read_axes(Sweep *sweep, const Options *options, GError **error) {
    sweep->axis_count = options->overs ? g_strv_length(options->overs) : 0;
    if (sweep->axis_count == 0 || sweep->axis_count > MAX_AXES)
        return refusal(
            error,
            "a sweep needs --over once or twice, as in '--over kernel' or '--over NAME=1:2:0.1'; "
            "'kernelscope list %s' has the names",
            options->words[1]);
    for (size_t i = 0; i < sweep->axis_count; i++) {
        Axis *axis = &sweep->axes[i];
        if (!axis_read(axis, options->overs[i], sweep->scene, sweep->context.registry, error)) {
            g_prefix_error(error, "--over '%.60s': ", options->overs[i]);
            return false;
        }
        if ((i > 0 && axis->setting == sweep->axes[0].setting) ||
            is_set(options->sets, axis->name) || (axis->setting == DEVICE_AXIS && options->device))
            return refusal(error, "%s is given twice; leave one out", axis->name);
    }
    if (sweep_points(sweep) > MAX_POINTS)
        return refusal(error, "that makes %zu points, and a sweep may have %d", sweep_points(sweep),
                       MAX_POINTS);
    for (size_t i = 0; i < sweep->axis_count; i++) {
        bool applies = !sweep->axes[i].param;
        for (size_t point = 0; !applies && point < sweep_points(sweep); point++) {
            g_autoptr(Scene) scene = sweep_scene(sweep, point, NULL);
            applies = scene && setting_applies(scene, (size_t)sweep->axes[i].setting);
        }
        if (!applies)
            log_error("%s has no effect with the other parameters as they are",
                      sweep->axes[i].name);
    }
    return !options->device || registry_find(sweep->context.registry, options->device, error);
}

static bool check_point_outputs(const Sweep *sweep, const Options *options, const char *given,
                                GError **error) {
    const KsSim *sim = sweep->scene->sim;
    if (sim->outputs_count == 0)
        return refusal(error, "%s has no output file to write at each point", sim->name);
    const KsOutput *output = output_find(sim, given, error);
    if (!output || !output->write)
        return output &&
               refusal(error, "'%s' grows with each step, so a sweep cannot write it", given);
    for (size_t point = 0; point < sweep_points(sweep); point++) {
        g_autofree char *path = sweep_output_path(sweep, given, point);
        Options point_options = *options;
        point_options.outputs = (char *[]){path, NULL};
        if (!paths_check_distinct(&point_options, error) || !check_writable(path, error))
            return false;
    }
    return true;
}

static bool check_outputs(Sweep *sweep, const Options *options, GError **error) {
    Options tables_and_figures = *options;
    tables_and_figures.outputs = NULL;
    bool ok = paths_check_distinct(&tables_and_figures, error);
    sweep->outputs = options->outputs;
    EACH_VALUE (options->outputs, path)
        ok = ok && check_point_outputs(sweep, options, *path, error);
    EACH_VALUE (options->plots, path)
        ok = ok && figure_check_path(*path, error);
    return ok;
}

static void interrupt(void *sweep) {
    ((Sweep *)sweep)->is_interrupted = true;
}

// If a kernel ends this process, the supervisor is to name the point and keep the rows so far.
static void tell_supervisor(const Sweep *sweep, size_t point, const LogFiles *tables,
                            Supervisor *supervisor) {
    g_autofree char *name = sweep_point_name(sweep, point);
    g_snprintf(supervisor->crash_state->doing, sizeof supervisor->crash_state->doing,
               "stopped at %s: ", name);
    for (size_t i = 0; i < tables->count; i++)
        supervisor_register_log(supervisor, i, tables->at[i].file);
    supervisor->crash_state->keeps_logs = sweep->rows->len > 0;
}

static void write_last_row(Sweep *sweep, const LogFiles *tables, GError **error) {
    g_autofree char *header = sweep->rows->len == 1 ? sweep_header(sweep) : g_strdup("");
    g_autofree char *line =
        sweep_line(sweep, &g_array_index(sweep->rows, SweepRow, sweep->rows->len - 1));
    for (size_t i = 0; i < tables->count; i++) {
        const AtomicFile *table = tables->at[i].file;
        if (isatty(fileno(table->stream)))
            progress_hide(&sweep->progress);
        fprintf(table->stream, "%s%s", header, line);
        fflush(table->stream);
        atomic_file_check(table, *error ? NULL : error);
    }
}

static void print_last_row(Sweep *sweep, const GArray *plotted) {
    g_autofree char *header =
        sweep->rows->len == 1 ? sweep_aligned_line(sweep, plotted, NULL) : g_strdup("");
    g_autofree char *line = sweep_aligned_line(
        sweep, plotted, &g_array_index(sweep->rows, SweepRow, sweep->rows->len - 1));
    progress_hide(&sweep->progress);
    printf("%s%s", header, line);
}

// `shown` has the quantities to print for a person at the terminal, or is NULL.
// A point that the device or the sim refuses is skipped. The sweep is refused only if all are.
static Status run_points(Sweep *sweep, const LogFiles *tables, const GArray *shown,
                         Supervisor *supervisor) {
    G_GNUC_UNUSED g_autoptr(Interrupt) watch = interrupt_watch(interrupt, sweep);
    sweep->start_time = now();
    sweep->progress = progress_after(first_progress_seconds);
    g_autoptr(Scheduler) scheduler = scheduler_new(sweep);
    for (size_t point = 0; point < sweep_points(sweep); point++) {
        g_autoptr(GError) error = NULL;
        if (supervisor)
            tell_supervisor(sweep, point, tables, supervisor);
        const bool has_row = scheduler_next(scheduler, &error);
        if (has_row && shown)
            print_last_row(sweep, shown);
        else if (has_row)
            write_last_row(sweep, tables, &error);
        if (error)
            progress_hide(&sweep->progress);
        g_autofree char *name = error ? sweep_point_name(sweep, point) : NULL;
        g_prefix_error(
            &error,
            error && error->code == STATUS_REFUSED ? "left out %s: " : "stopped at %s: ", name);
        if (error && error_report(error) != STATUS_REFUSED)
            return STATUS_FAILED;
    }
    progress_hide(&sweep->progress);
    if (sweep->is_interrupted)
        log_error("interrupted after %u of %zu points", sweep->rows->len, sweep_points(sweep));
    return sweep->rows->len > 0 || sweep->is_interrupted ? STATUS_DONE : STATUS_REFUSED;
}

static json_t *json_row(const Sweep *sweep, const SweepRow *row) {
    const KsSim *sim = sweep->scene->sim;
    json_t *params = json_object();
    for (size_t i = 0; i < sim->params_count; i++)
        json_object_set_new(params, sim->params[i].name, json_setting(row->scene, i));
    json_t *means = json_object();
    json_t *errors = json_object();
    for (size_t i = 0; i < sim->observables_count; i++) {
        json_object_set_new(means, sim->observables[i].name, json_number(row->observables[i].mean));
        json_object_set_new(errors, sim->observables[i].name,
                            json_number(row->observables[i].error));
    }
    json_t *result =
        json_pack("{ss ss so sI so so so}", "device", row->device.id, "kernel", row->rung->name,
                  "params", params, "steps", (json_int_t)row->steps, "observables", means, "stderr",
                  errors, "rate", json_number(row->rate));
    json_object_set_new(result, "correlation_time", json_number(row->correlation_time));
    json_object_set_new(result, "why_no_error",
                        row->why_no_error ? json_string(row->why_no_error) : json_null());
    for (int i = 0; i < SWEPT_TIMES; i++)
        json_object_set_new(result, swept_time_names[i], json_spread(row->times[i]));
    return result;
}

// Names the first few points that lack errors, each with its reason, and counts the rest.
// Neighbouring points with one reason share a message.
static void explain_missing_errors(const Sweep *sweep) {
    const unsigned max_messages = 4;
    const SweepRow *rows = (const SweepRow *)sweep->rows->data;
    unsigned messages = 0;
    unsigned unreported = 0;
    for (unsigned i = 0, next = 1; sweep->explains_missing_errors && i < sweep->rows->len;
         i = next++) {
        while (next < sweep->rows->len &&
               g_strcmp0(rows[next].why_no_error, rows[i].why_no_error) == 0)
            next++;
        g_autofree char *first = sweep_point_name(sweep, rows[i].point);
        g_autofree char *last = next > i + 1 ? sweep_point_name(sweep, rows[next - 1].point) : NULL;
        if (rows[i].why_no_error && messages++ < max_messages)
            log_error("%s%s%s: %s", first, last ? " to " : "", last ? last : "",
                      rows[i].why_no_error);
        else if (rows[i].why_no_error)
            unreported += next - i;
    }
    if (unreported > 0)
        log_error("%u more points lack errors; --json has the reason for each", unreported);
}

// Reports where neighbouring curves cross, and returns that for the JSON.
static json_t *report_crossings(const Sweep *sweep) {
    const KsSim *sim = sweep->scene->sim;
    const char *x = sweep->axes[sweep_x_axis(sweep)].name;
    json_t *crossings = json_array();
    for (size_t i = 0; i < sim->observables_count; i++) {
        for (size_t curve = 1; curve < sweep_curve_count(sweep); curve++) {
            const MeanWithError place = sweep_crossing(sweep, curve, i);
            if (isnan(place.mean))
                continue;
            g_autofree char *first = sweep_curve_name(sweep, curve - 1);
            g_autofree char *second = sweep_curve_name(sweep, curve);
            json_array_append_new(crossings,
                                  json_pack("{ss s[ss] sf sf}", "observable",
                                            sim->observables[i].name, "curves", first, second, "at",
                                            place.mean, "stderr", place.error));
            log_error("%s for %s and %s crosses at %s=%.5g ± %.2g", sim->observables[i].name, first,
                      second, x, place.mean, place.error);
        }
    }
    return crossings;
}

// Reports missing errors, crossings and the fits of Amdahl's law, and with `in_json` sets the JSON
// result.
static void summarise(const Sweep *sweep, bool in_json) {
    explain_missing_errors(sweep);
    json_auto_t *crossings = report_crossings(sweep);
    json_auto_t *fits = json_array();
    for (size_t curve = 0; curve < sweep_curve_count(sweep); curve++) {
        const Amdahl law = sweep_amdahl(sweep, curve);
        g_autofree char *name = sweep_curve_name(sweep, curve);
        if (isnan(law.serial))
            continue;
        json_array_append_new(fits, json_pack("{ss sf sf}", "curve", name, "serial_fraction",
                                              law.serial, "one_group_ms", law.time));
        log_error("Amdahl's law%s%s: %s%% is serial", *name ? " for " : "", name,
                  format_brief(100 * law.serial).text);
    }
    if (!in_json)
        return;
    json_t *results = json_array();
    json_t *over = json_array();
    for (unsigned i = 0; i < sweep->rows->len; i++)
        json_array_append_new(results, json_row(sweep, &g_array_index(sweep->rows, SweepRow, i)));
    for (size_t i = 0; i < sweep->axis_count; i++)
        json_array_append_new(over, json_string(sweep->axes[i].name));
    json_set_result(json_pack("{ss so ss so sO sO si}", "sim", sweep->scene->sim->name, "over",
                              over, "unit", sweep->scene->sim->rate_unit, "results", results,
                              "amdahl", fits, "crossings", crossings, "side_by_side",
                              (int)sweep->side_by_side));
}

static bool open_tables(const Options *options, LogFiles *tables, GError **error) {
    EACH_VALUE (options->csvs, path)
        if (!log_files_add(tables, *path, NULL, error))
            return false;
    return options->csvs || options->json || log_files_add(tables, "-", NULL, error);
}

// A file that cannot be written does not stop the others.
static Status write_results(const Sweep *sweep, const Options *options, const LogFiles *tables,
                            const GArray *plotted, GStrv figures) {
    Status status = STATUS_DONE;
    for (size_t i = 0; i < tables->count; i++) {
        g_autoptr(GError) error = NULL;
        if (!ferror(tables->at[i].file->stream) && !atomic_file_commit(tables->at[i].file, &error))
            status = error_report(error);
    }
    EACH_VALUE (figures, path) {
        g_autoptr(GError) error = NULL;
        if (!sweep_draw(sweep, plotted, options->log, *path, &error)) {
            error_report(error);
            status = STATUS_FAILED;
        } else if (!options->plots) {
            log_error("the figure is in %s", *path);
        }
    }
    return status;
}

// With no file asked for, the table goes to standard output and the figure to a new name.
static Status run_sweep(Sweep *sweep, const Options *options, Supervisor *supervisor) {
    const bool draws =
        options->plots || options->ys || options->log || !(options->csvs || options->json);
    g_autofree char *stem =
        g_strconcat(sweep->scene->sim->name, "-", sweep->axes[sweep_x_axis(sweep)].name, NULL);
    g_autofree char *figure = draws && !options->plots ? unused_path(stem, ".png") : NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) plotted = draws ? sweep_read_plotted(sweep, options->ys, &error) : NULL;
    const bool is_read_by_person = !options->csvs && !options->json && isatty(STDOUT_FILENO);
    g_auto(LogFiles) tables = {0};
    if (error || (figure && !figure_check_path(figure, &error)) ||
        (!is_read_by_person && !open_tables(options, &tables, &error)))
        return error_report(error);
    const Status status =
        run_points(sweep, &tables, is_read_by_person ? plotted : NULL, supervisor);
    if (sweep->rows->len > 0 || status == STATUS_DONE)
        summarise(sweep, options->json);
    if (sweep->rows->len == 0)
        return status;
    // Another sweep may have taken the name in the meantime.
    g_autofree char *unused = figure ? unused_path(stem, ".png") : NULL;
    const Status written =
        write_results(sweep, options, &tables, plotted,
                      options->plots ? options->plots : (char *[]){unused, NULL});
    return written == STATUS_DONE ? status : written;
}

static Status run(const Options *options, UserCode *user_code, DeviceRegistry *registry,
                  Supervisor *supervisor) {
    interrupt_block();
    g_autoptr(GError) error = NULL;
    g_auto(Sweep) sweep = {built_in_context(registry, NULL), .device = options->device,
                           .rows = g_array_new(FALSE, FALSE, sizeof(SweepRow))};
    const KsSim *sim = user_code_find_sim(user_code, registry, &error);
    if (!sim || !read_scene(&sweep, options, sim, &error) || !read_axes(&sweep, options, &error) ||
        !read_counts(&sweep, options, &error) || !check_outputs(&sweep, options, &error))
        return error_report(error);
    return run_sweep(&sweep, options, supervisor);
}

Status cli_sweep(const Options *options) {
    g_autoptr(GError) error = NULL;
    if (!options->words[1])
        (void)refusal(&error,
                      "name a sim, as in 'kernelscope sweep ising --over temperature=1.5:3.5:0.1'");
    else
        options_allow(
            options,
            "device set preset seed steps json headless kernels define fast-math time-limit "
            "over warmup repeats csv plot y log output",
            3, &error);
    return error ? error_report(error) : measure_supervised(options, run);
}
