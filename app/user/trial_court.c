#include "user/trial_court.h"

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
#include "user/guest.h"
#include "user/vigil.h"

enum { STEPS_TRIED = 2, IDLE_MILLISECONDS = 300 };
static const double slow_seconds =
    0.15; // Of the device's time. The rest of a slow step is skipped.

typedef struct {
    const char *folder;
    EngineContext context;
    Debugger *debugger;
    Guest *guest; // From the first case on.
} Court;

static bool take_finding(Court *court, GError **error) {
    g_autofree char *text = g_steal_pointer(&court->debugger->finding.text);
    if (text)
        g_set_error_literal(error, KERNELSCOPE_ERROR, STATUS_FAILED, text);
    return !text;
}

static bool try_steps(Court *court, Engine *engine, GError **error) {
    const uint64_t end = engine_steps(engine) + STEPS_TRIED;
    double busy = 0;
    while (engine_steps(engine) < end && !engine_has_ended(engine) && busy < slow_seconds) {
        const double start = now();
        if (!engine_advance(engine, error) || !take_finding(court, error))
            return false;
        busy += fmin(now() - start, SLICE_SECONDS); // A first launch also builds.
    }
    return true;
}

// A sketch's picture is drawn by the host's own kernels.
static bool try_picture(Court *court, Engine *engine, GError **error) {
    Frame *frame = frame_new();
    frame->viewport = (Viewport){CAMERA_HOME, 640, 360};
    const bool ok = court->guest->sketch || engine_draw(engine, frame, error);
    frame_free(frame);
    return ok && take_finding(court, error);
}

static bool try_other_rungs(Court *court, Engine *engine, const Edition *edition, GError **error) {
    const KsSim *sim = engine_sim(engine);
    const KsRung *tried = engine_rung(engine);
    g_autoptr(Scene) scene = scene_copy(engine_scene(engine));
    for (scene->rung = sim->rungs; scene->rung < sim->rungs + sim->rungs_count; scene->rung++) {
        if (scene->rung == tried || !rung_runs_on(scene->rung, engine_device(engine)))
            continue;
        g_autoptr(Source) source = edition_source(edition, scene->rung->program, NULL, NULL);
        if (source && source->is_users &&
            !(engine_change(engine, scene, false, error) && try_steps(court, engine, error)))
            return false;
    }
    return true;
}

static bool try_sim(Court *court, const KsSim *sim, const char *device, bool restarts,
                    GError **error) {
    const Edition *edition = catalog_setup(court->context.catalog)->edition;
    g_autofree char *path = g_build_filename(court->folder, "trial.npz", NULL);
    g_autoptr(Snapshot) saved = checkpoint_load(court->context.sims, path, sim, NULL, error);
    g_autoptr(Engine) engine =
        saved ? engine_new(court->context, saved->scene, saved, device, error) : NULL;
    return engine && take_finding(court, error) &&
           guest_build_edits(edition, sim, engine_workspace(engine)->device, error) &&
           try_steps(court, engine, error) && try_picture(court, engine, error) &&
           try_other_rungs(court, engine, edition, error) &&
           (!restarts || engine_change(engine, engine_scene(engine), true, error)) &&
           take_finding(court, error);
}

static bool hear_case(Court *court, GError **error) {
    g_autofree char *path = g_build_filename(court->folder, "case", NULL);
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, error);
    if (!bytes)
        return false;
    g_autoptr(GVariant) facts =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(CASE_TYPE), bytes, FALSE));
    g_autofree char *device = NULL;
    g_autofree char *target = NULL;
    g_autofree char *name = NULL;
    g_autoptr(GVariant) packed = NULL;
    g_auto(GStrv) defines = NULL;
    gboolean fast_math = FALSE;
    gboolean restarts = FALSE;
    g_variant_get(facts, CASE_FORMAT, &device, &target, &name, &packed, &defines, &fast_math,
                  &restarts);
    if (!court->guest &&
        !(court->guest = guest_new(court->context.sims, target, NULL, defines, error)))
        return false;
    Guest *guest = court->guest;
    g_autoptr(Edition) edition = edition_unpack(packed);
    guest_set_up(guest, court->context.catalog, fast_math);
    catalog_use_edition(court->context.catalog, edition);
    g_clear_pointer(&court->debugger->finding.text, g_free);
    const KsSim *sim = guest->sketch   ? guest_sketch(guest, edition, error)
                       : guest->plugin ? guest->plugin
                                       : sim_list_find(guest->sims, name, error);
    return sim && try_sim(court, sim, device, restarts, error);
}

// A compiler's first build takes twice as long. The text is new, so that no cache has it.
static void warm_up(const Court *court, Device *device) {
    static const KsProgram program = {"warm_up.cl"};
    g_autofree char *text =
        g_strdup_printf("kernel void k%u(global float *x) { *x = sin(*x); }", g_random_int());
    g_autoptr(Edition) edition = edition_of_text(program.path, text);
    catalog_use_edition(court->context.catalog, edition);
    device_try_build(device, &program, NULL);
}

Status trial_court(EngineContext context, const char *folder, const char *device) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0); // Crashing is its job, and a core would take seconds to write.
    g_autofree char *path = g_build_filename(folder, "pulse", NULL);
    Court court = {folder, context};
    court.debugger = debugger_new(context.catalog, CHECK_MARGINS);
    court.context.watcher = &court.debugger->watcher;
    catalog_setup(context.catalog)->pulse = shared_page(open(path, O_RDWR), sizeof(Pulse));
    const DeviceInfo *info = device ? catalog_find(context.catalog, device, NULL) : NULL;
    Device *cold = info ? catalog_open(context.catalog, info, NULL) : NULL;
    for (char call;;) {
        if (cold && poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, IDLE_MILLISECONDS) == 0)
            warm_up(&court, g_steal_pointer(&cold));
        if (recv(STDIN_FILENO, &call, 1, 0) != 1)
            break;
        g_autoptr(GError) error = NULL;
        Verdict verdict = {hear_case(&court, &error) ? STATUS_DONE : STATUS_FAILED};
        if (error && error->domain == KERNELSCOPE_ERROR)
            verdict.status = (Status)error->code;
        g_strlcpy(verdict.text, error ? error->message : "", sizeof verdict.text);
        send(STDIN_FILENO, &verdict, sizeof verdict, MSG_NOSIGNAL);
        if (verdict.status == STATUS_FAILED)
            break;
    }
    _exit(STATUS_DONE); // The drivers have nothing to save.
}
