// The disk cache of built kernels. This suite keeps its own, in a temporary folder.
#include <glib/gstdio.h>

#include "compile/disk_cache.h"
#include "counter_sim.h"
#include "support.h"

static char *cache_folder(void) {
    return g_build_filename(g_get_user_cache_dir(), "kernelscope", NULL);
}

static GPtrArray *cache_files(void) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = cache_folder();
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; dir && (name = g_dir_read_name(dir));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    return paths;
}

static int empty_cache(G_GNUC_UNUSED void **state) {
    g_autoptr(GPtrArray) paths = cache_files();
    for (unsigned i = 0; i < paths->len; i++)
        g_remove(paths->pdata[i]);
    g_autofree char *folder = cache_folder();
    g_rmdir(folder);
    return 0;
}

static char *only_cache_file(void) {
    g_autoptr(GPtrArray) paths = cache_files();
    assert_int_equal(paths->len, 1);
    return g_strdup(paths->pdata[0]);
}

// Inverts the byte in the middle, and keeps a share of the file.
static void damage(const char *path, double kept) {
    g_autofree char *contents = NULL;
    gsize size = 0;
    assert_works(g_file_get_contents(path, &contents, &size, &error));
    contents[size / 2] = (char)~contents[size / 2];
    assert_works(g_file_set_contents(path, contents, (gssize)(kept * (double)size), &error));
}

// A file is stored by renaming a new one over it, so this tells whether it was stored again.
static uint64_t inode_of(const char *path) {
    GStatBuf status = {0};
    assert_int_equal(g_stat(path, &status), 0);
    return status.st_ino;
}

static void only_the_same_target_and_text_hit(void **state) {
    empty_cache(state);
    static const char contents[200] = "binary";
    g_autoptr(GBytes) binary = g_bytes_new_static(contents, sizeof contents);
    cache_store("target", "text", binary);
    g_autoptr(GBytes) loaded = cache_load("target", "text");
    assert_true(loaded && g_bytes_equal(loaded, binary));
    assert_null(cache_load("target", "other text"));
    assert_null(cache_load("other target", "text"));

    g_autofree char *path = only_cache_file();
    static const double shares[] = {1, 0.4, 0.1, 0};
    for (size_t i = 0; i < KS_COUNT(shares); i++) {
        cache_store("target", "text", binary);
        damage(path, shares[i]);
        assert_null(cache_load("target", "text"));
    }
}

// An open device keeps its programs, so each run needs a new registry.
static void run_afresh(const char *device_id) {
    close_shared_registry(NULL);
    g_autoptr(Engine) engine = start_sim(&counter_sim, device_id, "");
    take_steps(engine, 2);
    g_autoptr(GBytes) contents = read_buffer(engine, &counter_cells);
    assert_int_equal(((const uint32_t *)g_bytes_get_data(contents, NULL))[99], 200);
}

static void a_damaged_file_is_built_again(void **state) {
    device_or_skip(*state);
    empty_cache(state);
    run_afresh(*state);
    g_autofree char *path = only_cache_file();
    damage(path, 1);
    const uint64_t damaged = inode_of(path);
    run_afresh(*state);
    const uint64_t repaired = inode_of(path);
    assert_int_not_equal(repaired, damaged);
    run_afresh(*state);
    assert_int_equal(inode_of(path), repaired);
}

// GLib remembers its first answer, so the variable can go back to what drivers' own caches expect.
static void use_cache_home(const char *folder) {
    g_autofree char *usual = g_strdup(g_getenv("XDG_CACHE_HOME"));
    g_setenv("XDG_CACHE_HOME", folder, TRUE);
    g_assert_cmpstr(g_get_user_cache_dir(), ==, folder);
    if (usual)
        g_setenv("XDG_CACHE_HOME", usual, TRUE);
    else
        g_unsetenv("XDG_CACHE_HOME");
}

int main(void) {
    g_autofree char *folder = g_dir_make_tmp("kernelscope-XXXXXX", NULL);
    g_assert_nonnull(folder);
    use_cache_home(folder);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_same_target_and_text_hit),
        ON_COMPILING_BACKENDS(a_damaged_file_is_built_again),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, close_shared_registry);
    empty_cache(NULL);
    g_rmdir(folder);
    return failures;
}
