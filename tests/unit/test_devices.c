// A sim gives the same bits wherever it runs, and survives being moved, saved and refused.
#include "../long_cases.h"
#include "cli/built_ins.h"
#include "core/self_test.h"
#include "core/settings.h"
#include "device/opencl_drivers.h"
#include "spins.h"

// They share one size, as each shape of work group costs an OpenCL driver for the CPU a
// compilation.
static const char *const scenes[] = {
    "size=258 kernel=plain",
    "size=258 kernel=packed",
    "size=258 kernel=plain rule=heat-bath field=0.2 layout=grid lattices=2",
    "size=258 kernel=packed coupling=-1 field_swing=1 field_period=5 layout=grid lattices=3",
};

static void check_against_cpu(Engine *engine, const char *settings) {
    g_autoptr(Engine) reference = start_ising("cpu", "%s", settings);
    take_steps(reference, (unsigned)engine_steps(engine));
    assert_same_state(reference, engine);
}

static void same_bits_as_the_cpu(void **state) {
    device_or_skip(*state);
    for (size_t i = 0; i < KS_COUNT(scenes); i++) {
        g_autoptr(Engine) engine = start_ising(*state, "%s", scenes[i]);
        check_against_cpu(engine, scenes[i]);
        take_steps(engine, 10);
        check_against_cpu(engine, scenes[i]);
    }
}

static void same_bits_with_any_group_size(void **state) {
    static const int group_sizes[] = {7, 1024, 1, 2, 32, 100};
    static const char *const ramps[] = {"size=520 layout=ramp kernel=packed",
                                        "size=520 kernel=packed", "size=66 kernel=plain"};
    const DeviceInfo *info = device_info(device_or_skip(*state));
    const bool compiles_each_shape = !info->is_gpu && g_str_equal(*state, "opencl");
    for (size_t i = compiles_each_shape; i < KS_COUNT(ramps); i++) {
        for (size_t j = 0; j < (compiles_each_shape ? 2 : KS_COUNT(group_sizes)); j++) {
            g_autoptr(Engine) engine =
                start_ising(*state, "%s group_size=%d", ramps[i], group_sizes[j]);
            take_steps(engine, 3);
            check_against_cpu(engine, ramps[i]);
        }
    }
}

static void every_bit_of_the_seed_matters(G_GNUC_UNUSED void **state) {
    static const uint64_t seeds[] = {2, 1 + (1ULL << 32), 1 + (1ULL << 63)};
    g_autoptr(Engine) engine = start_ising("cpu", "size=64 start=up");
    take_steps(engine, 3);
    g_autoptr(GBytes) usual = read_buffer(engine, &ising_spins);
    for (size_t i = 0; i < KS_COUNT(seeds); i++) {
        g_autoptr(Scene) scene = scene_copy(engine_scene(engine));
        scene->seed = seeds[i];
        assert_works(engine_change(engine, scene, true, &error));
        take_steps(engine, 3);
        g_autoptr(GBytes) spins = read_buffer(engine, &ising_spins);
        assert_false(g_bytes_equal(spins, usual));
    }
}

static void same_bits_after_many_switches(void **state) {
    device_or_skip(*state);
    g_autoptr(GPtrArray) all = registry_all(shared_registry());
    for (size_t i = 0; i < KS_COUNT(scenes); i++) {
        g_autoptr(Engine) engine = start_ising("cpu", "%s", scenes[i]);
        for (unsigned round = 0; round < 3 * all->len; round++) {
            move_to(engine, *state);
            take_steps(engine, round % 3);
            move_to(engine, ((const DeviceInfo *)all->pdata[round % all->len])->id);
            take_steps(engine, 1);
        }
        check_against_cpu(engine, scenes[i]);
    }
}

static void same_bits_after_switches_in_mid_step(void **state) {
    device_or_skip(*state);
    for (size_t i = 0; i < KS_COUNT(scenes); i++) {
        g_autoptr(Engine) engine = start_ising("cpu", "%s", scenes[i]);
        const double items = g_str_equal(engine_rung(engine)->name, "plain") ? 9000 : 32;
        unsigned switches_in_mid_step = 0;
        for (unsigned slice = 0; engine_steps(engine) < 2; slice++) {
            move_to(engine, slice % 2 ? "cpu" : *state);
            switches_in_mid_step += engine_is_mid_step(engine);
            take_slice(engine, items);
        }
        assert_true(switches_in_mid_step >= 6);
        check_against_cpu(engine, scenes[i]);
    }
}

