#include "core/job_queue.h"

#include <math.h>
#include <string.h>

enum {
    FIRST_SLICE_ITEMS = 1 << 16, // For a kernel that has not been timed yet.
    FIRST_SIMT_SLICE_ITEMS = 1 << 10,
    DEFAULT_EFFORT = 256,    // With a greater effort, the first slice has fewer items.
    MIN_ITEMS_PER_LANE = 16, // A smaller slice would take as long, with the GPU partly idle.
};

struct Queue {
    QueueOptions options;
    GArray *jobs;
    uint64_t removed;      // The finished jobs that are no longer in the array.
    size_t next;           // The index of the job that is next or under way.
    uint32_t cursor[3];    // The first item that the next job has not done.
    uint32_t last_end[3];  // Where that job's last slice ended.
    bool needs_after_hook; // The hooks' `before_job` has been called for that job.
};

static void job_clear(void *data) {
    const Job *job = data;
    g_free(job->data);
    if (job->continuation)
        g_rc_box_release_full(job->continuation, job->continuation->clear);
}

Queue *queue_new(QueueOptions options) {
    Queue *queue = g_new0(Queue, 1);
    queue->options = options;
    queue->jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    g_array_set_clear_func(queue->jobs, job_clear);
    return queue;
}

void queue_free(Queue *queue) {
    g_array_unref(queue->jobs);
    g_free(queue);
}

void queue_discard(Queue *queue) {
    *queue = (Queue){queue->options, g_array_set_size(queue->jobs, 0), queue_jobs_done(queue)};
}

void queue_skip(Queue *queue) {
    if (++queue->next == queue->jobs->len)
        queue_discard(queue);
}

uint64_t queue_jobs_done(const Queue *queue) {
    return queue->removed + queue->next;
}

bool queue_is_empty(const Queue *queue) {
    return queue->jobs->len == 0;
}

const Job *queue_job(const Queue *queue, size_t index) {
    index += queue->next;
    return index < queue->jobs->len ? &g_array_index(queue->jobs, Job, index) : NULL;
}

double queue_progress(const Queue *queue) {
    double all = 0;
    double done = 0;
    for (size_t i = 0; i < queue->jobs->len; i++) {
        const KsGrid *grid = &g_array_index(queue->jobs, Job, i).grid;
        const uint32_t *size = grid->size;
        const uint32_t *at = queue->cursor;
        if (i == queue->next)
            done = all + (((double)at[2] * size[1] + at[1]) * size[0] + at[0]) * grid->effort;
        all += (double)size[0] * size[1] * size[2] * grid->effort;
    }
    return all > 0 ? done / all : 0;
}

void queue_launch(Queue *queue, const KsKernel *kernel, KsGrid grid, const KsArgument *arguments,
                  size_t count, uint32_t writes) {
    if (grid.size[0] == 0)
        return;
    Job job = {
        .kind = OPERATION_LAUNCH, .kernel = *kernel, .argument_count = count, .writes = writes};
    for (int axis = 0; axis < 3; axis++) {
        job.grid.size[axis] = MAX(grid.size[axis], 1);
        job.grid.group[axis] = MAX(grid.group[axis], 1);
    }
    job.grid.effort = MAX(grid.effort, 1);
    job.grid.shared_bytes = grid.shared_bytes;
    job.grid.groups_stay_whole = grid.groups_stay_whole;
    job.grid.timer = grid.timer <= CHECK_TIMER ? grid.timer : 0;
    job.data = g_malloc0(count * MAX_ARGUMENT_SIZE);
    for (size_t i = 0; i < count; i++) {
        job.arguments[i] = arguments[i];
        job.arguments[i].value =
            memcpy((char *)job.data + i * MAX_ARGUMENT_SIZE, arguments[i].value, arguments[i].size);
    }
    g_array_append_val(queue->jobs, job);
}

void queue_mark_faulted(Queue *queue) {
    g_array_index(queue->jobs, Job, queue->jobs->len - 1).has_faulted = true;
}

void queue_transfer(Queue *queue, OperationKind kind, const KsBuffer *buffer, void *data) {
    const Job job = {.kind = kind, .buffer = buffer, .data = data};
    g_array_append_val(queue->jobs, job);
}

void queue_upload(Queue *queue, const KsBuffer *buffer, const void *borrowed) {
    const Job job = {.kind = OPERATION_WRITE, .buffer = buffer, .borrowed = borrowed};
    g_array_append_val(queue->jobs, job);
}

void queue_swap(Queue *queue, const KsBuffer *buffer, const KsBuffer *other) {
    const Job job = {.kind = OPERATION_SWAP, .buffer = buffer, .other = other};
    g_array_append_val(queue->jobs, job);
}

void queue_call(Queue *queue, Continuation *continuation) {
    const Job job = {.kind = OPERATION_CALL, .continuation = continuation};
    g_array_append_val(queue->jobs, job);
}

