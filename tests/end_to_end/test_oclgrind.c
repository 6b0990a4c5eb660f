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

// The largest text leaves the lattice half of the smallest window, and so the fewest texels to
// draw.
static void drawing_runs_clean_zoomed_out_and_in(G_GNUC_UNUSED void **state) {
    static const char arguments[] =
        "-s size=330 -n 0 --window 320x240 --at '0:text 5' --at '0:screenshot out.png' "
        "--at '0:zoom 9 1 1' --screenshot in.png";
    static const char *const names[] = {"out.png", "in.png"};
    const Box view = {0, 0, 160, 240};
    SKIP_UNLESS(has_program("oclgrind"), "Oclgrind");
    assert_runs_clean(arguments);
    g_autofree Picture *out = picture_read(names[0]);
    g_autofree Picture *in = picture_read(names[1]);
    assert_false(pictures_match(out, in, view));

    process_free(kernelscope("", "--headless -d cpu %s", arguments));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree Picture *expected = picture_read(names[i]);
        assert_true(pictures_match(i == 0 ? out : in, expected, view));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_is_oclgrinds),
        cmocka_unit_test(the_smallest_lattice_runs_clean),
        cmocka_unit_test(a_row_just_past_a_word_runs_clean),
        cmocka_unit_test(a_row_just_past_a_tile_runs_clean),
        cmocka_unit_test(a_grid_of_lattices_runs_clean),
        cmocka_unit_test(drawing_runs_clean_zoomed_out_and_in),
    };
    return cmocka_run_group_tests(tests, prepare, folder_leave);
}
