// Splutter's counts against code of the tests' own, and against the laws of chance.
#include "lab.h"

static double chi_square_of(Engine *engine, double *total) {
    g_autoptr(GBytes) bytes = read_named(engine, "counts");
    const size_t cells = g_bytes_get_size(bytes) / sizeof(uint32_t);
    const uint32_t *counts = g_bytes_get_data(bytes, NULL);
    *total = 0;
    for (size_t i = 0; i < cells; i++)
        *total += counts[i];
    const double mean = *total / (double)cells;
    double sum = 0;
    for (size_t i = 0; i < cells; i++)
        sum += pow(counts[i] - mean, 2) / mean;
    return sum;
}

static void assert_observables_follow(Engine *engine, double tried) {
    double total = 0;
    const double chi_square = chi_square_of(engine, &total);
    assert_near(observed(engine, "total"), total, 0);
    assert_near(observed(engine, "lost"), tried - total, 0);
    assert_near(observed(engine, "chi_square"), chi_square, 1e-9 * chi_square + 1e-9);
}

static void atomics_count_every_increment_in_any_shape(void **state) {
    device_or_skip(*state);
    enum { CELLS = 1000, INCREMENTS = 20011 };
    static const char *const shapes[] = {"kernel=plain groups=1 group_size=1",
                                         "kernel=local groups=3", "kernel=local group_size=64",
                                         "kernel=plain groups=4096"};
    uint32_t expected[CELLS] = {0};
    g_autoptr(Engine) engine =
        start_lab("splutter", *state, "cells=%d increments=%d", CELLS, INCREMENTS);
    for (size_t step = 0; step < G_N_ELEMENTS(shapes); step++) {
        change_settings(engine, shapes[step]);
        take_steps(engine, 1);
        for (uint64_t i = 0; i < INCREMENTS; i++)
            expected[(int)(CELLS * (philox_word(step, 2 * i) * 0x1p-32 +
                                    philox_word(step, 2 * i + 1) * 0x1p-64))]++;
        g_autoptr(GBytes) counts = read_named(engine, "counts");
        assert_memory_equal(g_bytes_get_data(counts, NULL), expected, sizeof expected);
        assert_observables_follow(engine, (double)(step + 1) * INCREMENTS);
        assert_true(observed(engine, "rate") > 0);
    }
}

// 192 threads own 10,007 cells unevenly, and no step has an increment for every cell.
static void every_pattern_but_the_racy_loses_nothing_and_spreads_by_chance(void **state) {
    device_or_skip(*state);
    static const char *const scenes[] = {"pattern=atomic generator=kiss", "pattern=dense",
                                         "pattern=sparse generator=mwc",
                                         "pattern=racy groups=1 group_size=1"};
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_autoptr(Engine) engine =
            start_lab("splutter", *state, "cells=10007 increments=7001 groups=3 %s", scenes[i]);
        take_steps(engine, 60);
        assert_observables_follow(engine, 60 * 7001);
        assert_int_equal(observed(engine, "lost"), 0);
        assert_near(observed(engine, "reduced_chi_square"), 1, 4 * sqrt(2 / 10007.0));
    }
}

static void chi_square_follows_a_change_of_owners(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine =
        start_lab("splutter", "cpu", "cells=10000 increments=100000 pattern=dense");
    take_steps(engine, 3);
    change_settings(engine, "groups=1");
    take_steps(engine, 3);
    assert_near(observed(engine, "reduced_chi_square"), 1, 4 * sqrt(2 / 10000.0));
}

// Two owners of sixteen cells each. Each has exactly half of the increments.
static void dense_owns_a_slice_and_sparse_every_other_cell(void **state) {
    device_or_skip(*state);
    for (int is_sparse = 0; is_sparse < 2; is_sparse++) {
        g_autoptr(Engine) engine = start_lab(
            "splutter", *state, "cells=32 increments=100000 groups=2 group_size=1 pattern=%s",
            is_sparse ? "sparse" : "dense");
        take_steps(engine, 1);
        g_autoptr(GBytes) bytes = read_named(engine, "counts");
        const uint32_t *counts = g_bytes_get_data(bytes, NULL);
        uint32_t first_half = 0;
        uint32_t even = 0;
        for (size_t i = 0; i < 16; i++) {
            first_half += counts[i];
            even += counts[2 * i];
        }
        assert_int_equal(first_half == 50000, !is_sparse);
        assert_int_equal(even == 50000, is_sparse);
    }
}

// A GPU always loses some. A CPU does only while two of its cores run at once, so there
// test_oclgrind.c shows that the race is real.
static void a_race_is_accounted_for(void **state) {
    const bool is_gpu = device_info(device_or_skip(*state))->is_gpu;
    g_autoptr(Engine) engine = start_lab("splutter", *state, "cells=4 pattern=racy");
    take_steps(engine, 3);
    assert_observables_follow(engine, 3 << 20);
    assert_true(observed(engine, "lost") >= is_gpu);
}

static void full_counters_are_summed_exactly_and_then_start_over(void **state) {
    device_or_skip(*state);
    const KsSim *sim = built_in_sim("splutter");
    g_autoptr(Scene) scene = scene_with(sim, "cells=3 increments=10");
    static const uint32_t counts[] = {UINT32_MAX, UINT32_MAX - 3, UINT32_MAX - 6};
    scene->loads = contents_new(sim);
    scene->loads->pdata[0] = g_bytes_new_static(counts, sizeof counts);
    g_autoptr(Engine) engine = start_scene(scene, *state);
    assert_near(observed(engine, "total"), 3.0 * UINT32_MAX - 9, 0);
    assert_near(observed(engine, "chi_square"), 18 / (UINT32_MAX - 3.0), 1e-20);
    take_steps(engine, 2);
    assert_observables_follow(engine, 20);
    assert_int_equal(observed(engine, "lost"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(atomics_count_every_increment_in_any_shape),
        ON_EVERY_BACKEND(every_pattern_but_the_racy_loses_nothing_and_spreads_by_chance),
        cmocka_unit_test(chi_square_follows_a_change_of_owners),
        ON_EVERY_BACKEND(dense_owns_a_slice_and_sparse_every_other_cell),
        ON_EVERY_BACKEND(a_race_is_accounted_for),
        ON_EVERY_BACKEND(full_counters_are_summed_exactly_and_then_start_over),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
