#include "debug/replay.h"

#include <string.h>

#include "debug/guard_zones.h"

typedef struct {
    BufferSet *buffer_set;
    Queue *queue;
} Side;

static void side_clear(Side *side) {
    g_clear_pointer(&side->buffer_set, buffer_set_free);
    g_clear_pointer(&side->queue, queue_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static bool side_open(Side *side, Device *device, const Replay *replay, Engine *engine) {
    side->queue = queue_new((QueueOptions){.one_job_at_a_time = true});
    side->buffer_set = buffer_set_like(device, engine_sim(engine), engine_buffer_set(engine), NULL);
    return side->buffer_set && buffer_set_fill(side->buffer_set, replay->start->contents, NULL) &&
           engine_queue_step(engine, side->buffer_set, replay->rung, side->queue, NULL);
}

static bool do_job(const Side *side) {
    DeviceTime unused = {0};
    bool ok = true;
    for (const uint64_t done = queue_jobs_done(side->queue);
         ok && queue_jobs_done(side->queue) == done;)
        ok = queue_advance(side->queue, side->buffer_set, NULL, &unused, NULL);
    return ok;
}

static char *last_to_write(const Side *side, const KsBuffer *buffer, Fault *fault) {
    size_t count = 0;
    while (queue_job(side->queue, count))
        count++;
    while (count-- > 0) {
        const Job *job = queue_job(side->queue, count);
        if (job->kind == OPERATION_LAUNCH && job_may_change(job, buffer)) {
            *fault = launch_fault(side->buffer_set, job, FAULT_MISMATCH);
            return launch_name(side->buffer_set, job);
        }
        if (job->kind == OPERATION_SWAP && job_may_change(job, buffer))
            buffer = job->buffer == buffer ? job->other : job->buffer;
    }
    return NULL;
}

// Returns the buffers to compare after a launch. A grid that is sized to its device divides the
// work differently on each, so then its scratch buffers are left out.
static GPtrArray *buffers_to_compare(const Job *a, const Job *b) {
    const bool has_same_grid = memcmp(a->grid.size, b->grid.size, sizeof a->grid.size) == 0;
    GPtrArray *buffers = g_ptr_array_new();
    for (size_t i = 0; i < a->argument_count; i++) {
        const KsBuffer *buffer = job_buffer(a, i);
        if (a->writes >> i & 1 && !buffer->is_raw && !buffer->is_unordered &&
            (has_same_grid || buffer->role != KS_SCRATCH))
            g_ptr_array_add(buffers, (void *)buffer);
    }
    return buffers;
}

static bool any_differs(const GPtrArray *buffers, const Side *a, const Side *b, double tolerance) {
    Mismatch found = {0};
    ShortString unused[2];
    for (unsigned i = 0; found.count == 0 && i < buffers->len; i++)
        buffers_compare(buffer_set_find(a->buffer_set, buffers->pdata[i]),
                        buffer_set_find(b->buffer_set, buffers->pdata[i]), tolerance, &found,
                        unused, NULL);
    return found.count > 0;
}

char *replay_find_kernel(const Replay *replay, Engine *engine, const KsBuffer *differing,
                         Fault *fault) {
    g_auto(Side) a = {0};
    g_auto(Side) b = {0};
    if (!side_open(&a, engine_buffer_set(engine)->device, replay, engine) ||
        !side_open(&b, replay->other, replay, engine))
        return NULL;
    g_autofree char *last = last_to_write(&a, differing, fault);
    for (const Job *job, *other; (job = queue_job(a.queue, 0)) && (other = queue_job(b.queue, 0)) &&
                                 g_strcmp0(job->kernel.name, other->kernel.name) == 0;) {
        g_autoptr(GPtrArray) buffers = buffers_to_compare(job, other);
        g_autofree char *name = buffers->len > 0 ? launch_name(a.buffer_set, job) : NULL;
        const Fault job_fault = name ? launch_fault(a.buffer_set, job, FAULT_MISMATCH) : *fault;
        if (!do_job(&a) || !do_job(&b))
            break;
        if (any_differs(buffers, &a, &b, replay->tolerance)) {
            *fault = job_fault;
            return g_steal_pointer(&name);
        }
    }
    return g_steal_pointer(&last);
}
