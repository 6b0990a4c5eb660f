// The Ising sim's running averages, and what makes them start afresh.
#include "spins.h"

static double samples_of(Engine *engine) {
    return ((const Averages *)buffer_set_find(engine_buffer_set(engine), &ising_averages)->host)
        ->samples;
}

// Takes sweeps until the running values have settled. They must cover only the last of those.
static void check_fresh_averages(Engine *engine) {
    const Ising ising = *(const Ising *)engine_scene(engine)->params;
    g_autoptr(GArray) series = g_array_new(FALSE, FALSE, sizeof(double[2]));
    do {
        take_steps(engine, 1);
        g_autofree Spins *spins = spins_read(engine, 0);
        const double sample[2] = {spins_energy(spins, ising.coupling, ising.field),
                                  fabs(spins_magnetization(spins, false))};
        g_array_append_val(series, sample);
        assert_true(series->len < 100000);
    } while (observables_are_equilibrating(engine_observables(engine)));
    const unsigned sweeps = (unsigned)samples_of(engine);
    assert_true(sweeps <= series->len);
    double e[3] = {0}; // The mean of each power.
    double m[5] = {0};
    for (size_t sweep = series->len - sweeps; sweep < series->len; sweep++) {
        for (int power = 1; power < 3; power++)
            e[power] += pow(g_array_index(series, double, 2 * sweep), power) / sweeps;
        for (int power = 1; power < 5; power++)
            m[power] += pow(g_array_index(series, double, 2 * sweep + 1), power) / sweeps;
    }
    const double count = pow(ising.size, 2);
    const double t = ising.temperature;
    assert_near(engine_observables(engine)->values[SPECIFIC_HEAT],
                count * (e[2] - e[1] * e[1]) / t / t, 1e-9);
    assert_near(engine_observables(engine)->values[SUSCEPTIBILITY],
                count * (m[2] - m[1] * m[1]) / t, 1e-9);
    assert_near(engine_observables(engine)->values[BINDER_CUMULANT], 1 - m[4] / (3 * m[2] * m[2]),
                1e-9);
}

static void averages_start_afresh_on_a_change(G_GNUC_UNUSED void **state) {
    static const char *const changes[] = {"temperature=3",  "field=0.1",    "coupling=0.8",
                                          "rule=heat-bath", "kernel=plain", "size=10"};
    g_autoptr(Engine) engine = start_ising("cpu", "size=16");
    check_fresh_averages(engine);
    for (size_t i = 0; i < KS_COUNT(changes); i++) {
        change_settings(engine, changes[i]);
        assert_true(isnan(engine_observables(engine)->values[SPECIFIC_HEAT]));
        check_fresh_averages(engine);
    }
    assert_works(engine_drag(engine, &(KsStroke){4, 4, 4, 4, 2, .begins = true}, 1, &error));
    check_fresh_averages(engine);
}

static void averages_outlast_a_change_of_view(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_ising("cpu", "size=16");
    g_autoptr(Engine) untouched = start_ising("cpu", "size=16");
    take_steps(engine, 5);
    change_settings(engine, "view=staggered group_size=32 speed=max");
    take_steps(engine, 5);
    take_steps(untouched, 10);
    assert_near(samples_of(engine), 10, 0);
    assert_same_state(engine, untouched);
}

static void averages_outlast_a_switch(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) engine = start_ising("cpu", "size=258");
    take_steps(engine, 10);
    const double heat = engine_observables(engine)->raw[SPECIFIC_HEAT];
    move_to(engine, *state);
    assert_near(engine_observables(engine)->raw[SPECIFIC_HEAT], heat, 0);
    take_steps(engine, 1);
    assert_near(samples_of(engine), 11, 0);
}

static void fluctuations_need_one_temperature_above_zero(G_GNUC_UNUSED void **state) {
    static const char *const scenes[] = {"temperature=0", "layout=ramp", "layout=grid",
                                         "field_swing=0.1"};
    for (size_t i = 0; i < KS_COUNT(scenes); i++) {
        g_autoptr(Engine) engine = start_ising("cpu", "size=16 %s", scenes[i]);
        take_steps(engine, 5);
        assert_true(isnan(engine_observables(engine)->raw[SPECIFIC_HEAT]));
        assert_true(isnan(engine_observables(engine)->raw[SUSCEPTIBILITY]));
        assert_true(isfinite(engine_observables(engine)->values[ENERGY]));
    }
}

// Onsager's values.
static void averages_drop_the_approach_to_equilibrium(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *settings;
        double heat;
    } cases[] = {{"size=1024 temperature=3", 0.4014}, {"size=512 temperature=2 start=up", 0.7249}};
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        g_autoptr(Engine) engine = start_ising("cpu", "%s", cases[i].settings);
        take_steps(engine, 2500);
        assert_near(engine_observables(engine)->values[SPECIFIC_HEAT] / cases[i].heat, 1, 0.15);
    }
}

static void there_is_no_value_while_domains_grow(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) critical = start_ising("cpu", "size=512");
    g_autoptr(Engine) quenched = start_ising("cpu", "size=512 temperature=1");
    for (int sweep = 0; sweep < 3000; sweep++) {
        take_steps(critical, 1);
        take_steps(quenched, 1);
        assert_true(observables_are_equilibrating(engine_observables(critical)));
        assert_true(isnan(engine_observables(critical)->values[SPECIFIC_HEAT]));
        assert_false(engine_observables(quenched)->values[SPECIFIC_HEAT] > 0.04);
    }
    assert_near(engine_observables(quenched)->values[SPECIFIC_HEAT], 0.0234,
                0.003); // One domain has won.
}

static void settling_goes_on_across_a_checkpoint(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_ising("cpu", "size=64 temperature=3");
    for (int round = 0; round < 10; round++) {
        g_autoptr(Engine) resumed = save_and_resume(engine, "cpu");
        take_steps(engine, 70);
        take_steps(resumed, 70);
        assert_same_state(engine, resumed);
    }
    assert_true(isfinite(engine_observables(engine)->values[SPECIFIC_HEAT]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(averages_start_afresh_on_a_change),
        cmocka_unit_test(averages_outlast_a_change_of_view),
        ON_COMPILING_BACKENDS(averages_outlast_a_switch),
        cmocka_unit_test(fluctuations_need_one_temperature_above_zero),
        cmocka_unit_test(averages_drop_the_approach_to_equilibrium),
        cmocka_unit_test(there_is_no_value_while_domains_grow),
        cmocka_unit_test(settling_goes_on_across_a_checkpoint),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