void queue_copy_job(Queue *queue, const Job *job, BufferSet *buffer_set) {
    if (job->kind == OPERATION_LAUNCH) {
        queue_launch(queue, &job->kernel, job->grid, job->arguments, job->argument_count,
                     job->writes);
        return;
    }
    Job copy = {job->kind, job->buffer, job->other};
    const void *uploaded = job->borrowed ? job->borrowed : job->data;
    if (uploaded)
        copy.data = g_memdup2(uploaded, buffer_set_find(buffer_set, job->buffer)->size);
    if (job->continuation)
        copy.continuation = g_rc_box_acquire(job->continuation);
    g_array_append_val(queue->jobs, copy);
}

static bool queue_uses(const Queue *queue, const KsBuffer *buffer) {
    const Job *job = NULL;
    for (size_t i = 0; (job = queue_job(queue, i)); i++)
        for (size_t argument = 0; argument < job->argument_count; argument++)
            if (job_buffer(job, argument) == buffer)
                return true;
    return false;
}

GArray *queue_copy_auxiliary(const Queue *queue, const BufferSet *buffer_set, GError **error) {
    g_autoptr(GArray) copies = auxiliary_copies_new();
    for (unsigned i = 0; i < buffer_set->auxiliary->len; i++) {
        const Buffer *buffer = buffer_set->auxiliary->pdata[i];
        if (!queue_uses(queue, buffer->declared))
            continue;
        const AuxiliaryCopy copy = {buffer->declared, buffer->shape, buffer_read(buffer, error)};
        if (!copy.contents)
            return NULL;
        g_array_append_val(copies, copy);
    }
    return g_steal_pointer(&copies);
}

// Replaces the next job, which is a call, by the jobs that it queues.
static bool run_call(Queue *queue, BufferSet *buffer_set, GError **error) {
    const Continuation *continuation = queue_job(queue, 0)->continuation;
    g_autoptr(Queue) added = queue_new((QueueOptions){0});
    if (!continuation->call(continuation, added, buffer_set, error))
        return false;
    queue->removed += queue->next + 1;
    g_array_remove_range(queue->jobs, 0, (unsigned)queue->next + 1);
    queue->next = 0;
    size_t count = 0;
    g_autofree Job *jobs = g_array_steal(added->jobs, &count);
    g_array_prepend_vals(queue->jobs, jobs, (unsigned)count);
    return true;
}

// Returns the next box of whole groups with about `budget` items: some planes, or some rows of one
// plane, or a part of one row.
static KsItems next_slice(const Queue *queue, KsGrid grid, double budget) {
    KsItems slice;
    double items = (double)grid.group[0] * grid.group[1] * grid.group[2];
    bool may_grow = true;
    bool resumes = false; // The rest of a row or a plane must be as thick as its beginning was.
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t size = grid.size[axis];
        const uint32_t group = grid.group[axis];
        const uint32_t first = queue->cursor[axis];
        const uint32_t left = (size - first - 1) / group + 1;
        const double allowed = fmin(budget / items, axis == 0 ? INT32_MAX : MAX_GROUPS);
        const uint32_t groups = may_grow ? (uint32_t)CLAMP(allowed, 1, left) : 1;
        slice.group[axis] = group;
        slice.groups[axis] = (size - 1) / group + 1;
        slice.first[axis] = first;
        slice.end[axis] = resumes          ? queue->last_end[axis]
                          : groups == left ? size
                                           : first + groups * group;
        may_grow &= groups == slice.groups[axis];
        resumes |= first != 0;
        items *= groups;
    }
    return slice;
}

static double items_in(const KsItems *slice) {
    double items = 1;
    for (int axis = 0; axis < 3; axis++)
        items *= slice->end[axis] - slice->first[axis];
    return items;
}

static void move_cursor_past(Queue *queue, const Job *job, const KsItems *slice) {
    memcpy(queue->last_end, slice->end, sizeof slice->end);
    for (int axis = 0; axis < 3; axis++) {
        queue->cursor[axis] = slice->end[axis] % job->grid.size[axis];
        if (queue->cursor[axis] != 0)
            return;
    }
    queue->next++;
}

typedef struct {
    const Job *job;
    Kernel *kernel; // NULL for a transfer.
    double effort;
    bool is_first; // This is the first slice of its job.
} Submitted;

// What is submitted between two waits for the device.
typedef struct {
    BufferSet *buffer_set;
    Memory *canvas;
    size_t count;
    double expected_seconds;
    Submitted submitted[MAX_IN_FLIGHT];
} Submission;

static bool is_between_jobs(const Queue *queue) {
    return (queue->cursor[0] | queue->cursor[1] | queue->cursor[2]) == 0;
}

