// Settings that depend on the device, the input or one another, with the N-body sim's as examples.
#include "bodies.h"
#include "core/defaults.h"
#include "core/settings.h"
#include "core/settings_adjust.h"

static const DeviceInfo laptop = {.id = "opencl",
                                  .is_gpu = true,
                                  .capabilities = KS_NEEDS_GROUPS,
                                  .max_group_size = 256,
                                  .lanes = 192};
static const DeviceInfo server = {.id = "cuda",
                                  .is_gpu = true,
                                  .capabilities =
                                      KS_NEEDS_GROUPS | KS_NEEDS_DOUBLES | KS_NEEDS_CUDA,
                                  .max_group_size = 1024,
                                  .lanes = 132 * 128};

static size_t setting_named(const char *name) {
    const int setting = setting_find(&nbody_sim, name, NULL);
    assert_true(setting >= 0);
    return (size_t)setting;
}

static const Nbody *suited(Scene *scene, const char *settings, const DeviceInfo *device) {
    assert_works(scene_assign(scene, settings, &error));
    assert_works(scene_resolve_defaults(scene, device, &error));
    return scene->params;
}

// What a new scene gets.
static Nbody usual(const char *settings, const DeviceInfo *device) {
    g_autoptr(Scene) scene = scene_new(&nbody_sim);
    return *suited(scene, settings, device);
}

static void the_count_suits_the_device(G_GNUC_UNUSED void **state) {
    assert_int_equal(usual("", &server).bodies, 131072);
    assert_in_range(usual("", &laptop).bodies, 1024, 32768);
    assert_int_equal(usual("bodies=777", &server).bodies, 777);
}

static void the_count_stays_when_the_device_changes(G_GNUC_UNUSED void **state) {
    g_autoptr(Scene) scene = scene_new(&nbody_sim);
    const int first = suited(scene, "", &laptop)->bodies;
    assert_int_equal(suited(scene, "", &server)->bodies, first);
    assert_int_equal(suited(scene, "shape=ball", &server)->bodies, first);
    scene_reset(scene, setting_named("bodies"));
    assert_int_equal(suited(scene, "", &server)->bodies, usual("", &server).bodies);
    assert_works(scene_use_preset(scene, "plummer", &error));
    assert_int_equal(suited(scene, "", &laptop)->bodies, first);
}

static void a_fixed_shape_holds_the_count_and_lets_go(G_GNUC_UNUSED void **state) {
    g_autoptr(Scene) scene = scene_new(&nbody_sim);
    assert_int_equal(suited(scene, "bodies=500 shape=binary", &laptop)->bodies, 2);
    assert_false(setting_applies(scene, setting_named("bodies")));
    assert_int_equal(suited(scene, "bodies=77", &server)->bodies, 2);
    assert_int_equal(suited(scene, "shape=figure-eight", &server)->bodies, 3);
    assert_int_equal(suited(scene, "shape=solar-system", &server)->bodies, 9);
    assert_int_equal(suited(scene, "shape=ball", &laptop)->bodies, usual("", &laptop).bodies);
    assert_true(setting_applies(scene, setting_named("bodies")));
    suited(scene, "shape=binary", &laptop);
    assert_int_equal(suited(scene, "shape=ball bodies=77", &laptop)->bodies, 77);
}

static void dt_follows_the_shape_until_it_is_set(G_GNUC_UNUSED void **state) {
    const Nbody eight = usual("shape=figure-eight", &laptop);
    const Nbody ball = usual("shape=ball", &laptop);
    assert_true(eight.dt != ball.dt && eight.softening == 0 && ball.softening > 0);

    g_autoptr(Scene) scene = scene_new(&nbody_sim);
    assert_near(suited(scene, "shape=ball", &laptop)->dt, ball.dt, 0);
    assert_near(suited(scene, "shape=figure-eight", &laptop)->dt, eight.dt, 0);
    assert_near(suited(scene, "dt=0.3", &laptop)->softening, 0, 0);
    assert_near(suited(scene, "shape=ball", &laptop)->dt, 0.3, 0);
    assert_near(suited(scene, "", &laptop)->softening, ball.softening, 0);
    scene_reset(scene, setting_named("dt"));
    assert_near(suited(scene, "", &laptop)->dt, ball.dt, 0);
    scene_adjust(scene, setting_named("dt"), 1, NULL);
    assert_near(suited(scene, "shape=figure-eight", &laptop)->dt, 2 * ball.dt, 0);
}

