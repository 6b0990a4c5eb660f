// Lets an OpenCL device write to an OpenGL buffer, through cl_khr_gl_sharing.
#ifndef DEVICE_OPENCL_INTEROP_H
#define DEVICE_OPENCL_INTEROP_H

#include "device/opencl_common.h"

// Creates the device's `context` and `display` queue for sharing with OpenGL. If that is not
// possible, `display` stays NULL and `why_not_shared` gives the reason.
void opencl_open_shared(OpenCl *cl, cl_platform_id platform, GlHandles gl);

// These functions are the `share`, `unshare` and `fill_shared` members of the OpenCL Backend.
void *opencl_share(void *context, unsigned gl_buffer, GError **error);
void opencl_unshare(void *context, void *shared);
bool opencl_fill_shared(void *context, void *shared, const Memory *memory, const void *host,
                        size_t size, GError **error);

#endif
