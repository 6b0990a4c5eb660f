// Starting, stepping, changing and moving a sim.
#include "engine/engine.h"

#include <string.h>

#include "base/system.h"

static const double history_seconds = 1.0 / 60; // A sample at least this often.
static const double pace_seconds = 0.3;         // How far back the pace remembers.
static const double moment_seconds = 0.2;       // How long a call may spend on preparing.
static const double quick_step_seconds = 0.1;   // Sooner finished than carried along.

const DeviceInfo *engine_device(const Engine *engine) {
    return device_info(engine->workspace->device);
}

bool engine_is_mid_step(const Engine *engine) {
    return !queue_is_empty(engine->step_queue);
}

bool engine_has_ended(const Engine *engine) {
    return !engine_is_mid_step(engine) &&
           (engine->finished ||
            (engine->player && player_has_ended(engine->player, engine->loops)));
}

static Workspace *workspace_for(Device *device, const Scene *scene, GError **error) {
    g_autofree KsShape *shapes = scene_layout(scene, error);
    g_autoptr(Workspace) workspace =
        shapes ? workspace_new(device, scene->sim, shapes, error) : NULL;
    return workspace && build_for(device, scene, error) ? g_steal_pointer(&workspace) : NULL;
}

KsRun engine_side_run(Engine *engine) {
    return (KsRun){.scene = engine->active,
                   .rung = engine->rung,
                   .step = engine->step,
                   .random_stream = FIRST_STREAM_OUTSIDE_STEPS,
                   .workspace = engine->workspace,
                   .queue = engine->side_queue,
                   .observables = engine->observables,
                   .warning = &engine->warning,
                   .player = engine->player,
                   .stroke = &engine->stroke};
}

static bool call(Engine *engine, void (*callback)(KsRun *), GError **error) {
    KsRun run = engine_side_run(engine);
    if (callback)
        callback(&run);
    return run_complete(&run, error);
}

// Calls `step` or `measure` between the clearing and the reading of the results.
static void call_for_results(KsRun *run, void (*callback)(KsRun *)) {
    const KsSim *sim = run->scene->sim;
    for (size_t i = 0; i < sim->buffers_count; i++)
        if (sim->buffers[i]->role == KS_RESULT)
            queue_transfer(run->queue, OPERATION_CLEAR, sim->buffers[i], NULL);
    if (callback)
        callback(run);
    for (size_t i = 0; i < sim->buffers_count; i++)
        if (sim->buffers[i]->role == KS_RESULT)
            queue_transfer(run->queue, OPERATION_READ, sim->buffers[i], NULL);
}

static KsRun deferred_run(Engine *engine) {
    KsRun run = engine_side_run(engine);
    run.queue = engine->step_queue;
    run.is_deferred = true;
    return run;
}

static bool observe(Engine *engine, GError **error) {
    KsRun run = engine_side_run(engine);
    const bool was_halted = engine->halt != NULL;
    run.halt = &engine->halt;
    run.finished = &engine->finished;
    engine->finished = false;
    if (engine->scene->sim->observe)
        engine->scene->sim->observe(&run);
    engine->halts += engine->halt && !was_halted;
    return run_complete(&run, error);
}

// Queues what brings inputs and observables up to date with a state or settings that no step has
// made. `start`, unless NULL, makes that state first.
static bool prepare(Engine *engine, void (*start)(KsRun *), GError **error) {
    const KsSim *sim = engine->scene->sim;
    KsRun run = deferred_run(engine);
    if (start)
        start(&run);
    if (sim->configure)
        sim->configure(&run);
    call_for_results(&run, sim->measure);
    engine->preparing = !run.error;
    return run_complete(&run, error);
}

static bool prepare_for_a_moment(Engine *engine, GError **error) {
    bool ok = true;
    for (const double end = now() + moment_seconds; ok && engine->preparing && now() < end;)
        ok = engine_advance(engine, error);
    return ok;
}

static void replace_scene(Scene **scene, const Scene *with) {
    Scene *old = *scene;
    *scene = scene_copy(with);
    if (old)
        scene_free(old);
}

static bool steps_differ(const Engine *engine) {
    return scene_steps_differ(engine->active, engine->scene) ||
           engine->rung != rung_on(engine_device(engine), engine->scene);
}

// Between steps, makes the user's settings the active ones.
static bool settle(Engine *engine, GError **error) {
    const bool differ = steps_differ(engine);
    const bool chosen = scene_steps_differ(engine->active, engine->scene) ||
                        engine->active->rung != engine->scene->rung;
    if (scene_rescales(engine->active, engine->scene))
        engine->history.taken = 0;
    replace_scene(&engine->active, engine->scene);
    engine->unsettled = false;
    if (!differ)
        return true;
    engine->rung = rung_on(engine_device(engine), engine->scene);
    engine->pace = engine->steps_timed = 0;
    if (chosen) // A rung that merely fell back leaves the averages alone.
        workspace_clear_averages(engine->workspace);
    return prepare(engine, NULL, error);
}