// Lengths of 100 times at the same masses make speeds a tenth, and times 1000 times as long.
static void dt_and_softening_follow_the_units_of_a_file(G_GNUC_UNUSED void **state) {
    enum { COUNT = 200 };
    g_autofree Body *bodies = bodies_scattered(COUNT);
    g_autoptr(Engine) small = start_bodies("cpu", bodies, COUNT, "%s", "");
    for (size_t i = 0; i < COUNT; i++) {
        for (int axis = 0; axis < 3; axis++) {
            bodies[i].position[axis] *= 100;
            bodies[i].velocity[axis] /= 10;
        }
    }
    g_autoptr(Engine) large = start_bodies("cpu", bodies, COUNT, "%s", "");
    assert_near(params_of(large)->dt / params_of(small)->dt, 1000, 1e-9);
    assert_near(params_of(large)->softening / params_of(small)->softening, 100, 1e-9);
    g_autoptr(Engine) few = start_bodies("cpu", bodies, 5, "%s", "");
    assert_near(params_of(few)->softening, 0, 0);
}

static void a_sun_among_many_asteroids_is_not_softened(G_GNUC_UNUSED void **state) {
    enum { COUNT = 1000, SUN = 501, MERCURY = 777 };
    g_autofree Body *bodies = g_new0(Body, COUNT);
    for (int i = 0; i < COUNT; i++) {
        const double radius = i == MERCURY ? 0.39 : 2 + 0.001 * i;
        const double speed = 1 / sqrt(radius);
        bodies[i] =
            (Body){1e-12, {radius * cos(i), radius * sin(i)}, {-speed * sin(i), speed * cos(i)}};
    }
    bodies[SUN] = (Body){1};
    g_autoptr(Engine) engine = start_bodies("cpu", bodies, COUNT, "%s", "");
    assert_near(params_of(engine)->softening, 0, 0);
    take_steps(engine, 300);
    g_autofree Body *after = bodies_read(engine);
    assert_true(engine_observables(engine)->values[TIME] > 1); // Most of Mercury's year.
    assert_near(distance_between(after[MERCURY].position, after[SUN].position), 0.39, 1e-3);
}

static void a_file_that_floats_would_spoil_gets_doubles(G_GNUC_UNUSED void **state) {
    static const Body files[][2] = {
        {{1, {1e6}}, {1, {1e6 + 1}}},    // Far from the origin.
        {{1e20, {0}}, {4e14, {1.5e11}}}, // In metres.
        {{1e-20, {-1}}, {1e-20, {1}}},   // Very light.
        {{1, {-1}}, {1, {1}}},
    };
    for (size_t i = 0; i < KS_COUNT(files); i++) {
        g_autoptr(Engine) engine = start_bodies("cpu", files[i], 2, "%s", "");
        assert_int_equal(params_of(engine)->precision, i + 1 < KS_COUNT(files) ? FP64 : FP32);
        g_autoptr(Scene) scene = scene_copy(engine_scene(engine));
        scene_reset(scene, setting_named("precision"));
        if (i + 1 < KS_COUNT(files))
            assert_refused(scene_resolve_defaults(scene, &laptop, &error),
                           "cannot do precision=fp64");
        assert_int_equal(suited(scene, "precision=fp32", &laptop)->precision, FP32);
    }
}

static void a_running_sim_keeps_its_count_on_another_device(G_GNUC_UNUSED void **state) {
    static DeviceInfo slow_gpu; // The registry knows a device by this address until it closes.
    slow_gpu = *device_info(device_or_skip("cpu"));
    slow_gpu.is_gpu = true;
    slow_gpu.lanes = 1;
    g_autoptr(Engine) engine = start_nbody("cpu", "shape=ball velocities=rest");
    const size_t count = count_of(engine);
    assert_true((size_t)usual("", &slow_gpu).bodies < count);
    assert_works(engine_move(engine, &slow_gpu, &error));
    assert_int_equal(count_of(engine), count);
}

static void fp64_is_offered_only_with_doubles(G_GNUC_UNUSED void **state) {
    const size_t precision = setting_named("precision");
    g_autoptr(Scene) scene = scene_with(&nbody_sim, "precision=fp64");
    assert_refused(scene_resolve_defaults(scene, &laptop, &error),
                   "opencl cannot do precision=fp64; choose fp32 or another device");
    suited(scene, "precision=fp32", &laptop);
    assert_false(setting_applies(scene, precision));
    scene_adjust(scene, precision, 1, NULL);
    assert_int_equal(suited(scene, "", &server)->precision, FP32);
    assert_true(setting_applies(scene, precision));
    scene_adjust(scene, precision, 1, NULL);
    assert_int_equal(suited(scene, "", &server)->precision, FP64);
}

