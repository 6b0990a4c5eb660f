#include <string.h>

#include "base/fault.h"
#include "base/system.h"
#include "base/thread_pool.h"
#include "device/program_cache.h"
#include "device/staging.h"

// A batch that is in flight.
typedef struct {
    Staging staging;
    size_t spans;
    const Kernel *user_kernel; // The first of the user's that it launches, or NULL.
    bool has_other_user_kernels;
} Batch;

struct Device {
    DeviceInfo info;
    const Backend *backend;
    void *context;
    const Setup *setup;
    ProgramCache *programs;
    size_t memory_used;
    size_t in_flight;
    const Kernel *user_kernel; // The user's kernel that is in flight, or NULL.
    Staging staging;
    Batch batches[MAX_BATCHES]; // A ring.
    size_t oldest_batch, batch_count;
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
        device->staging.bytes = info->backend->staging(context);
    for (size_t i = 0; device->staging.bytes && i < MAX_BATCHES; i++)
        device->batches[i].staging.bytes = device->staging.bytes + (i + 1) * STAGING_SIZE;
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

Memory *memory_part_new(const Memory *memory, size_t offset, size_t size, GError **error) {
    Device *device = memory->device;
    if (memory->with_guard_zones) { // OpenCL has no parts of parts.
        memory = memory->with_guard_zones;
        offset += GUARD_ZONE_SIZE;
    }
    Memory part = {device, size, (char *)memory->handle + offset};
    if (device->backend->sub_buffer)
        part.handle = device->backend->sub_buffer(device->context, memory->handle, offset,
                                                  MAX(size, 1), error);
    return part.handle ? g_memdup2(&part, sizeof part) : NULL;
}

void memory_part_free(Memory *part) {
    if (part->device->backend->sub_buffer)
        part->device->backend->release(part->device->context, part->handle);
    g_free(part);
}

Memory *memory_new(Device *device, size_t size, GError **error) {
    if (!device->setup->has_guard_zones)
        return allocate(device, size, error);
    Memory *whole = allocate(device, size + 2 * (size_t)GUARD_ZONE_SIZE, error);
    Memory *part = whole ? memory_part_new(whole, GUARD_ZONE_SIZE, size, error) : NULL;
    if (part)
        part->with_guard_zones = whole;
    else if (whole)
        release(whole);
    return part;
}

void memory_free(Memory *memory) {
    Memory *whole = memory->with_guard_zones ? memory->with_guard_zones : memory;
    if (whole != memory)
        memory_part_free(memory);
    release(whole);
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

static void name_kernel(Heartbeat *heartbeat, const Kernel *kernel) {
    g_strlcpy(heartbeat->kernel, kernel->signature->name, sizeof heartbeat->kernel);
    g_strlcpy(heartbeat->place, kernel->signature->place, sizeof heartbeat->place);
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
        name_kernel(heartbeat, kernel);
        heartbeat->beats++;
        launch->heartbeat = heartbeat;
    }
    device->user_kernel = kernel;
}

// Attributes an error to a kernel, if there is one, and returns false. A GPU catches some invalid
// accesses itself, and its driver's message says which kind.
static bool attribute_to_kernel(const Kernel *kernel, bool has_others, GError **error) {
    if (!kernel || !error || !*error || error_fault(*error))
        return false;
    const Signature *signature = kernel->signature;
    const char *message = (*error)->message;
    const FaultKind kind = strstr(message, "misaligned")              ? FAULT_MISALIGNED
                           : strstr(message, "illegal memory access") ? FAULT_OUT_OF_BOUNDS
                                                                      : FAULT_CRASH;
    g_prefix_error(error, "kernel %s (%s)%s: ", signature->name, signature->place,
                   has_others ? OR_ANOTHER_KERNEL : "");
    return error_set_fault(
        error, fault_in_kernel(kind, has_others ? "" : signature->name, signature->place));
}

static void copy_variables(const Device *device, const Operation *launch, bool is_to_memory) {
    for (size_t i = 0; i < launch->variable_count; i++)
        device->backend->copy_variable(device->context, launch->kernel, launch->variables[i],
                                       is_to_memory);
}

bool device_submit(Device *device, const Operation *operation, GError **error) {
    if (device->in_flight == MAX_IN_FLIGHT)
        return failure(error, "too many operations are waiting on %s", device->info.id);
    if (operation->kind != OPERATION_LAUNCH &&
        (operation->size == 0 || operation->offset + operation->size > operation->memory->size))
        return failure(error, "a transfer of %zu bytes does not fit its buffer", operation->size);
    const size_t reads_before = device->staging.read_count;
    Operation staged = *operation;
    staging_redirect(&device->staging, &staged);
    if (operation->kernel && operation->kernel->is_user_code)
        track_user_kernel(device, &staged);
    copy_variables(device, operation, false);
    if (!device->backend->submit(device->context, &staged, device->in_flight, error)) {
        device->staging.read_count = reads_before;
        return attribute_to_kernel(device->user_kernel ? device->user_kernel : operation->kernel,
                                   false, error);
    }
    copy_variables(device, operation, true);
    device->in_flight++;
    return true;
}

bool device_finish(Device *device, double seconds[MAX_IN_FLIGHT], GError **error) {
    double ignored[MAX_IN_FLIGHT];
    const bool ok =
        device->in_flight == 0 || device->backend->finish(device->context, device->in_flight,
                                                          seconds ? seconds : ignored, error);
    staging_finish(&device->staging, ok);
    device->in_flight = 0;
    const Kernel *user_kernel = g_steal_pointer(&device->user_kernel);
    if (user_kernel && device->setup->heartbeat) {
        device->setup->heartbeat->is_building = false;
        device->setup->heartbeat->beats++;
    }
    return ok || attribute_to_kernel(user_kernel, false, error);
}

bool device_can_batch(const Device *device, const Kernel *kernel) {
    return !device->info.is_simulator &&
           (device->info.is_gpu || !kernel->is_user_code || !device->setup->heartbeat);
}

// Tells the supervisor whether the host is waiting for a batch with the user's kernels. The time
// between two waits does not count against the kernels, as the host may be blocked on an output.
static void note_wait(const Device *device, const Batch *batch, bool is_running) {
    Heartbeat *heartbeat = device->setup->heartbeat;
    if (!heartbeat || !batch->user_kernel)
        return;
    name_kernel(heartbeat, batch->user_kernel);
    heartbeat->is_in_batch = is_running;
    heartbeat->has_others = is_running && batch->has_other_user_kernels;
    heartbeat->beats++;
}

bool device_submit_batch(Device *device, Operation *operations, size_t count, GError **error) {
    if (device->batch_count == MAX_BATCHES || count > MAX_BATCH_OPERATIONS)
        return failure(error, "too many operations are waiting on %s", device->info.id);
    const size_t slot = (device->oldest_batch + device->batch_count) % MAX_BATCHES;
    Batch *batch = &device->batches[slot];
    batch->spans = 0;
    batch->user_kernel = NULL;
    batch->has_other_user_kernels = false;
    for (Operation *operation = operations; operation < operations + count; operation++) {
        staging_redirect(&batch->staging, operation);
        batch->spans += operation->starts_span;
        if (!operation->kernel || !operation->kernel->is_user_code)
            continue;
        batch->user_kernel = batch->user_kernel ? batch->user_kernel : operation->kernel;
        batch->has_other_user_kernels |= operation->kernel != batch->user_kernel;
    }
    note_wait(device, batch, true); // A driver whose queue is full makes the host wait.
    const bool ok = device->backend->submit_batch(device->context, slot, operations, count, error);
    note_wait(device, batch, false);
    if (!ok) {
        staging_finish(&batch->staging, false);
        return attribute_to_kernel(batch->user_kernel, batch->has_other_user_kernels, error);
    }
    device->batch_count++;
    return true;
}

bool device_wait_batch(Device *device, double *seconds, GError **error) {
    Batch *batch = &device->batches[device->oldest_batch];
    note_wait(device, batch, true);
    const bool ok = device->backend->wait_batch(device->context, device->oldest_batch, batch->spans,
                                                seconds, error);
    staging_finish(&batch->staging, ok);
    note_wait(device, batch, false);
    device->batch_count--;
    device->oldest_batch = device->batch_count > 0 ? (device->oldest_batch + 1) % MAX_BATCHES : 0;
    return ok || attribute_to_kernel(batch->user_kernel, batch->has_other_user_kernels, error);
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
