#include "core/step_batch.h"

#include <string.h>

enum { MAX_STEPS = 128, MAX_RESULT_BYTES = 512 << 10 };

// Operations that are timed together. The spans of a timer never cross from one step to the next.
typedef struct {
    bool is_transfer; // It clears or reads the slots.
    uint32_t timer;
} Span;

struct StepBatch {
    BufferSet *buffer_set;
    size_t capacity, slot_size;
    size_t *offsets; // Where each of the sim's result buffers is in a slot.
    Memory *slots;   // NULL if the sim has no results.
    Memory **parts;  // [step][buffer]: a result buffer's place in `slots`, or else NULL.
    char *results;   // The host's copy of `slots`.

    Queue *queue;
    size_t steps, jobs_added, last_step_jobs;
    size_t operation_count, span_count;
    Operation operations[MAX_BATCH_OPERATIONS];
    Span spans[MAX_BATCH_OPERATIONS];
    size_t first_span[MAX_STEPS + 1]; // The first that starts in each step, or after the last.

    double span_seconds[MAX_BATCH_OPERATIONS];
    double untimed_seconds, transfer_seconds;
};

static bool is_result(const Buffer *buffer) {
    return buffer->declared->role == KS_RESULT && buffer->size > 0;
}

static bool allocate_slots(StepBatch *batch) {
    const BufferSet *set = batch->buffer_set;
    batch->results = g_malloc(batch->capacity * batch->slot_size);
    batch->slots = memory_new(set->device, batch->capacity * batch->slot_size, NULL);
    bool ok = batch->slots != NULL;
    for (size_t step = 0; step < batch->capacity; step++) {
        for (size_t i = 0; ok && i < set->count; i++) {
            Memory **part = &batch->parts[step * set->count + i];
            if (is_result(&set->buffers[i]))
                ok = (*part =
                          memory_part_new(batch->slots, step * batch->slot_size + batch->offsets[i],
                                          set->buffers[i].size, NULL));
        }
    }
    return ok;
}

StepBatch *step_batch_new(BufferSet *buffer_set) {
    const size_t alignment = device_info(buffer_set->device)->alignment;
    StepBatch *batch = g_new0(StepBatch, 1);
    batch->buffer_set = buffer_set;
    batch->queue = queue_new((QueueOptions){0});
    batch->offsets = g_new0(size_t, buffer_set->count);
    for (size_t i = 0; i < buffer_set->count; i++) {
        batch->offsets[i] = batch->slot_size;
        if (is_result(&buffer_set->buffers[i]))
            batch->slot_size += ((buffer_set->buffers[i].size - 1) / alignment + 1) * alignment;
    }
    batch->capacity = MIN(MAX_STEPS, MAX_RESULT_BYTES / MAX(batch->slot_size, 1));
    batch->parts = g_new0(Memory *, batch->capacity * buffer_set->count);
    if (batch->capacity < 2 || (batch->slot_size > 0 && !allocate_slots(batch)))
        g_clear_pointer(&batch, step_batch_free);
    return batch;
}

void step_batch_free(StepBatch *batch) {
    for (size_t i = 0; i < batch->capacity * batch->buffer_set->count; i++)
        g_clear_pointer(&batch->parts[i], memory_part_free);
    g_clear_pointer(&batch->slots, memory_free);
    queue_free(batch->queue);
    g_free(batch->parts);
    g_free(batch->offsets);
    g_free(batch->results);
    g_free(batch);
}

static void append(StepBatch *batch, const Operation *operation, Span span) {
    const Span *last = batch->span_count > 0 ? &batch->spans[batch->span_count - 1] : NULL;
    const bool is_in_earlier_step = batch->span_count == batch->first_span[batch->steps];
    Operation *appended = &batch->operations[batch->operation_count++];
    *appended = *operation;
    appended->starts_span = !last || last->is_transfer != span.is_transfer ||
                            last->timer != span.timer || (span.timer > 0 && is_in_earlier_step);
    if (appended->starts_span)
        batch->spans[batch->span_count++] = span;
}

void step_batch_begin(StepBatch *batch) {
    queue_discard(batch->queue);
    batch->steps = batch->jobs_added = batch->last_step_jobs = 0;
    batch->operation_count = batch->span_count = 0;
    if (batch->slots) // Its size is known once the batch is full.
        append(batch, &(Operation){OPERATION_CLEAR, .memory = batch->slots}, (Span){true});
    batch->first_span[0] = batch->span_count;
}

// One operation is kept for reading the slots.
static bool has_room_for(const StepBatch *batch, size_t jobs) {
    return batch->steps < batch->capacity && batch->operation_count + jobs < MAX_BATCH_OPERATIONS;
}

bool step_batch_has_room(const StepBatch *batch) {
    return has_room_for(batch, batch->last_step_jobs);
}

Queue *step_batch_queue(StepBatch *batch) {
    return batch->queue;
}

size_t step_batch_count(const StepBatch *batch) {
    return batch->steps;
}

