// The `bench` subcommand times the same steps that a run takes, observables included, on each
// device and rung. A sim that finishes is timed by whole runs, once its input is on the device.
#include "base/statistics.h"
#include "base/system.h"
#include "cli/built_ins.h"
#include "cli/json.h"
#include "cli/json_output.h"
#include "cli/startup.h"
#include "cli/subcommands.h"
#include "core/defaults.h"
#include "core/input_reader.h"
#include "core/scene_input.h"
#include "core/settings.h"

enum { MIN_STEPS = 3, MAX_STEPS = 1000000 };
static const double warm_up_seconds = 0.25;
static const double timed_seconds = 1;

// The times from DECODE on are shown only for a video.
enum { KERNEL, TRANSFER, WALL, DECODE, UPLOAD, DOWNLOAD, TIMES };
static const char *const time_names[TIMES] = {"kernel_ms", "transfer_ms", "wall_ms",
                                              "decode_ms", "upload_ms",   "download_ms"};

// The times so far, of steps or of whole runs.
typedef struct {
    Engine *engine;
    StepTime last;
    GArray *times[TIMES]; // In milliseconds.
} Measurements;

static void add_last(Measurements *measurements) {
    const StepTime *time = &measurements->last;
    const double seconds[TIMES] = {time->device.kernel, time->device.transfer,
                                   time->wall,          time->decode,
                                   time->device.upload, time->device.download};
    for (int i = 0; i < TIMES; i++)
        g_array_append_vals(measurements->times[i], &(double){1e3 * seconds[i]}, 1);
}

static void on_step(void *listener) {
    Measurements *measurements = listener;
    const StepTime *time = &engine_timer(measurements->engine)->step;
    if (engine_sim(measurements->engine)->finishes) {
        step_time_add(&measurements->last, time);
    } else {
        measurements->last = *time;
        add_last(measurements);
    }
}

// Times one whole run of a sim that finishes, and for any other sim from one step to `max_steps`.
static bool time_some(Measurements *measurements, uint64_t max_steps, GError **error) {
    Engine *engine = measurements->engine;
    StepRequest request = {max_steps, SLICE_SECONDS, on_step, measurements};
    bool ok = true;
    if (!engine_sim(engine)->finishes) {
        for (const uint64_t step = engine_steps(engine); ok && engine_steps(engine) == step;)
            ok = engine_run(engine, request, error);
        return ok;
    }
    ok = engine_change(engine, engine_scene(engine), true, error) &&
         engine_reach_step_end(engine, error);
    measurements->last = engine_timer(engine)->start;
    request.steps = UINT64_MAX;
    while (ok && !engine_has_ended(engine))
        ok = engine_run(engine, request, error);
    add_last(measurements);
    return ok;
}

// Times `wanted` steps or runs, or a second's worth if that is 0. Returns how many it timed, or 0
// after a failure.
static unsigned time_steps(Engine *engine, uint64_t wanted, Spread spreads[TIMES], GError **error) {
    Measurements measurements = {engine};
    for (int i = 0; i < TIMES; i++)
        measurements.times[i] = g_array_new(FALSE, FALSE, sizeof(double));
    // The first step may wait for a compiler, so the warm-up's clock starts after it.
    bool ok = time_some(&measurements, 1, error);
    for (const double end = now() + warm_up_seconds;
         ok && measurements.last.device.kernel < timed_seconds && now() < end;)
        ok = time_some(&measurements, MAX_STEPS, error);
    for (int i = 0; i < TIMES; i++)
        g_array_set_size(measurements.times[i], 0);

    unsigned steps = 0;
    const double end = now() + timed_seconds;
    while (ok && (wanted ? steps < wanted : steps < MIN_STEPS || now() < end)) {
        ok = time_some(&measurements, wanted ? wanted - steps : MAX_STEPS, error);
        steps = measurements.times[WALL]->len;
    }
    ok = ok && (engine_halt_count(engine) == 0 ||
                failure(error, "the run blew up, so its time means nothing"));
    for (int i = 0; i < TIMES; i++) {
        if (ok)
            spreads[i] = spread_of(measurements.times[i]);
        g_array_unref(measurements.times[i]);
    }
    return ok ? steps : 0;
}

