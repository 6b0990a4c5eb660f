// A small case of each sim runs on the simulated device of Oclgrind, which reports stray accesses
// and data races.
#include "../long_cases.h"
#include "bodies.h"
#include "flags.h"

// Oclgrind cannot run some of what LLVM's optimiser makes. It is preloaded ahead of the sanitizer's
// library, which has to be told not to mind, and its compiler leaks.
#define OCLGRIND_OPTIMISED                                                                  \
    "env ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 oclgrind --data-races --log " \
    "faults.log"
#define OCLGRIND OCLGRIND_OPTIMISED " --build-options -cl-opt-disable"

#define NEEDS_OCLGRIND                \
    SKIP_UNLESS_EVERY_RUNG_IS_WANTED; \
    SKIP_UNLESS(has_program("oclgrind"), "Oclgrind")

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
    NEEDS_OCLGRIND;
    assert_runs_clean("-s size=4" EVERY_SWEEP);
}

static void a_row_just_past_a_word_runs_clean(G_GNUC_UNUSED void **state) {
    NEEDS_OCLGRIND;
    assert_runs_clean("-s size=66 -s layout=ramp" EVERY_SWEEP);
}

static void a_row_just_past_a_tile_runs_clean(G_GNUC_UNUSED void **state) {
    NEEDS_OCLGRIND;
    assert_runs_clean("-s size=258 -n 2 --at '1:press 257 257 3' --at '1:set field=0.3'");
}

static void a_grid_of_lattices_runs_clean(G_GNUC_UNUSED void **state) {
    NEEDS_OCLGRIND;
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
    NEEDS_OCLGRIND;
    assert_draws_clean("-s size=166 -s layout=grid -s lattices=2 -s view=staggered");
}

static void drawing_a_magnified_corner_runs_clean(G_GNUC_UNUSED void **state) {
    NEEDS_OCLGRIND;
    assert_draws_clean("-s size=66 --at '0:zoom 3 1 1'");
}

// The backends round differently, so the bodies only have to be close.
static void assert_bodies_run_clean(const char *arguments) {
    process_free(kernelscope("", "nbody --headless -d cpu %s -o cpu.csv", arguments));
    g_autofree Bodies *expected = bodies_read("cpu.csv");
    g_autoptr(Process) run =
        kernelscope(OCLGRIND, "nbody --headless -d opencl %s -o end.csv", arguments);
    g_autofree char *faults = file_text("faults.log");
    assert_string_equal(faults, "");
    assert_string_equal(run->err, "");
    assert_bodies("end.csv", expected, 1e-5);
}

// The bodies fill neither their last group, nor the last thread's eight, nor the last sum.
#define RAGGED "-s shape=ball -s masses=unequal -s bodies=19 -s group_size=4 "

static void the_one_way_rungs_run_clean(G_GNUC_UNUSED void **state) {
    NEEDS_OCLGRIND;
    assert_bodies_run_clean(RAGGED "-s kernel=plain -s damping=0.1 -n 3 "
                                   "--at '1:set kernel=tiles integrator=heun' "
                                   "--at '2:set kernel=several integrator=euler law=exponential'");
}

static void the_one_way_rungs_run_clean_in_doubles(G_GNUC_UNUSED void **state) {
    NEEDS_OCLGRIND;
    assert_bodies_run_clean(RAGGED "-s precision=fp64 -s kernel=plain -s integrator=heun -n 1 "
                                   "--at '0:kernel several' --at '0:kernel tiles'");
}

