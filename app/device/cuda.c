// The `cuda` backend, on the driver API.
#include <string.h>

#include "base/thread_pool.h"
#include "compile/mangling.h"
#include "compile/nvrtc_build.h"
#include "compile/program_build.h"
#include "device/cuda_arguments.h"
#include "device/cuda_graph.h"

enum { GL_DEVICES_ALL = 1, MAX_GL_DEVICES = 16, ALLOCATION_ALIGNMENT = 256 };

// Page-locked memory for one large upload at a time, such as a video's frame. From pageable memory
// the driver uploads with one core, and returns so late that the GPU waits for the next launch.
typedef struct {
    char *bytes; // NULL until it is needed.
    size_t size;
    bool is_busy;
    ThreadPool *copiers;
} UploadBuffer;
enum { MAX_UPLOAD_BYTES = 64 << 20, COPIERS = 4 }; // More copying threads were no faster.

typedef struct {
    Driver api;
    CUdevice device;
    CUcontext context;
    void *staging;
    UploadBuffer upload_buffer;
    CUstream compute;
    CUstream display; // For the window, so that its copies do not queue behind long steps.
    CUevent events[MAX_IN_FLIGHT + 1]; // Operation i runs between events i and i + 1.
    // Span i of a batch runs between its events i and i + 1. They are created as they are needed.
    CUevent span_events[MAX_BATCHES][MAX_BATCH_OPERATIONS + 1];
    GraphCache *graphs;
} Cuda;

typedef struct {
    CUmodule module;
    CUdeviceptr first_group_address; // The address of the prelude's ks_first_group.
    uint32_t first_group[3];         // The value that was last uploaded there.
    GHashTable *symbols; // For a whole program, as mangled_symbols_in() gives them. Or NULL.
} Module;

static int attribute_of(const Driver *api, CUdevice device, CUdevice_attribute attribute) {
    int value = 0;
    api->cuDeviceGetAttribute(&value, attribute, device);
    return value;
}

