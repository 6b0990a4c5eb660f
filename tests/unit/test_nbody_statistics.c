// The observables, the starting shapes, and the watch for blow-ups.
#include <string.h>

#include "bodies.h"
#include "core/settings.h"

static const double origin[3] = {0};
static const char *const clouds[] = {"ball", "box", "shell", "plummer", "disc"};

// Returns the energy.
static double check_observables(Engine *engine) {
    const Nbody *nbody = params_of(engine);
    const size_t count = count_of(engine);
    g_autofree Body *bodies = bodies_read(engine);
    double kinetic = 0;
    double potential = 0;
    double virial = 0;
    double momentum[3] = {0};
    double spin[3] = {0};
    for (size_t i = 0; i < count; i++) {
        const Pull pull = pull_on(bodies, count, i, nbody->law, nbody->softening);
        const double m = bodies[i].mass;
        const double *x = bodies[i].position;
        const double *v = bodies[i].velocity;
        potential -= m * pull.depth / 2;
        spin[0] += m * (x[1] * v[2] - x[2] * v[1]);
        spin[1] += m * (x[2] * v[0] - x[0] * v[2]);
        spin[2] += m * (x[0] * v[1] - x[1] * v[0]);
        for (int axis = 0; axis < 3; axis++) {
            kinetic += m * v[axis] * v[axis] / 2;
            virial += m * x[axis] * pull.acceleration[axis];
            momentum[axis] += m * v[axis];
        }
    }
    const Body centre = bodies_centre(bodies, count);
    const double *values = engine_observables(engine)->values;
    const double tolerance = 100 * precision_epsilons[nbody->precision]; // All are about 1.
    assert_near(values[KINETIC], kinetic, tolerance);
    assert_near(values[POTENTIAL], potential, tolerance);
    assert_near(values[ENERGY], kinetic + potential, tolerance);
    assert_near(values[VIRIAL_RATIO] / (2 * kinetic / fabs(virial)), 1, tolerance);
    assert_near(values[MOMENTUM], distance_between(momentum, origin), tolerance);
    assert_near(values[ANGULAR_MOMENTUM], distance_between(spin, origin), tolerance);
    assert_near(values[CENTRE_OF_MASS], distance_between(centre.position, origin), tolerance);
    return kinetic + potential;
}

// The larger count has more subtotals than there are parts to a total.
static void observables_are_the_true_sums(void **state) {
    static const size_t counts[] = {19, 1100};
    const Device *device = device_or_skip(*state);
    for (size_t i = 0; i < KS_COUNT(counts); i++) {
        g_autofree Body *bodies = bodies_scattered(counts[i]);
        for (int precision = 0; precision < precisions_on(device); precision++) {
            g_autoptr(Engine) engine = start_bodies(
                *state, bodies, counts[i], "softening=0.25 dt=0.125 damping=0.5 precision=%s",
                precision_names[precision]);
            const double before = check_observables(engine);
            assert_near(engine_observables(engine)->values[ENERGY_DRIFT], 0, 0);
            take_steps(engine, 3);
            const double after = check_observables(engine);
            assert_near(engine_observables(engine)->values[ENERGY_DRIFT],
                        (after - before) / fabs(before), 1e-4);
            assert_near(engine_observables(engine)->values[TIME], 0.375, 0);
        }
    }
}

static void drift_starts_again_with_a_new_potential(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *change;
        bool starts_again;
    } cases[] = {{"dt=0.02", false},        {"softening=0.5", true},  {"integrator=heun", false},
                 {"law=exponential", true}, {"softening=0.1", false}, {"law=newton", true}};
    g_autoptr(Engine) engine = start_nbody("cpu", "shape=figure-eight damping=0.1");
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        take_steps(engine, 5);
        const double drift = engine_observables(engine)->values[ENERGY_DRIFT];
        assert_true(drift < 0);
        change_settings(engine, cases[i].change);
        assert_near(engine_observables(engine)->values[ENERGY_DRIFT],
                    cases[i].starts_again ? 0 : drift, 0);
        check_observables(engine);
    }
}

static void check_at_rest_at_the_origin(const char *shape, int count, const char *settings) {
    g_autoptr(Engine) engine =
        start_nbody("cpu", "shape=%s bodies=%d precision=fp64 %s", shape, count, settings);
    g_autofree Body *bodies = bodies_read(engine);
    const Body centre = bodies_centre(bodies, count_of(engine));
    const double off =
        distance_between(centre.position, origin) + distance_between(centre.velocity, origin);
    if (!(off < 1e-12) || engine_halt(engine))
        fail_msg("%s of %d with '%s' is %g off; halt: %s", shape, count, settings, off,
                 engine_halt(engine) ? engine_halt(engine) : "none");
    for (size_t i = 0; i < count_of(engine); i++)
        assert_true(bodies[i].mass >= 0);
}