// However few the bodies, pairs works through a whole tile, which is a million pulls. Oclgrind
// takes about 20 seconds over one such pass, and five times that without the optimiser.
static void the_pairs_rung_runs_clean(G_GNUC_UNUSED void **state) {
    static const char scene[] = "nbody --headless -n 0 --json -s velocities=random " RAGGED;
    static const char *const laws[] = {"newton", "exponential"};
    static const char *const sums[] = {"observables.potential", "observables.virial_ratio"};
    NEEDS_OCLGRIND;
    SKIP_UNLESS(g_getenv("KERNELSCOPE_TEST_SLOW"), "KERNELSCOPE_TEST_SLOW=1, and a minute");
    for (size_t i = 0; i < G_N_ELEMENTS(laws); i++) {
        g_autoptr(Process) cpu = kernelscope("", "%s -s law=%s -d cpu", scene, laws[i]);
        g_autoptr(Process) run = kernelscope(
            OCLGRIND_OPTIMISED, "%s -s law=%s -d opencl -s kernel=pairs", scene, laws[i]);
        g_autofree char *faults = file_text("faults.log");
        assert_string_equal(faults, "");
        assert_string_equal(run->err, "");
        assert_string_equal(text_at(run, "params.kernel"), "pairs");
        for (size_t j = 0; j < G_N_ELEMENTS(sums); j++)
            assert_true(G_APPROX_VALUE(number_at(run, sums[j]) / number_at(cpu, sums[j]), 1, 1e-5));
    }
}

static void drawing_planets_and_their_trails_runs_clean(G_GNUC_UNUSED void **state) {
    NEEDS_OCLGRIND;
    assert_bodies_run_clean("-s shape=solar-system -s kernel=plain -s trails=2 -s follow=9 -n 3 "
                            "--window 320x240 --at '3:screenshot places.png' "
                            "--at '3:set view=velocities colour=mass' --screenshot shot.png");
    g_autofree Picture *drawn = picture_read("places.png");
    assert_true(has_light(drawn, (Box){0, 0, 210, 240}));
}

// Both video sims are in integers, so their rows must be equal.
static void assert_plays_clean(const char *sim, const char *arguments, const char *rungs) {
    flags_write("flags.ppm", 4);
    process_free(kernelscope("", "%s flags.ppm --headless -d cpu %s -o cpu.csv", sim, arguments));
    g_autoptr(Process) run = kernelscope(
        OCLGRIND, "%s flags.ppm --headless -d opencl %s %s -o end.csv", sim, arguments, rungs);
    g_autofree char *faults = file_text("faults.log");
    g_autofree char *expected = file_text("cpu.csv");
    g_autofree char *rows = file_text("end.csv");
    assert_string_equal(faults, "");
    assert_string_equal(run->err, "");
    assert_string_equal(rows, expected);
}

static void the_histogram_runs_clean(G_GNUC_UNUSED void **state) {
    NEEDS_OCLGRIND;
    assert_plays_clean("histogram", "-s group_size=12 -s box=1,1,61,35",
                       "-s kernel=plain --at '1:kernel strips' --at '2:kernel groups' "
                       "--at '3:kernel tuned' --window 320x240 --at '4:view' "
                       "--at '4:screenshot wheel.png' --at '4:view' --screenshot scroll.png");
}

static void the_tracker_runs_clean(G_GNUC_UNUSED void **state) {
    NEEDS_OCLGRIND;
    assert_plays_clean("tracker",
                       "-s particles=19 -s box=50,25,13,11 -s noise_x=3 -s noise_y=3 "
                       "--at '2:set resampling=copies particles=23'",
                       "-s kernel=plain --at '2:kernel sliding' --at '3:kernel groups' "
                       "--window 320x240 --screenshot cloud.png");
}

// Pass 7 splits edges and moves nodes, and pass 9 removes one. Those take long in groups.
static void the_snake_runs_clean(G_GNUC_UNUSED void **state) {
    NEEDS_OCLGRIND;
    const char *run = "snake --headless -s image=star -s size=9 -s contrast=9 -s noise=0.01 "
                      "-s roi=2,1,7,7 -s first_stride=2 -s node_cost=0.5 -n 9 --csv -";
    g_autoptr(Process) expected = kernelscope("", "%s -d cpu", run);
    g_autoptr(Process) found =
        kernelscope(OCLGRIND,
                    "%s -d opencl -s kernel=groups --at '0:kernel plain' --at '1:kernel lazy' "
                    "--at '6:kernel groups' --at '7:kernel lazy' --at '8:kernel groups' --window "
                    "320x240 --screenshot end.png",
                    run);
    g_autofree char *faults = file_text("faults.log");
    assert_string_equal(faults, "");
    assert_string_equal(found->err, expected->err);
    assert_string_equal(found->out, expected->out);
}

