#include "base/system.h"

#include <gio/gio.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/text.h"

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// Returns the number that follows `label` in a file, or `otherwise` if there is none.
static double number_in(const char *path, const char *label, double otherwise) {
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    const double number = found ? g_ascii_strtod(found + strlen(label), NULL) : 0;
    return number > 0 ? number : otherwise;
}

// Of what a container uses, cached files can be given up, and anonymous memory cannot.
double memory_available(void) {
    const double headroom = 0.9;
    const double in_container = number_in("/sys/fs/cgroup/memory.max", "", INFINITY) -
                                number_in("/sys/fs/cgroup/memory.stat", "anon ", 0);
    return headroom *
           fmin(1024 * number_in("/proc/meminfo", "MemAvailable:", INFINITY), in_container);
}

GBytes *embedded_bytes(const char *path) {
    g_autofree char *name = g_strconcat("/kernelscope/", path, NULL);
    return g_resources_lookup_data(name, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
}

const char *embedded_text(const char *path) {
    // The files are not compressed, so the bytes lie in the executable and end with a zero.
    g_autoptr(GBytes) bytes = embedded_bytes(path);
    return bytes ? g_bytes_get_data(bytes, NULL) : NULL;
}

GStrv embedded_files(const char *folder) {
    GPtrArray *files = g_ptr_array_new();
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(""));
    for (unsigned i = 0; i < folders->len; i++) {
        const char *within = folders->pdata[i];
        g_autofree char *name = g_strconcat("/kernelscope/", folder, "/", within, NULL);
        g_auto(GStrv) children = g_resources_enumerate_children(name, 0, NULL);
        for (char **child = children; child && *child; child++)
            g_ptr_array_add(g_str_has_suffix(*child, "/") ? folders : files,
                            g_strconcat(within, *child, NULL));
    }
    return names_sorted(files);
}