static bool submit_slice(Queue *queue, Job *job, Submission *submission, GError **error) {
    Device *device = submission->buffer_set->device;
    Kernel *kernel = (queue->options.reverses ? device_reversed_kernel
                                              : device_kernel)(device, &job->kernel, error);
    if (!kernel)
        return false;
    if (device_has_other_user_kernel(device, kernel)) {
        submission->expected_seconds = INFINITY;
        return true;
    }
    fit_group(job->grid.group, kernel->max_group_size);
    const double effort = job->grid.effort;
    const double cost = kernel->seconds_per_item * effort;
    const double first_items =
        device_info(device)->is_simt ? FIRST_SIMT_SLICE_ITEMS : FIRST_SLICE_ITEMS;
    const double budget =
        fmax(cost > 0 ? SLICE_SECONDS / cost : first_items * fmin(1, DEFAULT_EFFORT / effort),
             MIN_ITEMS_PER_LANE * device_info(device)->lanes);
    const Operation operation = job_bind_launch(
        job, kernel, next_slice(queue, job->grid, kernel->can_slice ? budget : INFINITY),
        submission->buffer_set, submission->canvas);
    if (!device_submit(device, &operation, error))
        return false;
    const double items = items_in(&operation.items);
    submission->submitted[submission->count++] =
        (Submitted){job, kernel, items * effort, is_between_jobs(queue)};
    submission->expected_seconds += cost > 0 ? cost * items : SLICE_SECONDS;
    move_cursor_past(queue, job, &operation.items);
    return true;
}

static bool submit_transfer(Queue *queue, const Job *job, Submission *submission, GError **error) {
    const Operation operation = job_bind_transfer(job, submission->buffer_set);
    queue->next++;
    if (operation.size == 0)
        return true;
    submission->submitted[submission->count++] = (Submitted){job, .is_first = true};
    return device_submit(submission->buffer_set->device, &operation, error);
}

static void record_time(const Queue *queue, const Submitted *done, double seconds,
                        DeviceTime *time) {
    EngineHooks *hooks = queue->options.hooks;
    if (hooks)
        hooks->slice_timed(hooks, done->job, done->is_first, seconds);
    if (done->kernel) {
        // A clock that did not tick must not make a kernel look untimed, or free.
        done->kernel->seconds_per_item = fmax(seconds, 1e-7) / done->effort;
        done->kernel->last_seconds = seconds;
        time->kernel += seconds;
        time->timers[done->job->grid.timer] += seconds;
    } else {
        time->transfer += seconds;
        time->upload += done->job->kind == OPERATION_WRITE ? seconds : 0;
        time->download += done->job->kind == OPERATION_READ ? seconds : 0;
    }
}

// Submits about one slice of work, from the jobs before index `end`, and waits for it.
static bool submit_and_wait(Queue *queue, Submission *submission, size_t end, DeviceTime *time,
                            GError **error) {
    bool ok = true;
    while (ok && queue->next < end && submission->count < MAX_IN_FLIGHT &&
           submission->expected_seconds < SLICE_SECONDS / 2 && !queue_job(queue, 0)->continuation) {
        Job *job = &g_array_index(queue->jobs, Job, queue->next);
        ok = job->kind == OPERATION_LAUNCH ? submit_slice(queue, job, submission, error)
                                           : submit_transfer(queue, job, submission, error);
    }
    double seconds[MAX_IN_FLIGHT];
    ok = device_finish(submission->buffer_set->device, seconds, ok ? error : NULL) && ok;
    for (size_t i = 0; ok && i < submission->count; i++)
        record_time(queue, &submission->submitted[i], seconds[i], time);
    return ok;
}

bool queue_advance(Queue *queue, BufferSet *buffer_set, Memory *canvas, DeviceTime *time,
                   GError **error) {
    const QueueOptions options = queue->options;
    const Job *job = queue_job(queue, 0);
    if (!job)
        return true;
    if (job->continuation) {
        const bool has_called = run_call(queue, buffer_set, error);
        if (!has_called)
            queue_discard(queue);
        return has_called;
    }
    const bool calls_hooks = options.hooks && options.hooks->wants_single_jobs(options.hooks);
    bool ok = true;
    bool skips = false;
    if (calls_hooks && is_between_jobs(queue)) {
        queue->needs_after_hook = true;
        ok = options.hooks->before_job(options.hooks, options.engine, job, options.is_side_job,
                                       error);
        skips = ok && options.hooks->skips_job(options.hooks);
    }
    const size_t end = options.one_job_at_a_time || calls_hooks || queue->needs_after_hook
                           ? queue->next + 1
                           : queue->jobs->len;
    queue->next += skips;
    ok = ok && submit_and_wait(queue, &(Submission){buffer_set, canvas}, end, time, error);
    if (ok && options.hooks && queue->needs_after_hook && queue->next == end) {
        queue->needs_after_hook = false;
        ok = options.hooks->after_job(options.hooks, options.engine, job, options.is_side_job,
                                      error);
    }
    if (!ok || queue->next == queue->jobs->len)
        queue_discard(queue);
    return ok;
}

bool queue_drain(Queue *queue, BufferSet *buffer_set, GError **error) {
    DeviceTime unused = {0};
    bool ok = true;
    while (ok && !queue_is_empty(queue))
        ok = queue_advance(queue, buffer_set, NULL, &unused, error);
    return ok;
}
