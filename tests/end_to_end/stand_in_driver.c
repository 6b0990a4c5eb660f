// A stand-in for a driver with cl_khr_gl_sharing: a layer that the OpenCL loader puts over a real
// driver when OPENCL_LAYERS names it. A "shared" buffer is an ordinary one, which is copied to
// OpenGL when it is released. A breach of the extension's rules ends the program.
//
// STAND_IN_MODE says how it behaves:
//   works     as a good driver does
//   lies      accepts every call, and shares nothing
//   refuses   makes no shared context
//   full      has no memory to give
#define CL_TARGET_OPENCL_VERSION 300
#define GL_GLEXT_PROTOTYPES
#include <CL/cl_layer.h>
#include <GL/glx.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STATUS_BREACH = 70 };

// The loader's calls carry no pointer of ours, so the state has to be global.
static cl_icd_dispatch real, layer;
static cl_context shared_context;
static GLXContext gl_context;
static _Atomic(cl_mem) shared; // Only one at a time is needed.
static GLuint gl_buffer;
static size_t shared_size;
static bool acquired;

static bool mode_is(const char *name) {
    const char *mode = getenv("STAND_IN_MODE");
    return mode && strcmp(mode, name) == 0;
}

static void say(const char *text) {
    fprintf(stderr, "stand-in: %s\n", text);
}

static void require(bool condition, const char *rule) {
    if (condition)
        return;
    say(rule);
    _Exit(STATUS_BREACH);
}

static void require_gl(void) {
    require(gl_context && glXGetCurrentContext() == gl_context,
            "the shared OpenGL context must be current");
}

static void *fail_with(cl_int code, cl_int *status, const char *why) {
    say(why);
    if (status)
        *status = code;
    return NULL;
}

static cl_int answer(const void *value, size_t size, size_t room, void *to, size_t *size_to) {
    if (to && room < size)
        return CL_INVALID_VALUE;
    if (to)
        memcpy(to, value, size);
    if (size_to)
        *size_to = size;
    return CL_SUCCESS;
}

static cl_int get_device_info(cl_device_id device, cl_device_info what, size_t room, void *to,
                              size_t *size_to) {
    if (what != CL_DEVICE_EXTENSIONS && what != CL_DEVICE_NAME)
        return real.clGetDeviceInfo(device, what, room, to, size_to);
    char text[8192] = "";
    const char *addition = what == CL_DEVICE_NAME ? "stand-in " : "cl_khr_gl_sharing ";
    const size_t length = (size_t)snprintf(text, sizeof text, "%s", addition);
    real.clGetDeviceInfo(device, what, sizeof text - length, text + length, NULL);
    return answer(text, strlen(text) + 1, room, to, size_to);
}

static cl_context_properties property(const cl_context_properties *list,
                                      cl_context_properties name) {
    for (; list && *list; list += 2)
        if (*list == name)
            return list[1];
    return 0;
}

