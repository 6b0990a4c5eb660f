// One interface to every compute device. This layer checks arguments and counts memory, so that the
// backends behind it (backend.h) stay thin.
//
// One thread at a time computes on a device. The sharing calls belong to the window's thread, and
// may run alongside.
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include "device/setup.h"

enum { MAX_ARGUMENTS = 24, MAX_ARGUMENT_SIZE = 256, GUARD_ZONE_SIZE = 16 << 10 };

typedef struct Backend Backend;
typedef struct Device Device;

typedef struct {
    const Backend *backend;
    char id[24]; // "opencl:1". The first of a backend is plain "opencl".
    char name[128];
    char driver[160];
    bool is_gpu;
    unsigned capabilities; // KS_NEEDS_ flags.
    uint32_t max_group_size;
    uint32_t lanes; // On a GPU, about how many work items it computes at once. 0 on a CPU.
    double memory;
    double max_buffer_size;
    void *native; // The backend's own handle.
} DeviceInfo;

// The window's OpenGL context, which OpenCL must know about before it can share with it.
typedef struct {
    void *context; // NULL if there is no window.
    void *display;
    bool is_egl;
} GlHandles;

// A word that stands out if it is used: NaN as a float, and no byte of it zero.
typedef uint32_t Poison;

typedef struct Memory {
    Device *device;
    size_t size;
    void *handle;                    // What a kernel takes as its argument.
    struct Memory *with_guard_zones; // The same memory and its margins, if the Setup has those.
    Poison poison;                   // What those hold.
} Memory;

typedef struct {
    const Signature *signature;
    bool can_slice;
    bool is_users; // As in Source.
    uint32_t max_group_size;
    double seconds_per_item; // For each unit of its effort, as last measured. 0 at first.
    void *module;
    void *handle;
} Kernel;

// A device never sees the last, which exchanges the memory of two buffers.
typedef enum {
    OPERATION_LAUNCH,
    OPERATION_CLEAR,
    OPERATION_WRITE,
    OPERATION_READ,
    OPERATION_SWAP
} OperationKind;

typedef struct {
    OperationKind kind;

    const Kernel *kernel;
    KsItems items; // `first` is at the corner of a group.
    double effort; // Of each item. See KsGrid.
    uint32_t shared_bytes;
    bool groups_stay_whole;
    Heartbeat *heartbeat; // For the backend, if this launch has just made it odd. Or NULL.
    void *arguments[MAX_ARGUMENTS];
    size_t sizes[MAX_ARGUMENTS];

    const Memory *memory;
    size_t offset, size;
    void *host; // Must stay valid until device_finish().
} Operation;

// The setup outlasts the device.
Device *device_open(const DeviceInfo *info, GlHandles gl, const Setup *setup, GError **error);
void device_close(Device *device);
const DeviceInfo *device_info(const Device *device);

// A rough figure from the count of its cores alone, so that it is the same on every run.
double device_nominal_gflops(const DeviceInfo *info);

// Whether it still does the least thing that it is asked.
bool device_answers(Device *device);

// The bytes that are allocated now. Tests use it to find our own leaks among the drivers'.
size_t device_memory_used(const Device *device);

// Refuses, without allocating, buffers that the device could not hold beside those it has.
bool device_check_room(const Device *device, double total, double largest, GError **error);

#define POISON_OF_SCRATCH 0xFFF7A5A5U // NaN as half of a double too.
void poison(uint8_t *bytes, size_t size, Poison word);

// The contents are undefined, and so are the margins.
Memory *memory_new(Device *device, size_t size, GError **error);
void memory_free(Memory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Memory, memory_free)

// Builds a program, or takes it from the disk cache. It is kept until its source changes.
bool device_build(Device *device, const KsProgram *program, GError **error);

// The same, and keeps nothing.
bool device_try_build(Device *device, const KsProgram *program, GError **error);

// Builds the kernel's program if need be. The device owns the result. A mirrored kernel numbers its
// work items backwards, where the backend has a compiler.
Kernel *device_kernel(Device *device, const KsKernel *wanted, GError **error);
Kernel *device_reversed_kernel(Device *device, const KsKernel *wanted, GError **error);

// That all of a program's kernels can run.
uint32_t device_max_group_size(Device *device, const KsProgram *program);

// After the setup's source set has changed. Nothing may be in flight.
void device_drop_stale(Device *device);

// Whether another of the user's kernels is in flight. A fault could not be laid at the door of
// either, so finish that one first.
bool device_has_other_user_kernel(const Device *device, const Kernel *kernel);

// Starts an operation. Operations run in order, and at most MAX_IN_FLIGHT between finishes.
enum { MAX_IN_FLIGHT = 64 };
bool device_submit(Device *device, const Operation *operation, GError **error);

// Waits for all operations. `seconds`, unless NULL, gets each one's time on the device.
bool device_finish(Device *device, double seconds[MAX_IN_FLIGHT], GError **error);

// Clears, writes or reads the first `size` bytes, and waits for that.
bool memory_transfer(OperationKind kind, const Memory *memory, void *host, size_t size,
                     GError **error);

// The same, from `offset` on.
bool memory_transfer_at(OperationKind kind, const Memory *memory, size_t offset, void *host,
                        size_t size, GError **error);

// The margin before the memory, and then the one after it.
typedef struct {
    uint8_t bytes[2][GUARD_ZONE_SIZE];
} GuardZones;

bool memory_transfer_guard_zones(OperationKind kind, const Memory *memory, GuardZones *guard_zones,
                                 GError **error);

// Fills the margins, if it has any. Each of a sim's buffers gets a poison of its own, by its place
// among them, so a copy from one margin into another shows. So does arithmetic in place, as the
// poison is a signalling NaN and comes out as a quiet one.
bool memory_poison_guard_zones(Memory *memory, KsType type, size_t place, GError **error);

// Fills them again with that poison, or with zeros.
bool memory_fill_guard_zones(const Memory *memory, bool poisons, GError **error);

// Lets the device write to an OpenGL buffer, or says why it cannot. Registering is slow, so keep
// the result, and unshare it before the buffer is resized.
void *device_share(Device *device, unsigned gl_buffer, GError **error);
void device_unshare(Device *device, void *shared);

// Copies into the OpenGL buffer from `memory`, or from `host` if that is NULL.
bool device_fill_shared(Device *device, void *shared, const Memory *memory, const void *host,
                        size_t size, GError **error);

#endif
