#include "user/preflight_worker.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/system.h"
#include "core/checkpoint.h"
#include "core/drawing.h"
#include "debug/debugger.h"
#include "io/file.h"
#include "user/user_code.h"
#include "user/watchdog.h"

enum { STEPS_TRIED = 2, IDLE_MILLISECONDS = 300 };

// The limit on the device's time for those steps. The rest of a slow step is skipped.
static const double max_busy_seconds = 0.15;

typedef struct {
    const char *folder;
    EngineContext context;
    Debugger *debugger;
    UserCode *user_code; // NULL until the first request.
} Worker;

static bool take_diagnostic(Worker *worker, GError **error) {
    g_autofree char *text = g_steal_pointer(&worker->debugger->diagnostic.text);
    if (text)
        g_set_error_literal(error, KERNELSCOPE_ERROR, STATUS_FAILED, text);
    return !text || error_set_fault(error, worker->debugger->diagnostic.fault);
}

static bool try_steps(Worker *worker, Engine *engine, GError **error) {
    // A recording's launch is tried as it resumes. A fault in a later one is for the user to find.
    const uint64_t end =
        engine_steps(engine) + (engine_sim(engine)->independent_steps > 0 ? 0 : STEPS_TRIED);
    double busy = 0;
    while ((engine_steps(engine) < end || engine_is_preparing(engine)) &&
           !engine_has_ended(engine) && busy < max_busy_seconds) {
        const double start = now();
        if (!engine_advance(engine, error) || !take_diagnostic(worker, error))
            return false;
        busy += fmin(now() - start, SLICE_SECONDS); // A first launch also builds.
    }
    return true;
}

// Tests the sim's `draw`. A sketch needs no such test, as the host's own kernels draw it.
static bool try_picture(Worker *worker, Engine *engine, GError **error) {
    Frame *frame = frame_new();
    frame->viewport = (Viewport){CAMERA_HOME, 640, 360};
    const bool ok = worker->user_code->sketch || engine_draw(engine, frame, error);
    frame_free(frame);
    return ok && take_diagnostic(worker, error);
}

static bool try_other_rungs(Worker *worker, Engine *engine, const SourceSet *source_set,
                            GError **error) {
    const KsSim *sim = engine_sim(engine);
    const KsRung *tried = engine_rung(engine);
    g_autoptr(Scene) scene = scene_copy(engine_scene(engine));
    for (scene->rung = sim->rungs; scene->rung < sim->rungs + sim->rungs_count; scene->rung++) {
        if (scene->rung == tried || !rung_runs_on(scene->rung, engine_device(engine)))
            continue;
        g_autoptr(Source) source = source_set_source(source_set, scene->rung->program, NULL, NULL);
        if (source && source->is_user_code &&
            !(engine_change(engine, scene, false, error) && try_steps(worker, engine, error)))
            return false;
    }
    return true;
}

static bool try_sim(Worker *worker, const KsSim *sim, const char *device, bool restarts,
                    GError **error) {
    const SourceSet *source_set = registry_setup(worker->context.registry)->source_set;
    g_autofree char *path = g_build_filename(worker->folder, "preflight.npz", NULL);
    g_autoptr(Snapshot) saved = checkpoint_load(worker->context.sims, path, sim, NULL, error);
    g_autoptr(Engine) engine =
        saved ? engine_new(worker->context, saved->scene, saved, device, error) : NULL;
    return engine && take_diagnostic(worker, error) &&
           user_code_build_edits(source_set, sim, engine_buffer_set(engine)->device, error) &&
           try_steps(worker, engine, error) && try_picture(worker, engine, error) &&
           try_other_rungs(worker, engine, source_set, error) &&
           (!restarts || engine_change(engine, engine_scene(engine), true, error)) &&
           take_diagnostic(worker, error);
}

static bool serve_request(Worker *worker, GError **error) {
    g_autofree char *path = g_build_filename(worker->folder, "request", NULL);
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, error);
    if (!bytes)
        return false;
    g_autoptr(GVariant) request =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(REQUEST_TYPE), bytes, FALSE));
    g_autofree char *device = NULL;
    g_autofree char *target = NULL;
    g_autofree char *name = NULL;
    g_autoptr(GVariant) packed = NULL;
    g_auto(GStrv) defines = NULL;
    gboolean fast_math = FALSE;
    gboolean restarts = FALSE;
    g_variant_get(request, REQUEST_FORMAT, &device, &target, &name, &packed, &defines, &fast_math,
                  &restarts);
    if (!worker->user_code &&
        !(worker->user_code = user_code_new(worker->context.sims, target, NULL, defines, error)))
        return false;
    UserCode *user_code = worker->user_code;
    g_autoptr(SourceSet) source_set = source_set_unpack(packed);
    user_code_set_up(user_code, worker->context.registry, fast_math);
    registry_use_source_set(worker->context.registry, source_set);
    g_clear_pointer(&worker->debugger->diagnostic.text, g_free);
    debugger_try_on_simt(worker->debugger, TRY_ALWAYS);
    const KsSim *sim = user_code->sketch   ? user_code_sketch(user_code, source_set, error)
                       : user_code->plugin ? user_code->plugin
                                           : sim_list_find(user_code->sims, name, error);
    return sim && try_sim(worker, sim, device, restarts, error);
}

// Builds a small kernel, as a compiler's first build takes twice as long. The text is random, so
// that no cache has it.
static void warm_up(const Worker *worker, Device *device) {
    static const KsProgram program = {"warm_up.cl"};
    g_autofree char *text =
        g_strdup_printf("kernel void k%u(global float *x) { *x = sin(*x); }", g_random_int());
    g_autoptr(SourceSet) source_set = source_set_of_text(program.path, text);
    registry_use_source_set(worker->context.registry, source_set);
    device_try_build(device, &program, NULL);
}

Status preflight_worker(EngineContext context, const char *folder, const char *device) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0); // Crashes are expected here, and a core dump takes seconds.
    g_autofree char *path = g_build_filename(folder, "heartbeat", NULL);
    Worker worker = {folder, context};
    worker.debugger = debugger_new(context.registry, CHECK_GUARD_ZONES);
    worker.context.hooks = &worker.debugger->hooks;
    registry_setup(context.registry)->heartbeat =
        shared_page(open(path, O_RDWR), sizeof(Heartbeat));
    const DeviceInfo *info = device ? registry_find(context.registry, device, NULL) : NULL;
    Device *unwarmed_device = info ? registry_open(context.registry, info, NULL) : NULL;
    for (char wake_byte;;) {
        if (unwarmed_device &&
            poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, IDLE_MILLISECONDS) == 0)
            warm_up(&worker, g_steal_pointer(&unwarmed_device));
        if (recv(STDIN_FILENO, &wake_byte, 1, 0) != 1)
            break;
        g_autoptr(GError) error = NULL;
        PreflightResult result = {serve_request(&worker, &error) ? STATUS_DONE : STATUS_FAILED};
        if (error)
            result.status = error_status(error);
        result.has_fault = error && error_fault(error);
        if (result.has_fault)
            result.fault = *error_fault(error);
        g_strlcpy(result.text, error ? error->message : "", sizeof result.text);
        send(STDIN_FILENO, &result, sizeof result, MSG_NOSIGNAL);
        if (result.status == STATUS_FAILED)
            break;
    }
    _exit(STATUS_DONE); // The drivers have nothing to save.
}
