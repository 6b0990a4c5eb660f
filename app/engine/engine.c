// Starting, changing and moving a sim.
#include "engine/engine.h"

#include <string.h>

#include "engine/equilibration.h"
#include "engine/self_test.h"

static const double quick_step_seconds = 0.1; // Sooner finished than carried along.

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

static const DeviceInfo *partner_of(const Engine *engine) {
    return engine->watcher ? engine->watcher->partner : NULL;
}

const KsRung *engine_rung_on(const Engine *engine, const DeviceInfo *device, const Scene *scene) {
    return rung_on(device, partner_of(engine),
                   catalog_record(engine->catalog, device)->barred_rungs, scene);
}

// Why the device must not run a rung that it has built, or NULL. The first rung is self-tested only
// once another has failed, as the fault may then be in the kernels that they share.
static char *find_objection(const Engine *engine, Device *device, const Scene *scene,
                            const KsRung *rung) {
    const DeviceInfo *info = device_info(device);
    const uint32_t limit = rung->group_size ? device_largest_group(device, rung->program) : 0;
    if (rung->group_size > limit)
        return g_strdup_printf("the kernel '%s' needs groups of %u, and %s allows it %u",
                               rung->name, rung->group_size, info->id, limit);
    const bool is_suspect =
        rung > scene->sim->rungs ||
        g_hash_table_size(catalog_record(engine->catalog, info)->barred_rungs) > 0;
    g_autofree char *wrong = is_suspect ? self_test_rung(engine->catalog, info, scene, rung) : NULL;
    return wrong ? g_strdup_printf("%s (%s) gets the kernel '%s' wrong in a self-test: %s",
                                   info->id, info->driver, rung->name, wrong)
                 : NULL;
}

// Builds the scene's rung, and steps down the ladder for as long as there is an objection to it.
static bool build(Engine *engine, Device *device, const Scene *scene, GError **error) {
    const DeviceInfo *info = device_info(device);
    for (;;) {
        const KsRung *rung = engine_rung_on(engine, info, scene);
        if (!build_for(device, scene, rung, error))
            return false;
        g_autofree char *objection = find_objection(engine, device, scene, rung);
        if (!objection)
            return true;
        if (rung == scene->sim->rungs)
            return failure(error, "%s", objection);
        g_hash_table_add(catalog_record(engine->catalog, info)->barred_rungs, (void *)rung);
        warning_add(&engine->warning, "%s. Using '%s' instead.", objection,
                    engine_rung_on(engine, info, scene)->name);
    }
}

static Workspace *workspace_for(Engine *engine, Device *device, const Scene *scene,
                                GError **error) {
    g_autofree KsShape *shapes = scene_layout(scene, error);
    g_autoptr(Workspace) workspace =
        shapes ? workspace_new(device, scene->sim, shapes, error) : NULL;
    return workspace && build(engine, device, scene, error) ? g_steal_pointer(&workspace) : NULL;
}

KsRun engine_side_run(Engine *engine) {
    return (KsRun){.scene = engine->active,
                   .rung = engine->rung,
                   .step = engine->step,
                   .random_stream = FIRST_STREAM_OUTSIDE_STEPS,
                   .workspace = engine->workspace,
                   .queue = engine->side_queue,
                   .observables = engine->raw_observables,
                   .last_time = &engine->last_time,
                   .warning = &engine->warning,
                   .player = engine->player,
                   .stroke = &engine->stroke};
}

static void adopt(Engine *engine, Workspace *workspace) {
    if (engine->workspace && engine->workspace != workspace)
        workspace_free(engine->workspace);
    engine->workspace = workspace;
    engine_forget_pace(engine);
}

// Its random numbers are those of step 0, so a checkpoint gets the same input again.
static bool queue_load(Engine *engine, GError **error) {
    const KsSim *sim = engine->scene->sim;
    const InputFile *input = engine->scene->input;
    Scene as_at_first = *engine->active;
    as_at_first.seed = as_at_first.first_seed;
    KsRun run = engine_deferred_run(engine);
    run.scene = &as_at_first;
    run.step = 0;
    run.random_stream = FIRST_STREAM_OF_LOADING;
    if (input && input->is_damaged)
        ks_warn(&run, "'%s' is damaged, and a part of it is guessed", input->name);
    if (sim->load)
        sim->load(&run);
    return run_complete(&run, error);
}

// The given buffers are there for `start` to use, and are put back if it overwrites them.
static bool start_around(Engine *engine, const GPtrArray *given, GError **error) {
    Workspace *workspace = engine->workspace;
    if (!queue_drain(engine->step_queue, workspace, error) ||
        !workspace_fill(workspace, given, error))
        return false;
    KsRun run = engine_deferred_run(engine);
    engine->scene->sim->start(&run);
    return run_complete(&run, error) && queue_drain(engine->step_queue, workspace, error) &&
           workspace_fill(workspace, given, error);
}

