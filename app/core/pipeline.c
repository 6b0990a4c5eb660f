#include "core/pipeline.h"

#include <math.h>

#include "base/system.h"
#include "core/step_batch.h"

// A run is cut into at least this many batches, so that it ends near its time limit.
enum { BATCHES_PER_RUN = 4 };

struct Pipeline {
    BufferSet *buffer_set;
    PipelineSteps steps;
    StepBatch *batches[MAX_BATCHES];
    Memory **saved; // For each buffer, a copy from the start of the run, or NULL if none is needed.
    bool may_halt;
};

Pipeline *pipeline_new(BufferSet *buffer_set, bool may_halt, PipelineSteps steps) {
    if (device_info(buffer_set->device)->is_simulator)
        return NULL;
    Pipeline *pipeline = g_new(Pipeline, 1);
    *pipeline = (Pipeline){buffer_set, steps, {0}, g_new0(Memory *, buffer_set->count), may_halt};
    bool ok = true;
    for (size_t i = 0; ok && i < MAX_BATCHES; i++)
        ok = (pipeline->batches[i] = step_batch_new(buffer_set));
    for (size_t i = 0; ok && may_halt && i < buffer_set->count; i++) {
        const Buffer *buffer = &buffer_set->buffers[i];
        const double size = (double)buffer->size;
        if (size > 0 && (buffer->declared->role == KS_STATE || buffer->declared->role == KS_INPUT))
            ok = device_check_capacity(buffer_set->device, size, size, NULL) &&
                 (pipeline->saved[i] = memory_new(buffer_set->device, buffer->size, NULL));
    }
    if (!ok)
        g_clear_pointer(&pipeline, pipeline_free);
    return pipeline;
}

void pipeline_free(Pipeline *pipeline) {
    for (size_t i = 0; i < MAX_BATCHES; i++)
        g_clear_pointer(&pipeline->batches[i], step_batch_free);
    for (size_t i = 0; i < pipeline->buffer_set->count; i++)
        g_clear_pointer(&pipeline->saved[i], memory_free);
    g_free(pipeline->saved);
    g_free(pipeline);
}

// Copies the state to `saved`, or with `restores`, back from there.
static bool copy_state(const Pipeline *pipeline, bool restores, GError **error) {
    Device *device = pipeline->buffer_set->device;
    bool ok = true;
    for (size_t i = 0, in_flight = 0; ok && i < pipeline->buffer_set->count; i++) {
        const Memory *sides[] = {pipeline->saved[i], pipeline->buffer_set->buffers[i].memory};
        if (sides[0])
            ok = device_submit(device,
                               &(Operation){OPERATION_COPY, .memory = sides[restores],
                                            .source = sides[!restores], .size = sides[0]->size},
                               error) &&
                 (++in_flight % MAX_IN_FLIGHT != 0 || device_finish(device, NULL, error));
    }
    return device_finish(device, NULL, ok ? error : NULL) && ok;
}

static bool upload_results(const BufferSet *buffer_set, GError **error) {
    for (size_t i = 0; i < buffer_set->count; i++) {
        const Buffer *buffer = &buffer_set->buffers[i];
        if (buffer->declared->role == KS_RESULT &&
            !memory_transfer(OPERATION_WRITE, buffer->memory, buffer->host, buffer->size, error))
            return false;
    }
    return true;
}

// A run while it is under way.
typedef struct {
    Pipeline *pipeline;
    PipelineRun limits;
    bool is_replay; // The host has been through these steps' results already.
    StepOutcome outcome;
    uint64_t queued, done; // As numbers of steps since the sim's start.
    size_t batches_submitted, batches_done;
    double start_time;
    double reported_seconds;              // The wall time of the batches that are done.
    StepTime dropped;                     // The time of the steps in those that did not count.
    double queueing_seconds[MAX_BATCHES]; // The host's time for making each batch.
    double delivery_seconds;              // The host's time for reading the last batch's results.
} Progress;

// Returns how many steps the next batch may have. The sim's limit is shared between the batches.
static uint64_t steps_allowed(const Progress *progress) {
    const PipelineSteps *steps = &progress->pipeline->steps;
    const uint64_t ahead = progress->is_replay ? UINT32_MAX : steps->steps_ahead(steps->engine);
    const uint64_t end = MIN(progress->limits.end, progress->done + ahead);
    return end > progress->queued ? MIN(end - progress->queued, MAX(ahead / MAX_BATCHES, 1)) : 0;
}

static bool wants_batch(const Progress *progress) {
    const PipelineRun *limits = &progress->limits;
    const double seconds_ahead = (double)(progress->queued - progress->done) * limits->step_seconds;
    return progress->outcome == STEP_GOES_ON && steps_allowed(progress) > 0 &&
           (progress->is_replay || now() - progress->start_time + seconds_ahead < limits->seconds);
}

