// A save that runs out of room, or is killed half-way, leaves the earlier file whole. A limit on
// the size of a child's files stops each save at a chosen byte.
#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/checkpoint.h"
#include "io/file.h"
#include "io/numpy.h"
#include "io/png_writer.h"
#include "io/table.h"
#include "media/still.h"
#include "support.h"
#include "ui/figure.h"

enum { SIDE = 128 };

// Files of different source sets differ.
typedef struct {
    const char *name;
    bool (*save)(const char *path, uint32_t source_set, GError **error);
} Saver;

static void fill_noise(const void *source_set, size_t index, void *row) {
    g_autoptr(GRand) rng =
        g_rand_new_with_seed(*(const uint32_t *)source_set * SIDE + (uint32_t)index);
    for (size_t i = 0; i < SIDE; i++)
        ((uint8_t *)row)[i] = (uint8_t)g_rand_int(rng);
}

static void fill_number(const void *source_set, size_t index, void *row) {
    *(double *)row = *(const uint32_t *)source_set + 1.0 / (double)(index + 1);
}

static bool save_checkpoint(const char *path, uint32_t source_set, GError **error) {
    g_autoptr(Snapshot) snapshot = snapshot_new(scene_new(built_in_sim("ising")), source_set);
    const KsSim *sim = snapshot->scene->sim;
    g_autofree KsShape *shapes = scene_layout(snapshot->scene, error);
    for (size_t i = 0; shapes && i < sim->buffers_count; i++) {
        const size_t size = (size_t)shape_bytes(sim->buffers[i]->type, shapes[i]);
        snapshot->contents->pdata[i] = g_bytes_new_take(g_malloc0(size), size);
    }
    return shapes && checkpoint_write(&built_in_sims, snapshot, path, error);
}

static bool save_array(const char *path, uint32_t source_set, GError **error) {
    return npy_write(path, KS_U8, KS_SHAPE(SIDE, SIDE), fill_noise, &source_set, error);
}

static bool save_png(const char *path, uint32_t source_set, GError **error) {
    return image_write_png(path, SIDE, SIDE, false, fill_noise, &source_set, error);
}

static bool save_still(const char *path, uint32_t source_set, GError **error) {
    uint8_t pixels[SIDE][SIDE];
    for (size_t y = 0; y < SIDE; y++)
        fill_noise(&source_set, y, pixels[y]);
    return still_write(path, &(Still){SIDE, SIDE, STILL_GREY8, pixels}, error);
}

static bool save_table(const char *path, uint32_t source_set, GError **error) {
    return table_write(path, (const char *[]){"x", NULL}, 1000, fill_number, &source_set, error);
}

static bool save_figure(const char *path, uint32_t source_set, GError **error) {
    Report *report = report_new();
    const bool ok = figure_write(path, "A figure", format_exact(source_set).text, report, error);
    report_unref(report);
    return ok;
}

static void die(G_GNUC_UNUSED int number) {
    raise(SIGKILL);
}

// Returns the child's status. The parent never saves, as the libraries' threads would not fork.
static int save_in_child(const Saver *saver, const char *path, uint32_t source_set, rlim_t room,
                         void (*at_limit)(int)) {
    const pid_t child = fork();
    if (child == 0) {
        GError *error = NULL;
        signal(SIGXFSZ, at_limit);
        if (room > 0)
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, room});
        if (saver->save(path, source_set, &error))
            _exit(STATUS_DONE);
        const bool is_explained =
            strstr(error->message, saver->name) && strstr(error->message, g_strerror(EFBIG));
        _exit(is_explained ? error->code : STATUS_FOUND);
    }
    int status = 0;
    assert_true(child > 0 && waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

static bool holds(const char *path, GBytes *expected) {
    g_autoptr(GBytes) found = file_read_unprotected(path, SIZE_MAX, NULL);
    return found && g_bytes_equal(found, expected);
}

// Returns how many there were.
static unsigned remove_files_but(const char *folder, const char *kept) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    unsigned count = 0;
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        count += !g_str_equal(name, kept) && g_remove(path) == 0;
    }
    return count;
}

