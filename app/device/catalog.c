#include "device/catalog.h"

#include <string.h>

#include "device/backend.h"
#include "device/opencl_drivers.h"

static const Backend *const backends[BACKEND_COUNT] = {&cuda_backend, &opencl_backend,
                                                       &cpu_backend};

struct Catalog {
    GlHandles gl;
    Setup setup;
    GArray *infos[BACKEND_COUNT]; // NULL until listed.
    GError *why_empty[BACKEND_COUNT];
    GHashTable *open;    // DeviceInfo to Device.
    GHashTable *records; // A device's ID to its DeviceRecord.
    char *gpu_advice;
};

static void record_free(void *data) {
    DeviceRecord *record = data;
    g_hash_table_unref(record->barred_rungs);
    g_hash_table_unref(record->passed_cases);
    g_free(record);
}

static void close_device(void *device) {
    device_close(device);
}

Catalog *catalog_new(void) {
    Catalog *catalog = g_new0(Catalog, 1);
    catalog->open = g_hash_table_new_full(NULL, NULL, NULL, close_device);
    catalog->records = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, record_free);
    return catalog;
}

void catalog_free(Catalog *catalog) {
    g_hash_table_unref(catalog->open);
    g_hash_table_unref(catalog->records);
    g_free(catalog->gpu_advice);
    for (size_t i = 0; i < BACKEND_COUNT; i++) {
        g_clear_pointer(&catalog->infos[i], g_array_unref);
        g_clear_error(&catalog->why_empty[i]);
    }
    g_clear_pointer(&catalog->setup.edition, edition_unref);
    g_free(catalog);
}

Setup *catalog_setup(Catalog *catalog) {
    return &catalog->setup;
}

void catalog_use_edition(Catalog *catalog, Edition *edition) {
    G_GNUC_UNUSED g_autoptr(Edition) old = catalog->setup.edition;
    catalog->setup.edition = edition ? edition_ref(edition) : NULL;
    g_hash_table_remove_all(catalog->records);
    g_autoptr(GList) devices = g_hash_table_get_values(catalog->open);
    for (const GList *device = devices; device; device = device->next)
        device_drop_stale(device->data);
}

void catalog_set_gl(Catalog *catalog, GlHandles gl) {
    catalog->gl = gl;
}

const char *backend_name(size_t backend) {
    return backends[backend]->name;
}

const GArray *catalog_list(Catalog *catalog, size_t backend, GError **error) {
    if (!catalog->infos[backend]) {
        GArray *infos = g_array_new(FALSE, FALSE, sizeof(DeviceInfo));
        catalog->infos[backend] = infos;
        backends[backend]->list(infos, &catalog->why_empty[backend]);
        for (unsigned i = 0; i < infos->len; i++) {
            DeviceInfo *info = &g_array_index(infos, DeviceInfo, i);
            info->backend = backends[backend];
            if (i == 0)
                g_strlcpy(info->id, backend_name(backend), sizeof info->id);
            else
                g_snprintf(info->id, sizeof info->id, "%s:%u", backend_name(backend), i);
        }
        if (backends[backend] == &opencl_backend)
            catalog->gpu_advice = opencl_gpu_advice(infos);
    }
    if (!catalog->why_empty[backend])
        return catalog->infos[backend];
    g_propagate_error(error, g_error_copy(catalog->why_empty[backend]));
    return NULL;
}

GPtrArray *catalog_all(Catalog *catalog) {
    GPtrArray *all = g_ptr_array_new();
    for (size_t backend = 0; backend < BACKEND_COUNT; backend++) {
        const GArray *infos = catalog_list(catalog, backend, NULL);
        for (unsigned i = 0; infos && i < infos->len; i++)
            g_ptr_array_add(all, &g_array_index(infos, DeviceInfo, i));
    }
    return all;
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
                   "unknown device '%s'; choose from: cuda, opencl, cpu, or one of them with "
                   "a number, as in opencl:1",
                   id);
}

static char *available_ids(Catalog *catalog) {
    g_autoptr(GPtrArray) all = catalog_all(catalog);
    for (unsigned i = 0; i < all->len; i++)
        all->pdata[i] = ((DeviceInfo *)all->pdata[i])->id;
    return names_join(NAMES(all->pdata, all->len));
}

const DeviceInfo *catalog_find(Catalog *catalog, const char *id, GError **error) {
    size_t backend = 0;
    size_t number = 0;
    if (!device_id_parse(id, &backend, &number, error))
        return NULL;
    const GArray *infos = catalog_list(catalog, backend, NULL);
    if (infos && number < infos->len)
        return &g_array_index(infos, DeviceInfo, number);

    g_autofree char *available = available_ids(catalog);
    if (!catalog->why_empty[backend])
        (void)refusal(error, "there is no device '%s'; choose from: %s", id, available);
    else
        (void)refusal(error, "%s is not available: %s. Devices here: %s", id,
                      catalog->why_empty[backend]->message, available);
    return NULL;
}

DeviceRecord *catalog_record(Catalog *catalog, const DeviceInfo *device) {
    DeviceRecord *record = g_hash_table_lookup(catalog->records, device->id);
    if (!record) {
        record = g_new(DeviceRecord, 1);
        *record = (DeviceRecord){g_hash_table_new(NULL, NULL),
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
        g_hash_table_insert(catalog->records, g_strdup(device->id), record);
    }
    return record;
}

const char *catalog_gpu_advice(Catalog *catalog) {
    return catalog->gpu_advice;
}

Device *catalog_open(Catalog *catalog, const DeviceInfo *info, GError **error) {
    Device *device = g_hash_table_lookup(catalog->open, info);
    if (device)
        return device;
    device = device_open(info, catalog->gl, &catalog->setup, error);
    if (device)
        g_hash_table_insert(catalog->open, (void *)info, device);
    else
        g_prefix_error(error, "%s does not start: ", info->id);
    return device;
}
