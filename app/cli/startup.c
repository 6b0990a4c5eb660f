#include "cli/startup.h"

#include "cli/built_ins.h"
#include "cli/crash_recovery.h"
#include "cli/interrupt.h"
#include "debug/debugger.h"
#include "debug/twin.h"
#include "session/sim_commands.h"
#include "user/plugin.h"

// For one launch of the user's kernels. Without a window, nobody is kept waiting.
static const double window_time_limit = 5;
static const double headless_time_limit = 10;

bool is_attended(const Options *options) {
    return !options->headless && !options->steps;
}

bool follows_edits(const Options *options) {
    const char *target = options->words[0];
    return options->kernels || (target && is_sketch_path(target) && !options->headless);
}

Status guard_if_needed(const Options *options, const char *target, GuardPlan plan,
                       Status (*run)(const void *, Guard *), const void *data) {
    plan.time_limit = plan.comes_back ? window_time_limit : headless_time_limit;
    g_autoptr(GError) error = NULL;
    if (options->time_limit &&
        !parse_amount(options->time_limit, "--time-limit", &plan.time_limit, &error))
        return error_report(error);
    const bool has_guest = options->kernels || options->defines ||
                           (target && (is_sketch_path(target) || is_plugin_path(target)));
    return has_guest ? guard_run(plan, run, data) : run(data, NULL);
}

static Catalog *catalog_for(const Guest *guest, const Options *options, Guard *guard) {
    Catalog *catalog = catalog_new();
    guest_set_up(guest, catalog, options->fast_math);
    catalog_setup(catalog)->pulse = guard ? &guard->lifeline->pulse : NULL;
    return catalog;
}

typedef struct {
    const Options *options;
    Measure *measure;
} Measuring;

static Status set_up_and_measure(const void *data, Guard *guard) {
    const Measuring *measuring = data;
    const Options *options = measuring->options;
    g_autoptr(GError) error = NULL;
    g_autoptr(Guest) guest =
        guest_new(&built_in_sims, options->words[1], options->kernels, options->defines, &error);
    if (!guest)
        return error_report(error);
    g_autoptr(Catalog) catalog = catalog_for(guest, options, guard);
    return measuring->measure(options, guest, catalog, guard);
}

Status measure_guarded(const Options *options, Measure *measure) {
    return guard_if_needed(options, options->words[1], (GuardPlan){0}, set_up_and_measure,
                           &(Measuring){options, measure});
}

static bool check_kernels_folder(const Edition *edition, const KsSim *sim, GError **error) {
    g_auto(GStrv) paths = sim_kernel_files(sim);
    for (char **path = paths; *path; path++)
        if (g_hash_table_contains(edition->files, *path))
            return true;
    return refusal(error,
                   "'%s' has none of the kernel files of %s, such as %s; 'kernelscope edit' "
                   "writes them",
                   edition->folder, sim->name, sim->program->path);
}

// Someone at the window can mend a sketch that does not even parse.
static bool read_request(Session *session, GError **error) {
    Guest *guest = session->guest;
    if (guest->folder && !(session->edition = guest_read(guest, error)))
        return false;
    const KsSim *own = guest->plugin;
    const bool may_wait = is_attended(session->options);
    if (guest->sketch && !(own = guest_sketch(guest, session->edition, may_wait ? NULL : error))) {
        if (!may_wait)
            return false;
        own = guest_sketch(guest, NULL, NULL);
    }
    return request_read(&session->request, session->options, own, error) &&
           (!session->options->kernels || tour_has_stops(session->options->tour) ||
            check_kernels_folder(session->edition, session->request.scene->sim, error));
}

static bool recover(Session *session, GError **error) {
    Recovery recovery = {session->options, session->guard, session->guest};
    const bool ok = recovery_read(&recovery, &session->request, error);
    session->edition = recovery.edition;
    session->device = session->guard->lifeline->device;
    session->paused = recovery.paused;
    session->problem = recovery.problem;
    return ok;
}

