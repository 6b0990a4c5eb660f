#include "debug/margins.h"

char *launch_name(Workspace *workspace, const Job *launch) {
    const Kernel *kernel = device_kernel(workspace->device, &launch->kernel, NULL);
    return g_strdup_printf("kernel %s (%s)", launch->kernel.name,
                           kernel ? kernel->signature->place : launch->kernel.program->path);
}

Fault launch_fault(Workspace *workspace, const Job *launch, FaultKind kind) {
    const Kernel *kernel = device_kernel(workspace->device, &launch->kernel, NULL);
    return fault_in_kernel(kind, launch->kernel.name,
                           kernel ? kernel->signature->place : launch->kernel.program->path);
}

static bool check_buffer(Workspace *workspace, const Job *launch, const Buffer *buffer,
                         Finding *finding, GError **error) {
    Margins found;
    uint8_t clean[MARGIN_SIZE];
    poison(clean, sizeof clean, buffer->memory->poison);
    if (!memory_transfer_margins(OPERATION_READ, buffer->memory, &found, error))
        return false;
    for (size_t distance = 0; distance < MARGIN_SIZE; distance++) {
        const size_t back = MARGIN_SIZE - 1 - distance;
        const bool is_past = found.bytes[1][distance] != clean[distance];
        if (!is_past && found.bytes[0][back] == clean[back])
            continue;
        const KsBuffer *declared = buffer->declared;
        const size_t size = declared->type == KS_BITS ? 4 : type_size(declared->type);
        const size_t count = buffer->size / size;
        g_autofree char *name = launch_name(workspace, launch);
        finding_make(finding, launch_fault(workspace, launch, FAULT_OUT_OF_BOUNDS), declared,
                     is_past ? shape_count(buffer->shape) - 1 : 0,
                     "%s writes %s of '%s': at index %s%zu, and it has %zu %s", name,
                     is_past ? "past the end" : "before the start", declared->name,
                     is_past ? "" : "-", (is_past ? count : 1) + distance / size, count,
                     declared->type == KS_BITS ? "words" : "elements");
        return memory_fill_margins(buffer->memory, true, error);
    }
    return true;
}

bool margins_check(Workspace *workspace, const Job *launch, Finding *finding, GError **error) {
    for (size_t i = 0; i < launch->argument_count; i++) {
        const Buffer *buffer = workspace_find(workspace, job_buffer(launch, i));
        if (buffer && !check_buffer(workspace, launch, buffer, finding, error))
            return false;
    }
    return true;
}
