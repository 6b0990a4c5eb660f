#include "core/job.h"

#include <string.h>

enum { MAX_GROUP_DEPTH = 64 }; // CUDA's limit on a group's size along the third axis.

const KsBuffer *job_buffer(const Job *job, size_t argument) {
    const KsArgument *given = &job->arguments[argument];
    return given->type == KS_BUFFER ? *(const KsBuffer *const *)given->value : NULL;
}

static bool is_indirect(const KsArgument *given) {
    return given->type == KS_BUFFER && given->size == sizeof(IndirectBuffer);
}

const IndirectBuffer *job_indirect_buffer(const Job *job, size_t argument) {
    const KsArgument *given = &job->arguments[argument];
    return is_indirect(given) ? given->value : NULL;
}

void job_set_pointer(const Job *job, const IndirectBuffer *indirect, uint64_t address) {
    address += indirect->offset;
    memcpy((char *)job->arguments[indirect->argument].value + indirect->byte, &address,
           sizeof address);
}

static void bind_indirect(Operation *operation, const Job *job, const IndirectBuffer *indirect,
                          BufferSet *buffer_set) {
    const Memory *memory = buffer_set_find(buffer_set, indirect->buffer)->memory;
    if (indirect->variable)
        operation->variables[operation->variable_count++] =
            (LaunchVariable){indirect->variable, memory};
    else
        job_set_pointer(job, indirect, GPOINTER_TO_SIZE(memory->handle));
}

bool job_may_change(const Job *job, const KsBuffer *buffer) {
    for (size_t i = 0; i < job->argument_count; i++)
        if (job->writes >> i & 1 && job_buffer(job, i) == buffer)
            return true;
    return job->kind != OPERATION_READ && (job->buffer == buffer || job->other == buffer);
}

Operation job_bind_launch(const Job *job, const Kernel *kernel, KsItems items,
                          BufferSet *buffer_set, Memory *canvas) {
    Operation operation = {.kind = OPERATION_LAUNCH,
                           .kernel = kernel,
                           .items = items,
                           .effort = job->grid.effort,
                           .shared_bytes = job->grid.shared_bytes,
                           .groups_stay_whole = job->grid.groups_stay_whole};
    for (size_t i = 0; i < job->argument_count; i++) {
        if (is_indirect(&job->arguments[i])) {
            bind_indirect(&operation, job, job_indirect_buffer(job, i), buffer_set);
            continue;
        }
        const KernelParameter *parameter =
            &g_array_index(kernel->signature->parameters, KernelParameter, i);
        const KsArgument *argument = &job->arguments[i];
        const KsBuffer *declared = job_buffer(job, i);
        operation.arguments[i] = (void *)argument->value;
        operation.sizes[i] = argument->size;
        if (declared == &ks_canvas) {
            operation.arguments[i] = &canvas->handle;
        } else if (declared) {
            const Buffer *buffer = buffer_set_find(buffer_set, declared);
            const size_t *size = buffer->shape.size;
            operation.arguments[i] = &buffer->memory->handle;
            if (parameter->is_image)
                operation.images[i] =
                    (ImageShape){declared->type, (uint32_t)size[1], (uint32_t)size[0],
                                 buffer->shape.rank > 2 ? (uint32_t)size[2] : 1};
        } else if (parameter->is_local) {
            operation.arguments[i] = NULL;
            operation.sizes[i] = *(const uint32_t *)argument->value;
        }
    }
    return operation;
}

Operation job_bind_transfer(const Job *job, BufferSet *buffer_set) {
    Buffer *buffer = buffer_set_find(buffer_set, job->buffer);
    Memory *memory = buffer->memory;
    if (job->kind == OPERATION_SWAP) {
        Buffer *other = buffer_set_find(buffer_set, job->other);
        buffer->memory = other->memory;
        other->memory = memory;
        return (Operation){OPERATION_SWAP};
    }
    void *given = job->borrowed ? (void *)job->borrowed : job->data;
    return (Operation){.kind = job->kind,
                       .memory = memory,
                       .size = buffer->size,
                       .host = job->kind == OPERATION_READ ? buffer->host : given};
}

void fit_group(uint32_t group[3], uint32_t max_items) {
    for (int axis = 2; axis >= 0; axis--)
        while (group[axis] > 1 &&
               ((uint64_t)group[0] * group[1] * group[2] > max_items || group[2] > MAX_GROUP_DEPTH))
            group[axis] = group[axis] % 2 == 0 ? group[axis] / 2 : 1;
}
