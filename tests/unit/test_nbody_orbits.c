// The integrators, on orbits whose course is known.
#include <stdlib.h>

#include "bodies.h"

static const double binary_period = G_PI * G_SQRT2;
static const double figure_eight_period = 6.3259139829;
static const double figure_eight_energy = -1.2871419956;
static const double plummer_half_mass_radius = 0.7685706;

// After a whole period, symplectic Euler would look second order.
static double error_after_a_quarter(const char *device_id, const char *integrator, unsigned steps) {
    static const Body exact[] = {{1, {0, -0.5}, {G_SQRT2 / 2}}, {1, {0, 0.5}, {-G_SQRT2 / 2}}};
    g_autoptr(Engine) engine =
        start_nbody(device_id, "shape=binary precision=fp64 integrator=%s dt=%.17g", integrator,
                    binary_period / 4 / steps);
    take_steps(engine, steps);
    g_autofree Body *bodies = bodies_read(engine);
    return largest_difference(bodies, exact, 2);
}

static const struct {
    const char *name;
    int order;
} integrators[] = {{"euler", 1}, {"symplectic-euler", 1}, {"leapfrog", 2}, {"heun", 2}, {"rk4", 4}};

static void each_integrator_shows_its_order(void **state) {
    doubles_or_skip(*state);
    for (size_t i = 0; i < KS_COUNT(integrators); i++) {
        const double coarse = error_after_a_quarter(*state, integrators[i].name, 32);
        const double fine = error_after_a_quarter(*state, integrators[i].name, 64);
        assert_near(log2(coarse / fine), integrators[i].order, 0.1);
    }
}

static void floats_take_the_same_steps_as_doubles(void **state) {
    device_or_skip(*state);
    g_autofree Body *start = bodies_scattered(21);
    for (size_t i = 0; i < KS_COUNT(integrators); i++) {
        g_autofree char *settings =
            g_strdup_printf("dt=0.1 softening=0.3 integrator=%s", integrators[i].name);
        g_autoptr(Engine) floats = start_bodies(*state, start, 21, "%s", settings);
        g_autoptr(Engine) doubles = start_bodies("cpu", start, 21, "%s precision=fp64", settings);
        take_steps(floats, 10);
        take_steps(doubles, 10);
        g_autofree Body *rough = bodies_read(floats);
        g_autofree Body *fine = bodies_read(doubles);
        assert_near(largest_difference(rough, fine, 21), 0, 1e-5);
    }
}

static void the_figure_eight_closes(void **state) {
    enum { STEPS = 600 };
    doubles_or_skip(*state);
    g_autoptr(Engine) engine =
        start_nbody(*state, "shape=figure-eight precision=fp64 integrator=rk4 dt=%.17g",
                    figure_eight_period / STEPS);
    assert_near(engine_observables(engine)->values[ENERGY], figure_eight_energy, 1e-9);
    g_autofree Body *start = bodies_read(engine);
    take_steps(engine, STEPS / 2);
    g_autofree Body *half_way = bodies_read(engine);
    assert_true(largest_difference(start, half_way, 3) > 1);
    take_steps(engine, STEPS / 2);
    g_autofree Body *end = bodies_read(engine);
    assert_near(largest_difference(start, end, 3), 0, 1e-6);
    assert_near(engine_observables(engine)->values[ENERGY], figure_eight_energy, 1e-7);
    assert_near(engine_observables(engine)->values[TIME], figure_eight_period, 1e-11);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// For equal masses.
static double half_mass_radius(Engine *engine) {
    const size_t count = count_of(engine);
    g_autofree Body *bodies = bodies_read(engine);
    g_autofree double *radii = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        radii[i] = distance_between(bodies[i].position, (double[3]){0});
    qsort(radii, count, sizeof *radii, ascending);
    return radii[count / 2];
}

// A thousand bodies make the radius wander by about 0.025. Without support it would halve.
static void a_plummer_sphere_stays_as_it_is(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) engine =
        start_nbody(*state, "shape=plummer bodies=1024 dt=0.025 softening=0.03");
    const double energy = engine_observables(engine)->values[ENERGY];
    assert_near(energy, -0.25, 0.01);
    assert_near(half_mass_radius(engine), plummer_half_mass_radius, 0.03);
    for (int look = 0; look < 4; look++) {
        take_steps(engine, 30);
        assert_near(engine_observables(engine)->values[ENERGY], energy, 2e-4);
        assert_near(engine_observables(engine)->values[VIRIAL_RATIO], 1, 0.1);
        assert_near(half_mass_radius(engine), plummer_half_mass_radius, 0.08);
    }
}

