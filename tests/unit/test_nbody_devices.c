// The N-body sim through changes of precision, device and rung, and through checkpoints.
//
// Devices round reciprocal square roots differently, so only runs on one device share their bits.
#include "bodies.h"
#include "core/settings.h"

enum { COUNT = 600 };
static const char smooth[] = "dt=0.05 softening=0.25";

static Engine *start_scattered(const char *device_id, const char *settings) {
    g_autofree Body *bodies = bodies_scattered(COUNT);
    return start_bodies(device_id, bodies, COUNT, "%s %s", smooth, settings);
}

static void check_close(Engine *engine, Engine *reference, double tolerance) {
    assert_int_equal(engine_steps(engine), engine_steps(reference));
    g_autofree Body *bodies = bodies_read(engine);
    g_autofree Body *expected = bodies_read(reference);
    assert_near(largest_difference(bodies, expected, COUNT), 0, tolerance);
    for (int i = 0; i < FORCE_ERROR; i++)
        assert_near(engine_observables(engine)->values[i], engine_observables(reference)->values[i],
                    10 * tolerance);
}

static void check_unmoved(Engine *engine, const Body *before) {
    g_autofree Body *after = bodies_read(engine);
    assert_memory_equal(before, after, count_of(engine) * sizeof *after);
}

static bool is_in_floats(Engine *engine) {
    g_autofree Body *bodies = bodies_read(engine);
    bool fits = true;
    for (size_t i = 0; i < COUNT; i++)
        fits &= (float)bodies[i].position[0] == bodies[i].position[0];
    return fits;
}

// After each switch, it carries on just as a new run would from the same bodies.
static void precision_switches_live(void **state) {
    doubles_or_skip(*state);
    g_autoptr(Engine) engine = start_scattered(*state, "precision=fp32");
    take_steps(engine, 2);
    for (int turn = 1; turn <= 3; turn++) {
        g_autofree char *setting = g_strdup_printf("precision=%s", precision_names[turn % 2]);
        g_autofree Body *before = bodies_read(engine);
        change_settings(engine, setting);
        check_unmoved(engine, before);
        assert_int_equal(engine_steps(engine), 2 * turn);

        g_autoptr(Engine) fresh = start_bodies(*state, before, COUNT, "%s %s", smooth, setting);
        take_steps(fresh, 2);
        take_steps(engine, 2);
        g_autofree Body *expected = bodies_read(fresh);
        check_unmoved(engine, expected);
        assert_near(engine_observables(engine)->values[ENERGY],
                    engine_observables(fresh)->values[ENERGY], 0);
        assert_int_equal(is_in_floats(engine), turn % 2 == FP32);
    }
}

static void a_switch_of_precision_waits_for_the_end_of_the_step(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) early = start_scattered("cpu", "kernel=plain");
    g_autoptr(Engine) late = start_scattered("cpu", "kernel=plain");
    take_slice(early, 1);
    assert_true(engine_is_mid_step(early));
    change_settings(early, "precision=fp64 kernel=several");
    take_steps(early, 3);
    take_steps(late, 1);
    change_settings(late, "precision=fp64 kernel=several");
    take_steps(late, 2);
    assert_same_state(early, late);
}

static void a_switch_of_device_keeps_the_bodies(void **state) {
    doubles_or_skip(*state);
    g_autoptr(Engine) engine = start_scattered("cpu", "precision=fp64");
    g_autoptr(Engine) reference = start_scattered("cpu", "precision=fp64");
    for (int turn = 0; turn < 4; turn++) {
        g_autofree Body *before = bodies_read(engine);
        move_to(engine, turn % 2 ? "cpu" : *state);
        check_unmoved(engine, before);
        take_steps(engine, 2);
        take_steps(reference, 2);
        check_close(engine, reference, 1e-13);
    }
}

// Unlike move_to(), this leaves a preparation under way.
static void swap_device(Engine *engine, const char *other) {
    const char *to = g_str_equal(engine_device(engine)->id, "cpu") ? other : "cpu";
    assert_works(engine_move(engine, registry_find(shared_registry(), to, NULL), &error));
    assert_string_equal(engine_device(engine)->id, to);
}

// Runge-Kutta has the most to lose: its stages are in scratch buffers.
static void a_step_and_a_preparation_go_along_to_another_device(void **state) {
    static const char settings[] = "kernel=plain integrator=rk4";
    device_or_skip(*state);
    g_autoptr(Engine) reference = start_scattered("cpu", settings);
    take_steps(reference, 1);
    change_settings(reference, "softening=0.5");
    take_steps(reference, 1);

    g_autoptr(Engine) engine = start_scattered("cpu", settings);
    take_slice(engine, 1);
    change_settings(engine, "softening=0.5");
    unsigned while_stepping = 0;
    unsigned while_preparing = 0;
    while (engine_steps(engine) < 2) {
        swap_device(engine, *state);
        while_preparing += engine_is_preparing(engine);
        while_stepping += engine_is_mid_step(engine) && !engine_is_preparing(engine);
        take_slice(engine, 1);
    }
    assert_true(while_stepping >= 8 && while_preparing >= 2);
    check_close(engine, reference, 1e-5);
}

