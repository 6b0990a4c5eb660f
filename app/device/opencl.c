// The `opencl` backend: its devices, memory and launches.
#include <string.h>

#include "device/opencl_build.h"
#include "device/opencl_drivers.h"
#include "device/opencl_images.h"
#include "device/opencl_interop.h"

enum { MAX_DEVICES = 64 };

static cl_ulong device_number(cl_device_id device, cl_device_info what) {
    cl_ulong number = 0;
    clGetDeviceInfo(device, what, sizeof number, &number, NULL);
    return number;
}

// Estimates a GPU's lanes. OpenCL counts compute units, whose width differs between vendors.
static uint32_t lanes_of(cl_device_id device) {
    enum { NVIDIA = 0x10DE, AMD = 0x1002, AMD_LANES = 64, OTHERS_LANES = 8 };
    const cl_ulong vendor = device_number(device, CL_DEVICE_VENDOR_ID);
    const uint32_t lanes_per_unit = vendor == NVIDIA ? NVIDIA_LANES
                                    : vendor == AMD  ? AMD_LANES
                                                     : OTHERS_LANES;
    return lanes_per_unit * (uint32_t)device_number(device, CL_DEVICE_MAX_COMPUTE_UNITS);
}

static DeviceInfo describe(cl_platform_id platform, cl_device_id device) {
    DeviceInfo info = {
        .is_gpu = (device_number(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) == 0,
        .capabilities =
            KS_NEEDS_GROUPS | KS_NEEDS_COMPILER |
            (device_number(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU ? KS_NEEDS_CPU : 0) |
            (device_number(device, CL_DEVICE_IMAGE_SUPPORT) ? KS_NEEDS_IMAGES : 0) |
            (opencl_has_extension(device, "cl_khr_fp64") ? KS_NEEDS_DOUBLES : 0),
        .max_group_size = (uint32_t)device_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .max_shared_size =
            (uint32_t)MIN(device_number(device, CL_DEVICE_LOCAL_MEM_SIZE), UINT32_MAX),
        .memory = (double)device_number(device, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_buffer_size = (double)device_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .alignment = (uint32_t)MAX(device_number(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 64),
        .native = device,
    };
    info.lanes = info.is_gpu ? lanes_of(device) : 0;
    char vendor[128] = "";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof vendor - 1, vendor, NULL);
    g_autofree char *name = opencl_device_text(device, CL_DEVICE_NAME);
    g_autofree char *version = opencl_device_text(device, CL_DRIVER_VERSION);
    g_strlcpy(info.name, name, sizeof info.name);
    info.is_simulator = g_str_equal(vendor, "Oclgrind");
    g_snprintf(info.driver, sizeof info.driver, "%s %s", vendor, version);
    return info;
}

static int preference_of(const DeviceInfo *info) {
    return 2 * info->is_gpu + !opencl_is_rusticl(info);
}

static int best_first(const void *a, const void *b) {
    return preference_of(b) - preference_of(a);
}

static bool explain_no_device(GError **error) {
    g_autofree char *names = opencl_platform_names();
    if (strstr(names, "Portable Computing Language"))
        return failure(
            error, "PoCL is installed, but lists no OpenCL device; it needs a cache that it can "
                   "write, so set POCL_CACHE_DIR to a folder of your own");
    return failure(
        error, "%s%s%s; install your GPU's OpenCL driver, or PoCL (pocl-opencl-icd) to use the CPU",
        *names ? "no OpenCL driver has a device (" : "there is no OpenCL driver", names,
        !*names                    ? ""
        : strstr(names, "rusticl") ? "; Rusticl lists only what RUSTICL_ENABLE names)"
                                   : ")");
}

static bool list(GArray *infos, GError **error) {
    cl_platform_id platforms[MAX_PLATFORMS];
    const cl_uint platform_count = opencl_find_platforms(platforms);
    for (cl_uint i = 0; i < platform_count; i++) {
        cl_device_id devices[MAX_DEVICES];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count) !=
            CL_SUCCESS)
            continue;
        for (cl_uint j = 0; j < MIN(count, MAX_DEVICES); j++) {
            const DeviceInfo info = describe(platforms[i], devices[j]);
            if (!opencl_is_old_rusticl(&info))
                g_array_append_val(infos, info);
        }
    }
    g_array_sort(infos, best_first);
    return infos->len > 0 || explain_no_device(error);
}

static void close_opencl(void *context) {
    OpenCl *cl = context;
    if (cl->staging_mapped)
        clEnqueueUnmapMemObject(cl->compute, cl->staging, cl->staging_mapped, 0, NULL, NULL);
    g_clear_pointer(&cl->staging, clReleaseMemObject);
    g_clear_pointer(&cl->compute, clReleaseCommandQueue);
    g_clear_pointer(&cl->display, clReleaseCommandQueue);
    g_clear_pointer(&cl->context, clReleaseContext);
    g_free(cl);
}

static void *open_opencl(const DeviceInfo *info, GlHandles gl, GError **error) {
    OpenCl *cl = g_new0(OpenCl, 1);
    cl->info = *info;
    cl->device = info->native;
    cl_platform_id platform = NULL;
    cl_int status =
        clGetDeviceInfo(cl->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    if (status == CL_SUCCESS)
        opencl_open_shared(cl, platform, gl);
    if (!cl->context) {
        const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                    (cl_context_properties)platform, 0};
        cl->context = clCreateContext(properties, 1, &cl->device, NULL, NULL, &status);
    }
    if (cl->context)
        cl->compute =
            clCreateCommandQueue(cl->context, cl->device, CL_QUEUE_PROFILING_ENABLE, &status);
    if (!opencl_check(status, "opening the device", error))
        g_clear_pointer(&cl, close_opencl);
    return cl;
}

static void *allocate(void *context, size_t size, GError **error) {
    const OpenCl *cl = context;
    cl_int status = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(cl->context, CL_MEM_READ_WRITE, size, NULL, &status);
    return opencl_check(status, "clCreateBuffer", error) ? memory : NULL;
}

static void *sub_buffer(G_GNUC_UNUSED void *context, void *handle, size_t offset, size_t size,
                        GError **error) {
    cl_int status = CL_SUCCESS;
    cl_mem part = clCreateSubBuffer(handle, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){offset, size}, &status);
    return opencl_check(status, "clCreateSubBuffer", error) ? part : NULL;
}

