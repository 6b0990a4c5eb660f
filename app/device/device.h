// One interface to every compute device. This layer checks arguments and counts memory, so that the
// backends behind it (backend.h) stay thin.
//
// One thread at a time computes on a device. The sharing calls belong to the window's thread, and
// may run alongside.
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include "device/source.h"

enum { MAX_ARGUMENTS = 12, MAX_ARGUMENT_SIZE = 256 };

typedef struct Backend Backend;
typedef struct Device Device;

typedef struct {
    const Backend *backend;
    char id[24]; // "opencl:1". The first of a backend is plain "opencl".
    char name[128];
    char driver[160];
    bool is_gpu;
    unsigned offers; // KS_NEEDS_ flags.
    uint32_t largest_group;
    uint32_t lanes; // On a GPU, about how many work items it computes at once. 0 on a CPU.
    double memory;
    double largest_buffer;
    void *native; // The backend's own handle.
} DeviceInfo;

// The window's OpenGL context, which OpenCL must know about before it can share with it.
typedef struct {
    void *context; // NULL if there is no window.
    void *display;
    bool is_egl;
} GlHandles;

typedef struct {
    Device *device;
    size_t size;
    void *handle; // What a kernel takes as its argument.
} Memory;

typedef struct {
    const Signature *signature;
    bool can_slice;
    uint32_t largest_group;
    double seconds_per_item; // For each unit of its effort, as last measured. 0 at first.
    void *module;
    void *handle;
} Kernel;

typedef enum { OPERATION_LAUNCH, OPERATION_CLEAR, OPERATION_WRITE, OPERATION_READ } OperationKind;

typedef struct {
    OperationKind kind;

    const Kernel *kernel;
    KsItems items; // `first` is at the corner of a group.
    double effort; // Of each item. See KsGrid.
    void *arguments[MAX_ARGUMENTS];
    size_t sizes[MAX_ARGUMENTS];

    const Memory *memory;
    size_t size;
    void *host; // Must stay valid until device_finish().
} Operation;

Device *device_open(const DeviceInfo *info, GlHandles gl, GError **error);
void device_close(Device *device);
const DeviceInfo *device_info(const Device *device);

// A rough figure from the count of its cores alone, so that it is the same on every run.
double device_nominal_gflops(const DeviceInfo *info);

// The bytes that are allocated now. Tests use it to find our own leaks among the drivers'.
size_t device_memory_used(const Device *device);

// Refuses, without allocating, buffers that the device could not hold beside those it has.
bool device_check_room(const Device *device, double total, double largest, GError **error);

// The contents are undefined.
Memory *memory_new(Device *device, size_t size, GError **error);
void memory_free(Memory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Memory, memory_free)

// Builds a program, or takes it from the disk cache. It is kept until the device closes.
bool device_build(Device *device, const KsProgram *program, GError **error);

// Builds the kernel's program if need be. The device owns the result.
Kernel *device_kernel(Device *device, const KsKernel *wanted, GError **error);

// Checks a launch's arguments against the kernel's signature.
bool kernel_accepts(const Kernel *kernel, const KsArgument *arguments, size_t count,
                    GError **error);

// Starts an operation. Operations run in order, and at most MAX_IN_FLIGHT between finishes.
enum { MAX_IN_FLIGHT = 64 };
bool device_submit(Device *device, const Operation *operation, GError **error);

// Waits for all operations. `seconds`, unless NULL, gets each one's time on the device.
bool device_finish(Device *device, double seconds[MAX_IN_FLIGHT], GError **error);

// Clears, writes or reads the first `size` bytes, and waits for that.
bool memory_transfer(OperationKind kind, const Memory *memory, void *host, size_t size,
                     GError **error);

// Lets the device write to an OpenGL buffer, or says why it cannot. Registering is slow, so keep
// the result, and unshare it before the buffer is resized.
void *device_share(Device *device, unsigned gl_buffer, GError **error);
void device_unshare(Device *device, void *shared);

// Copies into the OpenGL buffer from `memory`, or from `host` if that is NULL.
bool device_fill_shared(Device *device, void *shared, const Memory *memory, const void *host,
                        size_t size, GError **error);

#endif
