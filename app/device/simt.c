// The `simt` backend: kernels are compiled to PTX, and app/simt interprets them a warp at a time. A
// buffer's handle is its address in the simulated GPU.
#include <string.h>

#include "base/system.h"
#include "device/backend.h"
#include "simt/kernel_fault.h"
#include "simt/launch.h"

typedef struct {
    AddressSpace *space;
    GHashTable *allocations; // From a handle to the memory that it owns. A sub-buffer owns none.
    ThreadPool *pool;
    // The host's own kernels, which draw buffers, run on the `cpu` backend in the same memory. That
    // is many times faster, and they are not what the user is studying.
    void *cpu;
    double seconds[MAX_IN_FLIGHT];
} Simt;

// One of the two is NULL.
typedef struct {
    SimtModule *interpreted;
    void *native;
} Module;

static bool list(GArray *infos, GError **error) {
    g_autofree char *compilers = ptx_compilers(error);
    if (!compilers)
        return false;
    DeviceInfo info = {.is_simulator = true,
                       .is_simt = true,
                       .capabilities =
                           KS_NEEDS_GROUPS | KS_NEEDS_DOUBLES | KS_NEEDS_CUDA | KS_NEEDS_COMPILER,
                       .max_group_size = MAX_GROUP_THREADS,
                       .max_shared_size = DEFAULT_MAX_SHARED_SIZE,
                       .memory = memory_available()};
    info.max_buffer_size = info.memory;
    const unsigned cores = thread_pool_size();
    g_snprintf(info.name, sizeof info.name, "Simulated GPU, on %u core%s", cores,
               cores == 1 ? "" : "s");
    g_strlcpy(info.driver, compilers, sizeof info.driver);
    g_array_append_val(infos, info);
    return true;
}

static void *open_simt(const DeviceInfo *info, GlHandles gl, GError **error) {
    Simt *simt = g_new(Simt, 1);
    *simt = (Simt){address_space_new(0), g_hash_table_new(NULL, NULL),
                   thread_pool_new(thread_pool_size()), cpu_backend.open(info, gl, error)};
    return simt;
}

static void close_simt(void *context) {
    Simt *simt = context;
    cpu_backend.close(simt->cpu);
    thread_pool_free(simt->pool);
    g_hash_table_unref(simt->allocations);
    address_space_free(simt->space);
    g_free(simt);
}

static uint8_t *bytes_of(const Simt *simt, const void *handle) {
    return address_space_find(simt->space, GPOINTER_TO_SIZE(handle))->bytes;
}

static void *map(const Simt *simt, uint8_t *bytes, size_t size) {
    return GSIZE_TO_POINTER(address_space_map(
        simt->space, (Region){.size = size, .space = SPACE_GLOBAL, .bytes = bytes}));
}

static void *allocate(void *context, size_t size, GError **error) {
    const Simt *simt = context;
    void *bytes = cpu_backend.allocate(simt->cpu, size, error);
    void *handle = bytes ? map(simt, bytes, size) : NULL;
    if (handle)
        g_hash_table_insert(simt->allocations, handle, bytes);
    return handle;
}

static void *sub_buffer(void *context, void *handle, size_t offset, size_t size,
                        G_GNUC_UNUSED GError **error) {
    return map(context, bytes_of(context, handle) + offset, size);
}

static void release(void *context, void *handle) {
    const Simt *simt = context;
    cpu_backend.release(simt->cpu, g_hash_table_lookup(simt->allocations, handle));
    g_hash_table_remove(simt->allocations, handle);
    address_space_unmap(simt->space, GPOINTER_TO_SIZE(handle));
}

static void *build(void *context, const KsProgram *program, const Source *source, GError **error) {
    const Simt *simt = context;
    Module module = {0};
    if (is_host_program(program))
        module.native = cpu_backend.build(simt->cpu, program, source, error);
    else
        module.interpreted = simt_module_build(source, PTX_TO_RUN, simt->space, error);
    return module.native || module.interpreted ? g_memdup2(&module, sizeof module) : NULL;
}

static void unload(G_GNUC_UNUSED void *context, void *module) {
    g_clear_pointer(&((Module *)module)->interpreted, simt_module_free);
    g_free(module);
}

static bool find(void *context, Kernel *kernel, GError **error) {
    const Module *module = kernel->module;
    if (module->native) {
        Kernel native = {kernel->signature, .module = module->native};
        const bool ok = cpu_backend.find(((Simt *)context)->cpu, &native, error);
        kernel->handle = native.handle;
        kernel->max_group_size = native.max_group_size;
        return ok;
    }
    const Program *program =
        simt_module_kernel(module->interpreted, kernel->signature->name, error);
    if (!program)
        return false;
    kernel->handle = (void *)program;
    kernel->max_group_size = program->max_threads;
    kernel->shared_size = program->shared_size;
    // A slice runs with the whole grid's numbers, so the kernel cannot tell, unless it waits for a
    // group that is in a later slice.
    kernel->can_slice |= !program->may_wait;
    return true;
}

