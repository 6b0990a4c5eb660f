#include "core/engine.h"

#include "base/system.h"
#include "core/defaults.h"
#include "core/device_placement.h"
#include "core/pipeline.h"
#include "core/settings.h"

static const double history_seconds = 1.0 / 60;  // The plots get a sample at least this often.
static const double max_preparing_seconds = 0.2; // How long one call may spend on preparing.
static const double quick_step_seconds = 0.1; // A quicker step is finished before a device switch.

// engine.h explains the fields that have an accessor.
struct Engine {
    EngineContext context;
    Scene *scene, *active;
    const KsRung *rung;
    BufferSet *buffer_set;
    KsShape *pending_shapes;    // What `scene` needs, while a step still uses others. Or NULL.
    Queue *step_queue;          // Empty between steps.
    Queue *side_queue;          // For everything else. Empty between calls.
    Pipeline *pipeline;         // NULL until it is needed.
    const StepRequest *request; // The one that the pipeline is working on, or NULL.
    uint32_t steps_ahead;       // What the sim last gave to ks_run_ahead().
    bool steps_are_single;      // The pipeline has been tried with these kernels, and took no step.
    Player *player;
    Observables observables;
    StepTimer timer;
    KsStroke stroke; // The latest segment of a drag.

    uint64_t step;
    char *origin, *halt, *warnings;
    unsigned halts;
    bool preparing, starting;
    bool loading; // The first part of starting, in which the input goes to the device.
    bool has_pending_settings, finished, failed;
    bool is_stochastic, reads_clock, loops, columns_are_fixed, is_animated;
};

// Calling the sim.

KsRun engine_side_run(Engine *engine) {
    return (KsRun){.scene = engine->active,
                   .rung = engine->rung,
                   .step = engine->step,
                   .random_stream = FIRST_STREAM_OUTSIDE_STEPS,
                   .buffer_set = engine->buffer_set,
                   .queue = engine->side_queue,
                   .observables = engine->observables.raw,
                   .last_time = &engine->timer.last_step,
                   .warning = &engine->warnings,
                   .player = engine->player,
                   .stroke = &engine->stroke,
                   .is_in_batch = engine->request != NULL};
}

static KsRun deferred_run(Engine *engine) {
    KsRun run = engine_side_run(engine);
    run.queue = engine->step_queue;
    run.is_deferred = true;
    return run;
}

