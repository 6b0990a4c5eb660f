// Records the launches of an OpenCL program. This is a layer: a library that OpenCL's loader puts
// between a program and its drivers if OPENCL_LAYERS names it. So it works for any language.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "capture.h"

enum { MAX_ARGUMENTS = 256 };

// OpenCL cannot be asked for a kernel's arguments, so they are noted as they are set.
typedef struct {
    bool is_set, is_svm;
    size_t size;
    void *bytes; // NULL for local memory, and for a null pointer.
} Argument;

typedef struct Kernel {
    cl_kernel handle;
    Argument arguments[MAX_ARGUMENTS];
    struct Kernel *next;
} Kernel;

// A layer's functions get no context of their own.
static const cl_icd_dispatch *driver;
static Kernel *kernels;
static pthread_mutex_t kernels_mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int open_user_events;

// OpenCL lets only one thread at a time set a kernel's arguments, so only the list needs the lock.
static Kernel *find_kernel(cl_kernel handle, bool removes) {
    pthread_mutex_lock(&kernels_mutex);
    Kernel **link = &kernels;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    if (!*link && !removes && (*link = calloc(1, sizeof **link)))
        (*link)->handle = handle;
    Kernel *kernel = *link;
    if (kernel && removes)
        *link = kernel->next;
    pthread_mutex_unlock(&kernels_mutex);
    return kernel;
}

// A new kernel may get the handle of one that has been released.
static void forget_kernel(cl_kernel handle) {
    Kernel *kernel = find_kernel(handle, true);
    for (size_t i = 0; kernel && i < MAX_ARGUMENTS; i++)
        free(kernel->arguments[i].bytes);
    free(kernel);
}

static void note_argument(cl_kernel handle, cl_uint index, Argument argument) {
    Kernel *kernel = index < MAX_ARGUMENTS ? find_kernel(handle, false) : NULL;
    if (!kernel)
        return;
    void *copy = argument.bytes ? malloc(argument.size) : NULL;
    free(kernel->arguments[index].bytes);
    argument.bytes = copy ? memcpy(copy, argument.bytes, argument.size) : NULL;
    kernel->arguments[index] = argument;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *bytes) {
    const cl_int status = driver->clSetKernelArg(kernel, index, size, bytes);
    if (status == CL_SUCCESS)
        note_argument(kernel, index, (Argument){true, false, size, (void *)bytes});
    return status;
}

static cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void *pointer) {
    const cl_int status = driver->clSetKernelArgSVMPointer(kernel, index, pointer);
    if (status == CL_SUCCESS)
        note_argument(kernel, index, (Argument){true, true, sizeof pointer, &pointer});
    return status;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status) {
    cl_kernel kernel = driver->clCreateKernel(program, name, status);
    forget_kernel(kernel);
    return kernel;
}

static cl_kernel clone_kernel(cl_kernel original, cl_int *status) {
    cl_kernel clone = driver->clCloneKernel(original, status);
    forget_kernel(clone);
    const Kernel *known = clone ? find_kernel(original, false) : NULL;
    for (cl_uint i = 0; known && i < MAX_ARGUMENTS; i++)
        note_argument(clone, i, known->arguments[i]);
    return clone;
}

static cl_int release_kernel(cl_kernel kernel) {
    cl_uint references = 0;
    driver->clGetKernelInfo(kernel, CL_KERNEL_REFERENCE_COUNT, sizeof references, &references,
                            NULL);
    if (references == 1)
        forget_kernel(kernel);
    return driver->clReleaseKernel(kernel);
}

// The added option keeps the arguments' names and types, and changes no code.
static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *data) {
    static const char added[] = "-cl-kernel-arg-info";
    const size_t size = (options ? strlen(options) : 0) + 1 + sizeof added;
    char *all = malloc(size);
    if (all)
        snprintf(all, size, "%s %s", options ? options : "", added);
    const cl_int status =
        driver->clBuildProgram(program, count, devices, all ? all : options, notify, data);
    free(all);
    return status;
}

// Recording waits for a launch. That would never end if the launch waited for an event that the
// program is yet to set, so nothing is recorded while there is such an event.
static cl_event create_user_event(cl_context context, cl_int *status) {
    cl_event event = driver->clCreateUserEvent(context, status);
    open_user_events += event != NULL;
    return event;
}

static cl_int set_user_event(cl_event event, cl_int value) {
    const cl_int status = driver->clSetUserEventStatus(event, value);
    open_user_events -= status == CL_SUCCESS;
    return status;
}

