#include "cli/startup.h"

#include "base/system.h"
#include "cli/built_ins.h"
#include "cli/crash_recovery.h"
#include "cli/interrupt.h"
#include "compile/program_build.h"
#include "debug/debugger.h"
#include "debug/reference_run.h"
#include "session/run_plan.h"
#include "session/sim_commands.h"
#include "session/tour_file.h"
#include "session/tour_scene.h"
#include "user/plugin.h"
#include "user/puzzle_files.h"
#include "user/sketch_run.h"

// The default time limits for one launch of the user's kernels, in seconds. Without a window nobody
// is kept waiting, so the limit is longer.
static const double window_time_limit = 5;
static const double headless_time_limit = 10;

bool is_attended(const Options *options) {
    return !options->headless && !options->steps;
}

bool uses_hot_reload(const Options *options) {
    const char *target = options->words[0];
    return options->kernels || (target && is_reloadable_path(target) && !options->headless);
}

Status supervise_if_needed(const Options *options, const char *target, SupervisorPlan plan,
                           Status (*run)(const void *, Supervisor *), const void *data) {
    plan.time_limit = plan.replaces_crashed_child ? window_time_limit : headless_time_limit;
    g_autoptr(GError) error = NULL;
    if (options->time_limit &&
        !parse_non_negative(options->time_limit, "--time-limit", &plan.time_limit, &error))
        return error_report(error);
    const bool has_user_code = options->kernels || options->defines ||
                               (target && (is_reloadable_path(target) || is_plugin_path(target)));
    return has_user_code ? supervisor_run(plan, run, data) : run(data, NULL);
}

// Applies the user code that a tour asks for, as if the command line had named it.
static bool apply_tour_options(Options *options, GError **error) {
    const Tour *tour = options->tour;
    if (options->words[1])
        return refusal(
            error, "unexpected '%s'; a scene names its own input, and parameters go after --set",
            options->words[1]);
    if (tour->code_line > 0 && !options->allow_code) {
        (void)refusal(error, "this loads a sketch, a plug-in or edited kernels, which can do all "
                             "that a program can; if you trust the file, add --allow-code");
        return tour_prefix_error(tour, tour->code_line, error);
    }
    options->kernels = options->kernels ? options->kernels : tour->kernels;
    options->defines = options->defines ? options->defines : tour->defines;
    return true;
}

typedef struct {
    const Options *options;
    TargetRun *run;
} TargetCall;

static Status call_target_run(const void *data, Supervisor *supervisor) {
    const TargetCall *call = data;
    return call->run(call->options, supervisor);
}

Status run_target(const Options *options, TargetRun *run) {
    Options resolved = *options;
    resolved.start_time = now();
    const char *target = options->words[0];
    g_autoptr(GError) error = NULL;
    g_autoptr(Tour) tour =
        target && is_tour_name(target) ? tour_read(&all_commands, target, &error) : NULL;
    resolved.tour = tour;
    if (error || (tour && !apply_tour_options(&resolved, &error)))
        return error_report(error);
    char *words[] = {tour ? tour->user_sim_path : NULL, NULL};
    resolved.words = words[0] ? words : resolved.words;
    const SupervisorPlan plan = {is_attended(&resolved), uses_hot_reload(&resolved)};
    return supervise_if_needed(&resolved, resolved.words[0], plan, call_target_run,
                               &(TargetCall){&resolved, run});
}

static DeviceRegistry *registry_for(const UserCode *user_code, const Options *options,
                                    Supervisor *supervisor) {
    DeviceRegistry *registry = registry_new();
    user_code_set_up(user_code, registry, options->fast_math);
    registry_setup(registry)->heartbeat = supervisor ? &supervisor->crash_state->heartbeat : NULL;
    return registry;
}

typedef struct {
    const Options *options;
    Measure *measure;
} MeasureCall;

static Status set_up_and_measure(const void *data, Supervisor *supervisor) {
    const MeasureCall *call = data;
    const Options *options = call->options;
    g_autoptr(GError) error = NULL;
    g_autoptr(UserCode) user_code = user_code_new(&built_in_sims, options->words[1],
                                                  options->kernels, options->defines, &error);
    if (!user_code)
        return error_report(error);
    g_autoptr(DeviceRegistry) registry = registry_for(user_code, options, supervisor);
    return call->measure(options, user_code, registry, supervisor);
}

