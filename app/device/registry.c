#include "device/registry.h"

#include <string.h>

#include "device/backend.h"
#include "device/opencl_drivers.h"

static const Backend *const backends[BACKEND_COUNT] = {&cuda_backend, &opencl_backend, &cpu_backend,
                                                       &simt_backend};

struct DeviceRegistry {
    GlHandles gl;
    Setup setup;
    GArray *infos[BACKEND_COUNT]; // NULL until listed.
    GError *why_empty[BACKEND_COUNT];
    GHashTable *open;    // From a DeviceInfo to its Device.
    GHashTable *records; // From a device's ID to its DeviceRecord.
    char *gpu_advice;
};

static void record_free(void *data) {
    DeviceRecord *record = data;
    g_hash_table_unref(record->barred_rungs);
    g_hash_table_unref(record->passed_self_tests);
    g_free(record);
}

static void close_device(void *device) {
    device_close(device);
}

DeviceRegistry *registry_new(void) {
    DeviceRegistry *registry = g_new0(DeviceRegistry, 1);
    registry->open = g_hash_table_new_full(NULL, NULL, NULL, close_device);
    registry->records = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, record_free);
    return registry;
}

void registry_free(DeviceRegistry *registry) {
    g_hash_table_unref(registry->open);
    g_hash_table_unref(registry->records);
    g_free(registry->gpu_advice);
    for (size_t i = 0; i < BACKEND_COUNT; i++) {
        g_clear_pointer(&registry->infos[i], g_array_unref);
        g_clear_error(&registry->why_empty[i]);
    }
    g_clear_pointer(&registry->setup.source_set, source_set_unref);
    g_free(registry);
}

Setup *registry_setup(DeviceRegistry *registry) {
    return &registry->setup;
}

void registry_use_source_set(DeviceRegistry *registry, SourceSet *source_set) {
    G_GNUC_UNUSED g_autoptr(SourceSet) old = registry->setup.source_set;
    registry->setup.source_set = source_set ? source_set_ref(source_set) : NULL;
    g_hash_table_remove_all(registry->records);
    g_autoptr(GList) devices = g_hash_table_get_values(registry->open);
    for (const GList *device = devices; device; device = device->next)
        device_drop_stale(device->data);
}

void registry_set_gl(DeviceRegistry *registry, GlHandles gl) {
    registry->gl = gl;
}

const char *backend_name(size_t backend) {
    return backends[backend]->name;
}

const GArray *registry_list(DeviceRegistry *registry, size_t backend, GError **error) {
    if (!registry->infos[backend]) {
        GArray *infos = g_array_new(FALSE, FALSE, sizeof(DeviceInfo));
        registry->infos[backend] = infos;
        backends[backend]->list(infos, &registry->why_empty[backend]);
        for (unsigned i = 0; i < infos->len; i++) {
            DeviceInfo *info = &g_array_index(infos, DeviceInfo, i);
            info->backend = backends[backend];
            if (i == 0)
                g_strlcpy(info->id, backend_name(backend), sizeof info->id);
            else
                g_snprintf(info->id, sizeof info->id, "%s:%u", backend_name(backend), i);
        }
        if (backends[backend] == &opencl_backend)
            registry->gpu_advice = opencl_gpu_advice(infos);
    }
    if (!registry->why_empty[backend])
        return registry->infos[backend];
    g_propagate_error(error, g_error_copy(registry->why_empty[backend]));
    return NULL;
}

GPtrArray *registry_all(DeviceRegistry *registry) {
    GPtrArray *all = g_ptr_array_new();
    for (size_t backend = 0; backend < BACKEND_COUNT; backend++) {
        const GArray *infos = registry_list(registry, backend, NULL);
        for (unsigned i = 0; infos && i < infos->len; i++)
            g_ptr_array_add(all, &g_array_index(infos, DeviceInfo, i));
    }
    return all;
}

bool registry_passes_by(DeviceRegistry *registry, const DeviceInfo *device, unsigned needs) {
    if (!device->is_simt)
        return false;
    needs |= registry_setup(registry)->wants_compiler ? KS_NEEDS_COMPILER : 0;
    g_autoptr(GPtrArray) all = registry_all(registry);
    for (unsigned i = 0; i < all->len; i++) {
        const DeviceInfo *other = all->pdata[i];
        if (!other->is_simt && (needs & ~other->capabilities) == 0)
            return true;
    }
    return false;
}

bool device_id_parse(const char *id, size_t *backend, size_t *number, GError **error) {
    g_auto(GStrv) parts = g_strsplit(id, ":", 2);
    guint64 index = 0;
    for (size_t i = 0; parts[0] && i < BACKEND_COUNT; i++) {
        if (names_match(parts[0], backend_name(i)) &&
            (!parts[1] || g_ascii_string_to_unsigned(parts[1], 10, 0, G_MAXINT, &index, NULL))) {
            *backend = i;
            *number = index;
            return true;
        }
    }
    return refusal(error,
                   "unknown device '%s'; choose from: cuda, opencl, cpu, simt, or one of them with "
                   "a number, as in opencl:1",
                   id);
}

static char *available_ids(DeviceRegistry *registry) {
    g_autoptr(GPtrArray) all = registry_all(registry);
    for (unsigned i = 0; i < all->len; i++)
        all->pdata[i] = ((DeviceInfo *)all->pdata[i])->id;
    return names_join(NAMES(all->pdata, all->len));
}

const DeviceInfo *registry_find(DeviceRegistry *registry, const char *id, GError **error) {
    size_t backend = 0;
    size_t number = 0;
    if (!device_id_parse(id, &backend, &number, error))
        return NULL;
    const GArray *infos = registry_list(registry, backend, NULL);
    if (infos && number < infos->len)
        return &g_array_index(infos, DeviceInfo, number);

    g_autofree char *available = available_ids(registry);
    if (!registry->why_empty[backend])
        (void)refusal(error, "there is no device '%s'; choose from: %s", id, available);
    else
        (void)refusal(error, "%s is not available: %s. Devices here: %s", id,
                      registry->why_empty[backend]->message, available);
    return NULL;
}

DeviceRecord *registry_record(DeviceRegistry *registry, const DeviceInfo *device) {
    DeviceRecord *record = g_hash_table_lookup(registry->records, device->id);
    if (!record) {
        record = g_new(DeviceRecord, 1);
        *record = (DeviceRecord){g_hash_table_new(NULL, NULL),
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
        g_hash_table_insert(registry->records, g_strdup(device->id), record);
    }
    return record;
}

const char *registry_gpu_advice(DeviceRegistry *registry) {
    return registry->gpu_advice;
}

Device *registry_open(DeviceRegistry *registry, const DeviceInfo *info, GError **error) {
    Device *device = g_hash_table_lookup(registry->open, info);
    if (device)
        return device;
    device = device_open(info, registry->gl, &registry->setup, error);
    if (device)
        g_hash_table_insert(registry->open, (void *)info, device);
    else
        g_prefix_error(error, "%s does not start: ", info->id);
    return device;
}