// `start` waits for the loading, so that it can be timed alone.
static bool queue_beginning(Engine *engine, const Snapshot *saved, GError **error) {
    const KsSim *sim = engine->scene->sim;
    const GPtrArray *given = saved ? saved->contents : engine->scene->loads;
    engine->start_time = (StepTime){0};
    engine->starting = true;
    if (engine->watcher && !engine->watcher->begins(engine->watcher, engine, false, error))
        return false;
    const bool is_whole = saved && snapshot_has_all_state(saved);
    if ((is_whole && !workspace_fill(engine->workspace, given, error)) ||
        !queue_load(engine, error) || (given && !is_whole && !start_around(engine, given, error)))
        return false;
    engine->loading = engine->preparing = !given && sim->load && engine_is_mid_step(engine);
    return engine->loading || engine_prepare(engine, given ? sim->resume : sim->start, error);
}

// Takes a zeroed workspace, and fills it with step 0 or with a saved state.
static bool begin(Engine *engine, Workspace *workspace, const Scene *scene, const Snapshot *saved,
                  GError **error) {
    adopt(engine, workspace);
    queue_drop(engine->step_queue);
    engine_queue_frame(engine, engine->step_queue);
    scene_replace(&engine->active, scene);
    if (!saved)
        engine->active->first_seed = engine->active->seed;
    scene_replace(&engine->scene, engine->active);
    engine->rung = engine_rung_on(engine, engine_device(engine), engine->scene);
    engine->step = saved ? saved->step : 0;
    g_free(engine->origin);
    engine->origin = saved ? g_strdup(saved->origin) : NULL;
    engine->history.taken = 0;
    engine->last_time = (DeviceTime){0};
    engine->unsettled = engine->finished = false;
    g_clear_pointer(&engine->halt, g_free);
    for (size_t i = 0; i < engine->scene->sim->observables_count; i++)
        engine->observables[i] = engine->raw_observables[i] = NAN;
    g_free(engine->equilibration);
    const size_t size = equilibration_size(engine->scene->sim);
    engine->equilibration =
        saved && saved->equilibration ? g_memdup2(saved->equilibration, size) : g_malloc0(size);
    engine->failed = !queue_beginning(engine, saved, error);
    return !engine->failed && engine_prepare_for_a_moment(engine, error);
}

static bool begin_on(Engine *engine, const DeviceInfo *info, const Scene *wanted,
                     const Snapshot *saved, GError **error) {
    g_autoptr(Scene) scene = scene_copy(wanted);
    scene->is_watched = catalog_setup(engine->catalog)->has_window;
    if (!info || !engine_give_video(engine, scene, error) || !scene_suit(scene, info, error))
        return false;
    Device *device = catalog_open(engine->catalog, info, error);
    g_autoptr(Workspace) workspace = device ? workspace_for(engine, device, scene, error) : NULL;
    return workspace && engine_cue(engine, scene, saved, error) &&
           begin(engine, g_steal_pointer(&workspace), scene, saved, error);
}

// On a CPU, the `cpu` backend starts soonest, as it has nothing to build. So OpenCL is only used
// there for what needs it, or to have two devices to compare.
static bool is_worth_trying(const Engine *engine, const DeviceInfo *info, const Scene *scene) {
    const KsRung *on_cpu = scene->rung ? scene->rung : &scene->sim->rungs[scene->sim->best_on_cpu];
    const DeviceInfo *partner = partner_of(engine);
    const bool has_compiler = info->offers & KS_NEEDS_COMPILER;
    if (catalog_setup(engine->catalog)->wants_compiler)
        return has_compiler && info != partner;
    return info != partner && (info->is_gpu || !has_compiler || on_cpu->needs & KS_NEEDS_GROUPS ||
                               (partner && !(partner->offers & KS_NEEDS_COMPILER)));
}

// Works out the scene's automatic values, and returns the device to run it on. That is `wanted`,
// unless one of those values needs what it lacks, such as doubles. Then the user is told.
static const DeviceInfo *suit_to_a_device(Engine *engine, Scene *scene, const DeviceInfo *wanted,
                                          GError **error) {
    g_autoptr(GError) why = NULL;
    if (!wanted || !engine_give_video(engine, scene, error) ||
        !scene_check_offered(scene, wanted, error))
        return NULL;
    if (scene_suit(scene, wanted, &why))
        return wanted;
    g_autoptr(GPtrArray) all = catalog_all(engine->catalog);
    for (unsigned i = 0; i < all->len; i++) {
        const DeviceInfo *other = all->pdata[i];
        if (is_worth_trying(engine, other, scene) && scene_suit(scene, other, NULL)) {
            warning_add(&engine->warning, "%s. Using %s instead.", why->message, other->id);
            return other;
        }
    }
    g_propagate_error(error, g_steal_pointer(&why));
    return NULL;
}