// Each rung, a last group that is not full, and the picture. Only the racy pattern may race.
static void the_lab_runs_clean(G_GNUC_UNUSED void **state) {
    NEEDS_OCLGRIND;
    static const char *const scenes[] = {
        "pi -s samples=77 --at '1:kernel batches' --dump tally=end.npy",
        "splutter -s cells=7 -s increments=77 --at '1:kernel local' --dump counts=end.npy",
        "splutter -s cells=37 -s increments=77 -s pattern=dense --dump counts=end.npy",
        "splutter -s cells=37 -s increments=77 -s pattern=sparse --dump counts=end.npy",
        "segments -s count=19 -s distance=0.1 --at '1:kernel balls' --dump nearest=end.npy",
    };
    const char *common = "--headless -n 2 -s kernel=plain -s groups=3 -s group_size=5";
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        process_free(kernelscope(OCLGRIND, "%s %s -d opencl --window 320x480 --screenshot end.png",
                                 scenes[i], common));
        g_autofree char *faults = file_text("faults.log");
        assert_string_equal(faults, "");
        g_auto(GStrv) parts = g_strsplit(scenes[i], "--dump", 2);
        process_free(
            kernelscope("", "%s %s -d cpu --expect %s --tolerance 0", parts[0], common, parts[1]));
    }
    process_free(kernelscope(
        OCLGRIND, "splutter -s cells=2 -s increments=9 -s pattern=racy %s -d opencl", common));
    g_autofree char *races = file_text("faults.log");
    assert_contains(races, "data race");
}

// Each portable rung, with edges that fill no tile, and the pictures.
static void the_dense_sims_run_clean(G_GNUC_UNUSED void **state) {
    NEEDS_OCLGRIND;
    file_write("tiny.pgm", "P2 3 2 255 0 90 255 30 200 10");
    file_write("model.json",
               "[{\"nInputPlane\": 1, \"nOutputPlane\": 1, \"kW\": 3, \"kH\": 3, "
               "\"bias\": [0.1], \"weight\": [[[[0.1, 0, 0], [0, 0.5, 0], [0, 0, 0.2]]]]}]");
#define TINY "waifu2x tiny.pgm -s model=model.json "
    static const char *const scenes[][2] = {
        {"matmul -s m=9 -s n=18 -s k=1 -n 5 -s kernel=plain --at '1:kernel coalesced' "
         "--at '2:kernel strips' --at '3:kernel shared' --at '4:kernel registers'",
         "c"},
        {"knn -s labelled=6 -s unlabelled=17 -s kernel=sieve -n 3 --at '1:kernel batches' "
         "--at '1:press 300 300 1' --at '2:kernel plain' --at '2:press 500 500 1' -s view=points",
         "classes"},
        {TINY "-s kernel=plain", "result"},
        {TINY "-s kernel=strips -s view=layers", "result"},
        {TINY "-s kernel=registers -o out.png", "result"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        process_free(kernelscope(
            OCLGRIND,
            "%s --headless -d opencl --dump %s=end.npy --window 320x240 --screenshot end.png",
            scenes[i][0], scenes[i][1]));
        g_autofree char *faults = file_text("faults.log");
        assert_string_equal(faults, "");
        process_free(kernelscope("", "%s --headless -d cpu --expect %s=end.npy", scenes[i][0],
                                 scenes[i][1]));
    }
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
        cmocka_unit_test(the_one_way_rungs_run_clean),
        cmocka_unit_test(the_one_way_rungs_run_clean_in_doubles),
        cmocka_unit_test(the_pairs_rung_runs_clean),
        cmocka_unit_test(drawing_planets_and_their_trails_runs_clean),
        cmocka_unit_test(the_histogram_runs_clean),
        cmocka_unit_test(the_tracker_runs_clean),
        cmocka_unit_test(the_snake_runs_clean),
        cmocka_unit_test(the_lab_runs_clean),
        cmocka_unit_test(the_dense_sims_run_clean),
    };
    return cmocka_run_group_tests(tests, prepare, folder_leave);
}
