// The table of functions that each backend (CUDA, OpenCL, the CPU and simt) provides. Only
// app/device/ includes this. device.c validates the calls, and device.h has their full contracts.
#ifndef DEVICE_BACKEND_H
#define DEVICE_BACKEND_H

#include "device/device.h"

// A device has a staging buffer for single operations, and one for each batch.
enum { STAGING_SIZE = 1 << 20, ALL_STAGING_SIZE = (1 + MAX_BATCHES) * STAGING_SIZE };
enum { NVIDIA_LANES = 128 }; // The CUDA cores in one multiprocessor.

// In every function, `context` is what `open` returned.
struct Backend {
    const char *name;

    // Appends a DeviceInfo for each device. If there is none, the error says why and what to
    // install.
    bool (*list)(GArray *infos, GError **error);
    void *(*open)(const DeviceInfo *info, GlHandles gl, GError **error);
    void (*close)(void *context);

    // Returns a handle to `size` bytes of device memory.
    void *(*allocate)(void *context, size_t size, GError **error);
    // Returns a handle to a part of a buffer, which must be released too. This member is NULL in a
    // backend whose handles are addresses.
    void *(*sub_buffer)(void *context, void *handle, size_t offset, size_t size, GError **error);
    void (*release)(void *context, void *handle);
    // Returns ALL_STAGING_SIZE bytes of page-locked host memory, valid until `close`, or NULL if
    // there is none. This member may be NULL.
    void *(*staging)(void *context);

    // Compiles a program, and returns a module for `find` and `unload`.
    void *(*build)(void *context, const KsProgram *program, const Source *source, GError **error);
    void (*unload)(void *context, void *module);
    // Fills in the kernel's `handle`, `max_group_size` and `shared_size`, from its `module` and
    // `signature`.
    bool (*find)(void *context, Kernel *kernel, GError **error);
    // This member is NULL in a backend whose programs have no variables that can change.
    bool (*read_variable)(void *context, const Kernel *kernel, const char *name, void *bytes,
                          size_t size);
    // Queues a copy from the memory to the variable, or back. It does nothing if the program has no
    // such variable of that size, as after an edit. This member is NULL if `read_variable` is.
    void (*copy_variable)(void *context, const Kernel *kernel, LaunchVariable variable,
                          bool is_to_memory);

    // This member is NULL in a backend that cannot tell.
    Occupancy (*occupancy)(void *context, const Kernel *kernel, uint32_t group_size,
                           uint32_t dynamic_shared_bytes);

    // Starts an operation. `slot` is the number of operations submitted since the last `finish`.
    bool (*submit)(void *context, const Operation *operation, size_t slot, GError **error);
    // Waits for the `count` operations in flight, and writes each one's time to `seconds`.
    bool (*finish)(void *context, size_t count, double *seconds, GError **error);

    // Starts a batch, and waits for one. `slot` is below MAX_BATCHES, and no other batch in flight
    // has it. A simulator leaves these NULL.
    bool (*submit_batch)(void *context, size_t slot, const Operation *operations, size_t count,
                         GError **error);
    bool (*wait_batch)(void *context, size_t slot, size_t spans, double *seconds, GError **error);

    // OpenGL interop: see device_share(). If `share` always fails, the other two may be NULL.
    void *(*share)(void *context, unsigned gl_buffer, GError **error);
    void (*unshare)(void *context, void *shared);
    bool (*fill_shared)(void *context, void *shared, const Memory *memory, const void *host,
                        size_t size, GError **error);
};

extern const Backend cuda_backend;
extern const Backend opencl_backend;
extern const Backend cpu_backend;
extern const Backend simt_backend;

// Returns how many work groups cover a slice along one axis.
static inline uint32_t groups_in(const KsItems *items, int axis) {
    return (items->end[axis] - items->first[axis] - 1) / items->group[axis] + 1;
}

#endif