static void every_shape_is_at_rest_at_the_origin(G_GNUC_UNUSED void **state) {
    static const int counts[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 17, 100, 501};
    static const char *const fixed[] = {"binary", "figure-eight", "solar-system"};
    for (size_t i = 0; i < KS_COUNT(counts); i++) {
        check_at_rest_at_the_origin("galaxies", counts[i], "");
        check_at_rest_at_the_origin("galaxies", counts[i], "softening=0");
        for (size_t shape = 0; shape < KS_COUNT(clouds); shape++) {
            check_at_rest_at_the_origin(clouds[shape], counts[i],
                                        "velocities=virial masses=unequal");
            check_at_rest_at_the_origin(clouds[shape], counts[i], "velocities=random masses=equal");
        }
    }
    for (size_t i = 0; i < KS_COUNT(fixed); i++)
        check_at_rest_at_the_origin(fixed[i], 1, "");
}

static void virial_velocities_balance_gravity(void **state) {
    static const char *const settings[] = {"bodies=2", "bodies=200 masses=unequal softening=0.3",
                                           "bodies=200 law=exponential"};
    device_or_skip(*state);
    for (size_t shape = 0; shape < KS_COUNT(clouds); shape++) {
        for (size_t i = 0; i < KS_COUNT(settings); i++) {
            g_autoptr(Engine) engine =
                start_nbody(*state, "shape=%s velocities=virial %s", clouds[shape], settings[i]);
            assert_near(engine_observables(engine)->values[VIRIAL_RATIO], 1, 1e-5);
        }
    }
}

static void clouds_have_unit_mass_and_the_chosen_motion(G_GNUC_UNUSED void **state) {
    for (size_t shape = 0; shape < KS_COUNT(clouds); shape++) {
        g_autoptr(Engine) engine =
            start_nbody("cpu", "shape=%s bodies=50 velocities=rest masses=unequal", clouds[shape]);
        assert_near(engine_observables(engine)->values[KINETIC], 0, 0);
        g_autofree Body *unequal = bodies_read(engine);
        change_settings(engine, "velocities=random masses=equal");
        assert_true(engine_observables(engine)->values[KINETIC] > 0);
        g_autofree Body *equal = bodies_read(engine);
        double mass = 0;
        double heaviest = 0;
        for (size_t i = 0; i < 50; i++) {
            assert_near(equal[i].mass, 1.0 / 50, 1e-16);
            mass += unequal[i].mass;
            heaviest = fmax(heaviest, unequal[i].mass);
        }
        assert_near(mass, 1, 1e-14);
        assert_true(heaviest > 2.0 / 50);
    }
}

static Body *bodies_of_seed(const char *shape, uint64_t seed) {
    g_autoptr(Scene) scene = scene_with(&nbody_sim, "bodies=64");
    assert_works(scene_set(scene, "shape", shape, &error));
    scene->seed = seed;
    g_autoptr(Engine) engine = start_scene(scene, "cpu");
    return bodies_read(engine);
}

static void the_seed_decides_the_start(G_GNUC_UNUSED void **state) {
    for (size_t i = 0; i <= KS_COUNT(clouds); i++) {
        const char *shape = i < KS_COUNT(clouds) ? clouds[i] : "galaxies";
        g_autofree Body *first = bodies_of_seed(shape, 1);
        g_autofree Body *again = bodies_of_seed(shape, 1);
        g_autofree Body *second = bodies_of_seed(shape, 2);
        g_autofree Body *high = bodies_of_seed(shape, 1 + (1ULL << 63));
        assert_memory_equal(first, again, 64 * sizeof *first);
        assert_true(largest_difference(first, second, 64) > 0.1);
        assert_true(largest_difference(first, high, 64) > 0.1);
    }
}

static void check_halt(const Engine *engine, const char *cause, const char *remedy) {
    g_autofree char *step = g_strdup_printf("at step %d:", (int)engine_steps(engine));
    const char *halt = engine_halt(engine) ? engine_halt(engine) : "no halt";
    if (!strstr(halt, step) || !strstr(halt, cause) || !strstr(halt, remedy))
        fail_msg("expected \"%s\", \"%s\" and \"%s\", but got: %s", step, cause, remedy, halt);
}

