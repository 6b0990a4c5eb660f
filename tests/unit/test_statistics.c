// Standard errors, Amdahl's law, the values of a sweep, and the ticks of its axes.
#include "base/statistics.h"
#include "support.h"
#include "sweep/axis.h"
#include "ui/axis_scale.h"

// Each sample keeps a share of the last. Its mean's error is that of the noise, over 1 - share.
static void errors_allow_for_correlation(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    static const double cases[][2] = {{0, 1000}, {0.9, 2000}, {0.99, 100003}};
    enum { RUNS = 40 };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const double kept = cases[i][0];
        const double truth = sqrt(1 / 3.0 / cases[i][1]) / (1 - kept);
        double errors = 0;
        for (int run = 0; run < RUNS; run++) {
            BlockAverage chain = {0};
            double value = 0;
            double sum = 0;
            for (int step = 0; step < cases[i][1]; step++) {
                value = kept * value + g_rand_double_range(rng, -1, 1);
                sum += value;
                block_average_add(&chain, 1e6 + value);
            }
            assert_near(block_average_estimate(&chain).mean, 1e6 + sum / cases[i][1], 1e-9);
            errors += block_average_estimate(&chain).error / RUNS;
        }
        assert_near(errors / truth, 1, 0.1);
    }
}

static void too_little_data_gives_no_error(G_GNUC_UNUSED void **state) {
    BlockAverage chain = {0};
    assert_true(isnan(block_average_estimate(&chain).mean));
    block_average_add(&chain, 0.1);
    assert_true(isnan(block_average_estimate(&chain).error));
    block_average_add(&chain, 0.1);
    assert_near(block_average_estimate(&chain).mean, 0.1, 0);
    assert_near(block_average_estimate(&chain).error, 0, 0);
}

static void repeats_give_the_larger_of_two_errors(G_GNUC_UNUSED void **state) {
    assert_near(estimates_pool((MeanWithError[]){{1, 0.1}, {3, 0.1}}, 2).mean, 2, 0);
    assert_near(estimates_pool((MeanWithError[]){{1, 0.1}, {3, 0.1}}, 2).error, 1, 1e-15);
    assert_near(estimates_pool((MeanWithError[]){{1, 6}, {3, 8}}, 2).error, 5, 1e-15);
    assert_near(estimates_pool((MeanWithError[]){{1, NAN}, {3, NAN}}, 2).error, 1, 1e-15);
    assert_near(estimates_pool((MeanWithError[]){{1, 0.1}}, 1).error, 0.1, 1e-15);
    assert_true(isnan(estimates_pool((MeanWithError[]){{1, NAN}}, 1).error));
}

static void amdahls_law_is_found_again(G_GNUC_UNUSED void **state) {
    const double workers[] = {1, 2, 4, 100};
    const Amdahl law = amdahl_fit(workers, (double[]){50, 27.5, 16.25, 5.45}, 4);
    assert_near(law.serial, 0.1, 1e-12);
    assert_near(law.time, 50, 1e-10);
    assert_near(amdahl_time(law, 9), 10, 1e-10);
    assert_near(amdahl_fit(workers, (double[]){8, 3, 1}, 3).serial, 0, 0);
    assert_near(amdahl_fit(workers, (double[]){1, 2, 3}, 3).serial, 1, 0);
    assert_true(isnan(amdahl_fit(workers, (double[]){1}, 1).serial));
}

