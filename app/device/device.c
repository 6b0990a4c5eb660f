#include <string.h>

#include "base/fault.h"
#include "base/system.h"
#include "base/thread_pool.h"
#include "device/program_cache.h"

typedef struct {
    void *to;
    const void *from;
    size_t size;
} StagedRead;

struct Device {
    DeviceInfo info;
    const Backend *backend;
    void *context;
    const Setup *setup;
    ProgramCache *programs;
    size_t memory_used;
    size_t in_flight;
    const Kernel *user_kernel; // The user's kernel that is in flight, or NULL.

    // A driver stalls on a transfer with pageable memory, so small transfers go through this
    // page-locked buffer. Staged reads are copied to their destinations by device_finish().
    char *staging;
    size_t staging_used;
    StagedRead staged[MAX_IN_FLIGHT];
    size_t staged_count;
};

Device *device_open(const DeviceInfo *info, GlHandles gl, const Setup *setup, GError **error) {
    void *context = info->backend->open(info, gl, error);
    if (!context)
        return NULL;
    Device *device = g_new0(Device, 1);
    device->info = *info;
    device->backend = info->backend;
    device->context = context;
    if (info->is_gpu && info->backend->staging)
        device->staging = info->backend->staging(context);
    device->setup = setup;
    device->programs = program_cache_new(&device->info, context, setup);
    return device;
}

void device_close(Device *device) {
    program_cache_free(device->programs);
    device->backend->close(device->context);
    g_free(device);
}

const DeviceInfo *device_info(const Device *device) {
    return &device->info;
}

double device_nominal_gflops(const DeviceInfo *info) {
    const double gflops_per_gpu_lane = 3;
    const double gflops_per_cpu_core = 60; // The CPU has to draw the window as well.
    const double gflops_per_simt_core = 1;
    if (info->is_simt)
        return gflops_per_simt_core * thread_pool_size();
    return info->is_gpu ? gflops_per_gpu_lane * info->lanes
                        : gflops_per_cpu_core * thread_pool_size();
}

size_t device_memory_used(const Device *device) {
    return device->memory_used;
}

bool device_check_capacity(const Device *device, double total, double largest, GError **error) {
    const DeviceInfo *info = &device->info;
    double available = info->memory - (double)device->memory_used;
    if (!info->is_gpu)
        available = MIN(available, memory_available());
    if (total > available)
        return refusal(error,
                       "this needs %s, and %s has room for %s; choose a smaller size or "
                       "another device",
                       format_bytes(total).text, info->id, format_bytes(available).text);
    if (largest > info->max_buffer_size)
        return refusal(error,
                       "this needs a buffer of %s, and the largest on %s is %s; choose a "
                       "smaller size or another device",
                       format_bytes(largest).text, info->id,
                       format_bytes(info->max_buffer_size).text);
    return true;
}

static Memory *allocate(Device *device, size_t size, GError **error) {
    void *handle = device->backend->allocate(device->context, MAX(size, 1), error);
    if (!handle) {
        g_prefix_error(error, "%s could not allocate %s: ", device->info.id,
                       format_bytes((double)size).text);
        return NULL;
    }
    device->memory_used += size;
    Memory *memory = g_new(Memory, 1);
    *memory = (Memory){device, size, handle};
    return memory;
}

static void release(Memory *memory) {
    memory->device->backend->release(memory->device->context, memory->handle);
    memory->device->memory_used -= memory->size;
    g_free(memory);
}

void poison(uint8_t *bytes, size_t size, Poison word) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(word >> 8 * (i % sizeof word));
}

bool memory_transfer_guard_zones(OperationKind kind, const Memory *memory, GuardZones *guard_zones,
                                 GError **error) {
    return memory_transfer(kind, memory->with_guard_zones, guard_zones->bytes[0], GUARD_ZONE_SIZE,
                           error) &&
           memory_transfer_at(kind, memory->with_guard_zones, GUARD_ZONE_SIZE + memory->size,
                              guard_zones->bytes[1], GUARD_ZONE_SIZE, error);
}

