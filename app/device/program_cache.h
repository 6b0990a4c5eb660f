// The programs that one device has built. Only app/device/ includes this.
#ifndef DEVICE_PROGRAM_CACHE_H
#define DEVICE_PROGRAM_CACHE_H

#include "device/backend.h"

typedef struct Programs Programs;

// All three outlast it.
Programs *programs_new(const DeviceInfo *info, void *context, const Setup *setup);
void programs_free(Programs *programs);

// See device.h.
bool programs_build(Programs *programs, const KsProgram *program, GError **error);
Kernel *programs_kernel(Programs *programs, const KsKernel *wanted, bool reversed, GError **error);
uint32_t programs_max_group_size(Programs *programs, const KsProgram *declared);
void programs_drop_stale(Programs *programs);

#endif