static void check_press(Scene *scene, const char *name, double presses, const char *expected) {
    scene_adjust(scene, setting_named(name), presses, NULL);
    assert_string_equal(setting_text(scene, setting_named(name)).text, expected);
}

static void the_shape_file_is_offered_only_with_an_input(G_GNUC_UNUSED void **state) {
    g_autoptr(Scene) scene = scene_new(&nbody_sim);
    assert_refused(scene_assign(scene, "shape=file", &error), "shape=file needs a file");
    suited(scene, "shape=solar-system", &server);
    check_press(scene, "shape", 1, "galaxies");
    check_press(scene, "shape", -1, "solar-system");
    scene->input = input_file_new("bodies.csv", 1, COLUMNS);
    check_press(scene, "shape", 1, "file");
    check_press(scene, "shape", 1, "galaxies");
    check_press(scene, "shape", -1, "file");
}

static void arrows_take_softening_to_zero_and_back(G_GNUC_UNUSED void **state) {
    const size_t softening = setting_named("softening");
    g_autoptr(Scene) scene = scene_with(&nbody_sim, "softening=0.5");
    const Nbody *nbody = scene->params;
    check_press(scene, "softening", -1, "0.25");
    for (int press = 0; press < 20; press++)
        scene_adjust(scene, softening, -1, NULL);
    assert_near(nbody->softening, 0, 0);
    scene_adjust(scene, softening, 1, NULL);
    const double least = nbody->softening;
    assert_true(least > 0 && least < 0.01);
    scene_adjust(scene, softening, 1, NULL);
    assert_near(nbody->softening, 2 * least, 0);
    scene_adjust(scene, softening, -1, NULL);
    check_press(scene, "softening", -1, "0");

    // A file in small units has its whole range below that jump.
    assert_works(scene_assign(scene, "softening=2e-9", &error));
    scene_adjust(scene, softening, -1, NULL);
    assert_near(nbody->softening, 1e-9, 0);
}

static void arrows_never_take_dt_to_zero(G_GNUC_UNUSED void **state) {
    const size_t dt = setting_named("dt");
    g_autoptr(Scene) scene = scene_with(&nbody_sim, "dt=0.5");
    const Nbody *nbody = scene->params;
    for (int press = 1; press <= 100; press++) {
        scene_adjust(scene, dt, -1, NULL);
        assert_near(nbody->dt, fmax(ldexp(0.5, -press), nbody_sim.params[dt].min), 0);
    }
    assert_true(nbody->dt > 0);
    assert_refused(scene_assign(scene, "dt=0", &error), "dt must be from");
}

static void rungs_fall_back_to_what_the_device_can_run(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *settings;
        unsigned capabilities;
        uint32_t max_group_size;
        const char *rung;
    } cases[] = {
        {"bodies=100000", KS_NEEDS_GROUPS, PAIRS_GROUP_SIZE, "pairs"},
        {"bodies=100000", KS_NEEDS_GROUPS, WARPS_GROUP_SIZE - 1, "several"},
        {"bodies=10000", KS_NEEDS_GROUPS, 1024, "warps"},
        {"bodies=1000", KS_NEEDS_GROUPS, PAIRS_GROUP_SIZE, "tiles"},
        {"bodies=1000 kernel=blocks", 0, 1024, "several"},
        {"bodies=1000 kernel=pairs", KS_NEEDS_GROUPS, PAIRS_GROUP_SIZE, "pairs"},
        {"kernel=pairs", KS_NEEDS_GROUPS, 16, "several"},
        {"kernel=tiles", KS_NEEDS_GROUPS, 64, "tiles"},
        {"kernel=pairs", 0, 1024, "several"},
        {"kernel=tiles", 0, 1024, "plain"},
    };
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        g_autoptr(Scene) scene = scene_with(&nbody_sim, cases[i].settings);
        const DeviceInfo device = {.is_gpu = true,
                                   .capabilities = cases[i].capabilities,
                                   .max_group_size = cases[i].max_group_size};
        assert_string_equal(rung_choose(&device, NULL, NULL, scene)->name, cases[i].rung);
    }
}