bool memory_fill_guard_zones(const Memory *memory, bool with_poison, GError **error) {
    GuardZones guard_zones = {0};
    if (with_poison)
        poison((uint8_t *)&guard_zones, sizeof guard_zones, memory->poison);
    return memory_transfer_guard_zones(OPERATION_WRITE, memory, &guard_zones, error);
}

bool memory_poison_guard_zones(Memory *memory, KsType type, size_t buffer_index, GError **error) {
    if (!memory->with_guard_zones)
        return true;
    memory->poison = (type == KS_F64 ? 0xFFF7B640 : 0xFFB7B640) + (Poison)buffer_index % 64;
    return memory_fill_guard_zones(memory, true, error);
}

Memory *memory_new(Device *device, size_t size, GError **error) {
    if (!device->setup->has_guard_zones)
        return allocate(device, size, error);
    Memory *whole = allocate(device, size + 2 * (size_t)GUARD_ZONE_SIZE, error);
    if (!whole)
        return NULL;
    const Backend *backend = device->backend;
    Memory part = {device, size, (char *)whole->handle + GUARD_ZONE_SIZE, whole};
    if (backend->sub_buffer)
        part.handle = backend->sub_buffer(device->context, whole->handle, GUARD_ZONE_SIZE,
                                          MAX(size, 1), error);
    if (part.handle)
        return g_memdup2(&part, sizeof part);
    release(whole);
    return NULL;
}

void memory_free(Memory *memory) {
    const Device *device = memory->device;
    if (memory->with_guard_zones && device->backend->sub_buffer)
        device->backend->release(device->context, memory->handle);
    g_autofree Memory *part = memory->with_guard_zones ? memory : NULL;
    release(part ? part->with_guard_zones : memory);
}

bool device_is_responsive(Device *device) {
    g_autoptr(Memory) memory = memory_new(device, 1, NULL);
    return memory && memory_transfer(OPERATION_CLEAR, memory, NULL, 1, NULL);
}

bool device_build(Device *device, const KsProgram *program, GError **error) {
    return program_cache_build(device->programs, program, error);
}

bool device_try_build(Device *device, const KsProgram *program, GError **error) {
    ProgramCache *temporary = program_cache_new(&device->info, device->context, device->setup);
    const bool ok = program_cache_build(temporary, program, error);
    program_cache_free(temporary);
    return ok;
}

Kernel *device_kernel(Device *device, const KsKernel *wanted, GError **error) {
    return program_cache_kernel(device->programs, wanted, false, error);
}

Kernel *device_reversed_kernel(Device *device, const KsKernel *wanted, GError **error) {
    return program_cache_kernel(device->programs, wanted, true, error);
}

uint32_t device_max_group_size(Device *device, const KsProgram *program) {
    return program_cache_max_group_size(device->programs, program);
}

bool device_read_variable(Device *device, const Kernel *kernel, const char *name, void *bytes,
                          size_t size) {
    return device->backend->read_variable &&
           device->backend->read_variable(device->context, kernel, name, bytes, size);
}

Occupancy device_occupancy(Device *device, const Kernel *kernel, uint32_t group_size,
                           uint32_t dynamic_shared_bytes) {
    return device->backend->occupancy ? device->backend->occupancy(device->context, kernel,
                                                                   group_size, dynamic_shared_bytes)
                                      : (Occupancy){0};
}

void device_drop_stale(Device *device) {
    program_cache_drop_stale(device->programs);
}

bool device_has_other_user_kernel(const Device *device, const Kernel *kernel) {
    return kernel->is_user_code && device->user_kernel && device->user_kernel != kernel;
}

// Records that a kernel of the user's is in flight, in the heartbeat too if there is one. simt
// needs no watching: a kernel cannot crash it, and it keeps the time limit itself.
static void track_user_kernel(Device *device, Operation *launch) {
    const Kernel *kernel = launch->kernel;
    Heartbeat *heartbeat = device->setup->heartbeat;
    launch->time_limit = heartbeat ? heartbeat->time_limit : 0;
    if (device->info.is_simt)
        return;
    if (heartbeat && !device->user_kernel) {
        g_strlcpy(heartbeat->kernel, kernel->signature->name, sizeof heartbeat->kernel);
        g_strlcpy(heartbeat->place, kernel->signature->place, sizeof heartbeat->place);
        heartbeat->beats++;
        launch->heartbeat = heartbeat;
    }
    device->user_kernel = kernel;
}

