#include "base/system.h"

#include <gio/gio.h>
#include <math.h>
#include <string.h>
#include <time.h>

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// The number that follows `label` in a file. Infinite if there is none, as where no limit is set.
static double limit_in(const char *path, const char *label) {
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    const double limit = found ? g_ascii_strtod(found + strlen(label), NULL) : 0;
    return limit > 0 ? limit : INFINITY;
}

double memory_available(void) {
    const double headroom = 0.9;
    return headroom * fmin(1024 * limit_in("/proc/meminfo", "MemAvailable:"),
                           limit_in("/sys/fs/cgroup/memory.max", ""));
}

GBytes *embedded_bytes(const char *path) {
    g_autofree char *name = g_strconcat("/kernelscope/", path, NULL);
    return g_resources_lookup_data(name, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
}

const char *embedded_text(const char *path) {
    // The files are not compressed, so the bytes are the program's own and end with a zero.
    g_autoptr(GBytes) bytes = embedded_bytes(path);
    return bytes ? g_bytes_get_data(bytes, NULL) : NULL;
}
