#include <string.h>

#include "base/system.h"
#include "device/backend.h"
#include "device/cpu_team.h"

typedef struct {
    Device *device;
    Source *source;
    void *module;
    GHashTable *kernels; // Name to Kernel.
} Program;

typedef struct {
    void *to;
    const void *from;
    size_t size;
} StagedRead;

struct Device {
    DeviceInfo info;
    const Backend *backend;
    void *context;
    GHashTable *programs; // KsProgram to Program.
    size_t memory_used;
    size_t in_flight;

    // A driver stalls on a transfer to ordinary memory, so small ones go by way of its own.
    char *staging;
    size_t staging_used;
    StagedRead staged[MAX_IN_FLIGHT];
    size_t staged_count;
};

static void program_free(void *data) {
    Program *program = data;
    g_hash_table_unref(program->kernels);
    program->device->backend->unload(program->device->context, program->module);
    source_free(program->source);
    g_free(program);
}

Device *device_open(const DeviceInfo *info, GlHandles gl, GError **error) {
    void *context = info->backend->open(info, gl, error);
    if (!context)
        return NULL;
    Device *device = g_new0(Device, 1);
    device->info = *info;
    device->backend = info->backend;
    device->context = context;
    if (info->is_gpu && info->backend->staging)
        device->staging = info->backend->staging(context);
    device->programs = g_hash_table_new_full(NULL, NULL, NULL, program_free);
    return device;
}

void device_close(Device *device) {
    g_hash_table_unref(device->programs);
    device->backend->close(device->context);
    g_free(device);
}

const DeviceInfo *device_info(const Device *device) {
    return &device->info;
}

double device_nominal_gflops(const DeviceInfo *info) {
    const double of_a_gpu_lane = 3;
    const double of_a_cpu_core = 60; // It has the window to draw as well.
    return info->is_gpu ? of_a_gpu_lane * info->lanes : of_a_cpu_core * team_size();
}

size_t device_memory_used(const Device *device) {
    return device->memory_used;
}

bool device_check_room(const Device *device, double total, double largest, GError **error) {
    const DeviceInfo *info = &device->info;
    double room = info->memory - (double)device->memory_used;
    if (!info->is_gpu)
        room = MIN(room, memory_available());
    if (total > room)
        return refusal(error,
                       "this needs %s, and %s has room for %s; choose a smaller size or "
                       "another device",
                       format_bytes(total).text, info->id, format_bytes(room).text);
    if (largest > info->largest_buffer)
        return refusal(error,
                       "this needs a buffer of %s, and the largest on %s is %s; choose a "
                       "smaller size or another device",
                       format_bytes(largest).text, info->id,
                       format_bytes(info->largest_buffer).text);
    return true;
}

Memory *memory_new(Device *device, size_t size, GError **error) {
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

void memory_free(Memory *memory) {
    memory->device->backend->release(memory->device->context, memory->handle);
    memory->device->memory_used -= memory->size;
    g_free(memory);
}

bool device_build(Device *device, const KsProgram *program, GError **error) {
    if (g_hash_table_contains(device->programs, program))
        return true;
    g_autoptr(Source) source = source_of_program(program, error);
    void *module = source ? device->backend->build(device->context, program, source, error) : NULL;
    if (!module) {
        g_prefix_error(error, "%s does not build on %s: ", program->path, device->info.id);
        return false;
    }
    Program *built = g_new(Program, 1);
    *built = (Program){device, g_steal_pointer(&source), module,
                       g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    g_hash_table_insert(device->programs, (void *)program, built);
    return true;
}

Kernel *device_kernel(Device *device, const KsKernel *wanted, GError **error) {
    if (!device_build(device, wanted->program, error))
        return NULL;
    const Program *program = g_hash_table_lookup(device->programs, wanted->program);
    Kernel *known = g_hash_table_lookup(program->kernels, wanted->name);
    if (known)
        return known;

    Kernel kernel = {.signature = source_find(program->source, wanted->name),
                     .can_slice = !program->source->sees_whole_grid,
                     .module = program->module};
    if (!kernel.signature) {
        (void)refusal(error, "%s has no kernel '%s'", wanted->program->path, wanted->name);
        return NULL;
    }
    if (!device->backend->find(device->context, &kernel, error))
        return NULL;
    known = g_memdup2(&kernel, sizeof kernel);
    g_hash_table_insert(program->kernels, kernel.signature->name, known);
    return known;
}

static bool formal_accepts(const Formal *formal, const KsArgument *argument) {
    if (!formal->is_pointer)
        return argument->type == formal->type;
    if (argument->type != KS_BUFFER)
        return false;
    const KsType element = (*(const KsBuffer *const *)argument->value)->type;
    return formal->type == KS_STRUCT || formal->type == (element == KS_BITS ? KS_U32 : element);
}

bool kernel_accepts(const Kernel *kernel, const KsArgument *arguments, size_t count,
                    GError **error) {
    const Signature *signature = kernel->signature;
    if (count != signature->formals->len)
        return refusal(error, "kernel %s takes %u arguments, but its launch gives %zu",
                       signature->name, signature->formals->len, count);
    for (size_t i = 0; i < count; i++) {
        const Formal *formal = &g_array_index(signature->formals, Formal, i);
        if (formal_accepts(formal, &arguments[i]))
            continue;
        const bool is_buffer = arguments[i].type == KS_BUFFER;
        const KsType given =
            is_buffer ? (*(const KsBuffer *const *)arguments[i].value)->type : arguments[i].type;
        return refusal(error, "kernel %s takes '%s %s%s', but its launch gives %s%s",
                       signature->name, formal->type_text, formal->is_pointer ? "*" : "",
                       formal->name, is_buffer ? "a buffer of " : "", type_name(given));
    }
    return true;
}

static void stage(Device *device, Operation *operation) {
    if (!device->staging || !operation->host ||
        operation->size > STAGING_SIZE - device->staging_used)
        return;
    char *place = device->staging + device->staging_used;
    device->staging_used += operation->size;
    if (operation->kind == OPERATION_WRITE)
        memcpy(place, operation->host, operation->size);
    else
        device->staged[device->staged_count++] =
            (StagedRead){operation->host, place, operation->size};
    operation->host = place;
}

bool device_submit(Device *device, const Operation *operation, GError **error) {
    if (device->in_flight == MAX_IN_FLIGHT)
        return failure(error, "too many operations are waiting on %s", device->info.id);
    if (operation->kind != OPERATION_LAUNCH &&
        (operation->size == 0 || operation->size > operation->memory->size))
        return failure(error, "a transfer of %zu bytes does not fit its buffer", operation->size);
    const size_t reads_before = device->staged_count;
    Operation staged = *operation;
    stage(device, &staged);
    if (!device->backend->submit(device->context, &staged, device->in_flight, error)) {
        device->staged_count = reads_before;
        return false;
    }
    device->in_flight++;
    return true;
}

bool device_finish(Device *device, double seconds[MAX_IN_FLIGHT], GError **error) {
    double unwanted[MAX_IN_FLIGHT];
    const bool ok =
        device->in_flight == 0 || device->backend->finish(device->context, device->in_flight,
                                                          seconds ? seconds : unwanted, error);
    for (size_t i = 0; ok && i < device->staged_count; i++)
        memcpy(device->staged[i].to, device->staged[i].from, device->staged[i].size);
    device->in_flight = device->staging_used = device->staged_count = 0;
    return ok;
}

bool memory_transfer(OperationKind kind, const Memory *memory, void *host, size_t size,
                     GError **error) {
    const Operation operation = {.kind = kind, .memory = memory, .host = host, .size = size};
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
