// Headless runs of the N-body sim: its defaults, its blow-ups, its fall-backs and its benchmark.
#include <math.h>
#include <string.h>

#include "bodies.h"

static void json_counts_the_bodies_that_ran(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *arguments;
        size_t bodies; // 0 where the device decides.
    } cases[] = {
        {"", 0},
        {"-s bodies=1", 1},
        {"-s shape=plummer -s bodies=1025", 1025},
        {"-p figure-eight", 3},
        {"-s bodies=50 --at '0:preset solar-system'", 9},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Process) run =
            kernelscope("", "nbody --headless -n 1 %s -o out.csv --json", cases[i].arguments);
        g_autofree Bodies *bodies = bodies_read("out.csv");
        assert_int_equal(number_at(run, "params.bodies"), bodies->count);
        assert_true(cases[i].bodies ? bodies->count == cases[i].bodies : bodies->count >= 1024);
    }
}

// The third star draws the centre of mass far from the pair, whose period is still only 4.4.
static void the_usual_step_suits_a_binary_with_a_far_companion(G_GNUC_UNUSED void **state) {
    file_write("in.csv",
               HEADER "1,-0.5,0,0,0,-0.7071,0\n1,0.5,0,0,0,0.7071,0\n1,1000,0,0,0,0.05,0\n");
    g_autoptr(Process) run = kernelscope("", "nbody in.csv --headless -n 200 --json");
    const double drift = number_at(run, "observables.energy_drift");
    if (fabs(drift) > 0.01)
        fail_msg("with dt = %g, the energy drifts by %g", number_at(run, "params.dt"), drift);
}

static size_t count_lines(const char *path) {
    g_autofree char *text = file_text(path);
    size_t count = 0;
    for (const char *letter = text; *letter; letter++)
        count += *letter == '\n';
    return count;
}

// Returns the step that the message names. No limit on steps is given: the blow-up must end it.
static size_t assert_blows_up(const char *bodies, const char *arguments, const char *remedy) {
    static const char *const kept[] = {"out.csv", "state.npz"};
    static const char opening[] = "blew up at step ";
    file_write("in.csv", bodies);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        file_write(kept[i], "yesterday's");
    g_autoptr(Process) run = kernelscope_try(
        "", "nbody in.csv --headless %s --csv log.csv -o out.csv --save state.npz --json",
        arguments);
    assert_status(run, FAILED);
    assert_int_equal(process_count_messages(run, opening), 1);
    assert_contains(run->err, remedy);
    const size_t step = g_ascii_strtoull(strstr(run->err, opening) + strlen(opening), NULL, 10);
    assert_int_equal(number_at(run, "step"), step);
    assert_int_equal(count_lines("log.csv"), 1 + step);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++) {
        g_autofree char *text = file_text(kept[i]);
        assert_string_equal(text, "yesterday's");
        assert_contains(run->err, kept[i]);
    }
    return step;
}

static void assert_mended_by(const char *arguments) {
    g_autoptr(Process) run = kernelscope("", "nbody in.csv --headless %s --json", arguments);
    assert_true(fabs(number_at(run, "observables.energy_drift")) < 0.05);
}

static void bodies_in_one_place_blow_up_at_once(G_GNUC_UNUSED void **state) {
    assert_int_equal(assert_blows_up(COINCIDENT, "-s softening=0", "raise softening"), 0);
    assert_int_equal(
        assert_blows_up(COINCIDENT, "-s softening=0 -s precision=fp64", "raise softening"), 0);
    assert_mended_by("-s softening=0.3 -s dt=0.01 -n 20");
}

static void a_head_on_collision_blows_up_as_the_bodies_meet(G_GNUC_UNUSED void **state) {
    const double steps_to_fall = G_PI / G_SQRT2 / 0.01;
    const size_t step =
        assert_blows_up(HEAD_ON, "-s softening=0 -s dt=0.01", "raise softening or lower dt");
    assert_true(fabs((double)step - steps_to_fall) < 3);
    assert_mended_by("-s softening=0.3 -s dt=0.01 -n 400");
}