static void values_are_read_as_people_type_them(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"temperature=0.1:0.4:0.1", "0.1 0.2 0.3 0.4"},
        {"Temperature = 2 : 1 : 0,5", "2 1.5 1"},
        {"temperature=2:1:-0.4", "2 1.6 1.2"},
        {"field=-0.3:0.1:0.1", "-0.3 -0.2 -0.1 0 0.1"},
        {"temperature=1,5; 2,5", "1.5 2.5"},
        {"temperature=3, 1e0,2,", "3 1 2"},
        {"size=4:100:x4", "4 16 64"},
        {"size=16:4:X2", "16 8 4"},
        {"group-size=1:4:*1.3", "1 2 3 4"},
        {"group_size=1:3", "1 2 3"},
        {"temperature=0.001:1:x10", "0.001 0.01 0.1 1"},
        {"size=8:8:2", "8"},
        {"RULE", "metropolis heat-bath swendsen-wang"},
        {"rule=Heat_Bath", "heat-bath"},
        {"kernel=all", "plain blocks packed"},
        {"device=CPU:0", "cpu"},
    };
    g_autoptr(Scene) scene = scene_with(built_in_sim("ising"), "");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Axis axis;
        assert_works(axis_read(&axis, cases[i][0], scene, shared_registry(), &error));
        g_autofree char *values = g_strjoinv(" ", axis.values);
        assert_string_equal(values, cases[i][1]);
        axis_clear(&axis);
    }
}

static void assert_ticks(Scale scale, const char *expected) {
    g_autoptr(GString) text = g_string_new(NULL);
    double value = 0;
    ShortString label;
    for (int i = 0; scale_tick(&scale, i, &value, &label); i++)
        g_string_append_printf(text, "%s ", label.text);
    assert_string_equal(g_strchomp(text->str), expected);
}

static void log_axes_have_round_ticks(G_GNUC_UNUSED void **state) {
    const KsAxis axis = {.is_log = true};
    assert_ticks(scale_for(axis, 5e-7, 2e-3, 0, 4), "1e-6 1e-5 1e-4 1e-3");
    assert_ticks(scale_for(axis, 0.15, 6, 0, 5), "0.2 0.5 1 2 5");
    assert_ticks(scale_log2(1024, 1 << 28, 0, 4), "1Ki 32Ki 1Mi 32Mi");
    assert_ticks(scale_categorical(KS_NAMES("a", "b")), "a b");
    Scale scale = scale_for(axis, 1, 100, 0, 4);
    scale.to = 8;
    assert_near(scale_position(&scale, 10), 4, 1e-12);
}

// With that share kept, the correlations at all lags add up to share / (1 - share).
static void the_correlation_time_is_found(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    BlockAverage series = {0};
    double value = 0;
    for (int step = 1; step <= 400000; step++) {
        value = 0.99 * value + g_rand_double_range(random, -1, 1);
        block_average_add(&series, value);
        if (step == 2000)
            assert_false(block_average_spans(&series, 200));
    }
    assert_near(block_average_correlation_time(&series), 99, 20);
    assert_true(block_average_spans(&series, 200));
}

static void a_crossing_is_where_the_sign_clearly_changes(G_GNUC_UNUSED void **state) {
    static const double x[] = {0, 1, 2, 3, 4, 5};
    // The first two changes of sign are noise.
    const MeanWithError y[] = {{0.1, 1}, {-0.1, 1}, {9, 1}, {3, 1}, {-9, 1}, {-20, 1}};
    assert_near(zero_crossing(x, y, 6).mean, 3.25, 1e-12);
    assert_near(zero_crossing(x, y, 6).error, hypot(hypot(0.75, 0.25), 0.5 * 0.25 * 0.75) / 12,
                1e-12);
    assert_true(isnan(zero_crossing(x, y, 4).mean));
    assert_true(isnan(zero_crossing(x, y, 0).mean));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crossing_is_where_the_sign_clearly_changes),
        cmocka_unit_test(errors_allow_for_correlation),
        cmocka_unit_test(too_little_data_gives_no_error),
        cmocka_unit_test(repeats_give_the_larger_of_two_errors),
        cmocka_unit_test(amdahls_law_is_found_again),
        cmocka_unit_test(values_are_read_as_people_type_them),
        cmocka_unit_test(log_axes_have_round_ticks),
        cmocka_unit_test(the_correlation_time_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
