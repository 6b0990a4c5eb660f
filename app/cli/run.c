// Running a sim, in a window or without one, and writing what was asked for at the end.
#include "base/system.h"
#include "cli/interrupt.h"
#include "cli/request.h"
#include "engine/checkpoint.h"
#include "ui/front.h"

static json_t *json_timings(const Engine *engine, const Outcome *run, const FrontOutcome *front) {
    const KsSim *sim = engine->scene->sim;
    const double to_mean_ms = 1e3 / (double)run->steps;
    json_t *timings = json_pack(
        "{sI so so so so ss so so}", "steps", (json_int_t)run->steps, "kernel_ms",
        json_number(run->time.device.kernel * to_mean_ms), "transfer_ms",
        json_number(run->time.device.transfer * to_mean_ms), "wall_ms",
        json_number(run->time.wall * to_mean_ms), "rate", json_number(run->work / run->time.wall),
        "unit", sim->rate_unit, "first_frame_ms",
        json_number(front->first_frame_seconds > 0 ? 1e3 * front->first_frame_seconds : NAN),
        "switch_ms", json_number(run->switch_seconds > 0 ? 1e3 * run->switch_seconds : NAN));
    if (sim->plays_video)
        json_object_update_new(
            timings,
            json_pack("{so so so}", "decode_ms", json_number(run->time.decode * to_mean_ms),
                      "upload_ms", json_number(run->time.device.upload * to_mean_ms), "download_ms",
                      json_number(run->time.device.download * to_mean_ms)));
    if (sim->finishes)
        json_object_update_new(
            timings, json_pack("{sf sf}", "start_ms", 1e3 * engine->start_time.wall, "total_ms",
                               1e3 * (engine->start_time.wall + run->time.wall)));
    return timings;
}

static void print_summary(const Engine *engine, const Outcome *run, const FrontOutcome *front) {
    const KsSim *sim = engine->scene->sim;
    json_t *observables = json_object();
    for (size_t i = 0; i < sim->observables_count; i++)
        json_object_set_new(observables, sim->observables[i].name,
                            json_number(engine->observables[i]));
    json_print(json_pack("{ss ss sI ss sf so so so}", "sim", sim->name, "device",
                         engine_device(engine)->id, "step", (json_int_t)engine->step, "display",
                         front->display, "fps", front->fps, "params", json_settings(engine),
                         "observables", observables, "timings", json_timings(engine, run, front)));
}

// Nonsense must not replace a good file, which may even be the one that the run began from.
static bool is_worth_writing(const Engine *engine, const char *path, GError **error) {
    return !engine->halt || failure(error, "'%s' was not written, as the run blew up", path);
}

// One file that cannot be written does not cost the others.
static Status write_files(Engine *engine, const Options *options, LogFiles files) {
    GError *errors[3] = {NULL};
    if (options->save && is_worth_writing(engine, options->save, &errors[0]))
        checkpoint_save(engine, options->save, &errors[0]);
    if (options->output && !files.rows && is_worth_writing(engine, options->output, &errors[1]))
        engine_write_output(engine, options->output, &errors[1]);
    // The runner has reported an earlier failure of these two.
    if (files.rows && !ferror(files.rows->stream))
        new_file_commit(files.rows, &errors[1]);
    if (files.csv && !ferror(files.csv->stream))
        new_file_commit(files.csv, &errors[2]);
    Status status = STATUS_DONE;
    for (size_t i = 0; i < G_N_ELEMENTS(errors); i++) {
        if (errors[i]) {
            complain("%s", errors[i]->message);
            status = STATUS_FAILED;
        }
        g_clear_error(&errors[i]);
    }
    return status;
}

