#include "device/staging.h"

#include <string.h>

void staging_redirect(Staging *staging, Operation *operation) {
    if (!staging->bytes || !operation->host || operation->size > STAGING_SIZE - staging->used ||
        staging->read_count == G_N_ELEMENTS(staging->reads))
        return;
    char *staged = staging->bytes + staging->used;
    staging->used += operation->size;
    if (operation->kind == OPERATION_WRITE) {
        memcpy(staged, operation->host, operation->size);
    } else {
        staging->reads[staging->read_count].to = operation->host;
        staging->reads[staging->read_count].from = staged;
        staging->reads[staging->read_count++].size = operation->size;
    }
    operation->host = staged;
}

void staging_finish(Staging *staging, bool have_succeeded) {
    for (size_t i = 0; have_succeeded && i < staging->read_count; i++)
        memcpy(staging->reads[i].to, staging->reads[i].from, staging->reads[i].size);
    staging->used = staging->read_count = 0;
}
