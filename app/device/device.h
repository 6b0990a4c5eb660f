// One interface to every compute device. This layer checks arguments and counts memory, so that the
// backends behind it (backend.h) stay thin.
//
// It uses OpenCL's terms: a work item is CUDA's thread, a work group is a block, and local memory
// is shared memory.
//
// One thread at a time computes on a device. The OpenGL sharing calls belong to the window's
// thread, and may run alongside.
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include "device/setup.h"

enum { MAX_ARGUMENTS = 32, MAX_ARGUMENT_SIZE = 256, GUARD_ZONE_SIZE = 16 << 10 };

typedef struct Backend Backend;
typedef struct Device Device;

// What is known about a device without opening it.
typedef struct {
    const Backend *backend;
    char id[24]; // Such as "opencl:1". A backend's first device is plain "opencl".
    char name[128];
    char driver[160];
    bool is_gpu;
    bool is_simulator;     // It interprets kernels, far more slowly than a real device.
    bool is_simt;          // It is our own simulated GPU.
    bool is_concurrent;    // If several threads open it, their launches can run at the same time.
    unsigned capabilities; // The KS_NEEDS_ flags that the device satisfies.
    uint32_t max_group_size;
    uint32_t max_shared_size; // The bytes of shared memory that a group may have.
    uint32_t lanes;           // About how many work items a GPU computes at once. 0 on a CPU.
    double memory;            // In bytes.
    double max_buffer_size;   // In bytes.
    uint32_t alignment;       // A part of a buffer begins at a multiple of this many bytes.
    void *native;             // The backend's own handle.
} DeviceInfo;

// The window's OpenGL context, which OpenCL must know about before it can share with it.
typedef struct {
    void *context; // NULL if there is no window.
    void *display;
    bool is_egl;
} GlHandles;

// A 32-bit pattern for memory that a kernel should not use. It is NaN as a float and has no zero
// byte, so any use of it shows in the results.
typedef uint32_t Poison;

// An allocation in a device's memory.
typedef struct Memory {
    Device *device;
    size_t size;
    void *handle;                    // What a kernel takes as its argument.
    struct Memory *with_guard_zones; // The whole allocation if it has guard zones, or else NULL.
    Poison poison;                   // The pattern that the guard zones hold.
} Memory;

// A compiled kernel on one device.
typedef struct {
    const Signature *signature;
    bool can_slice;    // A launch may be split into several smaller ones.
    bool is_user_code; // The code is the user's, so it has not been through our tests.
    uint32_t max_group_size;
    uint32_t shared_size;    // The bytes of the shared arrays that it declares.
    const Source *source;    // What it was built from.
    double seconds_per_item; // The last measured time per item and unit of effort. 0 at first.
    double last_seconds;     // The time of the launch, or slice of one, that gave it.
    void *module;            // The backend's handle to the compiled program.
    void *handle;            // The backend's handle to the kernel.
} Kernel;

// OPERATION_SWAP exchanges the memory of two buffers, and OPERATION_CALL calls a function. Both are
// done on the host, and never submitted to a device.
typedef enum {
    OPERATION_LAUNCH,
    OPERATION_CLEAR,
    OPERATION_WRITE,
    OPERATION_READ,
    OPERATION_COPY, // Within the device. No job does this.
    OPERATION_SWAP,
    OPERATION_CALL
} OperationKind;

// The buffer behind an argument that is an image.
typedef struct {
    KsType type;
    uint32_t width, height, channels;
} ImageShape;

// A __device__ or __constant__ variable, whose contents are in `memory` before and after a launch.
typedef struct {
    const char *name; // Demangled.
    const Memory *memory;
} LaunchVariable;