static void release(G_GNUC_UNUSED void *context, void *handle) {
    clReleaseMemObject(handle);
}

static void *staging(void *context) {
    OpenCl *cl = context;
    cl->staging = clCreateBuffer(cl->context, CL_MEM_ALLOC_HOST_PTR, ALL_STAGING_SIZE, NULL, NULL);
    if (cl->staging)
        cl->staging_mapped =
            clEnqueueMapBuffer(cl->compute, cl->staging, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               ALL_STAGING_SIZE, 0, NULL, NULL, NULL);
    return cl->staging_mapped;
}

static void CL_CALLBACK on_kernel_running(G_GNUC_UNUSED cl_event event, G_GNUC_UNUSED cl_int status,
                                          void *heartbeat) {
    ((Heartbeat *)heartbeat)->is_building = false;
}

// PoCL compiles a kernel at its launch, which can take seconds. The heartbeat says so until the
// kernel starts, so that the watchdog does not take the wait for a hang.
static bool flag_building(const OpenCl *cl, cl_event event, Heartbeat *heartbeat) {
    if (heartbeat && !cl->info.is_gpu) {
        heartbeat->is_building = true;
        if (clSetEventCallback(event, CL_RUNNING, on_kernel_running, heartbeat) != CL_SUCCESS)
            heartbeat->is_building = false;
    }
    return true;
}

static bool launch(const OpenCl *cl, const Operation *operation, cl_event *event, GError **error) {
    const Kernel *kernel = operation->kernel;
    g_auto(LaunchImages) images = {0};
    for (cl_uint i = 0; i < kernel->signature->parameters->len; i++) {
        const KernelParameter *parameter =
            &g_array_index(kernel->signature->parameters, KernelParameter, i);
        if (!(parameter->is_image || parameter->is_sampler
                  ? opencl_bind_image(cl, operation, i, &images, error)
                  : TRY(clSetKernelArg, kernel->handle, i, operation->sizes[i],
                        operation->arguments[i])))
            return false;
    }
    size_t offset[3];
    size_t size[3];
    size_t group[3];
    cl_uint axes = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (operation->items.groups[axis] > 1 || operation->items.group[axis] > 1)
            axes = axis + 1;
        offset[axis] = operation->items.first[axis];
        group[axis] = operation->items.group[axis];
        size[axis] = groups_in(&operation->items, axis) * group[axis];
    }
    return TRY(clEnqueueNDRangeKernel, cl->compute, kernel->handle, axes, offset, size, group, 0,
               NULL, event) &&
           opencl_copy_images_back(cl, operation, &images, error);
}

