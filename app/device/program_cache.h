// The programs that one device has built, kept in memory. Only app/device/ includes this.
#ifndef DEVICE_PROGRAM_CACHE_H
#define DEVICE_PROGRAM_CACHE_H

#include "device/backend.h"

typedef struct ProgramCache ProgramCache;

// Returns an empty cache. `info`, the backend's `context` and `setup` must all outlive it.
ProgramCache *program_cache_new(const DeviceInfo *info, void *context, const Setup *setup);
void program_cache_free(ProgramCache *cache);

// These functions implement device_build(), device_kernel() and device_reversed_kernel(),
// device_max_group_size() and device_drop_stale(). device.h has their contracts.
bool program_cache_build(ProgramCache *cache, const KsProgram *program, GError **error);
Kernel *program_cache_kernel(ProgramCache *cache, const KsKernel *wanted, bool reversed,
                             GError **error);
uint32_t program_cache_max_group_size(ProgramCache *cache, const KsProgram *declared);
void program_cache_drop_stale(ProgramCache *cache);

#endif