static void a_change_in_mid_step_waits_for_the_next(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) early = start_ising("cpu", "%s", scenes[1]);
    g_autoptr(Engine) late = start_ising("cpu", "%s", scenes[1]);
    take_slice(early, 32);
    assert_true(engine_is_mid_step(early));
    change_settings(early, "temperature=5 kernel=plain");
    take_steps(early, 3);
    take_steps(late, 1);
    change_settings(late, "temperature=5 kernel=plain");
    take_steps(late, 2);
    assert_same_state(early, late);
}

static void same_bits_across_a_checkpoint(void **state) {
    device_or_skip(*state);
    for (size_t i = 0; i < KS_COUNT(scenes); i++) {
        g_autoptr(Engine) first = start_ising("cpu", "%s", scenes[i]);
        take_steps(first, 2);
        take_slice(first, 32); // Saving completes this step.
        g_autoptr(Engine) second = save_and_resume(first, *state);
        assert_same_state(first, second);
        take_steps(second, 3);
        g_autoptr(Engine) third = save_and_resume(second, "cpu");
        take_steps(third, 2);
        assert_int_equal(engine_steps(third), 8);
        check_against_cpu(third, scenes[i]);
    }
}

static void a_failed_switch_leaves_the_sim_running(void **state) {
    static DeviceInfo small_memory; // The registry knows a device by this address until it closes.
    device_or_skip(*state);
    small_memory = *device_info(device_or_skip("cpu"));
    small_memory.memory = 1000;
    g_autoptr(Engine) engine = start_ising(*state, "%s", scenes[1]);
    take_steps(engine, 2);
    assert_refused(engine_move(engine, &small_memory, &error), "has room for");
    take_slice(engine, 32);
    assert_refused(engine_move(engine, &small_memory, &error), "has room for");
    assert_string_equal(engine_device(engine)->id, *state);
    assert_int_equal(device_memory_used(registry_open(shared_registry(), &small_memory, NULL)), 0);
    take_steps(engine, 2);
    assert_int_equal(engine_steps(engine), 4);
    check_against_cpu(engine, scenes[1]);
}

static void a_refused_change_leaves_the_sim_running(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) engine = start_ising(*state, "%s", scenes[1]);
    g_autoptr(Scene) vast =
        scene_with(engine_sim(engine), "size=1048576 layout=grid lattices=256 temperature=1");
    take_steps(engine, 2);
    assert_refused(engine_change(engine, vast, false, &error), "choose a smaller size");
    take_steps(engine, 2);
    assert_int_equal(engine_steps(engine), 4);
    check_against_cpu(engine, scenes[1]);
}

static void memory_is_given_back(void **state) {
    const Device *device = device_or_skip(*state);
    const Device *cpu = device_or_skip("cpu");
    const size_t on_device = device_memory_used(device); // Not 0 if an earlier test failed.
    const size_t on_cpu = device_memory_used(cpu);
    Engine *engine = start_ising(*state, "size=258");
    change_settings(engine, "size=512");
    const size_t bit_a_spin = 512 * 512 / 8;
    assert_in_range(device_memory_used(device) - on_device, bit_a_spin, bit_a_spin * 5 / 4);
    move_to(engine, "cpu");
    assert_true(device == cpu || device_memory_used(device) == on_device);
    engine_free(engine);
    assert_int_equal(device_memory_used(device), on_device);
    assert_int_equal(device_memory_used(cpu), on_cpu);
}

static void unknown_devices_are_refused(G_GNUC_UNUSED void **state) {
    assert_refused(registry_find(shared_registry(), "metal", &error), "cuda, opencl, cpu");
    assert_refused(registry_find(shared_registry(), "", &error), "unknown device");
    assert_refused(registry_find(shared_registry(), "cpu:-1", &error), "unknown device");
    assert_refused(registry_find(shared_registry(), "cpu:1", &error), "there is no device");
    assert_ptr_equal(registry_find(shared_registry(), "CPU:0", NULL),
                     registry_find(shared_registry(), "cpu", NULL));
}

