#include "io/dataset.h"

void dataset_free(Dataset *dataset) {
    g_free(dataset->values);
    g_strfreev(dataset->columns);
    g_strfreev(dataset->classes);
    g_strfreev(dataset->spellings);
    g_free(dataset->row_spellings);
    g_free(dataset->roles);
    g_clear_pointer(&dataset->carried, g_bytes_unref);
    g_free(dataset);
}
