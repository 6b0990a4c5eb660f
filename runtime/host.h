// What Kernelscope does for the CUDA runtime in runtime.cpp, which is linked into a user's program.
// This is C, as both sides include it. A function that returns an int returns one of CUDA's error
// codes.
#ifndef RUNTIME_HOST_H
#define RUNTIME_HOST_H

#include <stddef.h>

enum {
    KS_CUDA_SUCCESS = 0,
    KS_CUDA_INVALID_VALUE = 1,
    KS_CUDA_OUT_OF_MEMORY = 2,
    KS_CUDA_INVALID_CONFIGURATION = 9,
    KS_CUDA_INVALID_SYMBOL = 13,
    KS_CUDA_INVALID_DIRECTION = 21,
    KS_CUDA_INVALID_FUNCTION = 98,
    KS_CUDA_ILLEGAL_ADDRESS = 700,
    KS_CUDA_LAUNCH_TIMEOUT = 702,
    KS_CUDA_ASSERT = 710,
    KS_CUDA_MISALIGNED_ADDRESS = 716,
    KS_CUDA_LAUNCH_FAILURE = 719,
};

// Where memory is. The numbers are those of cudaMemoryType.
enum { KS_CUDA_PAGEABLE, KS_CUDA_PINNED, KS_CUDA_DEVICE, KS_CUDA_MANAGED };

// Directions of a copy, as in cudaMemcpyKind. The two low bits say which ends are on the device.
enum { KS_CUDA_TO_DEVICE = 1, KS_CUDA_FROM_DEVICE = 2, KS_CUDA_ANY_DIRECTION = 4 };

enum { KS_CUDA_DEFAULT_SHARED = 48 << 10, KS_CUDA_MAX_SHARED = 64 << 10 };

typedef struct {
    unsigned grid[3], block[3];
    size_t shared_bytes;
    size_t max_shared_bytes; // That the kernel may be given.
    void **arguments;
} KsCudaLaunch;

// Kernels and variables go by their mangled names.
typedef struct {
    int (*allocate)(void **address, size_t size, int place);
    int (*pin)(void *address, size_t size); // Memory that the program has allocated itself.
    int (*release)(void *address, int is_pinned);
    int (*copy)(void *to, const void *from, size_t size, int direction);
    int (*fill)(void *address, int byte, size_t size);
    int (*place_of)(const void *address);
    void (*memory_info)(size_t *available, size_t *total);
    int (*find_variable)(const char *name, void **address, size_t *size);
    int (*find_kernel)(const char *name, size_t *static_shared_bytes, int *max_threads);
    int (*launch)(const char *name, const KsCudaLaunch *launch);
    // After a kernel's fault, every call returns this error, until the device is reset.
    int (*sticky_error)(void);
    void (*reset)(void);

    // Tells the user why the call under way fails, where the runtime has refused it by itself.
    void (*explain)(const char *why, int is_fault);
    // The program has a block from malloc() or new[], or has given one back.
    void (*note_allocated)(void *start, size_t size);
    void (*note_freed)(void *start);
} KsCudaHost;

#ifdef __cplusplus
extern "C" __attribute__((weak))
#endif
const KsCudaHost *
ks_cuda_host(void);

#endif
