// The devices of this machine. A backend is loaded when it is first asked about, and a device stays
// open once it has been used, so that coming back to it is quick. One thread at a time may call.
#ifndef DEVICE_CATALOG_H
#define DEVICE_CATALOG_H

#include "device/device.h"

enum { BACKEND_COUNT = 3 };

typedef struct Catalog Catalog;

Catalog *catalog_new(void);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

// Devices opened from now on may share buffers with this OpenGL context.
void catalog_set_gl(Catalog *catalog, GlHandles gl);

// Fill it in before any device is opened.
Setup *catalog_setup(Catalog *catalog);

// From now on, kernels are built from this edition, which may be NULL. Takes a reference.
void catalog_use_edition(Catalog *catalog, Edition *edition);

// In the order of preference: cuda, opencl, cpu.
const char *backend_name(size_t backend);

// A backend's DeviceInfos. NULL if it has none, and then the error says why and what to install.
const GArray *catalog_list(Catalog *catalog, size_t backend, GError **error);

// Every device, as pointers to DeviceInfo, backend by backend.
GPtrArray *catalog_all(Catalog *catalog);

// Checks the form of an ID such as "opencl:1", without loading anything.
bool device_id_parse(const char *id, size_t *backend, size_t *number, GError **error);

const DeviceInfo *catalog_find(Catalog *catalog, const char *id, GError **error);

// What has been found out about a device's kernels. It is forgotten when the edition changes.
typedef struct {
    GHashTable *barred_rungs; // The set of KsRung that the device must not run.
    GHashTable *passed_cases; // The set of self-tests, as scene texts, that need not run again.
} DeviceRecord;

DeviceRecord *catalog_record(Catalog *catalog, const DeviceInfo *device);

// What to install or set, if this machine has a GPU that no backend lists. Otherwise NULL, as it is
// if the backends have not been asked yet.
const char *catalog_gpu_advice(Catalog *catalog);

// The catalog owns the result.
Device *catalog_open(Catalog *catalog, const DeviceInfo *info, GError **error);

#endif