Status measure_supervised(const Options *options, Measure *measure) {
    return supervise_if_needed(options, options->words[1], (SupervisorPlan){0}, set_up_and_measure,
                               &(MeasureCall){options, measure});
}

static bool check_kernels_folder(const SourceSet *source_set, const KsSim *sim, GError **error) {
    if (sim_is_sketch(sim))
        return refusal(error,
                       "%s is a sketch, so it takes no --kernels; 'kernelscope edit %s DIR' writes "
                       "it, to run as a file",
                       sim->name, sim->name);
    g_auto(GStrv) paths = sim_kernel_files(sim);
    for (char **path = paths; *path; path++)
        if (g_hash_table_contains(source_set->files, *path))
            return true;
    return refusal(error,
                   "'%s' has none of the kernel files of %s, such as %s; 'kernelscope edit' "
                   "writes them",
                   source_set->folder, sim->name, sim->program->path);
}

// With someone at the window, a sketch that does not parse starts blank, and waits for an edit.
static bool read_request(Startup *startup, GError **error) {
    UserCode *user_code = startup->user_code;
    if (user_code->folder && !(startup->source_set = user_code_read(user_code, error)))
        return false;
    const KsSim *user_sim = user_code->plugin;
    const bool may_wait = is_attended(startup->options) && !user_code->recording;
    if (user_code->sketch &&
        !(user_sim = user_code_sketch(user_code, startup->source_set, may_wait ? NULL : error))) {
        if (!may_wait)
            return false;
        user_sim = user_code_sketch(user_code, NULL, NULL);
    }
    return request_read(&startup->request, startup->options, user_sim, error) &&
           (!startup->options->kernels || tour_has_stops(startup->options->tour) ||
            check_kernels_folder(startup->source_set, startup->request.scene->sim, error));
}

static bool recover(Startup *startup, GError **error) {
    Recovery recovery = {startup->options, startup->supervisor, startup->user_code};
    const bool ok = recovery_read(&recovery, &startup->request, error);
    startup->source_set = recovery.source_set;
    startup->device = startup->supervisor->crash_state->device;
    startup->paused = recovery.paused;
    startup->problem = recovery.problem;
    return ok;
}

// Loading a GPU's driver takes about as long as opening a window, so the two are done side by side.
static void *load_drivers(void *data) {
    const Startup *startup = data;
    DeviceRegistry *registry = startup->registry;
    size_t backend = 0;
    size_t number = 0;
    if (startup->device)
        device_id_parse(startup->device, &backend, &number, NULL);
    const GArray *infos = registry_list(registry, backend, NULL);
    if (!infos && !startup->device)
        registry_list(registry, backend + 1, NULL);
    else if (infos && backend == 0 && number < infos->len) // CUDA opens without knowing the window.
        registry_open(registry, &g_array_index(infos, DeviceInfo, number), NULL);
    return NULL;
}

static bool open_window(Startup *startup, GError **error) {
    const Options *options = startup->options;
    if (!startup->request.needs_opengl)
        return true;
    startup->window =
        window_open(startup->request.window, options->headless, load_drivers, startup, error);
    if (startup->window && !options->no_share)
        registry_set_gl(startup->registry, window_gl_handles(startup->window));
    return startup->window != NULL;
}

// The frame that a sim starts at may be hours into a stream, and Ctrl-C must not wait for it.
static bool start_engine(Startup *startup, const Scene *scene, const Snapshot *saved,
                         GError **error) {
    const bool may_wait = scene->sim->first_frame && scene->sim->first_frame(scene->params) > 0;
    G_GNUC_UNUSED g_autoptr(Interrupt) interrupt = may_wait ? interrupt_watch(NULL, NULL) : NULL;
    startup->engine = engine_new(built_in_context(startup->registry, &startup->debugger->hooks),
                                 scene, saved, startup->device, error);
    return startup->engine != NULL;
}

static bool has_edits(const SourceSet *source_set) {
    g_auto(GStrv) changes = source_set_changes(NULL, source_set);
    return changes[0] != NULL;
}

// Starts with the user's kernels untested. With nobody to fix them, a fault ends the run anyway.
static bool start_without_preflight(Startup *startup, GError **error) {
    const Request *request = &startup->request;
    registry_use_source_set(startup->registry, startup->source_set);
    if (!start_engine(startup, request->scene, request->saved, error))
        return false;
    const Engine *engine = startup->engine;
    if (engine_device(engine)->capabilities & KS_NEEDS_COMPILER)
        return user_code_build_edits(startup->source_set, engine_sim(engine),
                                     engine_buffer_set(engine)->device, error);
    return is_attended(startup->options) || !has_edits(startup->source_set) ||
           refusal(error, "cpu cannot run edited kernels, only those that were built in; choose "
                          "another device, and add '--compare cpu' to compare the edit with those");
}