typedef struct {
    double planet_mass, planet_radius, moon_mass, moon_radius; // In Suns and astronomical units.
} Moon;

// A sun, a planet and its moon on circles, and then small bodies far out.
static Body *moon_system(Moon moon, size_t count) {
    Body *bodies = g_new0(Body, count);
    const double speed = sqrt(1 / moon.planet_radius);
    const double moon_speed = sqrt((moon.planet_mass + moon.moon_mass) / moon.moon_radius);
    bodies[0] = (Body){1};
    bodies[1] = (Body){moon.planet_mass, {moon.planet_radius}, {0, speed}};
    bodies[2] =
        (Body){moon.moon_mass, {moon.planet_radius + moon.moon_radius}, {0, speed + moon_speed}};
    for (size_t i = 3; i < count; i++)
        bodies[i] = (Body){1e-16, {-50.0 - (double)i}, {0, -0.1}};
    return bodies;
}

static void a_moon_keeps_its_orbit_with_no_setting(G_GNUC_UNUSED void **state) {
    static const Moon moons[] = {{3.2e-7, 1.524, 5e-15, 6.27e-5}, // Phobos.
                                 {9.5e-4, 5.2, 4.5e-8, 2.82e-3},  // Io.
                                 {6.6e-9, 39.5, 8e-10, 1.31e-4}}; // Charon.
    for (size_t i = 0; i < 2 * KS_COUNT(moons); i++) {
        const size_t count = i % 2 ? 100 : 3;
        g_autofree Body *bodies = moon_system(moons[i / 2], count);
        g_autoptr(Engine) engine = start_bodies("cpu", bodies, count, "%s", "");
        take_steps(engine, 2000);
        g_autoptr(GBytes) bytes = read_buffer(engine, &nbody_position);
        const double *x = g_bytes_get_data(bytes, NULL);
        assert_near(hypot(x[6] - x[3], x[7] - x[4]) / moons[i / 2].moon_radius, 1, 0.01);
    }
}

static void a_step_that_floats_would_lose_gets_doubles(G_GNUC_UNUSED void **state) {
    const DeviceInfo *cpu = device_info(device_or_skip("cpu"));
    assert_int_equal(usual("shape=binary dt=1e-3", cpu).precision, FP32);
    assert_int_equal(usual("shape=binary dt=1e-7", cpu).precision, FP64);
    assert_int_equal(usual("shape=solar-system", cpu).precision, FP32);
    assert_int_equal(usual("damping=0.1", cpu).precision, FP32);
    assert_int_equal(usual("damping=1e-6", cpu).precision, FP64);
}

static void a_checkpoint_pins_automatic_values_until_the_next_shape(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_nbody("cpu", "bodies=16 softening=0.03");
    g_autoptr(Engine) resumed = save_and_resume(engine, "cpu");
    g_autoptr(Engine) again = save_and_resume(resumed, "cpu");
    assert_near(params_of(again)->dt, 0.015, 0);
    change_settings(again, "shape=figure-eight");
    assert_near(params_of(again)->dt, 0.002, 0);
    assert_near(params_of(again)->softening, 0.03, 0); // The user's stays.
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_count_suits_the_device),
        cmocka_unit_test(the_count_stays_when_the_device_changes),
        cmocka_unit_test(a_fixed_shape_holds_the_count_and_lets_go),
        cmocka_unit_test(dt_follows_the_shape_until_it_is_set),
        cmocka_unit_test(dt_and_softening_follow_the_units_of_a_file),
        cmocka_unit_test(a_running_sim_keeps_its_count_on_another_device),
        cmocka_unit_test(a_sun_among_many_asteroids_is_not_softened),
        cmocka_unit_test(a_file_that_floats_would_spoil_gets_doubles),
        cmocka_unit_test(fp64_is_offered_only_with_doubles),
        cmocka_unit_test(the_shape_file_is_offered_only_with_an_input),
        cmocka_unit_test(arrows_take_softening_to_zero_and_back),
        cmocka_unit_test(arrows_never_take_dt_to_zero),
        cmocka_unit_test(rungs_fall_back_to_what_the_device_can_run),
        cmocka_unit_test(a_moon_keeps_its_orbit_with_no_setting),
        cmocka_unit_test(a_step_that_floats_would_lose_gets_doubles),
        cmocka_unit_test(a_checkpoint_pins_automatic_values_until_the_next_shape),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