static Status run_engine(Engine *engine, const Options *options, const Request *request,
                         FrontPlan plan) {
    g_autoptr(GError) error = NULL;
    g_autoptr(NewFile) csv = options->csv ? new_file_open(options->csv, &error) : NULL;
    const bool grows = request->output && request->output->row;
    g_autoptr(NewFile) rows = grows && !error ? new_file_open(options->output, &error) : NULL;
    const LogFiles files = {csv, rows, request->output};
    g_autoptr(Front) front = error ? NULL : front_new(engine, plan, &error);
    if (!front)
        return error_report(error);

    g_autoptr(Runner) runner =
        runner_start(engine, (Plan){.steps = request->steps,
                                    .headless = options->headless,
                                    .paused = options->paused,
                                    .ends_on_whole_step = options->save || options->output,
                                    .schedule = request->schedule,
                                    .files = files,
                                    .wake = options->headless ? NULL : window_wake});
    G_GNUC_UNUSED g_autoptr(Interrupt) interrupt = interrupt_watch(runner);
    const FrontOutcome shown = front_run(front, runner);
    const Outcome outcome = runner_join(runner);

    const Status written = write_files(engine, options, files);
    if (options->json)
        print_summary(engine, &outcome, &shown);
    return written == STATUS_DONE && shown.status == STATUS_DONE ? outcome.status : STATUS_FAILED;
}

// Without a panel, nothing else would show that the results rest on a guess.
static void tell_of_guesses(const Scene *scene) {
    g_autoptr(GString) guesses = g_string_new(NULL);
    for (size_t i = 0; i < scene->sim->params_count; i++) {
        const KsParam *param = &scene->sim->params[i];
        const bool is_usual_choice = param->choices && scene_get(scene, param) == param->initial;
        if (param->automatic && scene->automatic >> i & 1 && setting_applies(scene, i) &&
            !param->cosmetic && !is_usual_choice)
            g_string_append_printf(guesses, " %s=%s", param->name, setting_shown(scene, i).text);
    }
    if (guesses->len > 0)
        complain("chose%s to suit '%s'; --set overrides that", guesses->str, scene->input->name);
}

typedef struct {
    Catalog *catalog;
    const char *device;
} Preload;

// Loading a GPU's driver takes about as long as opening a window, so the two are done side by side.
static void *load_drivers(void *data) {
    Preload *preload = data;
    size_t backend = 0;
    size_t number = 0;
    if (preload->device)
        device_id_parse(preload->device, &backend, &number, NULL);
    const GArray *infos = catalog_list(preload->catalog, backend, NULL);
    if (!infos && !preload->device)
        catalog_list(preload->catalog, backend + 1, NULL);
    else if (infos && backend == 0 && number < infos->len) // CUDA opens without knowing the window.
        catalog_open(preload->catalog, &g_array_index(infos, DeviceInfo, number), NULL);
    return NULL;
}

// The frame that a sim starts at may be hours into a stream, and Ctrl-C must not wait for it.
static Engine *start_engine(Catalog *catalog, const Request *request, const char *device,
                            GError **error) {
    const Scene *scene = request->scene;
    const bool may_wait = scene->sim->first_frame && scene->sim->first_frame(scene->params) > 0;
    G_GNUC_UNUSED g_autoptr(Interrupt) interrupt = may_wait ? interrupt_watch(NULL) : NULL;
    return engine_new(catalog, scene, request->saved, device, error);
}

Status cli_run(const Options *options) {
    const double launch_time = now();
    g_autoptr(GError) error = NULL;
    g_auto(Request) request = {0};
    if (!request_read(&request, options, &error))
        return error_report(error);
    interrupt_block();

    // Clean-up goes backwards: the engine, then its devices, and last the window that they shared.
    g_autoptr(Window) window = NULL;
    g_autoptr(Catalog) catalog = catalog_new();
    if (request.needs_opengl) {
        Preload preload = {catalog, options->device};
        window = window_open(request.window, options->headless, load_drivers, &preload, &error);
        if (!window)
            return error_report(error);
        if (!options->no_share)
            catalog_set_gl(catalog, window_gl_handles(window));
    }
    g_autoptr(Engine) engine = start_engine(catalog, &request, options->device, &error);
    if (!engine)
        return error_report(error);
    if (options->headless && engine->scene->input && request.steps > 0)
        tell_of_guesses(engine->scene);
    g_clear_pointer(&request.saved, snapshot_free);
    return run_engine(engine, options, &request,
                      (FrontPlan){window, options->headless, options->fullscreen,
                                  !options->no_share, options->screenshot, launch_time});
}
