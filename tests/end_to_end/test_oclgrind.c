// Every kernel runs on Oclgrind's simulated device, which reports stray accesses and data races.
#include "results.h"

// Oclgrind cannot run some of what LLVM's optimiser makes. It is preloaded ahead of the sanitizer's
// library, which has to be told not to mind, and its compiler leaks.
#define OCLGRIND                                                         \
    "env ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 oclgrind " \
    "--data-races --build-options -cl-opt-disable --log faults.log"

// Mesa must draw without its LLVM, which crashes in one process with Oclgrind's.
static int prepare(void **state) {
    g_setenv("GALLIUM_DRIVER", "softpipe", TRUE);
    g_setenv("DRAW_USE_LLVM", "0", TRUE);
    return folder_enter(state) || !g_setenv("XDG_CACHE_HOME", *state, TRUE);
}

static void assert_runs_clean(const char *arguments) {
    process_free(kernelscope("", "--headless -d cpu %s -o cpu.npy --csv cpu.csv", arguments));
    g_autofree char *expected = lattice_read("cpu.npy");
    g_autofree char *rows = NULL;
    assert_true(g_file_get_contents("cpu.csv", &rows, NULL, NULL));

    g_autoptr(Process) run =
        kernelscope(OCLGRIND, "--headless -d opencl %s -o end.npy --csv -", arguments);
    g_autofree char *faults = NULL;
    assert_true(g_file_get_contents("faults.log", &faults, NULL, NULL));
    assert_string_equal(faults, "");
    assert_string_equal(run->err, "");
    assert_string_equal(run->out, rows);
    assert_lattice("end.npy", expected);
}

static void the_device_is_oclgrinds(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(has_program("oclgrind"), "Oclgrind");
    g_auto(GStrv) ids = devices_with(OCLGRIND, "name", "Oclgrind");
    assert_int_equal(g_strv_length(ids), 1);
    assert_string_equal(ids[0], "opencl");
}

// One run of the plain kernel, the packed one's two forms, and the brush.
#define EVERY_SWEEP                                                                          \
    " -n 3 -s kernel=plain --at '1:press 3 3 2' --at '1:drag 90 -5' --at '1:kernel packed' " \
    "--at '2:set rule=heat-bath field=0.3'"

static void the_smallest_lattice_runs_clean(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(has_program("oclgrind"), "Oclgrind");
    assert_runs_clean("-s size=4" EVERY_SWEEP);
}

static void a_row_just_past_a_word_runs_clean(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(has_program("oclgrind"), "Oclgrind");
    assert_runs_clean("-s size=66 -s layout=ramp" EVERY_SWEEP);
}

static void a_row_just_past_a_tile_runs_clean(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(has_program("oclgrind"), "Oclgrind");
    assert_runs_clean("-s size=258 -n 2 --at '1:press 257 257 3' --at '1:set field=0.3'");
}

static void a_grid_of_lattices_runs_clean(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(has_program("oclgrind"), "Oclgrind");
    assert_runs_clean("-s size=10 -s layout=grid -s lattices=3 -s group_size=5" EVERY_SWEEP);
}

static void assert_draws_clean(const char *scene) {
    const Box view = {0, 0, 210, 240}; // The panel names the device, so it differs.
    g_autofree char *arguments =
        g_strconcat(scene, " -n 0 --window 320x240 --screenshot shot.png", NULL);
    assert_runs_clean(arguments);
    g_autofree Picture *drawn = picture_read("shot.png");
    process_free(kernelscope("", "--headless -d cpu %s", arguments));
    g_autofree Picture *expected = picture_read("shot.png");
    assert_true(pictures_match(drawn, expected, view));
}

// Two lattices side by side have more spins across than the view has texels, in few rows.
static void drawing_averaged_spins_runs_clean(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(has_program("oclgrind"), "Oclgrind");
    assert_draws_clean("-s size=166 -s layout=grid -s lattices=2 -s view=staggered");
}

static void drawing_a_magnified_corner_runs_clean(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(has_program("oclgrind"), "Oclgrind");
    assert_draws_clean("-s size=66 --at '0:zoom 3 1 1'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_is_oclgrinds),
        cmocka_unit_test(the_smallest_lattice_runs_clean),
        cmocka_unit_test(a_row_just_past_a_word_runs_clean),
        cmocka_unit_test(a_row_just_past_a_tile_runs_clean),
        cmocka_unit_test(a_grid_of_lattices_runs_clean),
        cmocka_unit_test(drawing_averaged_spins_runs_clean),
        cmocka_unit_test(drawing_a_magnified_corner_runs_clean),
    };
    return cmocka_run_group_tests(tests, prepare, folder_leave);
}
