// The Ising sim's running averages, and what makes them start afresh.
#include "spins.h"

static double samples_of(Engine *engine) {
    return ((const Averages *)workspace_find(engine->workspace, &ising_averages)->host)->samples;
}

// Takes some sweeps, which must be all that the running values cover.
static void check_fresh_averages(Engine *engine) {
    const int sweeps = 200;
    const Ising ising = *(const Ising *)engine->scene->params;
    double e[3] = {0}; // The mean of each power.
    double m[5] = {0};
    for (int sweep = 0; sweep < sweeps; sweep++) {
        take_steps(engine, 1);
        g_autofree Spins *spins = spins_read(engine, 0);
        for (int power = 1; power < 3; power++)
            e[power] += pow(spins_energy(spins, ising.coupling, ising.field), power) / sweeps;
        for (int power = 1; power < 5; power++)
            m[power] += pow(fabs(spins_magnetization(spins, false)), power) / sweeps;
    }
    const double count = pow(ising.size, 2);
    const double t = ising.temperature;
    assert_near(engine->observables[SPECIFIC_HEAT], count * (e[2] - e[1] * e[1]) / t / t, 1e-9);
    assert_near(engine->observables[SUSCEPTIBILITY], count * (m[2] - m[1] * m[1]) / t, 1e-9);
    assert_near(engine->observables[BINDER_CUMULANT], 1 - m[4] / (3 * m[2] * m[2]), 1e-9);
}

static void averages_start_afresh_on_a_change(G_GNUC_UNUSED void **state) {
    static const char *const changes[] = {"temperature=3",  "field=0.1",    "coupling=0.8",
                                          "rule=heat-bath", "kernel=plain", "size=10"};
    g_autoptr(Engine) engine = start_ising("cpu", "size=16");
    check_fresh_averages(engine);
    for (size_t i = 0; i < KS_COUNT(changes); i++) {
        change_settings(engine, changes[i]);
        assert_true(isnan(engine->observables[SPECIFIC_HEAT]));
        check_fresh_averages(engine);
    }
    assert_works(engine_drag(engine, &(KsStroke){4, 4, 4, 4, 2, .begins = true}, 1, &error));
    check_fresh_averages(engine);
}

static void averages_outlast_a_change_of_view(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_ising("cpu", "size=16");
    g_autoptr(Engine) untouched = start_ising("cpu", "size=16");
    take_steps(engine, 10);
    change_settings(engine, "view=staggered group_size=32 speed=max");
    take_steps(engine, 10);
    take_steps(untouched, 20);
    assert_near(samples_of(engine), 20, 0);
    assert_same_state(engine, untouched);
}

static void averages_outlast_a_switch(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) engine = start_ising("cpu", "size=258");
    take_steps(engine, 10);
    const double heat = engine->observables[SPECIFIC_HEAT];
    move_to(engine, *state);
    assert_near(engine->observables[SPECIFIC_HEAT], heat, 0);
    take_steps(engine, 1);
    assert_near(samples_of(engine), 11, 0);
}

static void fluctuations_need_one_temperature_above_zero(G_GNUC_UNUSED void **state) {
    static const char *const scenes[] = {"temperature=0", "layout=ramp", "layout=grid"};
    for (size_t i = 0; i < KS_COUNT(scenes); i++) {
        g_autoptr(Engine) engine = start_ising("cpu", "size=16 %s", scenes[i]);
        take_steps(engine, 5);
        assert_true(isnan(engine->observables[SPECIFIC_HEAT]));
        assert_true(isnan(engine->observables[SUSCEPTIBILITY]));
        assert_true(isfinite(engine->observables[ENERGY]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(averages_start_afresh_on_a_change),
        cmocka_unit_test(averages_outlast_a_change_of_view),
        ON_COMPILING_BACKENDS(averages_outlast_a_switch),
        cmocka_unit_test(fluctuations_need_one_temperature_above_zero),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_catalog);
}
