// A case that needs a device which this machine lacks is skipped. KERNELSCOPE_TEST_REQUIRE=cuda
// makes it fail instead, so that a run on a GPU cannot pass because the GPU was not found. Commas
// separate several IDs.
#ifndef TESTS_REQUIRED_DEVICES_H
#define TESTS_REQUIRED_DEVICES_H

#include <glib.h>
#include <stdbool.h>

// Returns the IDs, for the caller to free.
static inline GStrv required_devices(void) {
    const char *list = g_getenv("KERNELSCOPE_TEST_REQUIRE");
    return g_strsplit(list ? list : "", ",", -1);
}

static inline bool is_required(const char *device_id) {
    g_auto(GStrv) ids = required_devices();
    return g_strv_contains((const char *const *)ids, device_id);
}

#endif
