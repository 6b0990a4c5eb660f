#include "debug/guard_zones.h"

char *launch_name(BufferSet *buffer_set, const Job *launch) {
    const Kernel *kernel = device_kernel(buffer_set->device, &launch->kernel, NULL);
    return g_strdup_printf("kernel %s (%s)", launch->kernel.name,
                           kernel ? kernel->signature->place : launch->kernel.program->path);
}

Fault launch_fault(BufferSet *buffer_set, const Job *launch, FaultKind kind) {
    const Kernel *kernel = device_kernel(buffer_set->device, &launch->kernel, NULL);
    return fault_in_kernel(kind, launch->kernel.name,
                           kernel ? kernel->signature->place : launch->kernel.program->path);
}

static bool check_buffer(BufferSet *buffer_set, const Job *launch, const Buffer *buffer,
                         Diagnostic *diagnostic, GError **error) {
    GuardZones found;
    uint8_t clean[GUARD_ZONE_SIZE];
    poison(clean, sizeof clean, buffer->memory->poison);
    if (!memory_transfer_guard_zones(OPERATION_READ, buffer->memory, &found, error))
        return false;
    for (size_t distance = 0; distance < GUARD_ZONE_SIZE; distance++) {
        const size_t back = GUARD_ZONE_SIZE - 1 - distance;
        const bool is_past = found.bytes[1][distance] != clean[distance];
        if (!is_past && found.bytes[0][back] == clean[back])
            continue;
        const KsBuffer *declared = buffer->declared;
        const size_t size = declared->type == KS_BITS ? 4 : type_size(declared->type);
        const size_t count = buffer->size / size;
        g_autofree char *name = launch_name(buffer_set, launch);
        diagnostic_set(diagnostic, launch_fault(buffer_set, launch, FAULT_OUT_OF_BOUNDS), declared,
                       is_past ? shape_count(buffer->shape) - 1 : 0,
                       "%s writes %s of '%s': at index %s%zu, and it has %zu %s", name,
                       is_past ? "past the end" : "before the start", declared->name,
                       is_past ? "" : "-", (is_past ? count : 1) + distance / size, count,
                       declared->type == KS_BITS ? "words" : "elements");
        return memory_fill_guard_zones(buffer->memory, true, error);
    }
    return true;
}

bool guard_zones_check(BufferSet *buffer_set, const Job *launch, Diagnostic *diagnostic,
                       GError **error) {
    for (size_t i = 0; i < launch->argument_count; i++) {
        const Buffer *buffer = buffer_set_find(buffer_set, job_buffer(launch, i));
        if (buffer && !check_buffer(buffer_set, launch, buffer, diagnostic, error))
            return false;
    }
    return true;
}