// The reloader calls this for the state that a sketch starts from, when it first builds.
static Snapshot *initial_state(void *data, const KsSim *sim, GError **error) {
    Startup *startup = data;
    Request *request = &startup->request;
    if (!sim_is_blank(request->scene->sim))
        return request_initial_state(request, sim, error);
    g_auto(Request) again = {0}; // The options have not been read for a sketch yet.
    if (!request_read(&again, startup->options, sim, error))
        return NULL;
    g_ptr_array_unref(request->expectations);
    request->expectations = g_steal_pointer(&again.expectations);
    return request_initial_state(&again, sim, error);
}

// Tries a sketch on OpenCL after CUDA has refused it, unless a device was asked for. So OpenCL C
// that is outside the subset which translates to CUDA still runs.
static bool load_on_opencl(Startup *startup) {
    Reloader *reloader = startup->reloader;
    const DeviceInfo *from =
        registry_find(startup->registry, engine_device(startup->engine)->id, NULL);
    const DeviceInfo *to = registry_find(startup->registry, "opencl", NULL);
    if (startup->device || !to || !(from->capabilities & KS_NEEDS_CUDA) || from->is_simt ||
        !engine_move(startup->engine, to, NULL))
        return false;
    g_autofree char *problem = g_steal_pointer(&reloader->problem);
    if (reloader_load(reloader, &startup->engine, startup->source_set, NULL))
        return true;
    g_free(reloader->problem);
    reloader->problem = g_steal_pointer(&problem);
    engine_move(startup->engine, from, NULL);
    return false;
}

// Starts without the user's kernels, and then loads them as an edit, so that the preflight worker
// tests them first.
static bool start_with_preflight(Startup *startup, GError **error) {
    Reloader *reloader = startup->reloader;
    const Request *request = &startup->request;
    const bool is_sketch = startup->user_code->sketch != NULL;
    g_autoptr(Scene) blank =
        is_sketch ? scene_new(user_code_sketch(startup->user_code, NULL, NULL)) : NULL;
    if (!start_engine(startup, is_sketch ? blank : request->scene,
                      is_sketch ? NULL : request->saved, error))
        return false;
    if (!has_edits(startup->source_set) ||
        !(engine_device(startup->engine)->capabilities & KS_NEEDS_COMPILER))
        return true;
    reloader->is_waiting = is_sketch;
    g_autoptr(GError) why = NULL;
    if (reloader_load(reloader, &startup->engine, startup->source_set, &why))
        return is_sketch || request->saved ||
               engine_change(startup->engine, engine_scene(startup->engine), true, error);
    const bool falls_back = is_sketch && why->code == STATUS_REFUSED && load_on_opencl(startup);
    log_error("%s%s", why->message, falls_back ? "\nUsing opencl instead." : "");
    return true;
}

static bool start(Startup *startup, bool recovers, GError **error) {
    const Options *options = startup->options;
    const KsSim *sim = startup->request.scene->sim;
    if (options->compare) {
        ReferenceRun *reference = reference_new(startup->registry, sim, options->compare, error);
        if (!reference)
            return false;
        debugger_use_reference(startup->debugger, reference);
    }
    const bool uses_preflight = is_attended(options) && uses_hot_reload(options) && !recovers;
    if (uses_hot_reload(options)) {
        g_autoptr(SourceSet) seen =
            uses_preflight ? NULL : user_code_read(startup->user_code, NULL);
        startup->reloader = reloader_new(startup->user_code, startup->supervisor, startup->debugger,
                                         options->fast_math, seen);
        startup->reloader->opening = initial_state;
        startup->reloader->opening_data = startup;
        startup->reloader->keeps_columns = options->csvs != NULL;
    }
    for (unsigned i = 0; is_attended(options) && i < startup->user_code->secondaries->len; i++) {
        UserCode *secondary = startup->user_code->secondaries->pdata[i];
        g_ptr_array_add(startup->secondary_reloaders,
                        reloader_new(secondary, startup->supervisor, startup->debugger,
                                     options->fast_math, secondary->loaded));
    }
    if (startup->supervisor && (!uses_preflight || startup->secondary_reloaders->len > 0))
        debugger_try_on_simt(startup->debugger, TRY_FOR_GPUS);
    if (!(uses_preflight ? start_with_preflight : start_without_preflight)(startup, error))
        return false;
    const DeviceInfo *device = engine_device(startup->engine);
    if (startup->reloader && device->capabilities & KS_NEEDS_COMPILER)
        preflight_prepare(startup->reloader->preflight, device->id);
    if (registry_setup(startup->registry)->wants_compiler &&
        !(device->capabilities & KS_NEEDS_COMPILER))
        log_error(CPU_HAS_NO_COMPILER);
    if (!options->headless)
        debugger_show_comparison(startup->debugger, startup->engine);
    return !options->compare || debugger_begin_comparing(startup->debugger, startup->engine, error);
}