static void print_heading(const Engine *engine) {
    const Scene *scene = engine_scene(engine);
    g_autoptr(Scene) defaults = scene_new(scene->sim);
    printf("\n%s on %s (%s)", scene->sim->name, engine_device(engine)->id,
           engine_device(engine)->name);
    if (scene->input)
        printf(" %s", scene->input->name);
    if (scene->input && engine_player(engine))
        printf(", %ux%u", scene->input->video.width, scene->input->video.height);
    for (size_t i = 0; i < scene->sim->params_count; i++)
        if (setting_applies(scene, i) &&
            !g_str_equal(setting_text(scene, i).text, setting_text(defaults, i).text))
            printf(" %s=%s", setting_name(scene->sim, i), setting_shown(scene, i).text);
    printf("\n  %-8s %16s %7s  %-12s %9s %9s %9s\n", "kernel", scene->sim->rate_unit,
           scene->sim->finishes ? "runs" : "steps", scene->sim->finishes ? "ms a run" : "ms a step",
           "median", "mean", "std dev");
}

static json_t *report(Engine *engine, unsigned steps, const Spread spreads[TIMES], bool quiet) {
    static const char *const labels[TIMES] = {"kernel", "transfer", "wall",
                                              "decode", "upload",   "download"};
    const KsSim *sim = engine_sim(engine);
    const double work =
        1e3 * engine_work(engine) * (sim->finishes ? (double)engine_steps(engine) : 1);
    json_t *result = json_pack(
        "{ss ss so ss so si ss so so}", "sim", sim->name, "device", engine_device(engine)->id,
        "name", json_text(engine_device(engine)->name), "kernel", engine_rung(engine)->name,
        "params", json_settings(engine), "steps", (int)steps, "unit", sim->rate_unit, "rate",
        json_number(work / spreads[WALL].median), "kernel_rate",
        json_number(work / spreads[KERNEL].median));
    if (sim->finishes)
        json_object_set_new(result, "steps_per_run",
                            json_integer((json_int_t)engine_steps(engine)));
    for (int i = 0; i < (input_kind_of(sim)->is_streamed ? TIMES : DECODE); i++) {
        const Spread spread = spreads[i];
        json_object_set_new(result, time_names[i], json_spread(spread));
        if (quiet)
            continue;
        if (i == 0)
            printf("  %-8s %16s %7u", engine_rung(engine)->name,
                   format_rounded(work / spreads[WALL].median).text, steps);
        printf("%*s%-12s %9.4f %9.4f %9.4f\n", i == 0 ? 2 : 37, "", labels[i], spread.median,
               spread.mean, spread.deviation);
    }
    fflush(stdout);
    return result;
}

typedef struct {
    const Options *options;
    DeviceRegistry *registry;
    uint64_t steps;
    json_t *results;
    InputFile *input; // Or NULL.
} Bench;

// Returns the scene to time. The sim's own bench settings for this kind of device come first, and
// the user's options override them. A preset resets them.
static Scene *scene_for(const Bench *bench, const KsSim *sim, bool is_gpu, GError **error) {
    g_autoptr(Scene) scene = scene_new(sim);
    const char *settings = is_gpu ? sim->gpu_bench : sim->cpu_bench;
    if (bench->input)
        scene_use_input(scene, bench->input);
    return scene_assign(scene, settings ? settings : "", error) &&
                   options_apply(bench->options, scene, error)
               ? g_steal_pointer(&scene)
               : NULL;
}

static bool bench_device(const Bench *bench, const KsSim *sim, const DeviceInfo *device,
                         GError **error) {
    g_autoptr(Scene) scene = scene_for(bench, sim, device->is_gpu, error);
    // Resolving the defaults here keeps the engine from choosing another device.
    if (!scene || !scene_resolve_defaults(scene, device, error))
        return false;
    const KsRung *chosen = scene->rung;
    bool has_heading = bench->options->json;
    for (const KsRung *rung = sim->rungs; rung < sim->rungs + sim->rungs_count; rung++) {
        if (chosen ? rung != chosen : !rung_runs_on(rung, device) || !rung_can_do(rung, scene))
            continue;
        scene->rung = rung;
        g_autoptr(Engine) engine =
            engine_new(built_in_context(bench->registry, NULL), scene, NULL, device->id, error);
        g_autofree char *warnings = engine ? engine_take_warnings(engine) : NULL;
        if (warnings)
            log_error("%s", warnings);
        if (engine && engine_rung(engine) != rung && !chosen)
            continue;
        if (engine)
            engine_set_looping(engine, true);
        if (engine && !has_heading)
            print_heading(engine);
        has_heading = true;
        Spread spreads[TIMES];
        const unsigned steps = engine ? time_steps(engine, bench->steps, spreads, error) : 0;
        if (steps == 0)
            return false;
        json_array_append_new(bench->results, report(engine, steps, spreads, bench->options->json));
    }
    return true;
}

