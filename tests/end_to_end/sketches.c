#include "sketches.h"

#include <string.h>

const char *const *all_devices(void) {
    static GStrv ids;
    if (!ids)
        ids = devices_with("", "id", "");
    return (const char *const *)ids;
}

const char *const *compilers(void) {
    static GStrv ids;
    if (!ids) { // The last is `cpu`.
        ids = devices_with("", "id", "");
        g_clear_pointer(&ids[g_strv_length(ids) - 1], g_free);
    }
    return (const char *const *)ids;
}

const char *device_to_hang(void) {
    static GStrv ids;
    if (!ids)
        ids = devices_with("", "driver", POCL);
    return ids[0];
}

const char *device_to_crash(void) {
    return g_getenv("KERNELSCOPE_TEST_GPU_FAULTS") ? compilers()[0] : device_to_hang();
}

void file_replace(const char *path, const char *old, const char *with) {
    g_autofree char *before = file_text(path);
    g_autoptr(GString) text = g_string_new(before);
    assert_int_equal(g_string_replace(text, old, with, 1), 1);
    file_write(path, text->str);
}

unsigned line_of(const char *path, const char *text) {
    g_autofree char *all = file_text(path);
    assert_contains(all, text);
    unsigned line = 1;
    for (const char *at = all, *end = strstr(all, text); at < end; at++)
        line += *at == '\n';
    return line;
}

void assert_names_place(const char *message, const char *path, const char *text) {
    g_autofree char *pattern = g_strdup_printf("\\Q%s\\E[:(]%u\\b", path, line_of(path, text));
    if (!g_regex_match_simple(pattern, message, G_REGEX_RAW, 0))
        fail_msg("%s is missing from:\n%s", pattern, message);
}

void *npy_values(const char *path, const char *type, const char *shape) {
    enum { PREFIX = 10 };
    g_autofree char *bytes = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    const size_t length = (uint8_t)bytes[PREFIX - 2] | (size_t)(uint8_t)bytes[PREFIX - 1] << 8;
    g_autofree char *header = g_strndup(bytes + PREFIX, length);
    assert_contains(header, type);
    assert_contains(header, shape);
    return g_memdup2(bytes + PREFIX + length, size - PREFIX - length);
}
