#include "simt/operations.h"

#include "simt/operation_table.h"

const LaneOperation *operation_at(size_t index) {
    static const LaneOperation *const tables[] = {integer_operations, float_operations,
                                                  conversion_operations, library_operations};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const LaneOperation *operation = tables[i]; operation->name; operation++)
            if (index-- == 0)
                return operation;
    return NULL;
}

static void *index_by_name(G_GNUC_UNUSED void *unused) {
    GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; operation_at(i); i++)
        g_hash_table_insert(by_name, (char *)operation_at(i)->name, (void *)operation_at(i));
    return by_name;
}

const LaneOperation *operation_find(const char *name) {
    static GOnce once = G_ONCE_INIT;
    return g_hash_table_lookup(g_once(&once, index_by_name, NULL), name);
}
