// What particular OpenCL drivers need before they list a device, and what to tell the user if a GPU
// is left out all the same.
#ifndef DEVICE_OPENCL_DRIVERS_H
#define DEVICE_OPENCL_DRIVERS_H

#include "device/device.h"

// Sets the variables that the drivers read as they load, unless the user has. Call it before any
// thread starts.
void opencl_prepare_environment(void);

// A device of Mesa's Rusticl that only we have switched on, in a version too old to rely on.
bool opencl_is_unproven(const DeviceInfo *info);

// Whether a device is Rusticl's. A maker's own driver for the same GPU goes before it.
bool opencl_is_rusticl(const DeviceInfo *info);

// `infos` are the OpenCL devices that were listed. NULL if one is a GPU, or if there is no sign of
// one.
char *opencl_gpu_advice(const GArray *infos);

// The same, from the facts. `kernel_driver` is Linux's for an AMD or Intel GPU.
char *gpu_advice_for(const char *kernel_driver, bool can_open_gpu, bool has_rusticl);

#endif