// One launch, clear or transfer, for device_submit() or a batch.
typedef struct {
    OperationKind kind;
    bool starts_span; // In a batch, the device notes the time before this operation.

    // The fields for a launch.
    const Kernel *kernel;
    KsItems items; // The slice to run. `first` is at the corner of a work group.
    double effort; // The work that each item does. KsGrid explains this and the next two fields.
    uint32_t shared_bytes;
    bool groups_stay_whole;
    Heartbeat *heartbeat; // Set by device_submit() if this launch made `beats` odd. Else NULL.
    double time_limit;    // Set by device_submit(), for a backend that can stop a kernel itself.
    void *arguments[MAX_ARGUMENTS]; // Pointers to the arguments' values.
    size_t sizes[MAX_ARGUMENTS];    // The arguments' sizes in bytes.
    ImageShape images[MAX_ARGUMENTS];
    LaunchVariable variables[MAX_ARGUMENTS]; // A launch with any of these cannot be in a batch.
    size_t variable_count;

    // The fields for a clear, a write, a read or a copy.
    const Memory *memory;
    const Memory *source; // What a copy reads, from its first byte on.
    size_t offset, size;
    void *host; // The host memory, which must stay valid until device_finish().
} Operation;

// Opens a device, which the caller closes. `setup` must outlive it.
Device *device_open(const DeviceInfo *info, GlHandles gl, const Setup *setup, GError **error);
void device_close(Device *device);
const DeviceInfo *device_info(const Device *device);

// Returns a rough speed in GFLOPS. It comes from the count of cores alone, so that it is the same
// on every run.
double device_nominal_gflops(const DeviceInfo *info);

// Whether the device still works, as tested by allocating and clearing one byte.
bool device_is_responsive(Device *device);

// Returns the bytes that are allocated now. Tests use it to tell our own leaks from the drivers'.
size_t device_memory_used(const Device *device);

// Refuses buffers that the device could not hold beside those it has, and allocates nothing.
// `total` is their combined size and `largest` is the size of the largest, in bytes.
bool device_check_capacity(const Device *device, double total, double largest, GError **error);

// The poison for scratch buffers. Two of these words are NaN as a double too.
#define SCRATCH_POISON 0xFFF7A5A5U

// Fills host memory with a repeating poison word.
void poison(uint8_t *bytes, size_t size, Poison word);

// Allocates device memory, between guard zones if the Setup asks for them. The contents of the
// memory and of its guard zones are undefined.
Memory *memory_new(Device *device, size_t size, GError **error);
void memory_free(Memory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Memory, memory_free)

// Returns a view of a part of `memory`, which a kernel can take as a buffer. `offset` is a multiple
// of the device's `alignment`. Free the part first, with memory_part_free().
Memory *memory_part_new(const Memory *memory, size_t offset, size_t size, GError **error);
void memory_part_free(Memory *part);

// Whether a program is one of the host's own, which draw and measure any sim's buffers.
bool is_host_program(const KsProgram *program);

// Builds a program, or loads it from the disk cache. The device keeps it until its source changes.
// If `program` is NULL, this does nothing and succeeds.
bool device_build(Device *device, const KsProgram *program, GError **error);

// Builds a program as device_build() does, and then unloads it. This shows whether it compiles, and
// fills the disk cache.
bool device_try_build(Device *device, const KsProgram *program, GError **error);

// Returns a kernel, and builds its program if need be. The device owns the result, which is valid
// until device_drop_stale() unloads that program.
Kernel *device_kernel(Device *device, const KsKernel *wanted, GError **error);

// Returns a kernel as device_kernel() does, but built to number its work items backwards, which
// exposes races. A backend without a compiler keeps the normal order.
Kernel *device_reversed_kernel(Device *device, const KsKernel *wanted, GError **error);

// Returns the largest work group that all of a program's kernels can run with. If the program does
// not build, returns the device's own limit.
uint32_t device_max_group_size(Device *device, const KsProgram *program);

// Copies a __device__ variable of a kernel's program to `bytes`, if it has one with that name and
// size. No operation may be in flight.
bool device_read_variable(Device *device, const Kernel *kernel, const char *name, void *bytes,
                          size_t size);

// How many groups of a kernel one multiprocessor of a GPU holds at once.
typedef struct {
    uint32_t groups; // 0 if the device does not tell.
    uint32_t warps, max_warps;
    uint32_t registers;    // For each thread.
    uint32_t shared_bytes; // For each group.
    const char *limit;     // What keeps another group out, such as "registers".
} Occupancy;

