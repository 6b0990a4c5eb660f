// Sends a CUDA launch to Kernelscope, from simt or from a GPU. This is C and C++.
//
// CUDA passes a kernel's arguments as plain bytes. Any eight of them that hold the address of an
// allocation are taken for a pointer, which also finds those in structs.
#ifndef RUNTIME_CAPTURE_CUDA_H
#define RUNTIME_CAPTURE_CUDA_H

#include "capture.h"

enum { KS_MAX_CAPTURED_BUFFERS = 64 };

typedef struct {
    uint64_t address, size;
} KsAllocation;

typedef struct {
    KsCapture capture;

    // Returns the allocation that has an address. Its size is 0 if there is none.
    KsAllocation (*find)(const void *context, uint64_t address);
    bool (*read)(const void *context, KsAllocation allocation, void *bytes);
    const void *context;

    KsAllocation buffers[KS_MAX_CAPTURED_BUFFERS];
    size_t buffer_count;
} KsCudaCapture;

static inline void ks_send_cuda_grid(KsCudaCapture *launch, const unsigned blocks[3],
                                     const unsigned block[3], size_t shared_bytes) {
    KsCapturedGrid grid = {{0}, {block[0], block[1], block[2]}, shared_bytes, 0};
    for (int axis = 0; axis < 3; axis++)
        grid.threads[axis] = (uint64_t)blocks[axis] * block[axis];
    ks_capture_send(&launch->capture, KS_FIELD_GRID, &grid, sizeof grid);
}

static inline void ks_send_cuda_contents(KsCudaCapture *launch, KsField field,
                                         KsAllocation allocation) {
    void *bytes = launch->capture >= 0 ? malloc(allocation.size) : NULL;
    if (bytes && launch->read(launch->context, allocation, bytes))
        ks_capture_send(&launch->capture, field, bytes, allocation.size);
    else
        ks_capture_close(&launch->capture);
    free(bytes);
}

// Returns the allocation's number, and sends its contents if it is new. With too many, it returns
// KS_MAX_CAPTURED_BUFFERS.
static inline size_t ks_send_cuda_buffer(KsCudaCapture *launch, KsAllocation allocation) {
    size_t number = 0;
    while (number < launch->buffer_count && launch->buffers[number].address != allocation.address)
        number++;
    if (number == launch->buffer_count && number < KS_MAX_CAPTURED_BUFFERS) {
        launch->buffers[launch->buffer_count++] = allocation;
        ks_send_cuda_contents(launch, KS_FIELD_BEFORE, allocation);
    }
    return number;
}

// Send the variables before the arguments, which may point to them.
static inline void ks_send_cuda_variable(KsCudaCapture *launch, const char *symbol,
                                         KsAllocation allocation) {
    if (allocation.size > 0 && ks_send_cuda_buffer(launch, allocation) < KS_MAX_CAPTURED_BUFFERS)
        ks_capture_send_text(&launch->capture, KS_FIELD_VARIABLE, symbol);
}

static inline void ks_send_cuda_argument(KsCudaCapture *launch, const void *bytes, size_t size) {
    ks_capture_send(&launch->capture, KS_FIELD_ARGUMENT, bytes, size);
    for (size_t byte = 0; byte + sizeof(uint64_t) <= size; byte += sizeof(uint64_t)) {
        uint64_t address = 0;
        memcpy(&address, (const char *)bytes + byte, sizeof address);
        const KsAllocation allocation = launch->find(launch->context, address);
        if (allocation.size == 0)
            continue;
        const KsCapturedPointer pointer = {byte, ks_send_cuda_buffer(launch, allocation),
                                           address - allocation.address};
        if (pointer.buffer < KS_MAX_CAPTURED_BUFFERS)
            ks_capture_send(&launch->capture, KS_FIELD_POINTER, &pointer, sizeof pointer);
    }
}

// Ends the connection. A kernel that has faulted has no results.
static inline void ks_send_cuda_results(KsCudaCapture *launch, bool has_finished) {
    for (size_t i = 0; has_finished && i < launch->buffer_count; i++)
        ks_send_cuda_contents(launch, KS_FIELD_AFTER, launch->buffers[i]);
    if (has_finished)
        ks_capture_send(&launch->capture, KS_FIELD_FINISHED, NULL, 0);
    ks_capture_close(&launch->capture);
}

#endif