static void distances_in_metres_ask_for_doubles(G_GNUC_UNUSED void **state) {
    static const char wide[] = HEADER "1e20,-1e15,0,0,0,-158,0\n1e20,1e15,0,0,0,158,0\n";
    assert_int_equal(assert_blows_up(wide, "-s precision=fp32", "precision=fp64"), 0);
    assert_mended_by("-s precision=fp64 -n 100");
    g_autoptr(Process) run = kernelscope("", "nbody in.csv --headless -s softening=0 -n 100");
    assert_one_message(run, "chose dt=|precision=fp64 to suit 'in.csv'");
}

static void a_checkpoint_with_a_damaged_view_still_draws(G_GNUC_UNUSED void **state) {
    const char *python = python_with_numpy();
    SKIP_UNLESS(python, "NumPy");
    process_free(
        kernelscope("", "nbody -s shape=binary -s precision=fp64 --headless -n 1 --save good.npz"));
    g_autoptr(Process) edit = process_wait(process_start(
        "%s -c \"import numpy; a = dict(numpy.load('good.npz')); a['scales'][:] = numpy.nan; "
        "numpy.savez('bad.npz', **a)\"",
        python));
    assert_status(edit, DONE);
    process_free(kernelscope("", "bad.npz --headless -n 1 --window 320x240 --screenshot out.png"));
    assert_true(g_file_test("out.png", G_FILE_TEST_EXISTS));
}

static void pairs_falls_back_where_groups_are_small(G_GNUC_UNUSED void **state) {
    static const char limited[] = "env POCL_MAX_WORK_GROUP_SIZE=64";
    static const char scene[] = "nbody in.csv --headless -s dt=0.01 -s softening=0.05 -n 3";
    SKIP_UNLESS(count_devices(limited, "driver", POCL) > 0, "PoCL");
    g_auto(GStrv) pocl = devices_with(limited, "driver", POCL);
    g_autofree Bodies *bodies = bodies_scattered(100);
    bodies_write(bodies, "in.csv");
    process_free(kernelscope("", "%s -d cpu -s kernel=plain -o expected.csv", scene));
    g_autofree Bodies *expected = bodies_read("expected.csv");

    g_autoptr(Process) run =
        kernelscope(limited, "%s -d %s -s kernel=pairs -o out.csv --json", scene, pocl[0]);
    assert_string_equal(text_at(run, "device"), pocl[0]);
    assert_string_not_equal(text_at(run, "params.kernel"), "pairs");
    assert_bodies("out.csv", expected, 1e-5);
}

static void bench_counts_every_interaction_on_each_rung(G_GNUC_UNUSED void **state) {
    enum { BODIES = 300 };
    g_auto(GStrv) gpus = devices_with("", "id", "cuda");
    g_auto(GStrv) rungs = g_strsplit( // The cpu backend has no groups.
        gpus[0] ? "plain tiles several warps pairs" : "plain several blocks", " ", -1);
    g_autoptr(Process) run = kernelscope("", "bench nbody -d %s -s bodies=%d -n 3 --json",
                                         gpus[0] ? gpus[0] : "cpu", BODIES);
    const json_t *results = json_at(run, "results");
    assert_int_equal(json_array_size(results), g_strv_length(rungs));
    for (size_t i = 0; rungs[i]; i++) {
        Process result = *run;
        result.json = json_array_get(results, i);
        assert_string_equal(text_at(&result, "kernel"), rungs[i]);
        assert_string_equal(text_at(&result, "unit"), "G interactions/s");
        assert_int_equal(number_at(&result, "params.bodies"), BODIES);
        assert_int_equal(number_at(&result, "steps"), 3);
        const double nanoseconds = 1e6 * number_at(&result, "wall_ms.median");
        assert_true(fabs(number_at(&result, "rate") * nanoseconds - BODIES * BODIES) < 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(json_counts_the_bodies_that_ran),
        TEST(the_usual_step_suits_a_binary_with_a_far_companion),
        TEST(bodies_in_one_place_blow_up_at_once),
        TEST(a_head_on_collision_blows_up_as_the_bodies_meet),
        TEST(distances_in_metres_ask_for_doubles),
        TEST(a_checkpoint_with_a_damaged_view_still_draws),
        TEST(pairs_falls_back_where_groups_are_small),
        TEST(bench_counts_every_interaction_on_each_rung),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