static void take_sample(Engine *engine) {
    History *history = &engine->history;
    const size_t count = engine->scene->sim->observables_count;
    double *sample = history->samples + history->taken++ % HISTORY_LENGTH * (1 + count);
    sample[0] = (double)engine->step;
    memcpy(sample + 1, engine->observables, count * sizeof(double));
    history->last_step = engine->step;
    history->last_time = now();
}

static void adopt(Engine *engine, Workspace *workspace) {
    if (engine->workspace && engine->workspace != workspace)
        workspace_free(engine->workspace);
    engine->workspace = workspace;
    engine->pace = engine->steps_timed = 0;
}

// Its random numbers are those of step 0, so a checkpoint gets the same input again.
static bool queue_load(Engine *engine, GError **error) {
    const KsSim *sim = engine->scene->sim;
    const InputFile *input = engine->scene->input;
    KsRun run = deferred_run(engine);
    run.step = 0;
    run.random_stream = FIRST_STREAM_OF_LOADING;
    if (input && input->is_damaged)
        ks_warn(&run, "'%s' is damaged, and a part of it is guessed", input->name);
    if (sim->load)
        sim->load(&run);
    return run_complete(&run, error);
}

// `start` waits for the loading, so that it can be timed alone.
static bool queue_beginning(Engine *engine, bool resumes, GError **error) {
    const KsSim *sim = engine->scene->sim;
    if (!queue_load(engine, error))
        return false;
    engine->start_time = (StepTime){0};
    engine->starting = true;
    engine->loading = engine->preparing = !resumes && sim->load && engine_is_mid_step(engine);
    return engine->loading || prepare(engine, resumes ? sim->resume : sim->start, error);
}

// Takes a zeroed workspace, and fills it with step 0 or with a saved state.
static bool begin(Engine *engine, Workspace *workspace, const Scene *scene, const Snapshot *saved,
                  GError **error) {
    adopt(engine, workspace);
    queue_drop(engine->step_queue);
    engine_queue_frame(engine);
    replace_scene(&engine->active, scene);
    replace_scene(&engine->scene, engine->active);
    engine->rung = rung_on(engine_device(engine), engine->scene);
    engine->step = saved ? saved->step : 0;
    engine->history.taken = 0;
    engine->unsettled = engine->finished = false;
    g_clear_pointer(&engine->halt, g_free);
    for (size_t i = 0; i < engine->scene->sim->observables_count; i++)
        engine->observables[i] = NAN;
    engine->failed = (saved && !snapshot_restore(saved, workspace, error)) ||
                     !queue_beginning(engine, saved != NULL, error);
    return !engine->failed && prepare_for_a_moment(engine, error);
}

static bool begin_on(Engine *engine, const DeviceInfo *info, const Scene *wanted,
                     const Snapshot *saved, GError **error) {
    g_autoptr(Scene) scene = scene_copy(wanted);
    if (!info || !engine_give_video(engine, scene, error) || !scene_suit(scene, info, error))
        return false;
    Device *device = catalog_open(engine->catalog, info, error);
    g_autoptr(Workspace) workspace = device ? workspace_for(device, scene, error) : NULL;
    return workspace && engine_cue(engine, scene, saved, error) &&
           begin(engine, g_steal_pointer(&workspace), scene, saved, error);
}

// Tries the GPUs, and then the CPU. On a CPU, the `cpu` backend starts soonest, as it has nothing
// to build, so OpenCL is only preferred there for a rung that needs it.
static bool begin_on_best(Engine *engine, const Scene *scene, const Snapshot *saved,
                          GError **error) {
    const KsRung *on_cpu = scene->rung ? scene->rung : &scene->sim->rungs[scene->sim->best_on_cpu];
    g_autoptr(GError) first = NULL;
    for (size_t backend = 0; backend < BACKEND_COUNT; backend++) {
        const GArray *infos = catalog_list(engine->catalog, backend, NULL);
        for (unsigned i = 0; infos && i < infos->len; i++) {
            const DeviceInfo *info = &g_array_index(infos, DeviceInfo, i);
            if (!info->is_gpu && (info->offers & ~on_cpu->needs & KS_NEEDS_GROUPS))
                continue;
            if (begin_on(engine, info, scene, saved, first ? NULL : &first)) {
                if (first)
                    complain("%s. Using %s instead.", first->message, info->id);
                return true;
            }
        }
    }
    g_propagate_error(error, g_steal_pointer(&first));
    return false;
}