Occupancy device_occupancy(Device *device, const Kernel *kernel, uint32_t group_size,
                           uint32_t dynamic_shared_bytes);

// Unloads the programs whose source has changed. Call it after the Setup's source set has changed,
// with no operation in flight.
void device_drop_stale(Device *device);

// Whether `kernel` is the user's, and a different kernel of the user's is in flight. If so, call
// device_finish() before launching it, so that a crash can be attributed to one kernel.
bool device_has_other_user_kernel(const Device *device, const Kernel *kernel);

// The most operations that may be submitted between two calls of device_finish().
enum { MAX_IN_FLIGHT = 64 };

// Starts an operation, and may return before it is done. Operations run in the order submitted.
bool device_submit(Device *device, const Operation *operation, GError **error);

// Waits for all submitted operations. Unless `seconds` is NULL, it gets each one's time on the
// device. If a kernel of the user's was in flight, an error names it and carries a Fault.
bool device_finish(Device *device, double seconds[MAX_IN_FLIGHT], GError **error);

// A batch is a list of operations that the device runs with no help from the host: on CUDA, as a
// graph. It ends with a fence, so the host can wait for one batch while the device runs the next.
// Batches and single operations may not be in flight together.
//
// Timing every operation would take longer than a small kernel does. So a batch is timed in spans,
// each from an operation with `starts_span` up to the next such one, and the times are read late,
// after the fence.
enum { MAX_BATCHES = 2, MAX_BATCH_OPERATIONS = 1024 };

// Whether a batch may launch this kernel. One of the user's may not if it could crash this process,
// as the supervisor could then not tell which kernel and step that was.
bool device_can_batch(const Device *device, const Kernel *kernel);

// Starts a batch, whose first operation starts a span and whose launches are whole grids. It may
// change the operations. They, and all that they point to, must stay valid until the batch is done.
bool device_submit_batch(Device *device, Operation *operations, size_t count, GError **error);

// Waits for the oldest batch in flight, and writes the time of each of its spans to `seconds`.
bool device_wait_batch(Device *device, double *seconds, GError **error);

// Clears, writes or reads the first `size` bytes of `memory`, and waits for the device to finish.
bool memory_transfer(OperationKind kind, const Memory *memory, void *host, size_t size,
                     GError **error);

// Clears, writes or reads `size` bytes from `offset` on, and waits for the device to finish.
bool memory_transfer_at(OperationKind kind, const Memory *memory, size_t offset, void *host,
                        size_t size, GError **error);

// A host copy of an allocation's guard zones: the one before it, and then the one after it. A
// kernel that writes a little out of bounds changes them, which is how that is detected.
typedef struct {
    uint8_t bytes[2][GUARD_ZONE_SIZE];
} GuardZones;

// Reads or writes both guard zones of an allocation, which must have them.
bool memory_transfer_guard_zones(OperationKind kind, const Memory *memory, GuardZones *guard_zones,
                                 GError **error);

// Chooses the allocation's poison and fills its guard zones with it, if it has any. Each of a sim's
// buffers gets its own poison, by `buffer_index`, so that a copy from one guard zone into another
// is detected. So is arithmetic in place, as the poison is a signalling NaN and comes out as a
// quiet one.
bool memory_poison_guard_zones(Memory *memory, KsType type, size_t buffer_index, GError **error);

// Refills the guard zones of an allocation that has them: with its poison, or else with zeros.
bool memory_fill_guard_zones(const Memory *memory, bool with_poison, GError **error);

// Registers an OpenGL buffer so that the device can write to it. Returns a handle, or NULL and the
// reason why it cannot. Registering is slow, so keep the handle, and pass it to device_unshare()
// before the buffer is resized.
void *device_share(Device *device, unsigned gl_buffer, GError **error);
void device_unshare(Device *device, void *shared);

// Copies `size` bytes into a registered OpenGL buffer, and waits for the copy. They come from
// `memory`, or from `host` if `memory` is NULL.
bool device_fill_shared(Device *device, void *shared, const Memory *memory, const void *host,
                        size_t size, GError **error);

#endif