static bool call_sim(Engine *engine, void (*callback)(KsRun *), GError **error) {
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

double engine_work(Engine *engine) {
    KsRun run = engine_side_run(engine);
    return run_work(&run);
}

// Video. Except for next_frame(), these functions do nothing for a sim that plays no video.

static bool default_to_sample_video(const Engine *engine, Scene *scene, GError **error) {
    if (scene->input_kind->is_streamed && !scene->input)
        scene->input = engine->player ? input_file_ref(engine->player->input)
                                      : input_file_of_video(NULL, error);
    return scene->input || !scene->input_kind->is_streamed;
}

static VideoPosition first_frame_of(const Scene *scene) {
    return (VideoPosition){scene->sim->first_frame ? scene->sim->first_frame(scene->params) : 0,
                           NAN};
}

static bool cue_video(Engine *engine, const Scene *scene, const Snapshot *saved, GError **error) {
    if (!scene->input_kind->is_streamed)
        return true;
    const Playhead playhead = saved ? saved->playhead : (Playhead){first_frame_of(scene)};
    if (engine->player && engine->player->input == scene->input)
        return player_cue(engine->player, playhead, error);
    g_autoptr(Player) player = player_new(scene->input, error);
    if (!player || !player_cue(player, playhead, error))
        return false;
    g_clear_pointer(&engine->player, player_free);
    engine->player = g_steal_pointer(&player);
    engine_set_looping(engine, engine->loops);
    return true;
}

void engine_set_looping(Engine *engine, bool loops) {
    engine->loops = loops;
    if (loops && engine->player)
        video_drop_late_frames(engine->player->video);
}

static void queue_frame_upload(const Engine *engine, Queue *queue) {
    if (!engine->player)
        return;
    const VideoFrame *shown = engine->player->shown;
    queue_upload(queue, &ks_pixels, g_bytes_get_data(shown->pixels, NULL));
}

static bool next_frame(Engine *engine, GError **error) {
    Player *player = engine->player;
    if (engine_has_ended(engine))
        return failure(error, "'%s' has ended", player->input->name);
    const bool wraps_around = player->shown->is_last && !player_is_urgent(player);
    if ((wraps_around && !player_seek(player, first_frame_of(engine->scene), error)) ||
        !player_advance(player, error))
        return false;
    if (player->shown->warning)
        warning_add(&engine->warnings, "'%s': %s", player->input->name, player->shown->warning);
    return true;
}

// Preparing and stepping.

void engine_clear_averages(Engine *engine) {
    buffer_set_clear_averages(engine->buffer_set);
    if (engine->observables.equilibration)
        equilibration_reset(engine->observables.equilibration, engine->scene->sim);
}

void engine_restart_timing(Engine *engine) {
    step_timer_reset_averages(&engine->timer);
    engine->steps_are_single = false;
}

// `step` is the time of the step that has just ended, or NULL after a preparation.
static bool observe(Engine *engine, const StepTime *step, GError **error) {
    const KsSim *sim = engine->scene->sim;
    KsRun run = engine_side_run(engine);
    const bool was_halted = engine->halt != NULL;
    run.step_seconds = step ? step->wall : 0;
    run.halt = &engine->halt;
    run.finished = &engine->finished;
    run.steps_ahead = &engine->steps_ahead;
    run.reads_clock = &engine->reads_clock;
    engine->finished = false;
    engine->steps_ahead = 0;
    if (sim->observe)
        sim->observe(&run);
    if (engine->halt && !sim->halts && (engine->steps_ahead > 0 || engine->request))
        ks_refuse(&run, "the sim %s calls ks_halt() and ks_run_ahead(), so it must set `halts`",
                  sim->name);
    engine->halts += engine->halt && !was_halted;
    observables_update(&engine->observables, step != NULL);
    return run_complete(&run, error);
}

// Queues the work that brings the inputs and the observables up to date, when the state or the
// settings have changed other than by a step. `start`, unless it is NULL, makes the state first.
static bool prepare(Engine *engine, void (*start)(KsRun *), GError **error) {
    const KsSim *sim = engine->scene->sim;
    KsRun run = deferred_run(engine);
    if (engine->context.hooks)
        engine->context.hooks->before_step(engine->context.hooks, engine, false, &run.error);
    if (start)
        start(&run);
    if (sim->configure)
        sim->configure(&run);
    call_for_results(&run, sim->measure);
    engine->preparing = !run.error;
    if (engine->context.hooks && engine->starting && !run.error)
        engine->context.hooks->queued(engine->context.hooks, engine);
    return run_complete(&run, error);
}

static bool advance_preparation_briefly(Engine *engine, GError **error) {
    bool ok = true;
    for (const double end = now() + max_preparing_seconds; ok && engine->preparing && now() < end;)
        ok = engine_advance(engine, error);
    return ok;
}

static bool steps_differ(const Engine *engine) {
    return scene_steps_differ(engine->active, engine->scene) ||
           engine->rung != placement_rung(&engine->context, engine_device(engine), engine->scene);
}

// There was room for the buffers when the settings were changed. If it has gone, the change is
// undone.
static void apply_pending_shapes(Engine *engine) {
    g_autofree KsShape *shapes = g_steal_pointer(&engine->pending_shapes);
    g_autoptr(GError) error = NULL;
    if (shapes && !buffer_set_reshape(engine->buffer_set, shapes, &error)) {
        warning_add(&engine->warnings, "%s, so the settings stay as they were", error->message);
        scene_replace(&engine->scene, engine->active);
    }
}

// Between steps, makes the user's settings the active ones.
static bool apply_settings(Engine *engine, GError **error) {
    apply_pending_shapes(engine);
    const bool differ = steps_differ(engine);
    const bool is_users_change = scene_steps_differ(engine->active, engine->scene) ||
                                 engine->active->rung != engine->scene->rung;
    if (scene_rescales(engine->active, engine->scene))
        engine->observables.history.taken = 0;
    scene_replace(&engine->active, engine->scene);
    engine->has_pending_settings = false;
    if (!differ)
        return true;
    engine->rung = placement_rung(&engine->context, engine_device(engine), engine->scene);
    engine_restart_timing(engine);
    if (is_users_change) // A rung that merely fell back leaves the averages alone.
        engine_clear_averages(engine);
    return prepare(engine, NULL, error);
}

static bool request_settings(Engine *engine, GError **error) {
    engine->has_pending_settings = true;
    return engine_is_mid_step(engine) ||
           (apply_settings(engine, error) && advance_preparation_briefly(engine, error));
}

static bool check_not_failed(const Engine *engine, GError **error) {
    return !engine->failed ||
           failure(error, "%s has failed and the state is lost; restart, or choose another device",
                   engine_device(engine)->id);
}

static bool queue_step(Engine *engine, uint64_t steps_done, BufferSet *buffer_set,
                       const KsRung *rung, Queue *queue, GError **error) {
    KsRun run = deferred_run(engine);
    run.step = steps_done;
    run.buffer_set = buffer_set;
    run.rung = rung;
    run.queue = queue;
    run.random_stream = 0;
    queue_frame_upload(engine, queue);
    call_for_results(&run, engine->scene->sim->step);
    engine->is_stochastic |= run.random_stream > 0;
    return run_complete(&run, error);
}

bool engine_queue_step(Engine *engine, BufferSet *buffer_set, const KsRung *rung, Queue *queue,
                       GError **error) {
    return queue_step(engine, engine->step, buffer_set, rung, queue, error);
}

uint64_t engine_inspected_step(const Engine *engine) {
    const bool is_in_step = engine_is_mid_step(engine) && !engine->preparing;
    if (engine->scene->sim->independent_steps && !is_in_step && engine->step > 0)
        return engine->step;
    return engine->step + 1;
}

bool engine_queue_inspected_step(Engine *engine, Queue *queue, GError **error) {
    return queue_step(engine, engine_inspected_step(engine) - 1, engine->buffer_set, engine->rung,
                      queue, error);
}

static bool begin_step(Engine *engine, GError **error) {
    if (engine->context.hooks &&
        !engine->context.hooks->before_step(engine->context.hooks, engine, true, error))
        return false;
    const double start = now();
    const bool ok =
        engine_queue_step(engine, engine->buffer_set, engine->rung, engine->step_queue, error);
    engine->timer.step =
        (StepTime){.wall = now() - start,
                   .decode = engine->player ? engine->player->shown->decode_seconds : 0};
    if (ok && engine->context.hooks)
        engine->context.hooks->queued(engine->context.hooks, engine);
    return ok;
}

static bool end_step(Engine *engine, GError **error) {
    const KsSim *sim = engine->scene->sim;
    engine->step++;
    engine->timer.last_step = engine->timer.step.device;
    g_clear_pointer(&engine->halt, g_free);
    if (engine->observables.equilibration && engine->observables.equilibration->window_steps == 0)
        buffer_set_clear_averages(engine->buffer_set);
    if (!call_sim(engine, sim->accumulate, error) || !observe(engine, &engine->timer.step, error))
        return false;
    const History *history = &engine->observables.history;
    if (engine->step % engine_steps_per_picture(engine) == 0 &&
        ((double)(engine->step - history->last_step) >= engine->scene->speed ||
         now() - history->last_time >= history_seconds))
        observables_sample(&engine->observables, engine->step);
    return true;
}

// The debugging tools' own work does not count towards the step's time.
static bool advance_step(Engine *engine, GError **error) {
    EngineHooks *hooks = engine->context.hooks;
    if (!engine_is_mid_step(engine) && !begin_step(engine, error))
        return false;
    if (hooks && hooks->run_extra_slice(hooks, engine) && engine_is_mid_step(engine))
        return true;
    StepTime *time = &engine->timer.step;
    double start = now();
    bool ok = queue_advance(engine->step_queue, engine->buffer_set, NULL, &time->device, error);
    time->wall += now() - start;
    if (!ok || engine_is_mid_step(engine))
        return ok;
    time->wall -= time->device.timers[CHECK_TIMER];
    time->device.kernel -= time->device.timers[CHECK_TIMER];
    if (hooks)
        hooks->after_step(hooks, engine);
    start = now();
    ok = end_step(engine, error);
    time->wall += now() - start;
    step_timer_add(&engine->timer, engine->player != NULL);
    return ok;
}

static bool advance_preparation(Engine *engine, GError **error) {
    const double start = now();
    StepTime time = {0};
    if (!queue_advance(engine->step_queue, engine->buffer_set, NULL, &time.device, error))
        return false;
    time.wall = now() - start;
    if (engine->starting && !engine->loading)
        step_time_add(&engine->timer.start, &time);
    if (engine_is_mid_step(engine))
        return true;
    if (engine->loading) {
        engine->loading = false;
        return prepare(engine, engine->scene->sim->start, error);
    }
    engine->preparing = engine->starting = false;
    const bool ok = observe(engine, NULL, error);
    if (engine->observables.history.taken == 0)
        observables_sample(&engine->observables, engine->step);
    return ok;
}

static void fail(Engine *engine, bool is_in_batch, GError **error) {
    const bool is_resuming = engine->preparing && engine->scene->sim->independent_steps > 0;
    engine->failed = true;
    engine->preparing = false;
    queue_discard(engine->step_queue);
    g_prefix_error(error,
                   "step %" G_GUINT64_FORMAT "%s failed on %s: ", engine->step + !is_resuming,
                   is_in_batch ? " or a later one" : "", engine_device(engine)->id);
}

bool engine_advance(Engine *engine, GError **error) {
    if (!check_not_failed(engine, error))
        return false;
    GError *why = NULL;
    if (engine->player && !engine_is_mid_step(engine) && !next_frame(engine, &why)) {
        if (why)
            g_propagate_error(error, why);
        return !why;
    }
    const bool ok = (engine->preparing ? advance_preparation : advance_step)(engine, error) &&
                    (engine_is_mid_step(engine) || !engine->has_pending_settings ||
                     apply_settings(engine, error));
    if (!ok)
        fail(engine, false, error);
    return ok;
}

static bool queue_step_ahead(Engine *engine, uint64_t steps_done, Queue *queue, GError **error) {
    KsRun run = deferred_run(engine);
    run.step = steps_done;
    run.queue = queue;
    run.random_stream = 0;
    engine->scene->sim->step(&run);
    engine->is_stochastic |= run.random_stream > 0;
    return run_complete(&run, error);
}

static uint32_t steps_ahead(const Engine *engine) {
    return engine->steps_ahead;
}

static bool has_stopped_pipeline(const Engine *engine) {
    return engine->halt || engine->finished || engine->steps_ahead == 0;
}

static void report_step_ahead(Engine *engine, const StepRequest *request) {
    step_timer_add(&engine->timer, false);
    request->on_step(request->listener);
}

// A step that stops the pipeline is reported once that has drained, with the time that this took.
static StepOutcome end_step_ahead(Engine *engine, const StepTime *time, GError **error) {
    engine->timer.step = *time;
    if (!end_step(engine, error))
        return STEP_FAILED;
    if (has_stopped_pipeline(engine))
        return engine->halt ? STEP_HALTED : STEP_DROPS_REST;
    report_step_ahead(engine, engine->request);
    return STEP_GOES_ON;
}

// The first steps are taken singly, as they show how long a step takes. So are all steps while an
// output file is written row by row, since a row may read the device.
static bool prepare_to_run_ahead(Engine *engine, StepRequest request) {
    enum { MIN_STEPS = 4, SINGLE_STEPS_FIRST = 3 };
    EngineHooks *hooks = engine->context.hooks;
    if (MIN(request.steps, engine->steps_ahead) < MIN_STEPS || engine->steps_are_single ||
        engine->timer.steps_averaged < SINGLE_STEPS_FIRST ||
        MIN_STEPS * engine->timer.mean_wall > request.seconds || engine->failed || engine->halt ||
        engine->finished || engine->player || engine->columns_are_fixed ||
        engine_is_mid_step(engine) || (hooks && !hooks->allows_batches(hooks, engine)))
        return false;
    if (!engine->pipeline)
        engine->pipeline =
            pipeline_new(engine->buffer_set, engine->scene->sim->halts,
                         (PipelineSteps){engine, queue_step_ahead, steps_ahead, end_step_ahead});
    engine->steps_are_single = !engine->pipeline;
    return engine->pipeline != NULL;
}

// The last step is always a single one. It fills the result buffers on the device, and gives the
// debugging tools each kernel's time.
bool engine_run(Engine *engine, StepRequest request, GError **error) {
    if (prepare_to_run_ahead(engine, request)) {
        const PipelineRun run = {engine->step, engine->step + MIN(request.steps, UINT32_MAX) - 1,
                                 request.seconds, engine->timer.mean_wall};
        engine->request = &request;
        StepTime dropped = {0};
        const bool ok = pipeline_run(engine->pipeline, run, &dropped, error);
        engine->request = NULL;
        engine->steps_are_single = engine->step == run.first;
        if (!ok) {
            fail(engine, true, error);
            return false;
        }
        if (has_stopped_pipeline(engine)) {
            step_time_add(&engine->timer.step, &dropped);
            report_step_ahead(engine, &request);
            return true;
        }
    }
    const uint64_t step = engine->step;
    const bool ok = engine_advance(engine, error);
    if (ok && engine->step > step)
        request.on_step(request.listener);
    return ok;
}

bool engine_step(Engine *engine, GError **error) {
    bool ok = true;
    for (const uint64_t step = engine->step; ok && engine->step == step;)
        ok = engine_advance(engine, error);
    return ok;
}

bool engine_reach_step_end(Engine *engine, GError **error) {
    bool ok = check_not_failed(engine, error);
    while (ok && engine_is_mid_step(engine))
        ok = engine_advance(engine, error);
    return ok;
}

// Starting.

static BufferSet *buffer_set_for(Engine *engine, Device *device, const Scene *scene,
                                 GError **error) {
    g_autofree KsShape *shapes = scene_layout(scene, error);
    g_autoptr(BufferSet) buffer_set =
        shapes ? buffer_set_new(device, scene->sim, shapes, error) : NULL;
    return buffer_set && placement_build(&engine->context, device, scene, &engine->warnings, error)
               ? g_steal_pointer(&buffer_set)
               : NULL;
}

static void replace_buffer_set(Engine *engine, BufferSet *buffer_set) {
    g_clear_pointer(&engine->pipeline, pipeline_free);
    if (engine->buffer_set && engine->buffer_set != buffer_set)
        buffer_set_free(engine->buffer_set);
    engine->buffer_set = buffer_set;
    g_clear_pointer(&engine->pending_shapes, g_free);
    engine_restart_timing(engine);
}

// `load` gets the random numbers of step 0, so a checkpoint gets the same input again.
static bool queue_load(Engine *engine, GError **error) {
    const KsSim *sim = engine->scene->sim;
    const InputFile *input = engine->scene->input;
    Scene initial_scene = *engine->active;
    initial_scene.seed = initial_scene.first_seed;
    KsRun run = deferred_run(engine);
    run.scene = &initial_scene;
    run.step = 0;
    run.random_stream = FIRST_STREAM_OF_LOADING;
    if (input && input->is_damaged)
        ks_warn(&run, "'%s' is damaged, and a part of it is guessed", input->name);
    if (input && input->warning)
        ks_warn(&run, "'%s': %s", input->name, input->warning);
    const KsParam *page = scene_page_param(engine->scene);
    if (input && input->pages > 1 &&
        (!page || !page->applies || page->applies(engine->scene->params)))
        ks_warn(&run, "'%s' has %u pages, and this is page %u%s%s", input->name, input->pages,
                input->page, page ? "; for another, set " : "", page ? page->name : "");
    if (sim->load)
        sim->load(&run);
    return run_complete(&run, error);
}

// Calls `start` for a state of which only some buffers are given. `start` can read those, and they
// are restored afterwards in case it overwrites them.
static bool start_with_given_buffers(Engine *engine, const GPtrArray *given, GError **error) {
    BufferSet *buffer_set = engine->buffer_set;
    if (!queue_drain(engine->step_queue, buffer_set, error) ||
        !buffer_set_fill(buffer_set, given, error))
        return false;
    KsRun run = deferred_run(engine);
    engine->scene->sim->start(&run);
    return run_complete(&run, error) && queue_drain(engine->step_queue, buffer_set, error) &&
           buffer_set_fill(buffer_set, given, error);
}

// Queues the work that makes the first state. `start` is queued only once the work of `load` is
// done, so that it can be timed alone.
static bool queue_first_state(Engine *engine, const Snapshot *saved, GError **error) {
    const KsSim *sim = engine->scene->sim;
    const GPtrArray *given = saved ? saved->contents : engine->scene->loads;
    engine->timer.start = (StepTime){0};
    engine->starting = true;
    if (engine->context.hooks &&
        !engine->context.hooks->before_step(engine->context.hooks, engine, false, error))
        return false;
    const bool has_all_state = saved && snapshot_has_all_state(saved);
    if ((has_all_state && !buffer_set_fill(engine->buffer_set, given, error)) ||
        !queue_load(engine, error) ||
        (given && !has_all_state && !start_with_given_buffers(engine, given, error)))
        return false;
    engine->loading = engine->preparing = !given && sim->load && engine_is_mid_step(engine);
    return engine->loading || prepare(engine, given ? sim->resume : sim->start, error);
}

// Takes ownership of a zeroed buffer set, and fills it with step 0 or with a saved state.
static bool begin(Engine *engine, BufferSet *buffer_set, const Scene *scene, const Snapshot *saved,
                  GError **error) {
    replace_buffer_set(engine, buffer_set);
    queue_discard(engine->step_queue);
    queue_frame_upload(engine, engine->step_queue);
    scene_replace(&engine->active, scene);
    if (!saved)
        engine->active->first_seed = engine->active->seed;
    scene_replace(&engine->scene, engine->active);
    engine->rung = placement_rung(&engine->context, engine_device(engine), engine->scene);
    engine->step = saved ? saved->step : 0;
    g_free(engine->origin);
    engine->origin = saved ? g_strdup(saved->origin) : NULL;
    engine->timer.last_step = (DeviceTime){0};
    engine->has_pending_settings = engine->finished = false;
    g_clear_pointer(&engine->halt, g_free);
    observables_restart(&engine->observables, saved ? saved->equilibration : NULL);
    engine->failed = !queue_first_state(engine, saved, error);
    return !engine->failed && advance_preparation_briefly(engine, error);
}

static bool begin_as_set(Engine *engine, const DeviceInfo *info, const Scene *wanted,
                         const Snapshot *saved, GError **error) {
    g_autoptr(Scene) scene = scene_copy(wanted);
    scene->is_watched = registry_setup(engine->context.registry)->has_window;
    scene->is_opening = false;
    if (!info || !default_to_sample_video(engine, scene, error) ||
        !scene_resolve_defaults(scene, info, error))
        return false;
    Device *device = registry_open(engine->context.registry, info, error);
    g_autoptr(BufferSet) buffer_set = device ? buffer_set_for(engine, device, scene, error) : NULL;
    return buffer_set && cue_video(engine, scene, saved, error) &&
           begin(engine, g_steal_pointer(&buffer_set), scene, saved, error);
}

// If the device has no room for the sim's opening, the sim starts with its defaults.
static bool begin_on(Engine *engine, const DeviceInfo *info, const Scene *wanted,
                     const Snapshot *saved, GError **error) {
    const char *opening =
        info && wanted->is_opening && registry_setup(engine->context.registry)->uses_openings
            ? sim_list_opening(engine->context.sims, wanted->sim, device_nominal_gflops(info))
            : NULL;
    g_autoptr(Scene) larger = opening ? scene_copy(wanted) : NULL;
    return (larger && scene_assign(larger, opening, NULL) &&
            begin_as_set(engine, info, larger, NULL, NULL)) ||
           begin_as_set(engine, info, wanted, saved, error);
}

static const DeviceInfo *choose_device(Engine *engine, Scene *scene, const DeviceInfo *wanted,
                                       GError **error) {
    return wanted && default_to_sample_video(engine, scene, error)
               ? placement_device(&engine->context, scene, wanted, &engine->warnings, error)
               : NULL;
}

static bool begin_on_named(Engine *engine, const char *device_id, const Scene *wanted,
                           const Snapshot *saved, GError **error) {
    g_autoptr(Scene) scene = scene_copy(wanted);
    scene->is_watched = registry_setup(engine->context.registry)->has_window;
    const DeviceInfo *named = registry_find(engine->context.registry, device_id, error);
    return begin_on(engine, choose_device(engine, scene, named, error), scene, saved, error);
}

// Tries the GPUs, and then the CPU. simt is for kernels that no other device can compile.
static bool begin_on_best(Engine *engine, const Scene *scene, const Snapshot *saved,
                          GError **error) {
    g_autoptr(GError) first = NULL;
    const DeviceInfo *reference = placement_reference_device(&engine->context);
    bool has_compiler =
        reference && reference->capabilities & KS_NEEDS_COMPILER && !reference->is_simt;
    for (size_t backend = 0; backend < BACKEND_COUNT; backend++) {
        const GArray *infos = registry_list(engine->context.registry, backend, NULL);
        for (unsigned i = 0; infos && i < infos->len; i++) {
            const DeviceInfo *info = &g_array_index(infos, DeviceInfo, i);
            if (!placement_is_candidate(&engine->context, info, scene) ||
                (info->is_simt && has_compiler))
                continue;
            has_compiler |= info->capabilities & KS_NEEDS_COMPILER;
            if (begin_on(engine, info, scene, saved, first ? NULL : &first)) {
                if (first)
                    log_error("%s. Using %s instead.", first->message, info->id);
                return true;
            }
        }
    }
    if (!first && reference)
        return begin_on(engine, reference, scene, saved, error);
    if (!first)
        return refusal(error,
                       "these kernels need %s, and there is none; 'kernelscope "
                       "devices' says what to install",
                       scene->sim->rungs->needs & KS_NEEDS_IMAGES ? "an OpenCL device with images"
                       : scene->sim->rungs->needs & KS_NEEDS_CUDA ? "cuda or simt"
                                                                  : "cuda, opencl or simt");
    g_propagate_error(error, g_steal_pointer(&first));
    return false;
}

Engine *engine_new(EngineContext context, const Scene *scene, const Snapshot *saved,
                   const char *device_id, GError **error) {
    g_autoptr(Engine) engine = g_new0(Engine, 1);
    engine->context = context;
    engine->stroke.ends = true;
    engine->step_queue = queue_new((QueueOptions){context.hooks, engine});
    engine->side_queue = queue_new((QueueOptions){context.hooks, engine, .is_side_job = true});
    engine->observables = observables_new(scene->sim);

    const Scene *first = saved ? saved->scene : scene;
    const bool begun = device_id ? begin_on_named(engine, device_id, first, saved, error)
                                 : begin_on_best(engine, first, saved, error);
    return begun && (!saved || engine_change(engine, scene, false, error))
               ? g_steal_pointer(&engine)
               : NULL;
}

void engine_free(Engine *engine) {
    g_clear_pointer(&engine->pipeline, pipeline_free);
    g_clear_pointer(&engine->buffer_set, buffer_set_free);
    g_clear_pointer(&engine->scene, scene_free);
    g_clear_pointer(&engine->active, scene_free);
    queue_free(engine->step_queue);
    queue_free(engine->side_queue);
    g_clear_pointer(&engine->player, player_free);
    g_free(engine->pending_shapes);
    g_free(engine->origin);
    g_free(engine->halt);
    g_free(engine->warnings);
    observables_clear(&engine->observables);
    g_free(engine);
}

// Changing the run.

void engine_inherit(Engine *engine, const Engine *old) {
    engine->halts += old->halts;
    engine_set_looping(engine, old->loops);
    if (engine->step == old->step && engine_sim(engine)->independent_steps == 0 &&
        engine_sim(engine)->observables_count == engine_sim(old)->observables_count)
        observables_copy(&engine->observables, &old->observables);
}

void engine_set_animated(Engine *engine, bool is_animated) {
    engine->is_animated = is_animated;
}

void engine_fix_columns(Engine *engine) {
    engine->columns_are_fixed = true;
}

char *engine_take_warnings(Engine *engine) {
    return g_steal_pointer(&engine->warnings);
}

bool engine_change(Engine *engine, const Scene *wanted, bool restart, GError **error) {
    g_autoptr(Scene) scene = scene_copy(wanted);
    const bool must_restart = scene_needs_restart(engine->scene, scene);
    if (must_restart || scene_steps_differ(engine->scene, scene))
        scene_unpin(scene, must_restart);
    const DeviceInfo *here = engine_device(engine);
    const DeviceInfo *info = choose_device(engine, scene, here, error);
    if (!info ||
        (engine->columns_are_fixed && !scene_check_same_columns(engine->scene, scene, error)))
        return false;
    if (scene_needs_restart(engine->scene, scene) || scene->input != engine->scene->input) {
        g_autoptr(Snapshot) same_step =
            scene->sim->independent_steps ? snapshot_new(scene_copy(scene), engine->step) : NULL;
        return begin_on(engine, registry_find(engine->context.registry, info->id, error), scene,
                        same_step, error);
    }
    if (info != here && !engine_move(engine, info, error))
        return false;
    Device *device = engine->buffer_set->device;
    g_autofree KsShape *shapes = scene_layout(scene, error);
    if (!shapes || !placement_build(&engine->context, device, scene, &engine->warnings, error))
        return false;
    if (restart) // In place, as a second set of buffers may not fit.
        return cue_video(engine, scene, NULL, error) &&
               buffer_set_reshape(engine->buffer_set, shapes, error) &&
               buffer_set_clear(engine->buffer_set, error) &&
               begin(engine, engine->buffer_set, scene, NULL, error);
    if (!(engine_is_mid_step(engine) ? buffer_set_can_reshape(engine->buffer_set, shapes, error)
                                     : buffer_set_reshape(engine->buffer_set, shapes, error)))
        return false;
    g_clear_pointer(&engine->pending_shapes, g_free);
    if (!buffer_set_has_shapes(engine->buffer_set, shapes))
        engine->pending_shapes = g_steal_pointer(&shapes);
    scene_replace(&engine->scene, scene);
    return request_settings(engine, error);
}

bool engine_restore(Engine *engine, const Snapshot *state, bool is_same_run, GError **error) {
    const KsSim *sim = engine->scene->sim;
    const DeviceInfo *device =
        registry_find(engine->context.registry, engine_device(engine)->id, error);
    g_autoptr(Scene) scene = scene_copy(state->scene);
    scene->speed = engine->scene->speed;
    const bool keeps_appearance = !scene_needs_restart(engine->scene, state->scene);
    for (const KsParam *param = sim->params; param < sim->params + sim->params_count; param++)
        if (keeps_appearance && param->cosmetic && !param->automatic && param->kind != KS_PARAM_BOX)
            scene_put(scene, param, scene_get(engine->scene, param));
    if (engine->columns_are_fixed && !scene_check_same_columns(engine->scene, scene, error))
        return false;
    const bool keeps_history = is_same_run && !scene_rescales(engine->scene, scene);
    History past = observables_history_until(&engine->observables, state->step);
    const bool ok = begin_on(engine, device, scene, state, error);
    if (ok && keeps_history && past.taken > 0) {
        g_free(engine->observables.history.samples);
        engine->observables.history = past;
    } else {
        g_free(past.samples);
    }
    return ok;
}

bool engine_go_to(Engine *engine, int64_t step, GError **error) {
    const int64_t last = engine->scene->sim->independent_steps;
    g_autoptr(Snapshot) state =
        snapshot_new(scene_copy(engine->scene), (uint64_t)CLAMP(step, 0, last));
    return engine_restore(engine, state, false, error);
}

static Snapshot *snapshot_of(const Engine *engine, SnapshotScope scope, GError **error) {
    g_autoptr(Snapshot) snapshot = snapshot_new(scene_copy(engine->scene), engine->step);
    snapshot->origin = g_strdup(engine->origin);
    snapshot->equilibration =
        g_memdup2(engine->observables.equilibration, equilibration_size(engine->scene->sim));
    if (engine->player)
        snapshot->playhead = player_playhead(engine->player);
    return snapshot_fill(snapshot, engine->buffer_set, scope, error) ? g_steal_pointer(&snapshot)
                                                                     : NULL;
}

bool engine_move(Engine *engine, const DeviceInfo *to, GError **error) {
    if (engine->failed)
        return begin_on(engine, to, engine->scene, NULL, error);
    g_autoptr(Scene) scene = scene_copy(engine->scene);
    Device *device = scene_resolve_defaults(scene, to, error)
                         ? registry_open(engine->context.registry, to, error)
                         : NULL;
    if (device == engine->buffer_set->device)
        return true;
    g_autoptr(BufferSet) buffer_set = device ? buffer_set_for(engine, device, scene, error) : NULL;
    if (!buffer_set)
        return false;
    // The rest of a slow step continues on the new device, unless that could not run it.
    const bool is_quick =
        engine->timer.mean_wall > 0 && engine->timer.mean_wall < quick_step_seconds;
    g_autoptr(Scene) active = scene_copy(engine->active);
    const bool moves_mid_step = !is_quick && !engine->pending_shapes &&
                                !(engine->context.hooks && engine->context.hooks->wants_single_jobs(
                                                               engine->context.hooks)) &&
                                rung_runs_on(engine->rung, to) &&
                                !placement_has_barred(&engine->context, to, engine->rung) &&
                                scene_resolve_defaults(active, to, NULL);
    if (engine_is_mid_step(engine) &&
        !(moves_mid_step ? device_build(device, engine->rung->program, error)
                         : engine_reach_step_end(engine, error)))
        return false;
    g_autoptr(Snapshot) snapshot = snapshot_of(
        engine, engine_is_mid_step(engine) ? SNAPSHOT_ALL : SNAPSHOT_ALL_BUT_SCRATCH, error);
    g_autoptr(GArray) auxiliary =
        snapshot ? queue_copy_auxiliary(engine->step_queue, engine->buffer_set, error) : NULL;
    if (!auxiliary || !buffer_set_fill(buffer_set, snapshot->contents, error) ||
        !buffer_set_fill_auxiliary(buffer_set, auxiliary, error))
        return false;
    replace_buffer_set(engine, g_steal_pointer(&buffer_set));
    scene_replace(&engine->scene, scene);
    return request_settings(engine, error);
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
        return prepare(engine, NULL, error) && advance_preparation_briefly(engine, error);
    g_autoptr(Scene) scene = scene_copy(engine->scene);
    return scene_assign(scene, settings->str, error) && engine_change(engine, scene, false, error);
}

Snapshot *engine_snapshot(Engine *engine, GError **error) {
    return engine_reach_step_end(engine, error) ? snapshot_of(engine, SNAPSHOT_STATE, error) : NULL;
}

Snapshot *engine_snapshot_now(const Engine *engine, GError **error) {
    return snapshot_of(engine, SNAPSHOT_STATE, error);
}

// The state of the run.

const EngineContext *engine_context(const Engine *engine) {
    return &engine->context;
}

const KsSim *engine_sim(const Engine *engine) {
    return engine->observables.sim;
}

const Scene *engine_scene(const Engine *engine) {
    return engine->scene;
}

const Scene *engine_drawn_scene(const Engine *engine) {
    return engine->pending_shapes ? engine->active : engine->scene;
}

const Scene *engine_active_scene(const Engine *engine) {
    return engine->active;
}

const DeviceInfo *engine_device(const Engine *engine) {
    return device_info(engine->buffer_set->device);
}

const KsRung *engine_rung(const Engine *engine) {
    return engine->rung;
}

BufferSet *engine_buffer_set(const Engine *engine) {
    return engine->buffer_set;
}

const Queue *engine_step_queue(const Engine *engine) {
    return engine->step_queue;
}

Player *engine_player(const Engine *engine) {
    return engine->player;
}

const Observables *engine_observables(const Engine *engine) {
    return &engine->observables;
}

const StepTimer *engine_timer(const Engine *engine) {
    return &engine->timer;
}

uint64_t engine_steps(const Engine *engine) {
    return engine->step;
}

double engine_progress(const Engine *engine) {
    return queue_progress(engine->step_queue);
}

const char *engine_origin(const Engine *engine) {
    return engine->origin;
}

const char *engine_halt(const Engine *engine) {
    return engine->halt;
}

unsigned engine_halt_count(const Engine *engine) {
    return engine->halts;
}

bool engine_is_mid_step(const Engine *engine) {
    return !queue_is_empty(engine->step_queue);
}

bool engine_is_preparing(const Engine *engine) {
    return engine->preparing;
}

bool engine_is_starting(const Engine *engine) {
    return engine->starting;
}

bool engine_has_pending_settings(const Engine *engine) {
    return engine->has_pending_settings;
}

bool engine_has_failed(const Engine *engine) {
    return engine->failed;
}

bool engine_has_finished(const Engine *engine) {
    return engine->finished;
}

bool engine_is_stochastic(const Engine *engine) {
    return engine->is_stochastic;
}

bool engine_observes_time(const Engine *engine) {
    return engine->reads_clock;
}

bool engine_is_animated(const Engine *engine) {
    return engine->is_animated;
}

unsigned engine_steps_per_picture(const Engine *engine) {
    return engine->is_animated ? 1 : MAX(engine_sim(engine)->steps_per_picture, 1);
}

bool engine_is_looping(const Engine *engine) {
    return engine->loops;
}

bool engine_has_fixed_columns(const Engine *engine) {
    return engine->columns_are_fixed;
}

bool engine_has_ended(const Engine *engine) {
    return !engine_is_mid_step(engine) &&
           (engine->finished ||
            (engine->player && player_has_ended(engine->player, engine->loops)));
}
