// Builds programs on an OpenCL device, through the disk cache. These functions are the `build`,
// `unload` and `find` members of the OpenCL Backend, and backend.h describes them.
#ifndef DEVICE_OPENCL_BUILD_H
#define DEVICE_OPENCL_BUILD_H

#include "device/opencl_common.h"

void *opencl_build(void *context, const KsProgram *program, const Source *source, GError **error);
void opencl_unload(void *context, void *module);
bool opencl_find(void *context, Kernel *kernel, GError **error);

#endif
