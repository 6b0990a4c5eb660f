// An open OpenCL device, and small wrappers round OpenCL's queries and error codes.
#ifndef DEVICE_OPENCL_COMMON_H
#define DEVICE_OPENCL_COMMON_H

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

enum { MAX_PLATFORMS = 16 };

// Returns how many drivers are installed.
cl_uint opencl_find_platforms(cl_platform_id platforms[MAX_PLATFORMS]);

// Returns their names, with commas between them.
char *opencl_platform_names(void);

#endif