// Batches are a power of two long where they can be, so that few different graphs are needed.
static bool submit_batch(Progress *progress, GError **error) {
    const double start = now();
    const PipelineSteps *steps = &progress->pipeline->steps;
    PipelineRun *limits = &progress->limits;
    const size_t index = progress->batches_submitted % MAX_BATCHES;
    StepBatch *batch = progress->pipeline->batches[index];
    const double length =
        fmin((double)steps_allowed(progress),
             exp2(floor(log2(fmax(1, limits->seconds / BATCHES_PER_RUN / limits->step_seconds)))));
    step_batch_begin(batch);
    while (progress->queued < limits->end && (double)step_batch_count(batch) < length &&
           step_batch_has_room(batch)) {
        // A step that the sim refuses is left for the engine, which reports it at its exact number.
        if (steps->queue_step(steps->engine, progress->queued, step_batch_queue(batch), NULL) &&
            step_batch_add(batch))
            progress->queued++;
        else
            limits->end = progress->queued;
    }
    if (step_batch_count(batch) == 0)
        return true;
    if (!step_batch_submit(batch, error))
        return false;
    progress->batches_submitted++;
    progress->queueing_seconds[index] = now() - start;
    return true;
}

// The host and the device work side by side, so a batch takes as long as the slower of the two
// needs for it. The last one is also charged with the time in which either has waited.
static double wall_seconds(const Progress *progress, size_t index) {
    const bool is_last =
        progress->batches_done == progress->batches_submitted && !wants_batch(progress);
    const double seconds = fmax(step_batch_seconds(progress->pipeline->batches[index]),
                                progress->queueing_seconds[index] + progress->delivery_seconds);
    return is_last ? fmax(seconds, now() - progress->start_time - progress->reported_seconds)
                   : seconds;
}

// Waits for the oldest batch, and gives each step's results to the sim, unless the run has stopped.
static bool finish_batch(Progress *progress, GError **error) {
    const PipelineSteps *steps = &progress->pipeline->steps;
    const size_t index = progress->batches_done++ % MAX_BATCHES;
    StepBatch *batch = progress->pipeline->batches[index];
    if (!step_batch_wait(batch, error))
        return false;
    const double start = now();
    const size_t count = step_batch_count(batch);
    const double wall = wall_seconds(progress, index);
    progress->reported_seconds += wall;
    for (size_t i = 0; i < count; i++) {
        const StepTime time = {step_batch_time(batch, i), wall / (double)count,
                               .is_from_batch = true};
        if (progress->outcome != STEP_GOES_ON) {
            step_time_add(&progress->dropped, &time);
            continue;
        }
        progress->done++;
        if (progress->is_replay)
            continue;
        step_batch_deliver(batch, i);
        progress->outcome = steps->end_step(steps->engine, &time, error);
    }
    progress->delivery_seconds = now() - start;
    return progress->outcome != STEP_FAILED;
}

static Progress take_steps(Pipeline *pipeline, PipelineRun run, bool is_replay, GError **error) {
    Progress progress = {pipeline,  run,       is_replay,          STEP_GOES_ON,
                         run.first, run.first, .start_time = now()};
    for (;;) {
        const size_t in_flight = progress.batches_submitted - progress.batches_done;
        const bool submits = in_flight < MAX_BATCHES && wants_batch(&progress);
        if (!submits && in_flight == 0)
            return progress;
        GError **first_error = progress.outcome == STEP_FAILED ? NULL : error;
        if (!(submits ? submit_batch(&progress, first_error)
                      : finish_batch(&progress, first_error)))
            progress.outcome = STEP_FAILED;
    }
}

// A halt is found only after the device has gone past it. The steps up to it are then taken again,
// from the state that was saved, which gives the same bits.
bool pipeline_run(Pipeline *pipeline, PipelineRun run, StepTime *dropped, GError **error) {
    if (pipeline->may_halt && !copy_state(pipeline, false, error))
        return false;
    const Progress progress = take_steps(pipeline, run, false, error);
    if (progress.outcome == STEP_FAILED || progress.outcome == STEP_GOES_ON)
        return progress.outcome == STEP_GOES_ON;
    *dropped = progress.dropped;
    dropped->wall += fmax(0, now() - progress.start_time - progress.reported_seconds);
    run.end = progress.done;
    if (progress.outcome == STEP_HALTED && progress.queued > progress.done &&
        !(copy_state(pipeline, true, error) &&
          take_steps(pipeline, run, true, error).outcome != STEP_FAILED))
        return false;
    return upload_results(pipeline->buffer_set, error);
}
