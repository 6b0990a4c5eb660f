// Workarounds for particular OpenCL drivers: what they need before they list a device, and what to
// tell the user if a GPU is still not listed.
#ifndef DEVICE_OPENCL_DRIVERS_H
#define DEVICE_OPENCL_DRIVERS_H

#include "device/device.h"

// Sets the environment variables that the drivers read as they load, unless the user has set them.
// Call it before any thread starts.
void opencl_prepare_environment(void);

// Whether a device belongs to a version of Mesa's Rusticl driver that is too old to rely on, and is
// listed only because opencl_prepare_environment() enabled it.
bool opencl_is_old_rusticl(const DeviceInfo *info);

// Whether a device belongs to Rusticl. A vendor's own driver for the same GPU is preferred.
bool opencl_is_rusticl(const DeviceInfo *info);

// Returns advice on enabling an AMD or Intel GPU that OpenCL does not list, for the caller to free.
// `infos` holds the devices that it does list. Returns NULL if one of them is a GPU, or if the
// machine shows no sign of such a GPU.
char *opencl_gpu_advice(const GArray *infos);

// Words the advice that opencl_gpu_advice() returns, from the given facts. `kernel_driver` is the
// name of the GPU's Linux driver, such as "amdgpu".
char *gpu_advice_for(const char *kernel_driver, bool can_open_gpu, bool has_rusticl);

#endif