static KsItems whole_grid(const Job *job, const Kernel *kernel) {
    KsItems items = {0};
    memcpy(items.group, job->grid.group, sizeof items.group);
    fit_group(items.group, kernel->max_group_size);
    for (int axis = 0; axis < 3; axis++) {
        items.end[axis] = job->grid.size[axis];
        items.groups[axis] = (items.end[axis] - 1) / items.group[axis] + 1;
    }
    return items;
}

static bool can_batch(Device *device, const Job *job) {
    if (job->kind == OPERATION_SWAP)
        return job->buffer->role != KS_RESULT && job->other->role != KS_RESULT;
    if (job->kind != OPERATION_LAUNCH)
        return job->kind == OPERATION_CLEAR || job->kind == OPERATION_WRITE;
    const Kernel *kernel = device_kernel(device, &job->kernel, NULL);
    if (!kernel || !device_can_batch(device, kernel))
        return false;
    // A batch cannot be sliced, so a launch that may be long is left for a single step.
    if (kernel->seconds_per_item == 0 || kernel->last_seconds > SLICE_SECONDS / 2)
        return false;
    const KsItems items = whole_grid(job, kernel);
    return items.groups[0] <= INT32_MAX && MAX(items.groups[1], items.groups[2]) <= MAX_GROUPS;
}

// Exchanges the memory of the result buffers with the next step's slot. A second call undoes that.
static void swap_with_slot(StepBatch *batch) {
    Memory **parts = &batch->parts[batch->steps * batch->buffer_set->count];
    for (size_t i = 0; i < batch->buffer_set->count; i++) {
        Memory *part = parts[i];
        if (part) {
            parts[i] = batch->buffer_set->buffers[i].memory;
            batch->buffer_set->buffers[i].memory = part;
        }
    }
}

static void append_job(StepBatch *batch, const Job *job) {
    BufferSet *set = batch->buffer_set;
    const Kernel *kernel =
        job->kind == OPERATION_LAUNCH ? device_kernel(set->device, &job->kernel, NULL) : NULL;
    const Operation operation =
        kernel ? job_bind_launch(job, kernel, whole_grid(job, kernel), set, NULL)
               : job_bind_transfer(job, set);
    if (kernel || operation.size > 0)
        append(batch, &operation, (Span){.timer = job->grid.timer});
}

bool step_batch_add(StepBatch *batch) {
    size_t jobs = 0;
    bool has_launch = false;
    for (const Job *job; (job = queue_job(batch->queue, batch->jobs_added + jobs)); jobs++) {
        if (!can_batch(batch->buffer_set->device, job))
            return false;
        has_launch |= job->kind == OPERATION_LAUNCH;
    }
    if (!has_launch || !has_room_for(batch, jobs))
        return false;
    swap_with_slot(batch);
    for (size_t i = 0; i < jobs; i++)
        append_job(batch, queue_job(batch->queue, batch->jobs_added++));
    swap_with_slot(batch);
    batch->last_step_jobs = jobs;
    batch->first_span[++batch->steps] = batch->span_count;
    return true;
}

bool step_batch_submit(StepBatch *batch, GError **error) {
    if (batch->slots) {
        const size_t size = batch->operations[0].size = batch->steps * batch->slot_size;
        append(batch,
               &(Operation){OPERATION_READ, .memory = batch->slots, .size = size,
                            .host = batch->results},
               (Span){true});
    }
    return device_submit_batch(batch->buffer_set->device, batch->operations, batch->operation_count,
                               error);
}

bool step_batch_wait(StepBatch *batch, GError **error) {
    if (!device_wait_batch(batch->buffer_set->device, batch->span_seconds, error))
        return false;
    batch->untimed_seconds = batch->transfer_seconds = 0;
    for (size_t i = 0; i < batch->span_count; i++) {
        if (batch->spans[i].is_transfer)
            batch->transfer_seconds += batch->span_seconds[i];
        else if (batch->spans[i].timer == 0)
            batch->untimed_seconds += batch->span_seconds[i];
    }
    return true;
}

double step_batch_seconds(const StepBatch *batch) {
    double seconds = 0;
    for (size_t i = 0; i < batch->span_count; i++)
        seconds += batch->span_seconds[i];
    return seconds;
}

void step_batch_deliver(const StepBatch *batch, size_t step) {
    for (size_t i = 0; i < batch->buffer_set->count; i++) {
        const Buffer *buffer = &batch->buffer_set->buffers[i];
        if (is_result(buffer))
            memcpy(buffer->host, batch->results + step * batch->slot_size + batch->offsets[i],
                   buffer->size);
    }
}

DeviceTime step_batch_time(const StepBatch *batch, size_t step) {
    DeviceTime time = {.kernel = batch->untimed_seconds / (double)batch->steps,
                       .transfer = batch->transfer_seconds / (double)batch->steps};
    time.timers[0] = time.kernel;
    for (size_t i = batch->first_span[step]; i < batch->first_span[step + 1]; i++) {
        const double seconds = batch->spans[i].timer > 0 ? batch->span_seconds[i] : 0;
        time.timers[batch->spans[i].timer] += seconds;
        time.kernel += seconds;
    }
    return time;
}
