#include "compile/disk_cache.h"

#include <glib/gstdio.h>

#include <string.h>

// A cache file holds the binary's SHA-256 in hexadecimal, and then the binary. The digest is
// checked because drivers crash on damaged binaries.
enum { DIGEST_LENGTH = 64 };

static char *path_for(const char *target, const char *text) {
    g_autofree char *key = g_strconcat(target, "\n", text, NULL);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_build_filename(g_get_user_cache_dir(), "kernelscope", name, NULL);
}

GBytes *cache_load(const char *target, const char *text) {
    g_autofree char *path = path_for(target, text);
    g_autofree char *contents = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &contents, &size, NULL) || size <= DIGEST_LENGTH)
        return NULL;
    g_autoptr(GBytes) binary = g_bytes_new(contents + DIGEST_LENGTH, size - DIGEST_LENGTH);
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, binary);
    return memcmp(digest, contents, DIGEST_LENGTH) == 0 ? g_steal_pointer(&binary) : NULL;
}

void cache_store(const char *target, const char *text, GBytes *binary) {
    g_autofree char *path = path_for(target, text);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, binary);
    g_autoptr(GString) contents = g_string_new(digest);
    g_string_append_len(contents, g_bytes_get_data(binary, NULL), (gssize)g_bytes_get_size(binary));
    if (g_mkdir_with_parents(folder, 0700) == 0)
        g_file_set_contents(path, contents->str, (gssize)contents->len, NULL);
}

char *file_version(const char *path) {
    GStatBuf status = {0};
    if (path)
        g_stat(path, &status);
    return g_strdup_printf("%lld-%lld", (long long)status.st_size, (long long)status.st_mtime);
}