static bool looks_back_at_start(const Startup *startup) {
    const GArray *schedule = startup->request.schedule;
    bool looks_back =
        startup->paused || (startup->options->tour && startup->options->tour->looks_back);
    for (unsigned i = 0; i < schedule->len; i++) {
        const Scheduled *scheduled = &g_array_index(schedule, Scheduled, i);
        looks_back |= scheduled->step == 0 && scheduled->command->info->looks_back;
    }
    return looks_back;
}

// A recording is replayed by the kind of driver that it was made with, if there is one.
static const char *device_for_recording(DeviceRegistry *registry, const KsSim *sim) {
    g_autofree char *nvcc = nvcc_find();
    const char *native = !(sim->rungs->needs & KS_NEEDS_CUDA) ? "opencl" : nvcc ? "cuda" : NULL;
    return native && registry_find(registry, native, NULL) ? native : "simt";
}

static bool is_puzzle(const SourceSet *source_set) {
    g_autofree char *name = source_set && source_set->sketch ? puzzle_named_in(source_set) : NULL;
    return name != NULL;
}

bool startup_open(Startup *startup, const Options *options, Supervisor *supervisor,
                  GError **error) {
    *startup = (Startup){options, supervisor, .device = options->device, .paused = options->paused};
    startup->secondary_reloaders = g_ptr_array_new_with_free_func((GDestroyNotify)reloader_free);
    const bool recovers = supervisor && supervisor->crash_state->fault[0] != '\0';
    startup->user_code =
        user_code_new(&built_in_sims, options->words[0], options->kernels, options->defines, error);
    if (!startup->user_code ||
        (options->tour && !tour_load_sketches(options->tour, startup->user_code, error)) ||
        !(recovers ? recover : read_request)(startup, error))
        return false;
    startup->user_code->is_temporary = options->is_temporary;
    interrupt_block();
    startup->registry = registry_for(startup->user_code, options, supervisor);
    if (!startup->device && startup->user_code->recording)
        startup->device = device_for_recording(startup->registry, startup->request.scene->sim);
    if (!startup->device && is_puzzle(startup->source_set))
        startup->device = "simt";
    registry_setup(startup->registry)->uses_openings =
        is_attended(options) && !options->ats && !options->kernels && !options->check &&
        !options->compare && !options->expects && !options->dumps && !options->outputs &&
        !options->csvs && !options->seed;
    registry_setup(startup->registry)->has_window =
        !options->headless || options->records || tour_has_stops(options->tour);
    startup->debugger =
        debugger_new(startup->registry, options->check ? CHECK_EVERYTHING : CHECK_NOTHING);
    startup->debugger->tolerance = startup->request.tolerance;
    startup->debugger->records_steps = looks_back_at_start(startup);
    return open_window(startup, error) && start(startup, recovers, error);
}

// The order matters: the engine goes first, then its devices, and then the window that they shared
// buffers with.
void startup_clear(Startup *startup) {
    g_clear_pointer(&startup->reloader, reloader_free);
    g_clear_pointer(&startup->secondary_reloaders, g_ptr_array_unref);
    g_clear_pointer(&startup->engine, engine_free);
    g_clear_pointer(&startup->debugger, debugger_free);
    g_clear_pointer(&startup->registry, registry_free);
    g_clear_pointer(&startup->window, window_close);
    request_clear(&startup->request);
    g_clear_pointer(&startup->source_set, source_set_unref);
    g_clear_pointer(&startup->user_code, user_code_free);
    g_free(startup->problem);
}