// Loading a GPU's driver takes about as long as opening a window, so the two are done side by side.
static void *load_drivers(void *data) {
    const Session *session = data;
    Catalog *catalog = session->catalog;
    size_t backend = 0;
    size_t number = 0;
    if (session->device)
        device_id_parse(session->device, &backend, &number, NULL);
    const GArray *infos = catalog_list(catalog, backend, NULL);
    if (!infos && !session->device)
        catalog_list(catalog, backend + 1, NULL);
    else if (infos && backend == 0 && number < infos->len) // CUDA opens without knowing the window.
        catalog_open(catalog, &g_array_index(infos, DeviceInfo, number), NULL);
    return NULL;
}

static bool open_window(Session *session, GError **error) {
    const Options *options = session->options;
    if (!session->request.needs_opengl)
        return true;
    session->window =
        window_open(session->request.window, options->headless, load_drivers, session, error);
    if (session->window && !options->no_share)
        catalog_set_gl(session->catalog, window_gl_handles(session->window));
    return session->window != NULL;
}

// The frame that a sim starts at may be hours into a stream, and Ctrl-C must not wait for it.
static bool start_engine(Session *session, const Scene *scene, const Snapshot *saved,
                         GError **error) {
    const bool may_wait = scene->sim->first_frame && scene->sim->first_frame(scene->params) > 0;
    G_GNUC_UNUSED g_autoptr(Interrupt) interrupt = may_wait ? interrupt_watch(NULL, NULL) : NULL;
    session->engine = engine_new(built_in_context(session->catalog, &session->debugger->watcher),
                                 scene, saved, session->device, error);
    return session->engine != NULL;
}

static bool has_edits(const Edition *edition) {
    g_auto(GStrv) changes = edition_changes(NULL, edition);
    return changes[0] != NULL;
}

// With nobody there to mend them, kernels are not tried first: a fault ends the run anyway.
static bool start_on_trust(Session *session, GError **error) {
    const Request *request = &session->request;
    catalog_use_edition(session->catalog, session->edition);
    if (!start_engine(session, request->scene, request->saved, error))
        return false;
    const Engine *engine = session->engine;
    if (engine_device(engine)->offers & KS_NEEDS_COMPILER)
        return guest_build_edits(session->edition, engine_sim(engine),
                                 engine_workspace(engine)->device, error);
    return is_attended(session->options) || !has_edits(session->edition) ||
           refusal(error, "cpu cannot run edited kernels, only those that were built in; choose "
                          "opencl or cuda, and add '--compare cpu' to hold the edit against those");
}

static Snapshot *opening(void *data, const KsSim *sim, GError **error) {
    Session *session = data;
    Request *request = &session->request;
    if (!sim_is_blank(request->scene->sim))
        return request_opening(request, sim, error);
    g_auto(Request) again = {0}; // The options have not been read for a sketch yet.
    if (!request_read(&again, session->options, sim, error))
        return NULL;
    g_ptr_array_unref(request->expectations);
    request->expectations = g_steal_pointer(&again.expectations);
    return request_opening(&again, sim, error);
}

// OpenCL C that is outside CUDA's subset still runs, if no device was asked for.
static bool load_on_opencl(Session *session) {
    Reloader *reloader = session->reloader;
    const DeviceInfo *from =
        catalog_find(session->catalog, engine_device(session->engine)->id, NULL);
    const DeviceInfo *to = catalog_find(session->catalog, "opencl", NULL);
    if (session->device || !to || !(from->offers & KS_NEEDS_CUDA) ||
        !engine_move(session->engine, to, NULL))
        return false;
    g_autofree char *problem = g_steal_pointer(&reloader->problem);
    if (reloader_load(reloader, &session->engine, session->edition, NULL))
        return true;
    g_free(reloader->problem);
    reloader->problem = g_steal_pointer(&problem);
    engine_move(session->engine, from, NULL);
    return false;
}