static void a_step_that_cannot_go_along_is_finished_first(void **state) {
    if (!rung_runs_on(&nbody_sim.rungs[PAIRS], device_info(device_or_skip(*state))))
        skip();
    g_autoptr(Engine) reference = start_scattered("cpu", "integrator=heun");
    take_steps(reference, 2);
    g_autoptr(Engine) engine = start_scattered(*state, "integrator=heun kernel=pairs");
    take_slice(engine, 1);
    assert_true(engine_is_mid_step(engine));
    move_to(engine, "cpu");
    assert_int_equal(engine_steps(engine), 1);
    assert_string_equal(engine_rung(engine)->name, "blocks");
    take_steps(engine, 1);
    check_close(engine, reference, 1e-5);
    move_to(engine, *state);
    assert_string_equal(engine_rung(engine)->name, "pairs");
}

static void same_bits_across_a_checkpoint(void **state) {
    static const char *const scenes[] = {
        "bodies=300 trails=20 follow=7",
        "shape=solar-system integrator=rk4 damping=0.01 trails=50",
        "shape=disc bodies=300 masses=unequal law=exponential precision=fp64",
    };
    const Device *device = device_or_skip(*state);
    for (size_t i = 0; i < KS_COUNT(scenes) - (precisions_on(device) < 2); i++) {
        g_autoptr(Engine) first = start_sim(&nbody_sim, *state, scenes[i]);
        take_steps(first, 3);
        g_autoptr(Engine) second = save_and_resume(first, *state);
        assert_same_state(first, second);
        take_steps(first, 3);
        take_steps(second, 3);
        assert_same_state(first, second);
    }
}

// Nothing is set here, so the step and the softening come from the file.
static void a_checkpoint_remembers_its_input(void **state) {
    device_or_skip(*state);
    g_autofree Body *in_file = bodies_scattered(COUNT);
    g_autoptr(Engine) first = start_bodies(*state, in_file, COUNT, "%s", "");
    check_unmoved(first, in_file);
    take_steps(first, 3);
    g_autoptr(Engine) second = save_and_resume(first, *state);
    g_autoptr(Engine) third = save_and_resume(second, *state);
    assert_string_equal(engine_scene(third)->input->name, engine_scene(first)->input->name);
    take_steps(first, 3);
    take_steps(third, 3);
    assert_same_state(first, third);

    assert_works(engine_change(third, engine_scene(third), true, &error));
    assert_works(engine_reach_step_end(third, &error));
    check_unmoved(third, in_file);
    take_steps(third, 6);
    assert_same_state(first, third);

    change_settings(second, "shape=binary");
    assert_int_equal(count_of(second), 2);
    change_settings(second, "shape=file");
    assert_int_equal(count_of(second), COUNT);
    check_unmoved(second, in_file);
}

static void a_device_without_doubles_refuses_an_fp64_run(G_GNUC_UNUSED void **state) {
    static DeviceInfo
        without_doubles; // The registry knows a device by this address until it closes.
    without_doubles = *device_info(device_or_skip("cpu"));
    without_doubles.capabilities &= ~KS_NEEDS_DOUBLES;
    g_autoptr(Engine) engine = start_scattered("cpu", "precision=fp64");
    g_autoptr(Engine) reference = start_scattered("cpu", "precision=fp64");
    assert_refused(engine_move(engine, &without_doubles, &error), "cannot do precision=fp64");
    take_steps(engine, 1);
    take_steps(reference, 1);

    change_settings(engine, "precision=fp32");
    change_settings(reference, "precision=fp32");
    assert_works(engine_move(engine, &without_doubles, &error));
    g_autoptr(Scene) finer = scene_copy(engine_scene(engine));
    assert_refused(scene_assign(finer, "precision=fp64", &error), "cannot do precision=fp64");
    take_steps(engine, 1);
    take_steps(reference, 1);
    assert_same_state(engine, reference);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(precision_switches_live),
        cmocka_unit_test(a_switch_of_precision_waits_for_the_end_of_the_step),
        ON_COMPILING_BACKENDS(a_switch_of_device_keeps_the_bodies),
        ON_COMPILING_BACKENDS(a_step_and_a_preparation_go_along_to_another_device),
        ON_COMPILING_BACKENDS(a_step_that_cannot_go_along_is_finished_first),
        ON_EVERY_BACKEND(same_bits_across_a_checkpoint),
        ON_EVERY_BACKEND(a_checkpoint_remembers_its_input),
        cmocka_unit_test(a_device_without_doubles_refuses_an_fp64_run),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
