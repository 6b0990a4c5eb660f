// The functions of sim.h for parameters, messages, buffers, launches and random numbers.
#include "core/run.h"

#include "base/fault.h"

bool run_allows(KsRun *run, const void *needed, const char *call) {
    return !run->error && (needed || failure(&run->error, "the sim %s calls %s where it may not",
                                             run->scene->sim->name, call));
}

const void *ks_params(const KsRun *run) {
    return run->scene->params;
}

uint64_t ks_step(const KsRun *run) {
    return run->step;
}

double ks_nominal_gflops(const KsRun *run) {
    return run->scene->nominal_gflops;
}

bool ks_is_watched(const KsRun *run) {
    return run->scene->is_watched;
}

double ks_seconds(const KsRun *run, uint32_t timer) {
    if (run->reads_clock)
        *run->reads_clock = true;
    return run->last_time && timer <= KS_TIMERS ? run->last_time->timers[timer] : 0;
}

uint32_t ks_lanes(const KsRun *run) {
    return run->buffer_set ? device_info(run->buffer_set->device)->lanes : 0;
}

KsVideo ks_video(const KsRun *run) {
    const InputFile *input = run->scene->input;
    if (!input) // A scene gets the sample only when it starts.
        return (KsVideo){1, 1, 1, .is_sample = true};
    const VideoInfo *info = &input->video;
    const VideoPosition place = run->player ? run->player->shown->place : (VideoPosition){0};
    const double precision = 1e6; // Whole microseconds. More digits would only clutter the tables.
    return (KsVideo){info->width,
                     info->height,
                     info->pixel_aspect,
                     !input->path,
                     !info->can_seek && !info->is_still,
                     place.frame,
                     round(place.time * precision) / precision};
}

const KsStroke *ks_stroke(const KsRun *run) {
    return run->stroke && !run->stroke->ends ? run->stroke : NULL;
}

void ks_set(KsRun *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (run_allows(run, run->settings, __func__))
        g_string_append_vprintf(g_string_append_c(run->settings, ' '), format, arguments);
    va_end(arguments);
}

size_t ks_rung(const KsRun *run) {
    return run->rung ? (size_t)(run->rung - run->scene->sim->rungs) : 0;
}

double *ks_observables(KsRun *run) {
    return run->observables;
}

double run_work(KsRun *run) {
    return run->scene->sim->work ? run->scene->sim->work(run) : 1;
}

double ks_rate(KsRun *run) {
    if (run->reads_clock)
        *run->reads_clock = true;
    return run->step_seconds > 0 ? run_work(run) / run->step_seconds : NAN;
}

void ks_refuse(KsRun *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!run->error)
        run->error = g_error_new_valist(KERNELSCOPE_ERROR, STATUS_REFUSED, format, arguments);
    va_end(arguments);
}

void warning_add(char **warnings, const char *format, ...) {
    enum { MAX_LENGTH = 1000 }; // Bounds the text, in case nobody collects it.
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (*warnings && (strstr(*warnings, text) || strlen(*warnings) > MAX_LENGTH))
        return;
    g_autofree char *earlier = *warnings;
    *warnings = earlier ? g_strconcat(earlier, "\n", text, NULL) : g_steal_pointer(&text);
}

void ks_warn(KsRun *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (run_allows(run, run->warning, __func__))
        warning_add(run->warning, "%s", text);
}