static void the_earlier_file_stays_whole(void **state) {
    const Saver *saver = *state;
    g_autofree char *folder = g_dir_make_tmp("kernelscope-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, saver->name, NULL);
    assert_int_equal(save_in_child(saver, path, 1, 0, SIG_IGN), STATUS_DONE);
    g_autoptr(GBytes) earlier = file_read_unprotected(path, SIZE_MAX, NULL);
    const size_t size = g_bytes_get_size(earlier);
    const size_t places[] = {1, size / 2, size - size / 8};
    for (size_t i = 0; i < KS_COUNT(places); i++) {
        assert_int_equal(save_in_child(saver, path, 2, places[i], SIG_IGN), STATUS_FAILED);
        assert_true(holds(path, earlier));
        assert_int_equal(remove_files_but(folder, saver->name), 0);

        assert_int_equal(save_in_child(saver, path, 2, places[i], die), -SIGKILL);
        assert_true(holds(path, earlier));
        assert_true(remove_files_but(folder, saver->name) > 0); // So the save had begun.
    }
    assert_int_equal(save_in_child(saver, path, 2, 0, SIG_IGN), STATUS_DONE);
    assert_false(holds(path, earlier));
    assert_int_equal(remove_files_but(folder, ""), 1);
    assert_int_equal(g_rmdir(folder), 0);
}

static void links_and_modes_are_kept(void **state) {
    const Saver *saver = *state;
    g_autofree char *folder = g_dir_make_tmp("kernelscope-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, saver->name, NULL);
    g_autofree char *link = g_strconcat(folder, "/link-", saver->name, NULL);
    assert_int_equal(symlink(saver->name, link), 0);
    assert_int_equal(save_in_child(saver, link, 1, 0, SIG_IGN), STATUS_DONE);
    const int modes[] = {0600, 0666};
    for (uint32_t i = 0; i < KS_COUNT(modes); i++) {
        g_autoptr(GBytes) earlier = file_read_unprotected(path, SIZE_MAX, NULL);
        assert_int_equal(g_chmod(path, modes[i]), 0);
        assert_int_equal(save_in_child(saver, link, 2 + i, 0, SIG_IGN), STATUS_DONE);
        GStatBuf status;
        assert_int_equal(g_stat(path, &status), 0);
        assert_int_equal(status.st_mode & 0777, modes[i]);
        assert_false(holds(path, earlier));
    }
    assert_true(g_file_test(link, G_FILE_TEST_IS_SYMLINK));
    assert_int_equal(remove_files_but(folder, ""), 2);
    assert_int_equal(g_rmdir(folder), 0);
}

static void the_longest_name_can_be_saved(void **state) {
    enum { MAX_NAME_LENGTH = 255 };
    const Saver *saver = *state;
    g_autofree char *folder = g_dir_make_tmp("kernelscope-XXXXXX", NULL);
    g_autofree char *filler = g_strnfill(MAX_NAME_LENGTH - strlen(saver->name), 'x');
    g_autofree char *path = g_strconcat(folder, "/", filler, saver->name, NULL);
    assert_int_equal(save_in_child(saver, path, 1, 0, SIG_IGN), STATUS_DONE);
    assert_int_equal(g_remove(path), 0);
    assert_int_equal(g_rmdir(folder), 0);
}

#define SAVING(name, save)                                            \
    CASE(the_earlier_file_stays_whole, name, (&(Saver){name, save})), \
        CASE(links_and_modes_are_kept, name, (&(Saver){name, save})), \
        CASE(the_longest_name_can_be_saved, name, (&(Saver){name, save}))

int main(void) {
    const struct CMUnitTest tests[] = {
        SAVING("checkpoint.npz", save_checkpoint), SAVING("array.npy", save_array),
        SAVING("picture.png", save_png),           SAVING("still.tif", save_still),
        SAVING("table.csv", save_table),           SAVING("figure.png", save_figure),
        SAVING("figure.svg", save_figure),         SAVING("figure.pdf", save_figure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