// Sets `text` to the answer of a query, for the caller to free, or to NULL.
// NOLINTBEGIN(bugprone-macro-parentheses): `function` is a member's name.
#define QUERY_TEXT(text, function, ...)                        \
    do {                                                       \
        size_t size = 0;                                       \
        driver->function(__VA_ARGS__, 0, NULL, &size);         \
        (text) = size > 1 ? calloc(size + 1, 1) : NULL;        \
        if (text)                                              \
            driver->function(__VA_ARGS__, size, (text), NULL); \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
    KsCapture capture;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem buffers[MAX_ARGUMENTS];
    size_t buffer_count;
} Launch;

static void send_and_free(Launch *launch, KsField field, char *text) {
    ks_capture_send_text(&launch->capture, field, text);
    free(text);
}

static void send_obstacle(Launch *launch, const char *obstacle) {
    ks_capture_send_text(&launch->capture, KS_FIELD_OBSTACLE, obstacle);
}

static void send_program(Launch *launch) {
    cl_device_id device = NULL;
    cl_program program = NULL;
    driver->clGetCommandQueueInfo(launch->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device,
                                  NULL);
    driver->clGetKernelInfo(launch->kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    char *text = NULL;
    QUERY_TEXT(text, clGetDeviceInfo, device, CL_DEVICE_NAME);
    send_and_free(launch, KS_FIELD_DEVICE, text);
    QUERY_TEXT(text, clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    if (!text)
        send_obstacle(launch, "a binary or linked program");
    send_and_free(launch, KS_FIELD_SOURCE, text);
    QUERY_TEXT(text, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS);
    send_and_free(launch, KS_FIELD_OPTIONS, text);
    send_and_free(launch, KS_FIELD_FOLDER, getcwd(NULL, 0));
}

// A buffer may forbid the host to read it, but never a copy on the device.
static bool read_buffer(cl_command_queue queue, cl_mem buffer, size_t size, void *bytes) {
    if (driver->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, NULL) ==
        CL_SUCCESS)
        return true;
    cl_context context = NULL;
    driver->clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
    cl_mem copy = driver->clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL);
    const bool ok =
        copy &&
        driver->clEnqueueCopyBuffer(queue, buffer, copy, 0, 0, size, 0, NULL, NULL) == CL_SUCCESS &&
        driver->clFinish(queue) == CL_SUCCESS &&
        driver->clEnqueueReadBuffer(queue, copy, CL_TRUE, 0, size, bytes, 0, NULL, NULL) ==
            CL_SUCCESS;
    if (copy)
        driver->clReleaseMemObject(copy);
    return ok;
}

static void send_contents(Launch *launch, KsField field, cl_mem buffer) {
    size_t size = 0;
    driver->clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    void *bytes = launch->capture >= 0 && size > 0 ? malloc(size) : NULL;
    if (bytes && read_buffer(launch->queue, buffer, size, bytes))
        ks_capture_send(&launch->capture, field, bytes, size);
    else
        ks_capture_close(&launch->capture);
    free(bytes);
}

static void send_buffer(Launch *launch, cl_mem buffer) {
    cl_mem_object_type kind = 0;
    driver->clGetMemObjectInfo(buffer, CL_MEM_TYPE, sizeof kind, &kind, NULL);
    if (kind != CL_MEM_OBJECT_BUFFER) {
        send_obstacle(launch, "images or pipes");
        return;
    }
    KsCapturedPointer pointer = {0};
    while (pointer.buffer < launch->buffer_count && launch->buffers[pointer.buffer] != buffer)
        pointer.buffer++;
    if (pointer.buffer == launch->buffer_count) {
        launch->buffers[launch->buffer_count++] = buffer;
        send_contents(launch, KS_FIELD_BEFORE, buffer);
    }
    ks_capture_send(&launch->capture, KS_FIELD_POINTER, &pointer, sizeof pointer);
}

