// A job is one queued operation: a kernel launch, a transfer, or a swap of two buffers. It names
// its kernel and buffers by their declarations, so it can run on any device.
#ifndef CORE_JOB_H
#define CORE_JOB_H

#include "device/device.h"

typedef struct {
    OperationKind kind;
    const KsBuffer *buffer;
    const KsBuffer *other; // Of a swap.
    void *data;       // What a write uploads, or a launch's arguments, MAX_ARGUMENT_SIZE apart.
    const void *lent; // Or what a write uploads and does not own.

    KsKernel kernel;
    KsGrid grid;
    KsArgument arguments[MAX_ARGUMENTS];
    size_t argument_count;
    uint32_t writes; // A bit for each argument that is a pointer, and not to const.
} Job;

// Returns the buffer that a launch passes as that argument, or NULL if the argument is a value.
const KsBuffer *job_buffer(const Job *job, size_t argument);

// Whether the job could write to the buffer.
bool job_may_change(const Job *job, const KsBuffer *buffer);

#endif