static cl_int get_gl_context_info(const cl_context_properties *properties, cl_gl_context_info what,
                                  size_t room, void *to, size_t *size_to) {
    require(what == CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, "only the current device is known");
    require(property(properties, CL_GL_CONTEXT_KHR), "the question must name an OpenGL context");
    static cl_device_id device; // Of several platforms, only the first to ask draws the window.
    if (!device)
        real.clGetDeviceIDs((cl_platform_id)property(properties, CL_CONTEXT_PLATFORM),
                            CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    return answer(&device, sizeof(cl_device_id), room, to, size_to);
}

static void *get_extension(cl_platform_id platform, const char *name) {
    return strcmp(name, "clGetGLContextInfoKHR") == 0
               ? (void *)get_gl_context_info
               : real.clGetExtensionFunctionAddressForPlatform(platform, name);
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *status) {
    if (!property(properties, CL_GL_CONTEXT_KHR))
        return real.clCreateContext(properties, count, devices, notify, data, status);
    require(property(properties, CL_GLX_DISPLAY_KHR), "a GLX context must come with its display");
    if (mode_is("refuses"))
        return fail_with(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, status, "refused the context");
    const cl_context_properties plain[] = {CL_CONTEXT_PLATFORM,
                                           property(properties, CL_CONTEXT_PLATFORM), 0};
    gl_context = (GLXContext)property(properties, CL_GL_CONTEXT_KHR);
    shared_context = real.clCreateContext(plain, count, devices, notify, data, status);
    return shared_context;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status) {
    return mode_is("full") ? fail_with(CL_MEM_OBJECT_ALLOCATION_FAILURE, status, "has no memory")
                           : real.clCreateBuffer(context, flags, size, host, status);
}

static cl_mem create_from_gl_buffer(cl_context context, cl_mem_flags flags, cl_GLuint buffer,
                                    cl_int *status) {
    require(context == shared_context, "only a shared context can take OpenGL's buffers");
    require(!shared, "the last shared buffer was never freed");
    require_gl();
    require(glIsBuffer(buffer), "the OpenGL buffer must exist");
    GLint size = 0;
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    glGetBufferParameteriv(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &size);
    glBindBuffer(GL_COPY_WRITE_BUFFER, 0);
    say("took a buffer");
    gl_buffer = buffer;
    shared_size = (size_t)size;
    shared = real.clCreateBuffer(context, flags, shared_size, NULL, status);
    return shared;
}

static cl_int release_memory(cl_mem memory) {
    if (memory == shared) {
        require(!acquired, "a shared buffer must go back to OpenGL before it is freed");
        require_gl();
        require(glIsBuffer(gl_buffer), "the OpenGL buffer must outlive the shared one");
        shared = NULL;
    }
    return real.clReleaseMemObject(memory);
}

static void hand_over(cl_uint count, const cl_mem *memories, bool to_opencl) {
    require(count == 1 && memories[0] == shared, "only a shared buffer can be handed over");
    require(acquired != to_opencl, "acquiring and releasing must take turns");
    require_gl();
    acquired = to_opencl;
}

static cl_int acquire(cl_command_queue queue, cl_uint count, const cl_mem *memories, cl_uint waits,
                      const cl_event *wait_list, cl_event *event) {
    hand_over(count, memories, true);
    return real.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
}

static cl_int release(cl_command_queue queue, cl_uint count, const cl_mem *memories, cl_uint waits,
                      const cl_event *wait_list, cl_event *event) {
    hand_over(count, memories, false);
    void *bytes = malloc(shared_size);
    const cl_int status = real.clEnqueueReadBuffer(queue, shared, CL_TRUE, 0, shared_size, bytes,
                                                   waits, wait_list, event);
    if (!mode_is("lies")) {
        glBindBuffer(GL_COPY_WRITE_BUFFER, gl_buffer);
        glBufferSubData(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)shared_size, bytes);
        glBindBuffer(GL_COPY_WRITE_BUFFER, 0);
    }
    free(bytes);
    return status;
}

static void require_usable(cl_mem memory) {
    require(memory != shared || acquired, "a shared buffer must be acquired before it is used");
}

static cl_int write_buffer(cl_command_queue queue, cl_mem to, cl_bool blocking, size_t offset,
                           size_t size, const void *from, cl_uint waits, const cl_event *wait_list,
                           cl_event *event) {
    require_usable(to);
    return real.clEnqueueWriteBuffer(queue, to, blocking, offset, size, from, waits, wait_list,
                                     event);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                          size_t to_offset, size_t size, cl_uint waits, const cl_event *wait_list,
                          cl_event *event) {
    require_usable(from);
    require_usable(to);
    return real.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, waits, wait_list,
                                    event);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    return answer(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    const cl_uint known = sizeof real / sizeof(void *);
    *num_entries_ret = num_entries < known ? num_entries : known;
    memcpy(&real, target_dispatch, *num_entries_ret * sizeof(void *));
    layer = real;
    layer.clGetDeviceInfo = get_device_info;
    layer.clGetExtensionFunctionAddressForPlatform = get_extension;
    layer.clGetGLContextInfoKHR = get_gl_context_info;
    layer.clCreateContext = create_context;
    layer.clCreateBuffer = create_buffer;
    layer.clCreateFromGLBuffer = create_from_gl_buffer;
    layer.clReleaseMemObject = release_memory;
    layer.clEnqueueAcquireGLObjects = acquire;
    layer.clEnqueueReleaseGLObjects = release;
    layer.clEnqueueWriteBuffer = write_buffer;
    layer.clEnqueueCopyBuffer = copy_buffer;
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
