#include "device/cuda_arguments.h"

enum { LOCAL_ALIGNMENT = 16 }; // That of the widest access, as to a float4.

void cuda_arguments_bind(CudaArguments *arguments, const Operation *launch) {
    const GArray *parameters = launch->kernel->signature->parameters;
    arguments->shared_bytes = launch->shared_bytes;
    for (unsigned i = 0; i < parameters->len; i++) {
        arguments->values[i] = launch->arguments[i];
        arguments->sizes[i] = launch->sizes[i];
        if (g_array_index(parameters, KernelParameter, i).is_local) {
            uint64_t *offset = &arguments->local_offsets[i];
            *offset = (arguments->shared_bytes + LOCAL_ALIGNMENT - 1) & -LOCAL_ALIGNMENT;
            arguments->shared_bytes = (uint32_t)(*offset + launch->sizes[i]);
            arguments->values[i] = offset;
            arguments->sizes[i] = sizeof *offset;
        }
    }
}