// `event` may be NULL.
static bool enqueue(const OpenCl *cl, const Operation *operation, cl_event *event, GError **error) {
    if (operation->kind == OPERATION_LAUNCH)
        return launch(cl, operation, event, error);

    cl_mem memory = operation->memory->handle;
    const size_t size = operation->size;
    if (operation->kind == OPERATION_WRITE)
        return TRY(clEnqueueWriteBuffer, cl->compute, memory, CL_FALSE, operation->offset, size,
                   operation->host, 0, NULL, event);
    if (operation->kind == OPERATION_READ)
        return TRY(clEnqueueReadBuffer, cl->compute, memory, CL_FALSE, operation->offset, size,
                   operation->host, 0, NULL, event);
    if (operation->kind == OPERATION_COPY)
        return TRY(clEnqueueCopyBuffer, cl->compute, operation->source->handle, memory, 0,
                   operation->offset, size, 0, NULL, event);
    const cl_uint zero = 0;
    return TRY(clEnqueueFillBuffer, cl->compute, memory, &zero,
               size % sizeof zero == 0 ? sizeof zero : 1, operation->offset, size, 0, NULL, event);
}

static bool submit(void *context, const Operation *operation, size_t slot, GError **error) {
    OpenCl *cl = context;
    return enqueue(cl, operation, &cl->events[slot], error) &&
           flag_building(cl, cl->events[slot], operation->heartbeat);
}

static cl_ulong nanoseconds_at(cl_event event, cl_profiling_info when) {
    cl_ulong time = 0;
    clGetEventProfilingInfo(event, when, sizeof time, &time, NULL);
    return time;
}

static double seconds_between(cl_event first, cl_event last) {
    const cl_ulong start = nanoseconds_at(first, CL_PROFILING_COMMAND_START);
    const cl_ulong end = nanoseconds_at(last, CL_PROFILING_COMMAND_END);
    return end > start ? 1e-9 * (double)(end - start) : 0;
}

static bool finish(void *context, size_t count, double *seconds, GError **error) {
    OpenCl *cl = context;
    // Unlike clFinish, this reports an operation that failed.
    const bool ok = TRY(clWaitForEvents, (cl_uint)count, cl->events);
    for (size_t i = 0; i < count; i++) {
        seconds[i] = seconds_between(cl->events[i], cl->events[i]);
        clReleaseEvent(cl->events[i]);
    }
    return ok;
}

static void release_span_events(OpenCl *cl, size_t slot, size_t spans) {
    for (size_t span = 0; span < spans; span++)
        for (int end = 0; end < 2; end++)
            g_clear_pointer(&cl->span_events[slot][span][end], clReleaseEvent);
}

static bool submit_batch(void *context, size_t slot, const Operation *operations, size_t count,
                         GError **error) {
    OpenCl *cl = context;
    size_t spans = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const bool starts_span = operations[i].starts_span;
        const bool ends_span = i + 1 == count || operations[i + 1].starts_span;
        spans += starts_span;
        cl_event *events = cl->span_events[slot][spans - 1];
        cl_event *event = ends_span ? &events[1] : starts_span ? &events[0] : NULL;
        ok = enqueue(cl, &operations[i], event, error);
    }
    if (ok && TRY(clFlush, cl->compute))
        return true;
    clFinish(cl->compute); // The operations that did start still use the caller's memory.
    release_span_events(cl, slot, spans);
    return false;
}

static bool wait_batch(void *context, size_t slot, size_t spans, double *seconds, GError **error) {
    OpenCl *cl = context;
    cl_event(*events)[2] = cl->span_events[slot];
    const bool ok = TRY(clWaitForEvents, 1, &events[spans - 1][1]);
    for (size_t i = 0; i < spans; i++) // A span of one operation has only its last event.
        seconds[i] = seconds_between(events[i][0] ? events[i][0] : events[i][1], events[i][1]);
    release_span_events(cl, slot, spans);
    return ok;
}

const Backend opencl_backend = {
    .name = "opencl",
    .list = list,
    .open = open_opencl,
    .close = close_opencl,
    .allocate = allocate,
    .sub_buffer = sub_buffer,
    .release = release,
    .staging = staging,
    .build = opencl_build,
    .unload = opencl_unload,
    .find = opencl_find,
    .submit = submit,
    .finish = finish,
    .submit_batch = submit_batch,
    .wait_batch = wait_batch,
    .share = opencl_share,
    .unshare = opencl_unshare,
    .fill_shared = opencl_fill_shared,
};