static void a_bad_start_halts_until_it_is_mended_and_restarted(void **state) {
    static const struct {
        Body bodies[2];
        const char *cause, *remedy, *mended;
    } cases[] = {
        {{{1, {1}}, {1, {1}}}, "in one place", "raise softening", "softening=0.1"},
        {{{1, {-1e14}}, {1, {1e14}}}, "range of fp32", "precision=fp64", "precision=fp64"},
        {{{1, {-1e-14}}, {1, {1e-14}}}, "range of fp32", "precision=fp64", "precision=fp64"},
        {{{1, {0}, {1e25}}, {1, {1}}}, "too large", "precision=fp64", "precision=fp64"},
        {{{6e24, {0}}, {7e22, {4e8}}}, "range of fp32", "units=si", "precision=fp64"},
    };
    doubles_or_skip(*state);
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        g_autoptr(Engine) engine =
            start_bodies(*state, cases[i].bodies, 2, "precision=fp32 softening=%d", i == 3);
        check_halt(engine, cases[i].cause, cases[i].remedy);
        change_settings(engine, cases[i].mended);
        assert_non_null(engine_halt(engine)); // Or the state could be written over a good file.
        assert_works(engine_change(engine, engine_scene(engine), true, &error));
        assert_works(engine_reach_step_end(engine, &error));
        assert_null(engine_halt(engine));
        assert_near(engine_observables(engine)->values[ENERGY_DRIFT], 0, 1e-6);
    }
}

// They are too light to change each other's speed, so they meet exactly.
static void a_collision_halts(void **state) {
    const Body bodies[] = {{1e-20, {-1}, {1}}, {1e-20, {1}, {-1}}};
    device_or_skip(*state);
    g_autoptr(Engine) engine = start_bodies(*state, bodies, 2, "dt=0.5 softening=0");
    take_steps(engine, 1);
    assert_null(engine_halt(engine));
    take_steps(engine, 1);
    check_halt(engine, "no longer finite", "raise softening or lower dt");
    assert_works(engine_change(engine, engine_scene(engine), true, &error));
    assert_works(engine_reach_step_end(engine, &error));
    assert_null(engine_halt(engine));
}

static void a_near_miss_halts_once(void **state) {
    const Body bodies[] = {{1, {-1}, {1}}, {1, {1}, {-1}}};
    device_or_skip(*state);
    g_autoptr(Engine) engine =
        start_bodies(*state, bodies, 2, "dt=0.999 softening=0 integrator=euler");
    take_steps(engine, 1);
    assert_null(engine_halt(engine));
    take_steps(engine, 1);
    check_halt(engine, "energy shot up", "lower dt");
    take_steps(engine, 3);
    assert_null(engine_halt(engine));
    assert_int_equal(engine_halt_count(engine), 1);
}

static void a_sudden_gain_halts_and_a_slow_one_does_not(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) sudden = start_nbody("cpu", "shape=binary integrator=euler dt=5");
    take_steps(sudden, 1);
    check_halt(sudden, "energy shot up", "lower dt");
    g_autoptr(Engine) slow = start_nbody("cpu", "shape=binary integrator=euler dt=0.05");
    take_steps(slow, 2000);
    assert_true(engine_observables(slow)->values[ENERGY_DRIFT] > 0.5);
    assert_int_equal(engine_halt_count(slow), 0);
}

static void bodies_without_any_mass_coast(G_GNUC_UNUSED void **state) {
    const Body bodies[] = {{0, {1}, {0, 1}}, {0, {-1}}};
    g_autoptr(Engine) engine = start_bodies("cpu", bodies, 2, "dt=0.5");
    take_steps(engine, 4);
    assert_int_equal(engine_halt_count(engine), 0);
    g_autofree Body *after = bodies_read(engine);
    assert_near(after[0].position[1], 2, 0);
}

static void no_preset_halts(G_GNUC_UNUSED void **state) {
    for (size_t i = 0; i < nbody_sim.presets_count; i++) {
        g_autoptr(Engine) engine =
            start_nbody("cpu", "%s bodies=200", nbody_sim.presets[i].settings);
        take_steps(engine, 400);
        assert_int_equal(engine_halt_count(engine), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(observables_are_the_true_sums),
        cmocka_unit_test(drift_starts_again_with_a_new_potential),
        cmocka_unit_test(every_shape_is_at_rest_at_the_origin),
        ON_EVERY_BACKEND(virial_velocities_balance_gravity),
        cmocka_unit_test(clouds_have_unit_mass_and_the_chosen_motion),
        cmocka_unit_test(the_seed_decides_the_start),
        ON_EVERY_BACKEND(a_bad_start_halts_until_it_is_mended_and_restarted),
        ON_EVERY_BACKEND(a_collision_halts),
        ON_EVERY_BACKEND(a_near_miss_halts_once),
        cmocka_unit_test(a_sudden_gain_halts_and_a_slow_one_does_not),
        cmocka_unit_test(bodies_without_any_mass_coast),
        cmocka_unit_test(no_preset_halts),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
