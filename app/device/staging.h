// A driver stalls on a transfer with pageable memory, so small transfers go through a staging
// buffer, which is page-locked.
#ifndef DEVICE_STAGING_H
#define DEVICE_STAGING_H

#include "device/backend.h"

typedef struct {
    char *bytes; // STAGING_SIZE of them, or NULL on a device that needs none.
    size_t used;
    size_t read_count;
    struct {
        void *to;
        const void *from;
        size_t size;
    } reads[MAX_IN_FLIGHT];
} Staging;

// Redirects a read or a write through the staging buffer, if it fits there.
void staging_redirect(Staging *staging, Operation *operation);

// Empties the staging buffer once the device has finished with it. If the operations
// `have_succeeded`, it first copies what they read to its destinations.
void staging_finish(Staging *staging, bool have_succeeded);

#endif
