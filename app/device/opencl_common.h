// What the files of the OpenCL backend share: the state of an open device, and small wrappers round
// OpenCL's queries and error codes.
#ifndef DEVICE_OPENCL_COMMON_H
#define DEVICE_OPENCL_COMMON_H

#include <CL/cl.h>

#include "device/backend.h"

typedef struct {
    DeviceInfo info;
    cl_device_id device;
    cl_context context;
    cl_command_queue compute;
    cl_command_queue display; // The window's queue. NULL if the context is not shared with OpenGL.
    const char *why_not_shared;
    cl_mem staging;
    void *staging_mapped;
    cl_event events[MAX_IN_FLIGHT]; // One for each operation in flight.
    // For each span of each batch, the events of its first and last operations.
    cl_event span_events[MAX_BATCHES][MAX_BATCH_OPERATIONS][2];
} OpenCl;

// Returns true for CL_SUCCESS. Otherwise it sets an error for the status that `call` returned.
bool opencl_check(cl_int status, const char *call, GError **error);

// Calls an OpenCL function. Evaluates to false, with `error` set, if the call fails.
#define TRY(function, ...) opencl_check(function(__VA_ARGS__), #function, error)

// Returns a string property of a device, such as CL_DEVICE_NAME, for the caller to free.
char *opencl_device_text(cl_device_id device, cl_device_info what);
bool opencl_has_extension(cl_device_id device, const char *extension);

enum { MAX_PLATFORMS = 16 };

// Fills in the platforms, one for each installed driver, and returns how many there are.
cl_uint opencl_find_platforms(cl_platform_id platforms[MAX_PLATFORMS]);

// Returns the names of the platforms, with commas between them. The caller frees the result.
char *opencl_platform_names(void);

#endif
