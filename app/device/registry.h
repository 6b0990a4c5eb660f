// The devices of this machine. A backend is loaded when it is first asked about, and a device stays
// open once it has been used, so that coming back to it is quick. One thread at a time may call.
#ifndef DEVICE_REGISTRY_H
#define DEVICE_REGISTRY_H

#include "device/device.h"

enum { BACKEND_COUNT = 3 };

typedef struct DeviceRegistry DeviceRegistry;

DeviceRegistry *registry_new(void);
void registry_free(DeviceRegistry *registry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeviceRegistry, registry_free)

// Devices opened from now on may share buffers with this OpenGL context.
void registry_set_gl(DeviceRegistry *registry, GlHandles gl);

// Fill it in before any device is opened.
Setup *registry_setup(DeviceRegistry *registry);

// From now on, kernels are built from this source set, which may be NULL. Takes a reference.
void registry_use_source_set(DeviceRegistry *registry, SourceSet *source_set);

// In the order of preference: cuda, opencl, cpu.
const char *backend_name(size_t backend);

// A backend's DeviceInfos. NULL if it has none, and then the error says why and what to install.
const GArray *registry_list(DeviceRegistry *registry, size_t backend, GError **error);

// Every device, as pointers to DeviceInfo, backend by backend.
GPtrArray *registry_all(DeviceRegistry *registry);

// Checks the form of an ID such as "opencl:1", without loading anything.
bool device_id_parse(const char *id, size_t *backend, size_t *number, GError **error);

const DeviceInfo *registry_find(DeviceRegistry *registry, const char *id, GError **error);

// What has been found out about a device's kernels. It is forgotten when the source set changes.
typedef struct {
    GHashTable *barred_rungs; // The set of KsRung that the device must not run.
    GHashTable *passed_cases; // The set of self-tests, as scene texts, that need not run again.
} DeviceRecord;

DeviceRecord *registry_record(DeviceRegistry *registry, const DeviceInfo *device);

// What to install or set, if this machine has a GPU that no backend lists. Otherwise NULL, as it is
// if the backends have not been asked yet.
const char *registry_gpu_advice(DeviceRegistry *registry);

// The registry owns the result.
Device *registry_open(DeviceRegistry *registry, const DeviceInfo *info, GError **error);

#endif
