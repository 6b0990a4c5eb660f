#include "core/drawing.h"

#include <string.h>

// Makes the canvas large enough. Its size is a power of two, so that zooming does not allocate at
// every frame.
static bool fit_canvas(Frame *frame, Device *device, GError **error) {
    if (frame->canvas && frame->canvas->device == device &&
        frame->canvas->size >= frame->canvas_used)
        return true;
    g_clear_pointer(&frame->canvas, memory_free);
    frame->canvas = memory_new(device, (size_t)1 << g_bit_storage(frame->canvas_used), error);
    return frame->canvas != NULL;
}

static bool download_canvas(const Engine *engine, Frame *frame, GError **error) {
    g_byte_array_set_size(frame->pixels, (unsigned)frame->canvas_used);
    const Operation read = {.kind = OPERATION_READ,
                            .memory = frame->canvas,
                            .size = frame->canvas_used,
                            .host = frame->pixels->data};
    double seconds[MAX_IN_FLIGHT] = {0};
    if (read.size > 0 && !(device_submit(frame->canvas->device, &read, error) &&
                           device_finish(frame->canvas->device, seconds, error)))
        return false;
    EngineHooks *hooks = engine_context(engine)->hooks;
    if (hooks)
        hooks->slice_timed(hooks, &(Job){OPERATION_READ, &ks_canvas}, true, *seconds);
    return true;
}

static void draw_sim(KsRun *run, G_GNUC_UNUSED void *data) {
    if (run->scene->sim->draw)
        run->scene->sim->draw(run);
}

bool engine_draw(Engine *engine, Frame *frame, GError **error) {
    return engine_draw_with(engine, frame, draw_sim, NULL, error);
}

bool engine_draw_with(Engine *engine, Frame *frame, void (*draw)(KsRun *, void *), void *data,
                      GError **error) {
    Device *device = engine_buffer_set(engine)->device;
    frame->has_picture = false;
    frame->world = (World){1, 1};
    frame->canvas_used = 0;
    frame->is_animated = false;
    frame->look_at = (Camera){0};
    g_array_set_size(frame->layers, 0);
    g_array_set_size(frame->vertex_layers, 0);
    g_array_set_size(frame->mark_layers, 0);
    g_array_set_size(frame->marks, 0);
    g_array_set_size(frame->labels, 0);
    g_array_set_size(frame->cell_values, 0);
    frame->axes = (BufferAxes){0};

    KsRun run = engine_side_run(engine);
    run.scene = engine_drawn_scene(engine);
    run.observables = engine_observables(engine)->values;
    run.frame = frame;
    draw(&run, data);
    engine_set_animated(engine, frame->is_animated);
    if (!run.error)
        fit_canvas(frame, device, &run.error);
    if (!run_complete(&run, error))
        return false;

    frame->has_pixels = frame->download_from == device;
    frame->has_picture = !frame->has_pixels || download_canvas(engine, frame, error);
    return frame->has_picture;
}

Report *engine_report(Engine *engine) {
    const KsSim *sim = engine_sim(engine);
    const StepTimer *timer = engine_timer(engine);
    const Observables *observables = engine_observables(engine);
    Report *report = report_new();
    report->scene = scene_copy(engine_scene(engine));
    report->panel_scene = scene_copy(engine_scene(engine));
    report->rung = engine_rung(engine);
    report->device = *engine_device(engine);
    if (!report->device.is_gpu)
        report->gpu_advice = g_strdup(registry_gpu_advice(engine_context(engine)->registry));
    report->halt = g_strdup(engine_halt(engine));
    report->step = engine_steps(engine);
    report->finished = engine_has_finished(engine) && engine_has_ended(engine);
    report->progress = engine_progress(engine);
    report->rate = timer->mean_wall > 0 ? engine_work(engine) / timer->mean_wall : 0;
    report->is_slow = timer->mean_wall == 0 || timer->mean_wall > 1;
    report->place =
        engine_player(engine) ? engine_player(engine)->shown->place : (VideoPosition){0};
    memcpy(report->parts, timer->mean_parts, sizeof report->parts);
    report->observables = g_memdup2(observables->values, sim->observables_count * sizeof(double));
    report->is_equilibrating = observables_are_equilibrating(observables);

    KsRun run = engine_side_run(engine);
    run.observables = observables->values;
    run.report = report;
    run.history = &observables->history;
    if (sim->plot && !engine_has_failed(engine))
        sim->plot(&run);
    if (!run_complete(&run, NULL))
        g_array_set_size(report->plots, 0);
    return report;
}
