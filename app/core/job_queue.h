// Work that a sim has asked for and the device has yet to do.
//
// A job names its kernel and buffers by their declarations, so a half-done queue can be finished on
// another device. Launches are cut into slices of about SLICE_SECONDS, by their measured speed.
#ifndef CORE_JOB_QUEUE_H
#define CORE_JOB_QUEUE_H

#include "core/engine_hooks.h"
#include "core/step_timer.h"

#define SLICE_SECONDS 0.02

typedef struct Queue Queue;

typedef struct {
    EngineHooks *hooks; // Or NULL.
    Engine *engine;     // Passed on to the hooks, as is `is_aside`.
    bool is_aside;
    bool by_job;   // One call of queue_advance() never goes on into another job.
    bool reverses; // See device_reversed_kernel().
} QueueStyle;

Queue *queue_new(QueueStyle style);
void queue_free(Queue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Queue, queue_free)
void queue_drop(Queue *queue);
bool queue_is_empty(const Queue *queue);

// Counted from the one that is next or under way. NULL past the last.
const Job *queue_job(const Queue *queue, size_t index);

// From 0 to 1.
double queue_progress(const Queue *queue);

// The arguments have been checked against the kernel, and are copied.
void queue_launch(Queue *queue, const KsKernel *kernel, KsGrid grid, const KsArgument *arguments,
                  size_t count, uint32_t writes);

// A clear, a read into the buffer's host copy, or a write of `data`, which the queue takes.
void queue_transfer(Queue *queue, OperationKind kind, const KsBuffer *buffer, void *data);

// A write of memory that the caller keeps until the queue is done with it.
void queue_upload(Queue *queue, const KsBuffer *buffer, const void *lent);

void queue_swap(Queue *queue, const KsBuffer *buffer, const KsBuffer *other);

// Does about a slice of the work and waits for it, adding to `time`. `canvas` stands for ks_canvas.
// After a failure the queue is empty.
bool queue_advance(Queue *queue, BufferSet *buffer_set, Memory *canvas, DeviceTime *time,
                   GError **error);

// Does all of the work, which must not be on the canvas.
bool queue_drain(Queue *queue, BufferSet *buffer_set, GError **error);

#endif
