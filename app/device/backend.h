// What CUDA, OpenCL and the CPU each provide. Only app/device/ includes this.
#ifndef DEVICE_BACKEND_H
#define DEVICE_BACKEND_H

#include "device/device.h"

enum { STAGING_SIZE = 1 << 20 };
enum { NVIDIA_LANES = 128 }; // In a multiprocessor.

// `context` is what `open` returned. See device.h for the contracts.
struct Backend {
    const char *name;

    // Appends DeviceInfos. With none to append, the error says why and what to install.
    bool (*list)(GArray *infos, GError **error);
    void *(*open)(const DeviceInfo *info, GlHandles gl, GError **error);
    void (*close)(void *context);

    void *(*allocate)(void *context, size_t size, GError **error);
    // A handle on a part of a buffer, to be released too. NULL where handles are addresses.
    void *(*part_of)(void *context, void *handle, size_t offset, size_t size, GError **error);
    void (*release)(void *context, void *handle);
    // STAGING_SIZE bytes of main memory that the device reaches directly, until `close`. Optional.
    void *(*staging)(void *context);

    void *(*build)(void *context, const KsProgram *program, const Source *source, GError **error);
    void (*unload)(void *context, void *module);
    // Fills in `handle` and `max_group_size`, from `module` and `signature`.
    bool (*find)(void *context, Kernel *kernel, GError **error);

    // `slot` counts the operations since the last finish.
    bool (*submit)(void *context, const Operation *operation, size_t slot, GError **error);
    bool (*finish)(void *context, size_t count, double *seconds, GError **error);

    void *(*share)(void *context, unsigned gl_buffer, GError **error);
    void (*unshare)(void *context, void *shared);
    bool (*fill_shared)(void *context, void *shared, const Memory *memory, const void *host,
                        size_t size, GError **error);
};

extern const Backend cuda_backend;
extern const Backend opencl_backend;
extern const Backend cpu_backend;

// The groups that cover a slice along one axis.
static inline uint32_t groups_in(const KsItems *items, int axis) {
    return (items->end[axis] - items->first[axis] - 1) / items->group[axis] + 1;
}

#endif