static void send_argument(Launch *launch, cl_uint index, Argument argument) {
    static const uint64_t null_pointer = 0;
    cl_kernel_arg_address_qualifier space = 0;
    if (driver->clGetKernelArgInfo(launch->kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                                   sizeof space, &space, NULL) != CL_SUCCESS)
        send_obstacle(launch, "a binary or linked program");
    ks_capture_send(&launch->capture, KS_FIELD_ARGUMENT,
                    argument.bytes ? argument.bytes : &null_pointer,
                    argument.bytes ? argument.size : sizeof null_pointer);
    char *text = NULL;
    QUERY_TEXT(text, clGetKernelArgInfo, launch->kernel, index, CL_KERNEL_ARG_NAME);
    send_and_free(launch, KS_FIELD_NAME, text);
    QUERY_TEXT(text, clGetKernelArgInfo, launch->kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    if (text && strcmp(text, "sampler_t") == 0)
        send_obstacle(launch, "images or pipes");
    send_and_free(launch, KS_FIELD_TYPE, text);

    const uint64_t size = argument.size;
    const bool is_buffer =
        space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    if (argument.is_svm)
        send_obstacle(launch, "shared virtual memory");
    else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        ks_capture_send(&launch->capture, KS_FIELD_LOCAL, &size, sizeof size);
    else if (is_buffer && argument.bytes && size == sizeof(cl_mem) && *(cl_mem *)argument.bytes)
        send_buffer(launch, *(cl_mem *)argument.bytes);
}

static void send_arguments(Launch *launch) {
    cl_uint count = 0;
    driver->clGetKernelInfo(launch->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    const Kernel *kernel = find_kernel(launch->kernel, false);
    for (cl_uint i = 0; kernel && i < count && i < MAX_ARGUMENTS; i++)
        send_argument(launch, i, kernel->arguments[i]);
}

static void send_grid(Launch *launch, cl_uint dimensions, const size_t *offset,
                      const size_t *threads, const size_t *group) {
    KsCapturedGrid grid = {{1, 1, 1}, {group != NULL, group != NULL, group != NULL}, 0, dimensions};
    for (cl_uint axis = 0; threads && axis < dimensions && axis < 3; axis++) {
        grid.threads[axis] = threads[axis];
        grid.group[axis] = group ? group[axis] : 0;
        if (offset && offset[axis] != 0)
            send_obstacle(launch, "a global offset");
    }
    ks_capture_send(&launch->capture, KS_FIELD_GRID, &grid, sizeof grid);
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                             const size_t *offset, const size_t *threads, const size_t *group,
                             cl_uint wait_count, const cl_event *waits, cl_event *event) {
    char *name = NULL;
    QUERY_TEXT(name, clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    Launch launch = {ks_capture_open(name), queue, kernel};
    free(name);
    if (launch.capture >= 0 && open_user_events == 0 &&
        (wait_count == 0 || driver->clWaitForEvents(wait_count, waits) == CL_SUCCESS) &&
        driver->clFinish(queue) == CL_SUCCESS) {
        send_program(&launch);
        send_grid(&launch, dimensions, offset, threads, group);
        send_arguments(&launch);
        ks_capture_send(&launch.capture, KS_FIELD_STARTED, NULL, 0);
    } else {
        ks_capture_close(&launch.capture);
    }
    const cl_int status = driver->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, threads,
                                                         group, wait_count, waits, event);
    if (status != CL_SUCCESS) {
        ks_capture_send(&launch.capture, KS_FIELD_REJECTED, NULL, 0);
    } else if (launch.capture >= 0 && driver->clFinish(queue) == CL_SUCCESS) {
        for (size_t i = 0; i < launch.buffer_count; i++)
            send_contents(&launch, KS_FIELD_AFTER, launch.buffers[i]);
        ks_capture_send(&launch.capture, KS_FIELD_FINISHED, NULL, 0);
    }
    ks_capture_close(&launch.capture);
    return status;
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                           const cl_event *waits, cl_event *event) {
    const size_t one = 1;
    return enqueue_kernel(queue, kernel, 1, NULL, &one, &one, wait_count, waits, event);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

// The loader sends each function that the table leaves NULL straight to the driver.
cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    static const cl_icd_dispatch layer = {.clSetKernelArg = set_argument,
                                          .clSetKernelArgSVMPointer = set_svm_argument,
                                          .clCreateKernel = create_kernel,
                                          .clCloneKernel = clone_kernel,
                                          .clReleaseKernel = release_kernel,
                                          .clBuildProgram = build_program,
                                          .clCreateUserEvent = create_user_event,
                                          .clSetUserEventStatus = set_user_event,
                                          .clEnqueueNDRangeKernel = enqueue_kernel,
                                          .clEnqueueTask = enqueue_task};
    const cl_uint our_count = sizeof layer / sizeof(void *);
    driver = target_dispatch;
    *layer_dispatch_ret = &layer;
    *num_entries_ret = num_entries < our_count ? num_entries : our_count;
    return CL_SUCCESS;
}

// Newer loaders accept only a layer that has these two.
cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *below, cl_uint *own_count,
                                 const cl_icd_dispatch **own,
                                 __attribute__((unused)) const cl_properties *properties) {
    return clInitLayer(count, below, own_count, own);
}

cl_int clDeinitLayer(void) {
    while (kernels)
        forget_kernel(kernels->handle);
    return CL_SUCCESS;
}
