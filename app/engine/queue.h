// Work that a sim has asked for and the device has yet to do.
//
// A job names its kernel and buffers by their declarations, so a half-done queue can be finished on
// another device. Launches are cut into slices of about SLICE_SECONDS, by their measured speed.
#ifndef ENGINE_QUEUE_H
#define ENGINE_QUEUE_H

#include "engine/workspace.h"

#define SLICE_SECONDS 0.02

typedef struct {
    double kernel, transfer; // Seconds on the device.
    double upload, download; // Parts of `transfer`. The rest is clearing.
} DeviceTime;

typedef struct Queue Queue;

Queue *queue_new(void);
void queue_free(Queue *queue);
void queue_drop(Queue *queue);
bool queue_is_empty(const Queue *queue);

// From 0 to 1.
double queue_progress(const Queue *queue);

// The arguments have been checked against the kernel, and are copied.
void queue_launch(Queue *queue, const KsKernel *kernel, KsGrid grid, const KsArgument *arguments,
                  size_t count);

// A clear, a read into the buffer's host copy, or a write of `data`, which the queue takes.
void queue_transfer(Queue *queue, OperationKind kind, const KsBuffer *buffer, void *data);

// A write of memory that the caller keeps until the queue is done with it.
void queue_upload(Queue *queue, const KsBuffer *buffer, const void *lent);

// Does about a slice of the work and waits for it, adding to `time`. `canvas` stands for ks_canvas.
// After a failure the queue is empty.
bool queue_advance(Queue *queue, Workspace *workspace, Memory *canvas, DeviceTime *time,
                   GError **error);

#endif