static bool begin_on_named(Engine *engine, const char *device_id, const Scene *wanted,
                           const Snapshot *saved, GError **error) {
    g_autoptr(Scene) scene = scene_copy(wanted);
    scene->is_watched = catalog_setup(engine->catalog)->has_window;
    const DeviceInfo *named = catalog_find(engine->catalog, device_id, error);
    return begin_on(engine, suit_to_a_device(engine, scene, named, error), scene, saved, error);
}

// Tries the GPUs, and then the CPU.
static bool begin_on_best(Engine *engine, const Scene *scene, const Snapshot *saved,
                          GError **error) {
    g_autoptr(GError) first = NULL;
    for (size_t backend = 0; backend < BACKEND_COUNT; backend++) {
        const GArray *infos = catalog_list(engine->catalog, backend, NULL);
        for (unsigned i = 0; infos && i < infos->len; i++) {
            const DeviceInfo *info = &g_array_index(infos, DeviceInfo, i);
            if (!is_worth_trying(engine, info, scene))
                continue;
            if (begin_on(engine, info, scene, saved, first ? NULL : &first)) {
                if (first)
                    complain("%s. Using %s instead.", first->message, info->id);
                return true;
            }
        }
    }
    if (!first && partner_of(engine))
        return begin_on(engine, partner_of(engine), scene, saved, error);
    if (!first)
        return refusal(error, "your own kernels need OpenCL or CUDA, and neither is available; "
                              "'kernelscope devices' says what to install");
    g_propagate_error(error, g_steal_pointer(&first));
    return false;
}

Engine *engine_new(Catalog *catalog, const Scene *scene, const Snapshot *saved,
                   const char *device_id, GError **error) {
    return engine_new_watched(catalog, scene, saved, device_id, NULL, error);
}

Engine *engine_new_watched(Catalog *catalog, const Scene *scene, const Snapshot *saved,
                           const char *device_id, Watcher *watcher, GError **error) {
    const size_t observables = scene->sim->observables_count;
    g_autoptr(Engine) engine = g_new0(Engine, 1);
    engine->catalog = catalog;
    engine->stroke.ends = true;
    engine->watcher = watcher;
    engine->step_queue = queue_new((QueueStyle){watcher});
    engine->side_queue = queue_new((QueueStyle){watcher, .is_aside = true});
    engine->observables = g_new0(double, observables + 1);
    engine->raw_observables = g_new0(double, observables + 1);
    engine->history.samples = g_new0(double, (1 + observables) * HISTORY_LENGTH);

    const Scene *first = saved ? saved->scene : scene;
    const bool begun = device_id ? begin_on_named(engine, device_id, first, saved, error)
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
    g_free(engine->origin);
    g_free(engine->halt);
    g_free(engine->warning);
    g_free(engine->observables);
    g_free(engine->raw_observables);
    g_free(engine->equilibration);
    g_free(engine->history.samples);
    g_free(engine);
}

void engine_trade(Engine *engine, Engine *other) {
    const Engine old = *engine;
    *engine = *other;
    *other = old;
}

void engine_become(Engine *engine, Engine *other) {
    const Engine old = *engine;
    engine_trade(engine, other);
    engine->halts += old.halts;
    const KsSim *sim = engine->scene->sim;
    if (engine->step == old.step && sim->observables_count == old.scene->sim->observables_count) {
        other->history = engine->history;
        engine->history = old.history;
        memcpy(engine->observables, old.observables, sim->observables_count * sizeof(double));
        memcpy(engine->raw_observables, old.raw_observables,
               sim->observables_count * sizeof(double));
    }
    engine_free(other);
}

void engine_forget_pace(Engine *engine) {
    engine->pace = engine->steps_timed = 0;
}

bool engine_change(Engine *engine, const Scene *wanted, bool restart, GError **error) {
    g_autoptr(Scene) scene = scene_copy(wanted);
    const bool must_restart = scene_needs_restart(engine->scene, scene);
    if (must_restart || scene_steps_differ(engine->scene, scene))
        scene_unpin(scene, must_restart);
    const DeviceInfo *here = engine_device(engine);
    const DeviceInfo *info = suit_to_a_device(engine, scene, here, error);
    if (!info ||
        (engine->columns_are_fixed && !scene_check_same_columns(engine->scene, scene, error)))
        return false;
    if (scene_needs_restart(engine->scene, scene) || scene->input != engine->scene->input)
        return begin_on(engine, catalog_find(engine->catalog, info->id, error), scene, NULL, error);
    if (info != here && !engine_move(engine, info, error))
        return false;
    Device *device = engine->workspace->device;
    g_autofree KsShape *checked = scene_layout(scene, error);
    if (!checked || !build(engine, device, scene, error))
        return false;
    if (restart) // In place, as a second set of buffers may not fit.
        return engine_cue(engine, scene, NULL, error) &&
               workspace_clear(engine->workspace, error) &&
               begin(engine, engine->workspace, scene, NULL, error);
    scene_replace(&engine->scene, scene);
    return engine_settle_soon(engine, error);
}

