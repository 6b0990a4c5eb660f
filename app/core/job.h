// A job is one queued operation: a kernel launch, a transfer, a swap of two buffers, or a call on
// the host. It names its kernel and buffers by their declarations, so it can run on any device.
#ifndef CORE_JOB_H
#define CORE_JOB_H

#include "core/buffer_set.h"
#include "device/device.h"

typedef struct Queue Queue;

// Work that is queued only once the jobs before it are done, as it depends on their results. It is
// a reference-counted box of GLib's, does not change, and may be called more than once.
typedef struct Continuation {
    bool (*call)(const struct Continuation *, Queue *, BufferSet *, GError **);
    GDestroyNotify clear;
} Continuation;

// A launch of a recorded CUDA program may use a buffer that is not simply one of the kernel's
// arguments. It then has a further argument after the kernel's own, of type KS_BUFFER, with this as
// its value.
typedef struct {
    const KsBuffer *buffer;
    const char *variable; // The __device__ or __constant__ variable that the buffer holds, or NULL.

    // Otherwise one of the kernel's arguments is a pointer into the buffer, or a struct with one.
    uint32_t argument, byte; // Where that pointer is.
    uint64_t offset;         // The byte of the buffer that it points to.
} IndirectBuffer;

typedef struct {
    OperationKind kind;

    const KsBuffer *buffer; // The buffer of a transfer or a swap.
    const KsBuffer *other;  // The second buffer of a swap.
    // Memory that the job owns: what a write uploads, or a launch's arguments, which lie
    // MAX_ARGUMENT_SIZE bytes apart.
    void *data;
    const void *borrowed; // What a write uploads if the job does not own it. Otherwise NULL.

    // Only a launch has these.
    KsKernel kernel;
    KsGrid grid;
    KsArgument arguments[MAX_ARGUMENTS];
    size_t argument_count;
    uint32_t writes;  // A bit for each argument that is a buffer which the kernel may write.
    bool has_faulted; // It is a recorded launch that did not finish, so it is always checked.

    Continuation *continuation; // Only a call has this. The job holds a reference.
} Job;

// Returns the buffer that a launch passes as that argument, or NULL if the argument is a value.
const KsBuffer *job_buffer(const Job *job, size_t argument);

// Returns the argument's value if it is an IndirectBuffer, and otherwise NULL.
const IndirectBuffer *job_indirect_buffer(const Job *job, size_t argument);

// Writes an indirect buffer's pointer into the job's arguments, for a buffer at that address.
void job_set_pointer(const Job *job, const IndirectBuffer *indirect, uint64_t address);

// Whether the job could write to the buffer.
bool job_may_change(const Job *job, const KsBuffer *buffer);

// Returns the operation that runs some `items` of a launch on these buffers. It points into the
// job. `canvas` is the memory behind ks_canvas, or NULL if the job does not use that.
Operation job_bind_launch(const Job *job, const Kernel *kernel, KsItems items,
                          BufferSet *buffer_set, Memory *canvas);

// Returns the operation for a clear, a write or a read. Its size is 0 if there is nothing to
// submit, as after a swap, which this function carries out.
Operation job_bind_transfer(const Job *job, BufferSet *buffer_set);

enum { MAX_GROUPS = 65535 }; // CUDA's limit on a launch, along the second and third axes.

// Shrinks the group, outer axes first, until the kernel can run it. Each side stays a divisor of
// what it was, so the slices that another device has done still end between groups.
void fit_group(uint32_t group[3], uint32_t max_items);

#endif
