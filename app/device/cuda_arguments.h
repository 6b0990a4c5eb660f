// A launch's arguments, as CUDA's driver takes them. CUDA has no arguments in local memory, so each
// of those gets a part of the dynamic shared memory, and the kernel is passed its offset there.
// KS_BIND_LOCAL in kernels/prelude/cuda.h turns that into a pointer.
#ifndef DEVICE_CUDA_ARGUMENTS_H
#define DEVICE_CUDA_ARGUMENTS_H

#include "device/device.h"

// It points into itself and into the launch, so it must not be copied.
typedef struct {
    void *values[MAX_ARGUMENTS];
    size_t sizes[MAX_ARGUMENTS];
    uint32_t shared_bytes; // All of the dynamic shared memory.
    uint64_t local_offsets[MAX_ARGUMENTS];
} CudaArguments;

void cuda_arguments_bind(CudaArguments *arguments, const Operation *launch);

#endif