static History history_until(const History *history, const KsSim *sim, uint64_t step) {
    const size_t width = 1 + sim->observables_count;
    History past = {g_new0(double, width *HISTORY_LENGTH), .last_step = step};
    for (size_t i = history->taken - MIN(history->taken, HISTORY_LENGTH); i < history->taken; i++) {
        const double *sample = history->samples + i % HISTORY_LENGTH * width;
        if (sample[0] <= (double)step)
            memcpy(past.samples + past.taken++ * width, sample, width * sizeof(double));
    }
    return past;
}

bool engine_restore(Engine *engine, const Snapshot *state, bool is_same_run, GError **error) {
    const KsSim *sim = engine->scene->sim;
    const DeviceInfo *device = catalog_find(engine->catalog, engine_device(engine)->id, error);
    g_autoptr(Scene) scene = scene_copy(state->scene);
    scene->speed = engine->scene->speed;
    const bool keeps_looks = !scene_needs_restart(engine->scene, state->scene);
    for (const KsParam *param = sim->params; param < sim->params + sim->params_count; param++)
        if (keeps_looks && param->cosmetic && !param->automatic && param->kind != KS_PARAM_BOX)
            scene_put(scene, param, scene_get(engine->scene, param));
    if (engine->columns_are_fixed && !scene_check_same_columns(engine->scene, scene, error))
        return false;
    const bool keeps_past = is_same_run && !scene_rescales(engine->scene, scene);
    History past = history_until(&engine->history, sim, state->step);
    const bool ok = begin_on(engine, device, scene, state, error);
    if (ok && keeps_past && past.taken > 0) {
        g_free(engine->history.samples);
        engine->history = past;
    } else {
        g_free(past.samples);
    }
    return ok;
}

static Snapshot *snapshot_of(const Engine *engine, Keeping keeping, GError **error) {
    g_autoptr(Snapshot) snapshot = snapshot_new(scene_copy(engine->scene), engine->step);
    snapshot->origin = g_strdup(engine->origin);
    snapshot->equilibration =
        g_memdup2(engine->equilibration, equilibration_size(engine->scene->sim));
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
    g_autoptr(Workspace) workspace = device ? workspace_for(engine, device, scene, error) : NULL;
    if (!workspace)
        return false;
    // The rest of a slow step goes along, unless the new device could not run it.
    const bool is_quick = engine->pace > 0 && engine->pace < quick_step_seconds;
    g_autoptr(Scene) active = scene_copy(engine->active);
    const bool goes_along =
        !is_quick && !(engine->watcher && engine->watcher->wants_jobs(engine->watcher)) &&
        rung_runs_on(engine->rung, to) &&
        !g_hash_table_contains(catalog_record(engine->catalog, to)->barred_rungs, engine->rung) &&
        scene_suit(active, to, NULL);
    if (engine_is_mid_step(engine) &&
        !(goes_along ? device_build(device, engine->rung->program, error)
                     : engine_reach_step_end(engine, error)))
        return false;
    g_autoptr(Snapshot) snapshot =
        snapshot_of(engine, engine_is_mid_step(engine) ? KEEP_ALL : KEEP_ALL_BUT_SCRATCH, error);
    if (!snapshot || !workspace_fill(workspace, snapshot->contents, error))
        return false;
    adopt(engine, g_steal_pointer(&workspace));
    scene_replace(&engine->scene, scene);
    return engine_settle_soon(engine, error);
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
    engine_clear_averages(engine);
    if (!run_complete(&run, error))
        return false;
    if (settings->len == 0)
        return engine_prepare(engine, NULL, error) && engine_prepare_for_a_moment(engine, error);
    g_autoptr(Scene) scene = scene_copy(engine->scene);
    return scene_assign(scene, settings->str, error) && engine_change(engine, scene, false, error);
}

Snapshot *engine_snapshot(Engine *engine, GError **error) {
    return engine_reach_step_end(engine, error) ? snapshot_of(engine, KEEP_STATE, error) : NULL;
}

Snapshot *engine_snapshot_as_it_stands(const Engine *engine, GError **error) {
    return snapshot_of(engine, KEEP_STATE, error);
}
