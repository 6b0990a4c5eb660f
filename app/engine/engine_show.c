// What an engine shows of its sim: pictures, reports and output files.
#include <string.h>

#include "engine/engine.h"
#include "io/file.h"
#include "io/protected.h"

// Grows in large strides, so that zooming does not allocate at every frame.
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
    if (engine->watcher)
        engine->watcher->timed(engine->watcher, &(Job){OPERATION_READ, &ks_canvas}, true, *seconds);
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
    Device *device = engine->workspace->device;
    frame->has_picture = false;
    frame->world = (World){1, 1};
    frame->canvas_used = 0;
    frame->look_at = (Camera){0};
    g_array_set_size(frame->layers, 0);
    g_array_set_size(frame->glows, 0);
    g_array_set_size(frame->mark_layers, 0);
    g_array_set_size(frame->marks, 0);
    g_array_set_size(frame->labels, 0);

    KsRun run = engine_side_run(engine);
    run.scene = engine->scene; // A change of view need not wait for the end of a slow step.
    run.observables = engine->observables;
    run.frame = frame;
    draw(&run, data);
    if (!run.error)
        fit_canvas(frame, device, &run.error);
    if (!run_complete(&run, error))
        return false;

    frame->has_pixels = frame->download_from == device;
    frame->has_picture = !frame->has_pixels || download_canvas(engine, frame, error);
    return frame->has_picture;
}

void step_time_add(StepTime *sum, const StepTime *time) {
    sum->device.kernel += time->device.kernel;
    sum->device.transfer += time->device.transfer;
    sum->device.upload += time->device.upload;
    sum->device.download += time->device.download;
    sum->wall += time->wall;
    sum->decode += time->decode;
}

double engine_work(Engine *engine) {
    KsRun run = engine_side_run(engine);
    return run_work(&run);
}

Report *engine_report(Engine *engine) {
    const KsSim *sim = engine->scene->sim;
    Report *report = report_new();
    report->scene = scene_copy(engine->scene);
    report->knobs = scene_copy(engine->scene);
    report->rung = engine->rung;
    report->device = *engine_device(engine);
    if (!report->device.is_gpu)
        report->gpu_advice = g_strdup(catalog_gpu_advice(engine->catalog));
    report->halt = g_strdup(engine->halt);
    report->step = engine->step;
    report->finished = engine->finished && engine_has_ended(engine);
    report->progress = queue_progress(engine->step_queue);
    report->rate = engine->pace > 0 ? engine_work(engine) / engine->pace : 0;
    report->is_slow = engine->pace == 0 || engine->pace > 1;
    report->place = engine->player ? engine->player->shown->place : (VideoPlace){0};
    memcpy(report->parts, engine->parts, sizeof report->parts);
    report->observables = g_memdup2(engine->observables, sim->observables_count * sizeof(double));
    report->is_equilibrating = engine_is_equilibrating(engine);

    KsRun run = engine_side_run(engine);
    run.observables = engine->observables;
    run.report = report;
    run.history = &engine->history;
    if (sim->plot && !engine->failed)
        sim->plot(&run);
    if (!run_complete(&run, NULL))
        g_array_set_size(report->plots, 0);
    return report;
}

const KsOutput *output_find(const KsSim *sim, const char *path, GError **error) {
    for (size_t i = 0; i < sim->outputs_count; i++)
        if (has_extension(path, sim->outputs[i].extension))
            return &sim->outputs[i];
    if (sim->outputs_count == 0) {
        (void)refusal(error, "%s has no output; --dump BUFFER=FILE.npy writes a buffer", sim->name);
        return NULL;
    }
    g_autofree char *valid = names_join(NAMES(sim->outputs, sim->outputs_count));
    (void)refusal(error, "%s cannot write '%s'; end the name with one of: %s", sim->name, path,
                  valid);
    return NULL;
}

char *engine_output_row(Engine *engine, const KsOutput *output, bool is_header, GError **error) {
    g_autoptr(GString) row = g_string_new(NULL);
    KsRun run = engine_side_run(engine);
    run.row = row;
    run.is_header = is_header;
    output->row(&run);
    return run_complete(&run, error) ? g_strndup(row->str, MAX(row->len, 1) - 1) : NULL;
}

bool engine_write_output(Engine *engine, const char *path, GError **error) {
    const KsOutput *output = output_find(engine->scene->sim, path, error);
    if (!output || !engine_reach_step_end(engine, error))
        return false;
    const Scene *scene = engine->scene;
    const bool is_update = scene_input_is_updated_by(scene, path);
    if (!is_update && is_protected(path))
        return refuse_stale_update(path, error);
    g_autoptr(GBytes) old =
        is_update ? input_file_read_again(scene->sim, scene->input, error) : NULL;
    if (is_update && !old)
        return false;
    G_GNUC_UNUSED g_autoptr(UpdatePermit) permit = update_permit_new(path);
    g_autoptr(GString) printed = g_string_new(NULL);
    KsRun run = engine_side_run(engine);
    run.output_path = path;
    run.updated = old;
    run.printed = printed;
    output->write(&run);
    return run_complete(&run, error) &&
           (printed->len == 0 || file_write_text(path, printed->str, error));
}
