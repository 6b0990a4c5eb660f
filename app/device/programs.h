// The programs that one device has built. Only app/device/ includes this.
#ifndef DEVICE_PROGRAMS_H
#define DEVICE_PROGRAMS_H

#include "device/backend.h"

typedef struct Programs Programs;

// All three outlast it.
Programs *programs_new(const DeviceInfo *info, void *context, const Setup *setup);
void programs_free(Programs *programs);

// See device.h.
bool programs_build(Programs *programs, const KsProgram *program, GError **error);
Kernel *programs_kernel(Programs *programs, const KsKernel *wanted, bool mirrored, GError **error);
uint32_t programs_largest_group(Programs *programs, const KsProgram *declared);
void programs_drop_stale(Programs *programs);

#endif
