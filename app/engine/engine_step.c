// Taking steps, and preparing for them.
#include <string.h>

#include "base/system.h"
#include "engine/engine.h"
#include "engine/equilibration.h"

static const double history_seconds = 1.0 / 60; // A sample at least this often.
static const double pace_seconds = 0.3;         // How far back the pace remembers.
static const double moment_seconds = 0.2;       // How long a call may spend on preparing.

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

KsRun engine_deferred_run(Engine *engine) {
    KsRun run = engine_side_run(engine);
    run.queue = engine->step_queue;
    run.is_deferred = true;
    return run;
}

void engine_clear_averages(Engine *engine) {
    workspace_clear_averages(engine->workspace);
    if (engine->equilibration)
        equilibration_reset(engine->equilibration, engine->scene->sim);
}

static bool is_withheld(const Engine *engine, size_t observable) {
    return engine->scene->sim->observables[observable].span == KS_RUNNING_MEAN &&
           engine->equilibration && !engine->equilibration->has_settled;
}

bool engine_is_equilibrating(const Engine *engine) {
    for (size_t i = 0; i < engine->scene->sim->observables_count; i++)
        if (is_withheld(engine, i) && isfinite(engine->raw_observables[i]))
            return true;
    return false;
}

// `step` is the time of the step that has just ended, or NULL after a preparation.
static bool observe(Engine *engine, const StepTime *step, GError **error) {
    const KsSim *sim = engine->scene->sim;
    KsRun run = engine_side_run(engine);
    const bool was_halted = engine->halt != NULL;
    run.step_seconds = step ? step->wall : 0;
    run.halt = &engine->halt;
    run.finished = &engine->finished;
    engine->finished = false;
    if (sim->observe)
        sim->observe(&run);
    engine->halts += engine->halt && !was_halted;
    if (step && engine->equilibration)
        equilibration_add(engine->equilibration, sim, engine->raw_observables);
    for (size_t i = 0; i < sim->observables_count; i++)
        engine->observables[i] = is_withheld(engine, i) ? NAN : engine->raw_observables[i];
    return run_complete(&run, error);
}

bool engine_prepare(Engine *engine, void (*start)(KsRun *), GError **error) {
    const KsSim *sim = engine->scene->sim;
    KsRun run = engine_deferred_run(engine);
    if (engine->watcher)
        engine->watcher->begins(engine->watcher, engine, false, &run.error);
    if (start)
        start(&run);
    if (sim->configure)
        sim->configure(&run);
    call_for_results(&run, sim->measure);
    engine->preparing = !run.error;
    return run_complete(&run, error);
}

bool engine_prepare_for_a_moment(Engine *engine, GError **error) {
    bool ok = true;
    for (const double end = now() + moment_seconds; ok && engine->preparing && now() < end;)
        ok = engine_advance(engine, error);
    return ok;
}

static bool steps_differ(const Engine *engine) {
    return scene_steps_differ(engine->active, engine->scene) ||
           engine->rung != engine_rung_on(engine, engine_device(engine), engine->scene);
}

// Between steps, makes the user's settings the active ones.
static bool settle(Engine *engine, GError **error) {
    const bool differ = steps_differ(engine);
    const bool chosen = scene_steps_differ(engine->active, engine->scene) ||
                        engine->active->rung != engine->scene->rung;
    if (scene_rescales(engine->active, engine->scene))
        engine->history.taken = 0;
    scene_replace(&engine->active, engine->scene);
    engine->unsettled = false;
    if (!differ)
        return true;
    engine->rung = engine_rung_on(engine, engine_device(engine), engine->scene);
    engine_forget_pace(engine);
    if (chosen) // A rung that merely fell back leaves the averages alone.
        engine_clear_averages(engine);
    return engine_prepare(engine, NULL, error);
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

static bool check_alive(const Engine *engine, GError **error) {
    return !engine->failed ||
           failure(error, "%s has failed and the state is lost; restart, or choose another device",
                   engine_device(engine)->id);
}

bool engine_queue_step(Engine *engine, Workspace *workspace, const KsRung *rung, Queue *queue,
                       GError **error) {
    KsRun run = engine_deferred_run(engine);
    run.workspace = workspace;
    run.rung = rung;
    run.queue = queue;
    run.random_stream = 0;
    engine_queue_frame(engine, queue);
    call_for_results(&run, engine->scene->sim->step);
    engine->is_stochastic |= run.random_stream > 0;
    return run_complete(&run, error);
}

static bool begin_step(Engine *engine, GError **error) {
    if (engine->watcher && !engine->watcher->begins(engine->watcher, engine, true, error))
        return false;
    const double start = now();
    const bool ok =
        engine_queue_step(engine, engine->workspace, engine->rung, engine->step_queue, error);
    engine->step_time =
        (StepTime){.wall = now() - start,
                   .decode = engine->player ? engine->player->shown->decode_seconds : 0};
    return ok;
}

static bool end_step(Engine *engine, GError **error) {
    const KsSim *sim = engine->scene->sim;
    engine->step++;
    engine->last_time = engine->step_time.device;
    g_clear_pointer(&engine->halt, g_free);
    if (engine->equilibration && engine->equilibration->window_steps == 0)
        workspace_clear_averages(engine->workspace);
    if (!call(engine, sim->accumulate, error) || !observe(engine, &engine->step_time, error))
        return false;
    const History *history = &engine->history;
    if (engine->step % MAX(sim->steps_per_picture, 1) == 0 &&
        ((double)(engine->step - history->last_step) >= engine->scene->speed ||
         now() - history->last_time >= history_seconds))
        take_sample(engine);
    return true;
}

// The first steps on a device are often many times slower, and are soon forgotten.
static void note_pace(Engine *engine) {
    const double wall = engine->step_time.wall;
    const double weight = engine->steps_timed++ < 2 ? 1 : CLAMP(wall / pace_seconds, 0.02, 1);
    engine->pace += (wall - engine->pace) * weight;
}

// The watcher's share of the step is no part of its time.
static bool advance_step(Engine *engine, GError **error) {
    Watcher *watcher = engine->watcher;
    if (!engine_is_mid_step(engine) && !begin_step(engine, error))
        return false;
    if (watcher && watcher->works(watcher, engine) && engine_is_mid_step(engine))
        return true;
    StepTime *time = &engine->step_time;
    double start = now();
    bool ok = queue_advance(engine->step_queue, engine->workspace, NULL, &time->device, error);
    time->wall += now() - start;
    if (!ok || engine_is_mid_step(engine))
        return ok;
    if (watcher)
        watcher->ends(watcher, engine);
    start = now();
    ok = end_step(engine, error);
    time->wall += now() - start;
    (engine->player ? engine_note_parts : note_pace)(engine);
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
        return engine_prepare(engine, engine->scene->sim->start, error);
    }
    engine->preparing = engine->starting = false;
    const bool ok = observe(engine, NULL, error);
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

bool engine_settle_soon(Engine *engine, GError **error) {
    engine->unsettled = true;
    return engine_is_mid_step(engine) ||
           (settle(engine, error) && engine_prepare_for_a_moment(engine, error));
}

bool engine_reach_step_end(Engine *engine, GError **error) {
    bool ok = check_alive(engine, error);
    while (ok && engine_is_mid_step(engine))
        ok = engine_advance(engine, error);
    return ok;
}
