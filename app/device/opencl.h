// What the three files of the `opencl` backend have in common.
#ifndef DEVICE_OPENCL_H
#define DEVICE_OPENCL_H

#include <CL/cl.h>

#include "device/backend.h"

typedef struct {
    DeviceInfo info;
    cl_device_id device;
    cl_context context;
    cl_command_queue compute;
    cl_command_queue display; // The window's own. NULL if the context is not shared with OpenGL.
    const char *why_not_shared;
    cl_mem staging;
    void *staging_mapped;
    cl_event events[MAX_IN_FLIGHT];
} OpenCl;

bool opencl_check(cl_int status, const char *call, GError **error);

// Calls OpenCL, and is false, with `error` set, if that fails.
#define TRY(function, ...) opencl_check(function(__VA_ARGS__), #function, error)

char *opencl_device_text(cl_device_id device, cl_device_info what);
bool opencl_has_extension(cl_device_id device, const char *extension);

// opencl_build.c
void *opencl_build(void *context, const KsProgram *program, const Source *source, GError **error);
void opencl_unload(void *context, void *module);
bool opencl_find(void *context, Kernel *kernel, GError **error);

// opencl_share.c. The first makes `context` and `display`, or else sets `why_not_shared`.
void opencl_open_shared(OpenCl *cl, cl_platform_id platform, GlHandles gl);
void *opencl_share(void *context, unsigned gl_buffer, GError **error);
void opencl_unshare(void *context, void *shared);
bool opencl_fill_shared(void *context, void *shared, const Memory *memory, const void *host,
                        size_t size, GError **error);

#endif