// The run starts without the user's kernels, and takes them as it would an edit.
static bool start_by_trial(Session *session, GError **error) {
    Reloader *reloader = session->reloader;
    const Request *request = &session->request;
    const bool is_sketch = session->guest->sketch != NULL;
    g_autoptr(Scene) blank = is_sketch ? scene_new(guest_sketch(session->guest, NULL, NULL)) : NULL;
    if (!start_engine(session, is_sketch ? blank : request->scene,
                      is_sketch ? NULL : request->saved, error))
        return false;
    if (!has_edits(session->edition) ||
        !(engine_device(session->engine)->offers & KS_NEEDS_COMPILER))
        return true;
    reloader->is_waiting = is_sketch;
    g_autoptr(GError) why = NULL;
    if (reloader_load(reloader, &session->engine, session->edition, &why))
        return is_sketch || request->saved ||
               engine_change(session->engine, engine_scene(session->engine), true, error);
    const bool falls_back = is_sketch && why->code == STATUS_REFUSED && load_on_opencl(session);
    complain("%s%s", why->message, falls_back ? "\nUsing opencl instead." : "");
    return true;
}

static bool start(Session *session, bool recovers, GError **error) {
    const Options *options = session->options;
    const KsSim *sim = session->request.scene->sim;
    if (options->compare) {
        Twin *twin = twin_new(session->catalog, sim, options->compare, error);
        if (!twin)
            return false;
        debugger_use_twin(session->debugger, twin);
    }
    const bool is_tried = is_attended(options) && follows_edits(options) && !recovers;
    if (follows_edits(options)) {
        g_autoptr(Edition) seen = is_tried ? NULL : guest_read(session->guest, NULL);
        session->reloader = reloader_new(session->guest, session->guard, session->debugger,
                                         options->fast_math, seen);
        session->reloader->opening = opening;
        session->reloader->opening_data = session;
        session->reloader->keeps_columns = options->csvs != NULL;
    }
    if (!(is_tried ? start_by_trial : start_on_trust)(session, error))
        return false;
    const DeviceInfo *device = engine_device(session->engine);
    if (session->reloader && device->offers & KS_NEEDS_COMPILER)
        trial_prepare(session->reloader->trial, device->id);
    if (catalog_setup(session->catalog)->wants_compiler && !(device->offers & KS_NEEDS_COMPILER))
        complain(CPU_HAS_NO_COMPILER);
    if (options->compare && !options->headless)
        session->debugger->inspector.is_open =
            inspector_follow(&session->debugger->inspector, engine_sim(session->engine), NULL);
    return !options->compare || debugger_begin_comparing(session->debugger, session->engine, error);
}

bool session_open(Session *session, const Options *options, Guard *guard, GError **error) {
    *session = (Session){options, guard, .device = options->device, .paused = options->paused};
    const bool recovers = guard && guard->lifeline->fault[0] != '\0';
    session->guest =
        guest_new(&built_in_sims, options->words[0], options->kernels, options->defines, error);
    if (!session->guest || !(recovers ? recover : read_request)(session, error))
        return false;
    interrupt_block();
    session->catalog = catalog_for(session->guest, options, guard);
    catalog_setup(session->catalog)->has_window =
        !options->headless || options->records || tour_has_stops(options->tour);
    session->debugger =
        debugger_new(session->catalog, options->check ? CHECK_EVERYTHING : CHECK_NOTHING);
    session->debugger->tolerance = session->request.tolerance;
    return open_window(session, error) && start(session, recovers, error);
}

// Backwards: the engine, then its devices, and then the window that they shared.
void session_clear(Session *session) {
    g_clear_pointer(&session->reloader, reloader_free);
    g_clear_pointer(&session->engine, engine_free);
    g_clear_pointer(&session->debugger, debugger_free);
    g_clear_pointer(&session->catalog, catalog_free);
    g_clear_pointer(&session->window, window_close);
    request_clear(&session->request);
    g_clear_pointer(&session->edition, edition_unref);
    g_clear_pointer(&session->guest, guest_free);
    g_free(session->problem);
}
