// The registry lists and opens the devices of this machine. A backend is loaded when it is first
// asked about, and a device stays open once it has been used, so that coming back to it is quick.
// One thread at a time may use a registry.
#ifndef DEVICE_REGISTRY_H
#define DEVICE_REGISTRY_H

#include "device/device.h"

enum { BACKEND_COUNT = 4 };

typedef struct DeviceRegistry DeviceRegistry;

DeviceRegistry *registry_new(void);
void registry_free(DeviceRegistry *registry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeviceRegistry, registry_free)

// Lets the devices that are opened from now on share buffers with this OpenGL context.
void registry_set_gl(DeviceRegistry *registry, GlHandles gl);

// Returns the Setup that all the registry's devices share. Fill it in before any device is opened.
Setup *registry_setup(DeviceRegistry *registry);

// Builds kernels from this source set from now on, or from the built-in files if it is NULL. The
// registry takes its own reference, and unloads the programs whose source has changed.
void registry_use_source_set(DeviceRegistry *registry, SourceSet *source_set);

// Returns a backend's name. Backends are numbered in order of preference: cuda, opencl, cpu, simt.
const char *backend_name(size_t backend);

// Returns a backend's array of DeviceInfo, which the registry owns. Returns NULL if the backend has
// no device, and the error then says why and what to install.
const GArray *registry_list(DeviceRegistry *registry, size_t backend, GError **error);

// Returns a new array of pointers to the DeviceInfo of every device, backend by backend.
GPtrArray *registry_all(DeviceRegistry *registry);

// simt is slow, so a key or a list of all devices passes it by, unless no other device can run
// kernels with those KS_NEEDS_ flags as the user has written them.
bool registry_passes_by(DeviceRegistry *registry, const DeviceInfo *device, unsigned needs);

// Splits an ID such as "opencl:1" into a backend and a device number. It loads nothing, so it does
// not check that the device exists.
bool device_id_parse(const char *id, size_t *backend, size_t *number, GError **error);

// Returns the device with that ID, or NULL and a refusal that lists the available devices.
const DeviceInfo *registry_find(DeviceRegistry *registry, const char *id, GError **error);

// What has been found out about a device's kernels.
typedef struct {
    GHashTable *barred_rungs; // The set of KsRung that the device must not run.
    GHashTable
        *passed_self_tests; // The set of self-tests, as scene texts, that need not run again.
} DeviceRecord;

// Returns a device's record, which is empty at first. The registry owns it, and frees it when the
// source set changes.
DeviceRecord *registry_record(DeviceRegistry *registry, const DeviceInfo *device);

// Returns advice on what to install or set, if this machine has an AMD or Intel GPU that OpenCL
// does not list. Returns NULL otherwise, or if the OpenCL devices have not been listed yet.
const char *registry_gpu_advice(DeviceRegistry *registry);

// Returns the open device, and opens it first if need be. The registry owns the result.
Device *registry_open(DeviceRegistry *registry, const DeviceInfo *info, GError **error);

#endif