static bool read_variable(void *context, const Kernel *kernel, const char *name, void *bytes,
                          size_t size) {
    const SimtModule *module = ((const Module *)kernel->module)->interpreted;
    const Symbols *symbols = module ? module->symbols : NULL;
    const uint64_t address =
        symbols ? symbols_address(symbols, ptx_lookup(symbols->ptx->scope, name)) : 0;
    const Region *region = address_space_find(((Simt *)context)->space, address);
    return region && region->size == size && memcpy(bytes, region->bytes, size);
}

static void copy_variable(void *context, const Kernel *kernel, LaunchVariable variable,
                          bool is_to_memory) {
    const Region *region =
        simt_module_variable(((const Module *)kernel->module)->interpreted, variable.name);
    uint8_t *bytes = bytes_of(context, variable.memory->handle);
    if (region && region->size == variable.memory->size)
        memcpy(is_to_memory ? bytes : region->bytes, is_to_memory ? region->bytes : bytes,
               region->size);
}

static bool launch_native(const Simt *simt, Operation operation, GError **error) {
    void *pointers[MAX_ARGUMENTS];
    const GArray *parameters = operation.kernel->signature->parameters;
    for (unsigned i = 0; i < parameters->len; i++) {
        if (g_array_index(parameters, KernelParameter, i).is_pointer) {
            pointers[i] = bytes_of(simt, *(void **)operation.arguments[i]);
            operation.arguments[i] = &pointers[i];
        }
    }
    return cpu_backend.submit(simt->cpu, &operation, 0, error);
}

static bool launch_interpreted(const Simt *simt, const Operation *operation, GError **error) {
    const Kernel *kernel = operation->kernel;
    const KsItems *items = &operation->items;
    LaunchPlan plan = {{((const Module *)kernel->module)->interpreted, kernel->handle,
                        kernel->signature, .dynamic_shared_size = operation->shared_bytes,
                        .output = stdout},
                       operation->arguments,
                       operation->sizes,
                       kernel->signature->parameters->len,
                       DEFAULT_MAX_SHARED_SIZE,
                       simt->pool,
                       operation->time_limit};
    GroupList slice = {.count = 1};
    for (int axis = 0; axis < 3; axis++) {
        plan.grid.group_count[axis] = items->groups[axis];
        plan.grid.group_size[axis] = items->group[axis];
        slice.first[axis] = items->first[axis] / items->group[axis];
        slice.size[axis] = groups_in(items, axis);
        slice.count *= slice.size[axis];
    }
    g_autoptr(Launch) launch = launch_new(&plan, error);
    if (!launch)
        return false;
    const bool ok = launch_run(launch, slice) && launch_finish(launch);
    fflush(stdout);
    return ok || kernel_fault_to_error(&launch_outcome(launch)->fault, launch_grid(launch), error);
}

static bool submit(void *context, const Operation *operation, size_t slot, GError **error) {
    Simt *simt = context;
    const double start = now();
    bool ok = true;
    if (operation->kind != OPERATION_LAUNCH) {
        const Memory native = {.handle = bytes_of(simt, operation->memory->handle)};
        Operation transfer = *operation;
        transfer.memory = &native;
        ok = cpu_backend.submit(simt->cpu, &transfer, 0, error);
    } else if (((const Module *)operation->kernel->module)->native) {
        ok = launch_native(simt, *operation, error);
    } else {
        ok = launch_interpreted(simt, operation, error);
    }
    simt->seconds[slot] = now() - start;
    return ok;
}

static bool finish(void *context, size_t count, double *seconds, G_GNUC_UNUSED GError **error) {
    memcpy(seconds, ((Simt *)context)->seconds, count * sizeof *seconds);
    return true;
}

static void *share(void *context, unsigned gl_buffer, GError **error) {
    return cpu_backend.share(((Simt *)context)->cpu, gl_buffer, error);
}

const Backend simt_backend = {
    .name = "simt",
    .list = list,
    .open = open_simt,
    .close = close_simt,
    .allocate = allocate,
    .sub_buffer = sub_buffer,
    .release = release,
    .build = build,
    .unload = unload,
    .find = find,
    .read_variable = read_variable,
    .copy_variable = copy_variable,
    .submit = submit,
    .finish = finish,
    .share = share,
};