void ks_halt(KsRun *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (run_allows(run, run->halt, __func__) && !*run->halt)
        *run->halt = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void ks_finish(KsRun *run) {
    if (run_allows(run, run->finished, __func__))
        *run->finished = true;
}

void ks_run_ahead(KsRun *run, uint32_t steps) {
    if (run_allows(run, run->steps_ahead, __func__))
        *run->steps_ahead = steps;
}

void ks_shape(KsRun *run, const KsBuffer *buffer, KsShape shape) {
    const KsSim *sim = run->scene->sim;
    for (size_t i = 0; i < sim->buffers_count; i++)
        if (sim->buffers[i] == buffer && run_allows(run, run->shapes, __func__))
            run->shapes[i] = shape;
}

KsShape *scene_layout(const Scene *scene, GError **error) {
    const KsSim *sim = scene->sim;
    g_autofree KsShape *shapes = g_new0(KsShape, sim->buffers_count + 1);
    KsRun run = {.scene = scene, .shapes = shapes};
    ks_shape(&run, &ks_pixels, KS_SHAPE(ks_video(&run).height, ks_video(&run).width));
    sim->layout(&run);
    for (size_t i = 0; i < sim->buffers_count; i++)
        if (shapes[i].rank == 0)
            ks_refuse(&run, "the sim %s gives '%s' no shape", sim->name, sim->buffers[i]->name);
    for (size_t i = 0; scene->loads && i < sim->buffers_count; i++)
        if (scene->loads->pdata[i] && (double)g_bytes_get_size(scene->loads->pdata[i]) !=
                                          shape_bytes(sim->buffers[i]->type, shapes[i]))
            ks_refuse(&run, "that would change the shape of '%s', which --load has fixed",
                      sim->buffers[i]->name);
    if (!run.error)
        return g_steal_pointer(&shapes);
    g_propagate_error(error, run.error);
    return NULL;
}

static Buffer *find_buffer(KsRun *run, const KsBuffer *declared) {
    Buffer *buffer = run->buffer_set ? buffer_set_find(run->buffer_set, declared) : NULL;
    if (!buffer)
        ks_refuse(run, "the sim %s uses '%s', which it has not laid out", run->scene->sim->name,
                  declared->name);
    return buffer;
}

void *ks_host(KsRun *run, const KsBuffer *buffer) {
    const Buffer *found = find_buffer(run, buffer);
    return found ? found->host : NULL;
}

void *ks_write(KsRun *run, const KsBuffer *buffer) {
    const Buffer *found = find_buffer(run, buffer);
    if (!found)
        return NULL;
    // The queue owns the memory even after a fault, so the sim can fill it without checking.
    void *data = g_malloc0(found->size);
    queue_transfer(run->queue, OPERATION_WRITE, buffer, data);
    run_allows(run, found->memory, __func__);
    return data;
}

void ks_upload(KsRun *run, const KsBuffer *buffer, const void *contents) {
    const Buffer *found = find_buffer(run, buffer);
    if (found && run_allows(run, found->memory, __func__))
        queue_upload(run->queue, buffer, contents);
}

void ks_clear(KsRun *run, const KsBuffer *buffer) {
    const Buffer *found = find_buffer(run, buffer);
    if (found && run_allows(run, found->memory, __func__))
        queue_transfer(run->queue, OPERATION_CLEAR, buffer, NULL);
}

void ks_swap(KsRun *run, const KsBuffer *a, const KsBuffer *b) {
    const Buffer *first = find_buffer(run, a);
    const Buffer *second = find_buffer(run, b);
    if (!first || !second || !run_allows(run, first->memory ? second->memory : NULL, __func__))
        return;
    if (a->type == b->type && shapes_equal(first->shape, second->shape))
        queue_swap(run->queue, a, b);
    else
        ks_refuse(run, "'%s' and '%s' cannot be swapped, as they differ in type or shape", a->name,
                  b->name);
}

static bool argument_is_usable(KsRun *run, const KsArgument *argument) {
    if (argument->size > MAX_ARGUMENT_SIZE)
        ks_refuse(run, "a kernel's argument may have at most %d bytes", MAX_ARGUMENT_SIZE);
    if (argument->type != KS_BUFFER)
        return !run->error;
    const KsBuffer *declared = *(const KsBuffer *const *)argument->value;
    if (declared == &ks_canvas)
        return run_allows(run, run->frame, "a kernel on the canvas");
    const Buffer *buffer = find_buffer(run, declared);
    return buffer && run_allows(run, buffer->memory, "a kernel on host state");
}

double dynamic_shared_size(const Signature *signature, KsGrid grid, const KsArgument *arguments) {
    double size = grid.shared_bytes;
    for (unsigned i = 0; i < signature->parameters->len; i++)
        if (g_array_index(signature->parameters, KernelParameter, i).is_local)
            size += *(const uint32_t *)arguments[i].value;
    return size;
}

bool check_shared_size(const DeviceInfo *device, const Kernel *kernel, KsGrid grid,
                       const KsArgument *arguments, GError **error) {
    const Signature *signature = kernel->signature;
    const double size = kernel->shared_size + dynamic_shared_size(signature, grid, arguments);
    if (size <= device->max_shared_size)
        return true;
    (void)refusal(
        error, "%s: kernel %s needs %s bytes of shared (local) memory in each group, and %s has %s",
        signature->place, signature->name, format_rounded(size).text, device->id,
        format_rounded(device->max_shared_size).text);
    return error_set_fault(error, fault_in_kernel(FAULT_BUILD, signature->name, signature->place));
}

void ks_launch(KsRun *run, const KsKernel *kernel, KsGrid grid, const KsArgument *arguments,
               size_t count) {
    if (!run_allows(run, run->queue, __func__))
        return;
    const Kernel *built = device_kernel(run->buffer_set->device, kernel, &run->error);
    bool ok = built && signature_accepts(built->signature, arguments, count, &run->error) &&
              check_shared_size(device_info(run->buffer_set->device), built, grid, arguments,
                                &run->error);
    uint32_t writes = 0;
    for (size_t i = 0; ok && i < count; i++) {
        ok = argument_is_usable(run, &arguments[i]);
        if (!g_array_index(built->signature->parameters, KernelParameter, i).is_const)
            writes |= (uint32_t)(arguments[i].type == KS_BUFFER) << i;
    }
    if (ok)
        queue_launch(run->queue, kernel, grid, arguments, count, writes);
}

// From its top bit down, `stream` holds the step's bits above 32, 12 bits that count the keys, and
// a byte for the kernel's draws.
KsRandom ks_random_key(KsRun *run) {
    static const uint32_t philox_key_steps[2] = {0x9E3779B9, 0xBB67AE85};
    KsRandom key = {.step = (uint32_t)run->step,
                    .stream = (uint32_t)(run->step >> 32) << 20 | run->random_stream++ << 8};
    for (uint32_t round = 0; round < KS_PHILOX_ROUNDS; round++)
        for (int half = 0; half < 2; half++)
            key.round_key[round][half] =
                (uint32_t)(run->scene->seed >> 32 * half) + round * philox_key_steps[half];
    return key;
}

KsRandom ks_next_step_key(const KsRun *run) {
    return ks_random_key(&(KsRun){.scene = run->scene, .step = run->step});
}

static void flush(KsRun *run) {
    DeviceTime time = {0};
    Memory *canvas = run->frame ? run->frame->canvas : NULL;
    while (!run->error && !queue_is_empty(run->queue))
        queue_advance(run->queue, run->buffer_set, canvas, &time, &run->error);
}

bool run_complete(KsRun *run, GError **error) {
    if (run->is_in_batch && !run->is_deferred && !queue_is_empty(run->queue))
        run_allows(run, NULL, "the device, after ks_run_ahead(),");
    if (!run->is_deferred)
        flush(run);
    g_clear_pointer(&run->downloads, g_ptr_array_unref);
    if (!run->error)
        return true;
    queue_discard(run->queue);
    g_propagate_error(error, g_steal_pointer(&run->error));
    return false;
}

typedef struct {
    Continuation continuation;
    void (*callback)(KsRun *, const void *);
    void *state;
    Scene *scene;
    const KsRung *rung;
    uint64_t step;
    uint32_t random_stream;
} LaterCall;

static void later_call_clear(void *data) {
    const LaterCall *later = data;
    g_free(later->state);
    scene_free(later->scene);
}

static bool call_later(const Continuation *continuation, Queue *queue, BufferSet *buffer_set,
                       GError **error) {
    const LaterCall *later = (const LaterCall *)continuation;
    KsRun run = {later->scene,
                 later->rung,
                 later->step,
                 later->random_stream,
                 .buffer_set = buffer_set,
                 .queue = queue,
                 .is_deferred = true};
    later->callback(&run, later->state);
    return run_complete(&run, error);
}

void run_continue_later(KsRun *run, void (*callback)(KsRun *, const void *), const void *state,
                        size_t size) {
    LaterCall *later = g_rc_box_new(LaterCall);
    *later = (LaterCall){{call_later, later_call_clear},
                         callback,
                         g_memdup2(state, size),
                         scene_copy(run->scene),
                         run->rung,
                         run->step,
                         run->random_stream};
    queue_call(run->queue, &later->continuation);
}

const void *ks_read(KsRun *run, const KsBuffer *buffer) {
    const bool awaits_canvas = run->frame && run->frame->canvas_used > 0;
    if (run_allows(run, awaits_canvas || run->is_in_batch ? NULL : run->queue, __func__) &&
        !run->is_deferred)
        flush(run);
    const Buffer *found = run->error ? NULL : find_buffer(run, buffer);
    GBytes *contents = found ? buffer_read(found, &run->error) : NULL;
    if (!contents)
        return NULL;
    if (!run->downloads)
        run->downloads = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(run->downloads, contents);
    return g_bytes_get_data(contents, NULL);
}