Engine *engine_new(Catalog *catalog, const Scene *scene, const Snapshot *saved,
                   const char *device_id, GError **error) {
    const size_t observables = scene->sim->observables_count;
    g_autoptr(Engine) engine = g_new0(Engine, 1);
    engine->catalog = catalog;
    engine->stroke.ends = true;
    engine->step_queue = queue_new();
    engine->side_queue = queue_new();
    engine->observables = g_new0(double, observables + 1);
    engine->history.samples = g_new0(double, (1 + observables) * HISTORY_LENGTH);

    const Scene *first = saved ? saved->scene : scene;
    const bool begun =
        device_id ? begin_on(engine, catalog_find(catalog, device_id, error), first, saved, error)
                  : begin_on_best(engine, first, saved, error);
    return begun && (!saved || engine_change(engine, scene, false, error))
               ? g_steal_pointer(&engine)
               : NULL;
}

void engine_free(Engine *engine) {
    g_clear_pointer(&engine->workspace, workspace_free);
    g_clear_pointer(&engine->scene, scene_free);
    g_clear_pointer(&engine->active, scene_free);
    queue_free(engine->step_queue);
    queue_free(engine->side_queue);
    g_clear_pointer(&engine->player, player_free);
    g_free(engine->halt);
    g_free(engine->warning);
    g_free(engine->observables);
    g_free(engine->history.samples);
    g_free(engine);
}

static bool check_alive(const Engine *engine, GError **error) {
    return !engine->failed ||
           failure(error, "%s has failed and the state is lost; restart, or choose another device",
                   engine_device(engine)->id);
}

static bool queue_step(Engine *engine, GError **error) {
    KsRun run = deferred_run(engine);
    run.random_stream = 0;
    engine->step_time =
        (StepTime){.decode = engine->player ? engine->player->shown->decode_seconds : 0};
    engine_queue_frame(engine);
    call_for_results(&run, engine->scene->sim->step);
    return run_complete(&run, error);
}

static bool end_step(Engine *engine, GError **error) {
    const KsSim *sim = engine->scene->sim;
    engine->step++;
    g_clear_pointer(&engine->halt, g_free);
    if (!call(engine, sim->accumulate, error) || !observe(engine, error))
        return false;
    const History *history = &engine->history;
    if (engine->step % MAX(sim->steps_per_picture, 1) == 0 &&
        ((double)(engine->step - history->last_step) >= engine->scene->speed ||
         now() - history->last_time >= history_seconds))
        take_sample(engine);
    return true;
}

static bool advance_step(Engine *engine, GError **error) {
    const double start = now();
    StepTime *time = &engine->step_time;
    bool ok = (engine_is_mid_step(engine) || queue_step(engine, error)) &&
              queue_advance(engine->step_queue, engine->workspace, NULL, &time->device, error);
    const bool ended = ok && !engine_is_mid_step(engine);
    ok = ok && (!ended || end_step(engine, error));
    time->wall += now() - start;
    if (ok && ended && engine->player) {
        engine_note_parts(engine);
    } else if (ok && ended) {
        const double weight = CLAMP(time->wall / pace_seconds, 0.02, 1);
        engine->pace += (time->wall - engine->pace) * (engine->pace > 0 ? weight : 1);
    }
    return ok;
}

static bool advance_preparation(Engine *engine, GError **error) {
    const double start = now();
    StepTime time = {0};
    if (!queue_advance(engine->step_queue, engine->workspace, NULL, &time.device, error))
        return false;
    time.wall = now() - start;
    if (engine->starting && !engine->loading)
        step_time_add(&engine->start_time, &time);
    if (engine_is_mid_step(engine))
        return true;
    if (engine->loading) {
        engine->loading = false;
        return prepare(engine, engine->scene->sim->start, error);
    }
    engine->preparing = engine->starting = false;
    const bool ok = observe(engine, error);
    if (engine->history.taken == 0)
        take_sample(engine);
    return ok;
}

bool engine_advance(Engine *engine, GError **error) {
    if (!check_alive(engine, error))
        return false;
    GError *why = NULL;
    if (engine->player && !engine_is_mid_step(engine) && !engine_next_frame(engine, &why)) {
        if (why)
            g_propagate_error(error, why);
        return !why;
    }
    const bool ok = (engine->preparing ? advance_preparation : advance_step)(engine, error) &&
                    (engine_is_mid_step(engine) || !engine->unsettled || settle(engine, error));
    if (!ok) {
        engine->failed = true;
        engine->preparing = false;
        queue_drop(engine->step_queue);
        g_prefix_error(error, "step %" G_GUINT64_FORMAT " failed on %s: ", engine->step + 1,
                       engine_device(engine)->id);
    }
    return ok;
}