static void no_test_has_left_memory_behind(void **state) {
    assert_int_equal(device_memory_used(device_or_skip(*state)), 0);
}

static void an_unused_gpu_gets_advice(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *driver;
        bool can_open, has_rusticl;
        const char *advice;
    } cases[] = {{"amdgpu", true, false, "AMD GPU, install mesa-opencl-icd"},
                 {"amdgpu", true, true, "RUSTICL_ENABLE=radeonsi"},
                 {"i915", true, true, "RUSTICL_ENABLE=iris"},
                 {"xe", false, true, "group 'render'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *advice =
            gpu_advice_for(cases[i].driver, cases[i].can_open, cases[i].has_rusticl);
        assert_non_null(strstr(advice, cases[i].advice));
    }
}

static void an_old_rusticl_is_used_only_if_the_user_asks(G_GNUC_UNUSED void **state) {
    const DeviceInfo old = {.driver = "rusticl 22.3.6"};
    g_unsetenv("RUSTICL_ENABLE");
    opencl_prepare_environment();
    assert_true(opencl_is_old_rusticl(&old));
    assert_false(opencl_is_old_rusticl(&(DeviceInfo){.driver = "rusticl 25.0.7"}));
    g_setenv("RUSTICL_ENABLE", "iris", TRUE);
    opencl_prepare_environment();
    assert_false(opencl_is_old_rusticl(&old));
}

// The drivers load while another thread opens the window, and reads the environment.
static void pocl_adds_nothing_to_the_environment(G_GNUC_UNUSED void **state) {
    opencl_prepare_environment();
    g_auto(GStrv) before = g_listenv();
    if (device_info(device_or_skip("opencl"))->is_gpu)
        skip();
    g_auto(GStrv) after = g_listenv();
    assert_true(g_strv_equal((const char *const *)before, (const char *const *)after));
}

static void every_rung_passes_its_self_test(void **state) {
    SKIP_UNLESS_EVERY_RUNG_IS_WANTED;
    const DeviceInfo *device = device_info(device_or_skip(*state));
    for (size_t i = 0; i < built_in_sims.count; i++) {
        g_autoptr(Scene) scene = scene_new(built_in_sims.at[i].sim);
        assert_works(scene_assign(scene, built_in_sims.at[i].self_test.settings, &error));
        for (const KsRung *rung = built_in_sims.at[i].sim->rungs;
             rung < built_in_sims.at[i].sim->rungs + built_in_sims.at[i].sim->rungs_count; rung++) {
            g_autofree char *wrong =
                rung_runs_on(rung, device)
                    ? self_test_rung((EngineContext[]){shared_context()}, device, scene, rung)
                    : NULL;
            if (wrong)
                fail_msg("%s, %s: %s", built_in_sims.at[i].sim->name, rung->name, wrong);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pocl_adds_nothing_to_the_environment), // Before any driver has loaded.
        ON_EVERY_BACKEND(same_bits_as_the_cpu),
        ON_EVERY_BACKEND(same_bits_with_any_group_size),
        cmocka_unit_test(every_bit_of_the_seed_matters),
        ON_COMPILING_BACKENDS(same_bits_after_many_switches),
        ON_EVERY_BACKEND(same_bits_after_switches_in_mid_step),
        cmocka_unit_test(a_change_in_mid_step_waits_for_the_next),
        ON_EVERY_BACKEND(same_bits_across_a_checkpoint),
        ON_EVERY_BACKEND(a_failed_switch_leaves_the_sim_running),
        ON_EVERY_BACKEND(a_refused_change_leaves_the_sim_running),
        ON_EVERY_BACKEND(memory_is_given_back),
        cmocka_unit_test(unknown_devices_are_refused),
        ON_EVERY_BACKEND(no_test_has_left_memory_behind),
        cmocka_unit_test(an_unused_gpu_gets_advice),
        ON_COMPILING_BACKENDS(every_rung_passes_its_self_test),
        cmocka_unit_test(an_old_rusticl_is_used_only_if_the_user_asks),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
