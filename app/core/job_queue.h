// A queue of the jobs that a sim has asked for and the device has yet to do.
//
// A job names its kernel and buffers by their declarations, so a half-done queue can be finished on
// another device. A launch is cut into slices of about SLICE_SECONDS each, going by the kernel's
// measured speed, so that the engine can draw and take commands in between.
#ifndef CORE_JOB_QUEUE_H
#define CORE_JOB_QUEUE_H

#include "core/engine_hooks.h"
#include "core/step_timer.h"

#define SLICE_SECONDS 0.02

typedef struct {
    EngineHooks *hooks; // Or NULL.
    Engine *engine;     // The queue only passes this and `is_side_job` on to the hooks.
    bool is_side_job;
    bool one_job_at_a_time; // One call of queue_advance() never goes on into the next job.
    bool reverses;          // Work items are numbered backwards. See device_reversed_kernel().
} QueueOptions;

Queue *queue_new(QueueOptions options);
void queue_free(Queue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Queue, queue_free)

// Appends a copy of a job, which borrows nothing. `buffer_set` gives the size of what it uploads.
void queue_copy_job(Queue *queue, const Job *job, BufferSet *buffer_set);

// Returns an AuxiliaryCopy of each auxiliary buffer that the remaining launches use, such as a
// sort's scratch memory. Another buffer set needs those to run them. Returns NULL on failure.
GArray *queue_copy_auxiliary(const Queue *queue, const BufferSet *buffer_set, GError **error);

// Returns how many jobs it has ever finished.
uint64_t queue_jobs_done(const Queue *queue);

// Passes over the next job, which must not have begun.
void queue_skip(Queue *queue);

// Discards all the jobs, including one that is partly done.
void queue_discard(Queue *queue);
bool queue_is_empty(const Queue *queue);

// Returns a job by its index, where 0 is the one that is next or under way. NULL past the last.
const Job *queue_job(const Queue *queue, size_t index);

// Returns how much of the queued launches' work is done, from 0 to 1.
double queue_progress(const Queue *queue);

// Queues a launch, unless its grid is empty. The caller has checked the arguments against the
// kernel, and the queue copies them. `writes` is as in Job.
void queue_launch(Queue *queue, const KsKernel *kernel, KsGrid grid, const KsArgument *arguments,
                  size_t count, uint32_t writes);

// Sets `has_faulted` in the launch that has just been queued.
void queue_mark_faulted(Queue *queue);

// Queues a clear, a read into the buffer's host copy, or a write of `data`. The queue takes
// ownership of `data`, which is NULL except for a write.
void queue_transfer(Queue *queue, OperationKind kind, const KsBuffer *buffer, void *data);

// Queues a write of memory that the caller must keep valid until the queue is done with it.
void queue_upload(Queue *queue, const KsBuffer *buffer, const void *borrowed);

void queue_swap(Queue *queue, const KsBuffer *buffer, const KsBuffer *other);

// Queues a call, whose own jobs then go ahead of the rest. It takes over a reference.
void queue_call(Queue *queue, Continuation *continuation);

// Does about one slice of the work, waits for it, and adds the device's time to `time`. `canvas` is
// the memory behind ks_canvas, or NULL if no job uses that. After a failure the queue is empty.
bool queue_advance(Queue *queue, BufferSet *buffer_set, Memory *canvas, DeviceTime *time,
                   GError **error);

// Does all of the work and waits for it. No job may use ks_canvas.
bool queue_drain(Queue *queue, BufferSet *buffer_set, GError **error);

#endif