static int architecture_of(const Driver *api, CUdevice device) {
    return 10 * attribute_of(api, device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           attribute_of(api, device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

// Beyond 48 KiB, shared memory must be dynamic, and a kernel must be allowed it.
static int max_shared_size(const Driver *api, CUdevice device) {
    return MAX(attribute_of(api, device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
               attribute_of(api, device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
}

static bool describe(const Driver *api, int ordinal, DeviceInfo *info, GError **error) {
    CUdevice device = 0;
    size_t memory = 0;
    if (!TRY(cuDeviceGet, &device, ordinal) || !TRY(cuDeviceTotalMem, &memory, device) ||
        !TRY(cuDeviceGetName, info->name, sizeof info->name, device))
        return false;
    const int architecture = architecture_of(api, device);
    NvrtcTarget target;
    if (!nvrtc_find(architecture, api->version / 1000, &target, error))
        return false;
    g_autofree char *by_ptx =
        target.architecture == architecture
            ? g_strdup("")
            : g_strdup_printf(" by way of PTX for sm_%d", target.architecture);
    g_snprintf(info->driver, sizeof info->driver, "CUDA %d.%d, sm_%d, NVRTC %d.%d%s",
               api->version / 1000, api->version % 1000 / 10, architecture, target.major,
               target.minor, by_ptx);
    info->is_gpu = info->is_concurrent = true;
    info->capabilities =
        KS_NEEDS_GROUPS | KS_NEEDS_DOUBLES | KS_NEEDS_CUDA | KS_NEEDS_COMPILER |
        (target.architecture >= 80 ? KS_NEEDS_TENSOR_CORES : 0) |
        (architecture == target.architecture && nvrtc_has_wgmma(target) ? KS_NEEDS_WGMMA : 0);
    info->max_group_size = attribute_of(api, device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    info->max_shared_size = max_shared_size(api, device);
    info->lanes =
        NVIDIA_LANES * attribute_of(api, device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    info->alignment = ALLOCATION_ALIGNMENT;
    info->memory = info->max_buffer_size = (double)memory;
    info->native = GINT_TO_POINTER(device);
    return true;
}

static bool list(GArray *infos, GError **error) {
    Driver driver = {0};
    const Driver *api = &driver;
    int count = 0;
    if (!cuda_load_driver(&driver, error) || !TRY(cuDeviceGetCount, &count))
        return false;
    g_autoptr(GError) why = NULL;
    for (int ordinal = 0; ordinal < count; ordinal++) {
        DeviceInfo info = {0};
        if (describe(api, ordinal, &info, why ? NULL : &why))
            g_array_append_val(infos, info);
    }
    return infos->len > 0 || failure(error, "%s", why ? why->message : "there is no NVIDIA GPU");
}

// Makes the device's context current, and returns the driver. Any thread may call the backend, and
// each thread has its own current context.
static const Driver *make_current(const Cuda *cuda) {
    cuda->api.cuCtxSetCurrent(cuda->context);
    return &cuda->api;
}

static void close_cuda(void *context) {
    Cuda *cuda = context;
    if (cuda->context) {
        const Driver *api = make_current(cuda);
        for (size_t i = 0; i < G_N_ELEMENTS(cuda->events) && cuda->events[i]; i++)
            api->cuEventDestroy(cuda->events[i]);
        g_clear_pointer(&cuda->graphs, graph_cache_free);
        for (size_t slot = 0; slot < MAX_BATCHES; slot++)
            for (size_t i = 0; i <= MAX_BATCH_OPERATIONS && cuda->span_events[slot][i]; i++)
                api->cuEventDestroy(cuda->span_events[slot][i]);
        if (cuda->staging)
            api->cuMemFreeHost(cuda->staging);
        if (cuda->upload_buffer.bytes)
            api->cuMemFreeHost(cuda->upload_buffer.bytes);
        if (cuda->compute)
            api->cuStreamDestroy(cuda->compute);
        if (cuda->display)
            api->cuStreamDestroy(cuda->display);
        api->cuDevicePrimaryCtxRelease(cuda->device);
    }
    g_clear_pointer(&cuda->upload_buffer.copiers, thread_pool_free);
    g_free(cuda);
}

static void *open_cuda(const DeviceInfo *info, G_GNUC_UNUSED GlHandles gl, GError **error) {
    Cuda *cuda = g_new0(Cuda, 1);
    const Driver *api = &cuda->api;
    cuda->device = GPOINTER_TO_INT(info->native);
    bool ok = cuda_load_driver(&cuda->api, error) &&
              TRY(cuDevicePrimaryCtxRetain, &cuda->context, cuda->device) &&
              TRY(cuCtxSetCurrent, cuda->context) &&
              TRY(cuStreamCreate, &cuda->compute, CU_STREAM_NON_BLOCKING) &&
              TRY(cuStreamCreate, &cuda->display, CU_STREAM_NON_BLOCKING);
    for (size_t i = 0; ok && i < G_N_ELEMENTS(cuda->events); i++)
        ok = TRY(cuEventCreate, &cuda->events[i], CU_EVENT_DEFAULT);
    if (ok)
        cuda->graphs = graph_cache_new(api, cuda->context);
    else
        g_clear_pointer(&cuda, close_cuda);
    return cuda;
}

static void *allocate(void *context, size_t size, GError **error) {
    const Driver *api = make_current(context);
    CUdeviceptr address = 0;
    return TRY(cuMemAlloc, &address, size) ? GSIZE_TO_POINTER(address) : NULL;
}

static void release(void *context, void *handle) {
    make_current(context)->cuMemFree((CUdeviceptr)handle);
}

static void *staging(void *context) {
    Cuda *cuda = context;
    make_current(cuda)->cuMemHostAlloc(&cuda->staging, ALL_STAGING_SIZE, 0);
    return cuda->staging;
}

static void unload(void *context, void *module) {
    const Driver *api = make_current(context);
    graph_cache_clear(((Cuda *)context)->graphs);
    api->cuModuleUnload(((Module *)module)->module);
    g_clear_pointer(&((Module *)module)->symbols, g_hash_table_unref);
    g_free(module);
}

static void *build(void *context, G_GNUC_UNUSED const KsProgram *program, const Source *source,
                   GError **error) {
    const Cuda *cuda = context;
    const Driver *api = make_current(cuda);
    const int architecture = architecture_of(api, cuda->device);
    g_autoptr(GBytes) cubin = source->main_file
                                  ? program_build_kernels(source, PTX_TO_RUN, architecture, error)
                                  : nvrtc_build(source, architecture, api->version / 1000, error);
    Module module = {0};
    if (!cubin || !TRY(cuModuleLoadData, &module.module, g_bytes_get_data(cubin, NULL)))
        return NULL;
    if (source->main_file) { // It has no prelude, and its launches are never sliced.
        module.symbols = mangled_symbols_in(cubin);
    } else if (!TRY(cuModuleGetGlobal, &module.first_group_address, NULL, module.module,
                    "ks_first_group")) {
        api->cuModuleUnload(module.module);
        return NULL;
    }
    return g_memdup2(&module, sizeof module);
}

static const char *symbol_for(const Module *module, const char *demangled) {
    const char *mangled = module->symbols ? g_hash_table_lookup(module->symbols, demangled) : NULL;
    return mangled ? mangled : demangled;
}

static bool find(void *context, Kernel *kernel, GError **error) {
    const Driver *api = make_current(context);
    const Module *module = kernel->module;
    CUfunction function = NULL;
    int max_threads = 0;
    int shared_size = 0;
    const Signature *signature = kernel->signature;
    const char *symbol =
        symbol_for(module, signature->symbol ? signature->symbol : signature->name);
    if (!TRY(cuModuleGetFunction, &function, module->module, symbol) ||
        !TRY(cuFuncGetAttribute, &max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function) ||
        !TRY(cuFuncGetAttribute, &shared_size, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function) ||
        !TRY(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
             max_shared_size(api, ((const Cuda *)context)->device) - shared_size))
        return false;
    kernel->handle = function;
    kernel->max_group_size = (uint32_t)max_threads;
    kernel->shared_size = (uint32_t)shared_size;
    return true;
}

static bool read_variable(void *context, const Kernel *kernel, const char *name, void *bytes,
                          size_t size) {
    const Cuda *cuda = context;
    const Driver *api = make_current(cuda);
    const Module *module = kernel->module;
    CUdeviceptr address = 0;
    size_t found_size = 0;
    return api->cuModuleGetGlobal(&address, &found_size, module->module, name) == CUDA_SUCCESS &&
           found_size == size &&
           api->cuMemcpyDtoHAsync(bytes, address, size, cuda->compute) == CUDA_SUCCESS &&
           api->cuStreamSynchronize(cuda->compute) == CUDA_SUCCESS;
}

static void copy_variable(void *context, const Kernel *kernel, LaunchVariable variable,
                          bool is_to_memory) {
    const Cuda *cuda = context;
    const Driver *api = make_current(cuda);
    const Module *module = kernel->module;
    const CUdeviceptr memory = (CUdeviceptr)variable.memory->handle;
    CUdeviceptr address = 0;
    size_t size = 0;
    if (api->cuModuleGetGlobal(&address, &size, module->module,
                               symbol_for(module, variable.name)) == CUDA_SUCCESS &&
        size == variable.memory->size)
        api->cuMemcpyDtoDAsync(is_to_memory ? memory : address, is_to_memory ? address : memory,
                               size, cuda->compute);
}

// The driver gives the count. Its cause is the first limit that would allow no more than that.
static Occupancy occupancy(void *context, const Kernel *kernel, uint32_t group_size,
                           uint32_t dynamic_shared_bytes) {
    enum { WARP = 32, REGISTER_UNIT = 256, SCHEDULERS = 4 };
    const Cuda *cuda = context;
    const Driver *api = make_current(cuda);
    int groups = 0;
    int registers = 0;
    int max_threads = 0;
    int max_groups = 0;
    int max_registers = 0;
    api->cuOccupancyMaxActiveBlocksPerMultiprocessor(&groups, kernel->handle, (int)group_size,
                                                     dynamic_shared_bytes);
    api->cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel->handle);
    api->cuDeviceGetAttribute(&max_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
                              cuda->device);
    api->cuDeviceGetAttribute(&max_groups, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR,
                              cuda->device);
    api->cuDeviceGetAttribute(&max_registers, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR,
                              cuda->device);
    const int group_warps = ((int)group_size - 1) / WARP + 1;
    // Each warp takes whole units of registers, from the file of one of the schedulers.
    const int warp_registers = ((MAX(registers, 1) * WARP - 1) / REGISTER_UNIT + 1) * REGISTER_UNIT;
    const int warps_by_registers = max_registers / SCHEDULERS / warp_registers * SCHEDULERS;
    const char *limit = groups >= max_threads / WARP / group_warps   ? "threads"
                        : groups >= max_groups                       ? "groups"
                        : groups >= warps_by_registers / group_warps ? "registers"
                                                                     : "shared memory";
    return (Occupancy){(uint32_t)groups,
                       (uint32_t)(groups * group_warps),
                       (uint32_t)max_threads / WARP,
                       (uint32_t)registers,
                       kernel->shared_size + dynamic_shared_bytes,
                       limit};
}

// Checks the sizes of a user kernel's arguments, until it has run once. The driver copies as many
// bytes as the kernel takes, and an edit may have changed a struct.
static bool check_argument_sizes(const Driver *api, const Operation *operation, GError **error) {
    const Kernel *kernel = operation->kernel;
    if (!kernel->is_user_code || kernel->seconds_per_item > 0 || !api->cuFuncGetParamInfo)
        return true;
    CudaArguments arguments;
    cuda_arguments_bind(&arguments, operation);
    for (unsigned i = 0; i < kernel->signature->parameters->len; i++) {
        size_t offset = 0;
        size_t size = 0;
        if (api->cuFuncGetParamInfo(kernel->handle, i, &offset, &size) != CUDA_SUCCESS ||
            size != arguments.sizes[i])
            return refusal(error, "an argument has another size in the kernel than in its launch");
    }
    return true;
}

// CUDA has no global offset, so the prelude adds one from constant memory. It seldom changes.
static bool set_first_group(const Cuda *cuda, const Operation *launch, GError **error) {
    const Driver *api = &cuda->api;
    Module *module = launch->kernel->module;
    uint32_t first_group[3];
    for (int axis = 0; axis < 3; axis++)
        first_group[axis] = launch->items.first[axis] / launch->items.group[axis];
    if (memcmp(first_group, module->first_group, sizeof first_group) == 0)
        return true;
    memcpy(module->first_group, first_group, sizeof first_group);
    return TRY(cuMemcpyHtoDAsync, module->first_group_address, first_group, sizeof first_group,
               cuda->compute);
}

static bool launch(const Cuda *cuda, const Operation *operation, GError **error) {
    const Driver *api = &cuda->api;
    const KsItems *items = &operation->items;
    CudaArguments arguments;
    cuda_arguments_bind(&arguments, operation);
    return set_first_group(cuda, operation, error) && check_argument_sizes(api, operation, error) &&
           TRY(cuLaunchKernel, operation->kernel->handle, groups_in(items, 0), groups_in(items, 1),
               groups_in(items, 2), items->group[0], items->group[1], items->group[2],
               arguments.shared_bytes, cuda->compute, arguments.values, NULL);
}

typedef struct {
    char *to;
    const char *from;
    size_t size;
} Copy;

static void copy_chunk(const void *data, unsigned copier) {
    const Copy *copy = data;
    const size_t first = copy->size * copier / COPIERS;
    memcpy(copy->to + first, copy->from + first, copy->size * (copier + 1) / COPIERS - first);
}

static bool claim_upload_buffer(Cuda *cuda, size_t size) {
    UploadBuffer *buffer = &cuda->upload_buffer;
    if (size <= STAGING_SIZE || size > MAX_UPLOAD_BYTES || buffer->is_busy)
        return false;
    if (size > buffer->size) {
        void *larger = NULL;
        if (cuda->api.cuMemHostAlloc(&larger, size, 0) != CUDA_SUCCESS)
            return false;
        if (buffer->bytes)
            cuda->api.cuMemFreeHost(buffer->bytes);
        buffer->bytes = larger;
        buffer->size = size;
    }
    if (!buffer->copiers)
        buffer->copiers = thread_pool_new(COPIERS);
    buffer->is_busy = true;
    return true;
}

static bool upload(Cuda *cuda, CUdeviceptr to, const char *from, size_t size, GError **error) {
    const Driver *api = &cuda->api;
    UploadBuffer *buffer = &cuda->upload_buffer;
    if (claim_upload_buffer(cuda, size)) {
        thread_pool_run(buffer->copiers, COPIERS, copy_chunk, &(Copy){buffer->bytes, from, size});
        from = buffer->bytes;
    }
    return TRY(cuMemcpyHtoDAsync, to, from, size, cuda->compute);
}

static bool enqueue(Cuda *cuda, const Operation *operation, GError **error) {
    const Driver *api = &cuda->api;
    if (operation->kind == OPERATION_LAUNCH)
        return launch(cuda, operation, error);
    const CUdeviceptr address = (CUdeviceptr)operation->memory->handle + operation->offset;
    if (operation->kind == OPERATION_CLEAR)
        return TRY(cuMemsetD8Async, address, 0, operation->size, cuda->compute);
    if (operation->kind == OPERATION_WRITE)
        return upload(cuda, address, operation->host, operation->size, error);
    if (operation->kind == OPERATION_COPY)
        return TRY(cuMemcpyDtoDAsync, address, (CUdeviceptr)operation->source->handle,
                   operation->size, cuda->compute);
    return TRY(cuMemcpyDtoHAsync, operation->host, address, operation->size, cuda->compute);
}

static bool submit(void *context, const Operation *operation, size_t slot, GError **error) {
    Cuda *cuda = context;
    const Driver *api = make_current(cuda);
    return (slot > 0 || TRY(cuEventRecord, cuda->events[0], cuda->compute)) &&
           enqueue(cuda, operation, error) &&
           TRY(cuEventRecord, cuda->events[slot + 1], cuda->compute);
}

// Writes the `count` intervals between consecutive events to `seconds`.
static bool read_times(const Driver *api, const CUevent *events, size_t count, double *seconds,
                       GError **error) {
    for (size_t i = 0; i < count; i++) {
        float milliseconds = 0;
        if (!TRY(cuEventElapsedTime, &milliseconds, events[i], events[i + 1]))
            return false;
        seconds[i] = 1e-3 * milliseconds;
    }
    return true;
}

static bool finish(void *context, size_t count, double *seconds, GError **error) {
    Cuda *cuda = context;
    const Driver *api = make_current(cuda);
    const bool ok = TRY(cuStreamSynchronize, cuda->compute);
    cuda->upload_buffer.is_busy = false;
    return ok && read_times(api, cuda->events, count, seconds, error);
}

// A graph keeps the address of a transfer, so only the staging buffer's will do.
static bool fits_graph(const Cuda *cuda, const Operation *operation) {
    return operation->kind == OPERATION_LAUNCH || operation->kind == OPERATION_CLEAR ||
           (operation->kind == OPERATION_WRITE && cuda->staging &&
            (uintptr_t)operation->host - (uintptr_t)cuda->staging < ALL_STAGING_SIZE);
}

// Returns how many operations from the first, which is a launch, can form a graph that ends with
// a launch. The clearing and reading of the results are left out, as their buffers change with
// each run, and the graph can then be used again.
static size_t graph_length(const Cuda *cuda, const Operation *operations, size_t count) {
    size_t length = 0;
    for (size_t i = 0; i < count && fits_graph(cuda, &operations[i]); i++)
        length = operations[i].kind == OPERATION_LAUNCH ? i + 1 : length;
    return length;
}

static bool prepare_batch(Cuda *cuda, CUevent *events, const Operation *operations, size_t count,
                          GError **error) {
    const Driver *api = &cuda->api;
    for (size_t i = 0, span = 0; i <= count; i++) {
        const bool needs_event = i == count || operations[i].starts_span;
        if (needs_event && !events[span] && !TRY(cuEventCreate, &events[span], CU_EVENT_DEFAULT))
            return false;
        span += needs_event;
        if (i < count && operations[i].kind == OPERATION_LAUNCH &&
            !(set_first_group(cuda, &operations[i], error) &&
              check_argument_sizes(api, &operations[i], error)))
            return false;
    }
    return true;
}

static bool submit_batch(void *context, size_t slot, const Operation *operations, size_t count,
                         GError **error) {
    Cuda *cuda = context;
    const Driver *api = make_current(cuda);
    CUevent *event = cuda->span_events[slot];
    bool ok = prepare_batch(cuda, event, operations, count, error);
    for (size_t i = 0; ok && i < count;) {
        const bool is_launch = operations[i].kind == OPERATION_LAUNCH;
        const size_t length = is_launch ? graph_length(cuda, &operations[i], count - i) : 1;
        CUgraphExec graph = graph_cache_find(cuda->graphs, slot, &operations[i], length, event);
        ok = !graph || TRY(cuGraphLaunch, graph, cuda->compute);
        for (const size_t end = i + length; ok && i < end; i++) {
            ok = graph ||
                 ((!operations[i].starts_span || TRY(cuEventRecord, *event, cuda->compute)) &&
                  enqueue(cuda, &operations[i], error));
            event += operations[i].starts_span;
        }
    }
    if (ok && TRY(cuEventRecord, *event, cuda->compute))
        return true;
    api->cuStreamSynchronize(cuda->compute); // What did start still uses the caller's memory.
    return false;
}

static bool wait_batch(void *context, size_t slot, size_t spans, double *seconds, GError **error) {
    const Cuda *cuda = context;
    const Driver *api = make_current(cuda);
    return TRY(cuEventSynchronize, cuda->span_events[slot][spans]) &&
           read_times(api, cuda->span_events[slot], spans, seconds, error);
}

// Whether this GPU runs the OpenGL context. Hybrid laptops, WSL and remote desktops draw with some
// other GPU, or with none.
static bool drives_opengl(const Cuda *cuda) {
    CUdevice devices[MAX_GL_DEVICES];
    unsigned count = 0;
    if (!cuda->api.has_interop || cuda->api.cuGLGetDevices_v2(&count, devices, MAX_GL_DEVICES,
                                                              GL_DEVICES_ALL) != CUDA_SUCCESS)
        return false;
    for (unsigned i = 0; i < count; i++)
        if (devices[i] == cuda->device)
            return true;
    return false;
}

static void *share(void *context, unsigned gl_buffer, GError **error) {
    const Driver *api = make_current(context);
    CUgraphicsResource resource = NULL;
    if (!drives_opengl(context))
        (void)failure(error, "this GPU does not draw the window");
    else if (TRY(cuGraphicsGLRegisterBuffer, &resource, gl_buffer,
                 CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD))
        return resource;
    return NULL;
}

static void unshare(void *context, void *shared) {
    make_current(context)->cuGraphicsUnregisterResource(shared);
}

static bool fill_shared(void *context, void *shared, const Memory *memory, const void *host,
                        size_t size, GError **error) {
    const Cuda *cuda = context;
    const Driver *api = make_current(cuda);
    CUgraphicsResource resource = shared;
    if (!TRY(cuGraphicsMapResources, 1, &resource, cuda->display))
        return false;
    CUdeviceptr address = 0; // The address may change each time the buffer is mapped.
    size_t mapped = 0;
    const bool copied =
        TRY(cuGraphicsResourceGetMappedPointer, &address, &mapped, resource) &&
        (memory ? TRY(cuMemcpyDtoDAsync, address, (CUdeviceptr)memory->handle, size, cuda->display)
                : TRY(cuMemcpyHtoDAsync, address, host, size, cuda->display));
    const CUresult unmapped = api->cuGraphicsUnmapResources(1, &resource, cuda->display);
    return copied && cuda_check(api, unmapped, "cuGraphicsUnmapResources", error) &&
           TRY(cuStreamSynchronize, cuda->display);
}

const Backend cuda_backend = {
    .name = "cuda",
    .list = list,
    .open = open_cuda,
    .close = close_cuda,
    .allocate = allocate,
    .release = release,
    .staging = staging,
    .build = build,
    .unload = unload,
    .find = find,
    .read_variable = read_variable,
    .copy_variable = copy_variable,
    .occupancy = occupancy,
    .submit = submit,
    .finish = finish,
    .submit_batch = submit_batch,
    .wait_batch = wait_batch,
    .share = share,
    .unshare = unshare,
    .fill_shared = fill_shared,
};