static double drift_of(const char *integrator) {
    g_autoptr(Engine) engine = start_nbody("cpu", "shape=binary dt=0.01 integrator=%s", integrator);
    take_steps(engine, 1000);
    assert_near(engine_observables(engine)->values[ENERGY_DRIFT],
                (engine_observables(engine)->values[ENERGY] + 0.5) / 0.5, 1e-6);
    return engine_observables(engine)->values[ENERGY_DRIFT];
}

static void euler_drifts_where_the_symplectic_ones_hold(G_GNUC_UNUSED void **state) {
    assert_true(drift_of("euler") > 0.1);
    assert_near(drift_of("symplectic-euler"), 0, 1e-3);
    assert_near(drift_of("leapfrog"), 0, 2e-5);
}

static void damping_shrinks_speeds_by_the_time_passed(void **state) {
    const Device *device = device_or_skip(*state);
    const Body lone = {2, {0}, {1, -2, 3}};
    for (int precision = 0; precision < precisions_on(device); precision++) {
        g_autoptr(Engine) engine = start_bodies(*state, &lone, 1, "damping=0.5 dt=0.1 precision=%s",
                                                precision_names[precision]);
        take_steps(engine, 10);
        change_settings(engine, "dt=0.25");
        take_steps(engine, 4);
        change_settings(engine, "damping=0");
        take_steps(engine, 4);
        g_autofree Body *body = bodies_read(engine);
        const double tolerance = 50 * precision_epsilons[precision];
        for (int axis = 0; axis < 3; axis++)
            assert_near(body->velocity[axis], lone.velocity[axis] * exp(-1), tolerance);
        assert_near(engine_observables(engine)->values[KINETIC], 14 * exp(-2), 4 * tolerance);
        assert_near(engine_observables(engine)->values[TIME], 3, 1e-14);
    }
}

static void earth_from_the_sun(Engine *engine, double place[3]) {
    enum { SUN = 0, EARTH = 3 };
    assert_string_equal(nbody_planet_name(EARTH), "Earth");
    g_autofree Body *bodies = bodies_read(engine);
    for (int axis = 0; axis < 3; axis++)
        place[axis] = bodies[EARTH].position[axis] - bodies[SUN].position[axis];
}

static void the_earth_returns_after_a_year(G_GNUC_UNUSED void **state) {
    enum { STEPS = 1000 };
    g_autoptr(Engine) engine = start_nbody("cpu", "shape=solar-system dt=%.17g", 2 * G_PI / STEPS);
    double january[3];
    double later[3];
    earth_from_the_sun(engine, january);
    assert_near(distance_between(january, (double[3]){0}), 0.9833, 1e-3); // Near perihelion.
    take_steps(engine, STEPS / 2);
    earth_from_the_sun(engine, later);
    assert_near(distance_between(january, later), 2, 2e-3);
    take_steps(engine, STEPS / 2);
    earth_from_the_sun(engine, later);
    assert_near(distance_between(january, later), 0, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(each_integrator_shows_its_order),
        ON_EVERY_BACKEND(floats_take_the_same_steps_as_doubles),
        ON_EVERY_BACKEND(the_figure_eight_closes),
        ON_EVERY_BACKEND(a_plummer_sphere_stays_as_it_is),
        cmocka_unit_test(euler_drifts_where_the_symplectic_ones_hold),
        ON_EVERY_BACKEND(damping_shrinks_speeds_by_the_time_passed),
        cmocka_unit_test(the_earth_returns_after_a_year),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