bool engine_step(Engine *engine, GError **error) {
    bool ok = true;
    for (const uint64_t step = engine->step; ok && engine->step == step;)
        ok = engine_advance(engine, error);
    return ok;
}

static bool settle_soon(Engine *engine, GError **error) {
    engine->unsettled = true;
    return engine_is_mid_step(engine) ||
           (settle(engine, error) && prepare_for_a_moment(engine, error));
}

bool engine_change(Engine *engine, const Scene *wanted, bool restart, GError **error) {
    Device *device = engine->workspace->device;
    g_autoptr(Scene) scene = scene_copy(wanted);
    if (!engine_give_video(engine, scene, error) ||
        !scene_suit(scene, device_info(device), error) ||
        (engine->columns_are_fixed && !scene_check_same_columns(engine->scene, scene, error)))
        return false;
    if (scene_needs_restart(engine->scene, scene) || scene->input != engine->scene->input)
        return begin_on(engine, catalog_find(engine->catalog, device_info(device)->id, error),
                        scene, NULL, error);
    g_autofree KsShape *checked = scene_layout(scene, error);
    if (!checked || !build_for(device, scene, error))
        return false;
    if (restart) // In place, as a second set of buffers may not fit.
        return engine_cue(engine, scene, NULL, error) &&
               workspace_clear(engine->workspace, error) &&
               begin(engine, engine->workspace, scene, NULL, error);
    replace_scene(&engine->scene, scene);
    return settle_soon(engine, error);
}

static Snapshot *snapshot_of(const Engine *engine, Keeping keeping, GError **error) {
    g_autoptr(Snapshot) snapshot = snapshot_new(scene_copy(engine->scene), engine->step);
    if (engine->player)
        snapshot->playhead = player_playhead(engine->player);
    return snapshot_fill(snapshot, engine->workspace, keeping, error) ? g_steal_pointer(&snapshot)
                                                                      : NULL;
}

bool engine_move(Engine *engine, const DeviceInfo *to, GError **error) {
    if (engine->failed)
        return begin_on(engine, to, engine->scene, NULL, error);
    g_autoptr(Scene) scene = scene_copy(engine->scene);
    Device *device = scene_suit(scene, to, error) ? catalog_open(engine->catalog, to, error) : NULL;
    if (device == engine->workspace->device)
        return true;
    g_autoptr(Workspace) workspace = device ? workspace_for(device, scene, error) : NULL;
    if (!workspace)
        return false;
    // The rest of a slow step goes along, unless the new device could not run it.
    const bool is_quick = engine->pace > 0 && engine->pace < quick_step_seconds;
    g_autoptr(Scene) active = scene_copy(engine->active);
    const bool goes_along =
        !is_quick && rung_runs_on(engine->rung, to) && scene_suit(active, to, NULL);
    if (engine_is_mid_step(engine) &&
        !(goes_along ? device_build(device, engine->rung->program, error)
                     : engine_reach_step_end(engine, error)))
        return false;
    g_autoptr(Snapshot) snapshot =
        snapshot_of(engine, engine_is_mid_step(engine) ? KEEP_ALL : KEEP_ALL_BUT_SCRATCH, error);
    if (!snapshot || !snapshot_restore(snapshot, workspace, error))
        return false;
    adopt(engine, g_steal_pointer(&workspace));
    replace_scene(&engine->scene, scene);
    return settle_soon(engine, error);
}

bool engine_reach_step_end(Engine *engine, GError **error) {
    bool ok = check_alive(engine, error);
    while (ok && engine_is_mid_step(engine))
        ok = engine_advance(engine, error);
    return ok;
}

bool engine_drag(Engine *engine, const KsStroke *strokes, size_t count, GError **error) {
    if (!engine->scene->sim->drag)
        return true;
    if (!engine_reach_step_end(engine, error))
        return false;
    g_autoptr(GString) settings = g_string_new(NULL);
    KsRun run = engine_side_run(engine);
    run.settings = settings;
    for (size_t i = 0; i < count; i++) {
        engine->stroke = strokes[i];
        engine->scene->sim->drag(&run, &strokes[i]);
    }
    workspace_clear_averages(engine->workspace);
    if (!run_complete(&run, error))
        return false;
    if (settings->len == 0)
        return prepare(engine, NULL, error) && prepare_for_a_moment(engine, error);
    g_autoptr(Scene) scene = scene_copy(engine->scene);
    return scene_assign(scene, settings->str, error) && engine_change(engine, scene, false, error);
}

Snapshot *engine_snapshot(Engine *engine, GError **error) {
    return engine_reach_step_end(engine, error) ? snapshot_of(engine, KEEP_STATE, error) : NULL;
}