// Returns those of the devices that can run the sim's kernels as the user has written them. If none
// can, it returns them all, so that each says why.
static GPtrArray *devices_that_suit(const Bench *bench, const KsSim *sim,
                                    const GPtrArray *devices) {
    const unsigned needs =
        sim->rungs->needs |
        (registry_setup(bench->registry)->wants_compiler ? KS_NEEDS_COMPILER : 0);
    GPtrArray *suitable = g_ptr_array_new();
    for (unsigned i = 0; i < devices->len; i++) {
        DeviceInfo *device = devices->pdata[i];
        if ((needs & ~device->capabilities) == 0 &&
            !registry_passes_by(bench->registry, device, needs))
            g_ptr_array_add(suitable, device);
    }
    if (suitable->len == 0)
        g_ptr_array_extend(suitable, (GPtrArray *)devices, NULL, NULL);
    return suitable;
}

// A device that refuses the sim is skipped. That counts in the exit status only if all do.
static Status bench_sim(const Bench *bench, const KsSim *sim, const GPtrArray *offered) {
    g_autoptr(GPtrArray) devices = devices_that_suit(bench, sim, offered);
    g_autoptr(GError) error = NULL;
    g_autoptr(Scene) checked = scene_for(bench, sim, false, &error);
    if (!checked)
        return error_report(error);
    const size_t before = json_array_size(bench->results);
    Status status = STATUS_DONE;
    for (unsigned i = 0; i < devices->len; i++) {
        if (bench_device(bench, sim, devices->pdata[i], &error))
            continue;
        const Status latest = error_report(error);
        if (status != STATUS_FAILED)
            status = latest;
        g_clear_error(&error);
    }
    return status == STATUS_REFUSED && json_array_size(bench->results) > before ? STATUS_DONE
                                                                                : status;
}

static GPtrArray *devices_for(Bench *bench, GError **error) {
    const Options *options = bench->options;
    if (!options_allow(
            options,
            "device set preset seed steps json headless kernels define fast-math time-limit", 3,
            error) ||
        (options->steps &&
         !parse_count(options->steps, "--steps", MAX_STEPS, &bench->steps, error)))
        return NULL;
    if (options->kernels && !options->words[1]) {
        (void)refusal(error, "--kernels needs the sim to be named");
        return NULL;
    }
    if (!options->device)
        return registry_all(bench->registry);
    const DeviceInfo *device = registry_find(bench->registry, options->device, error);
    GPtrArray *devices = device ? g_ptr_array_new() : NULL;
    if (devices)
        g_ptr_array_add(devices, (void *)device);
    return devices;
}

static Status run(const Options *options, UserCode *user_code, DeviceRegistry *registry,
                  G_GNUC_UNUSED Supervisor *supervisor) {
    g_autoptr(GError) error = NULL;
    json_auto_t *results = json_array();
    Bench bench = {options, registry, 0, results};
    g_autoptr(GPtrArray) devices = devices_for(&bench, &error);
    const KsSim *only =
        devices && options->words[1] ? user_code_find_sim(user_code, registry, &error) : NULL;
    const char *path = only ? options->words[2] : NULL;
    g_autoptr(Scene) scene = path ? scene_new(only) : NULL;
    if (scene && !scene->input_kind->takes_file)
        (void)refusal(&error, "unexpected '%s'; %s takes no input", path, only->name);
    g_autoptr(InputFile) input = path && !error ? input_file_read(scene, path, &error) : NULL;
    if (!devices || error)
        return error_report(error);
    bench.input = input;
    Status status = STATUS_DONE;
    for (size_t i = 0; i < (only ? 1 : built_in_sims.count) && status == STATUS_DONE; i++)
        status = bench_sim(&bench, only ? only : built_in_sims.at[i].sim, devices);
    if (options->json && json_array_size(results) > 0)
        json_set_result(json_pack("{sO}", "results", results));
    return status;
}

Status cli_bench(const Options *options) {
    return measure_supervised(options, run);
}