// Attributes an error to a kernel, if there is one, and returns false. A GPU catches some invalid
// accesses itself, and its driver's message says which kind.
static bool attribute_to_kernel(const Kernel *kernel, GError **error) {
    if (!kernel || !error || !*error || error_fault(*error))
        return false;
    const Signature *signature = kernel->signature;
    const char *message = (*error)->message;
    const FaultKind kind = strstr(message, "misaligned")              ? FAULT_MISALIGNED
                           : strstr(message, "illegal memory access") ? FAULT_OUT_OF_BOUNDS
                                                                      : FAULT_CRASH;
    g_prefix_error(error, "kernel %s (%s): ", signature->name, signature->place);
    return error_set_fault(error, fault_in_kernel(kind, signature->name, signature->place));
}

// Redirects a read or a write through the staging buffer, if it fits there.
static void stage(Device *device, Operation *operation) {
    if (!device->staging || !operation->host ||
        operation->size > STAGING_SIZE - device->staging_used)
        return;
    char *staged_bytes = device->staging + device->staging_used;
    device->staging_used += operation->size;
    if (operation->kind == OPERATION_WRITE)
        memcpy(staged_bytes, operation->host, operation->size);
    else
        device->staged[device->staged_count++] =
            (StagedRead){operation->host, staged_bytes, operation->size};
    operation->host = staged_bytes;
}

bool device_submit(Device *device, const Operation *operation, GError **error) {
    if (device->in_flight == MAX_IN_FLIGHT)
        return failure(error, "too many operations are waiting on %s", device->info.id);
    if (operation->kind != OPERATION_LAUNCH &&
        (operation->size == 0 || operation->offset + operation->size > operation->memory->size))
        return failure(error, "a transfer of %zu bytes does not fit its buffer", operation->size);
    const size_t reads_before = device->staged_count;
    Operation staged = *operation;
    stage(device, &staged);
    if (operation->kernel && operation->kernel->is_user_code)
        track_user_kernel(device, &staged);
    if (!device->backend->submit(device->context, &staged, device->in_flight, error)) {
        device->staged_count = reads_before;
        return attribute_to_kernel(device->user_kernel ? device->user_kernel : operation->kernel,
                                   error);
    }
    device->in_flight++;
    return true;
}

bool device_finish(Device *device, double seconds[MAX_IN_FLIGHT], GError **error) {
    double ignored[MAX_IN_FLIGHT];
    const bool ok =
        device->in_flight == 0 || device->backend->finish(device->context, device->in_flight,
                                                          seconds ? seconds : ignored, error);
    for (size_t i = 0; ok && i < device->staged_count; i++)
        memcpy(device->staged[i].to, device->staged[i].from, device->staged[i].size);
    device->in_flight = device->staging_used = device->staged_count = 0;
    const Kernel *user_kernel = g_steal_pointer(&device->user_kernel);
    if (user_kernel && device->setup->heartbeat) {
        device->setup->heartbeat->is_building = false;
        device->setup->heartbeat->beats++;
    }
    return ok || attribute_to_kernel(user_kernel, error);
}

bool memory_transfer(OperationKind kind, const Memory *memory, void *host, size_t size,
                     GError **error) {
    return memory_transfer_at(kind, memory, 0, host, size, error);
}

bool memory_transfer_at(OperationKind kind, const Memory *memory, size_t offset, void *host,
                        size_t size, GError **error) {
    const Operation operation = {
        .kind = kind, .memory = memory, .offset = offset, .host = host, .size = size};
    return size == 0 || (device_submit(memory->device, &operation, error) &&
                         device_finish(memory->device, NULL, error));
}

void *device_share(Device *device, unsigned gl_buffer, GError **error) {
    return device->backend->share(device->context, gl_buffer, error);
}

void device_unshare(Device *device, void *shared) {
    device->backend->unshare(device->context, shared);
}

bool device_fill_shared(Device *device, void *shared, const Memory *memory, const void *host,
                        size_t size, GError **error) {
    return device->backend->fill_shared(device->context, shared, memory, host, size, error);
}
