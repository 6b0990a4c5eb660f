// Setting, adjusting and saving a sim's parameters.
#include "cli/built_ins.h"
#include "core/scene_ini.h"
#include "core/settings.h"
#include "core/settings_adjust.h"
#include "support.h"

static Scene *ising_with(const char *settings) {
    return scene_with(built_in_sim("ising"), settings);
}

static size_t setting_of(const Scene *scene, const char *name) {
    int setting = -1;
    assert_works((setting = setting_find(scene->sim, name, &error)) >= 0);
    return (size_t)setting;
}

#define assert_setting(scene, name, expected) \
    assert_string_equal(setting_text(scene, setting_of(scene, name)).text, expected)

static void assert_same_scene(const Scene *a, const Scene *b) {
    assert_ptr_equal(a->sim, b->sim);
    assert_memory_equal(a->params, b->params, a->sim->params_size);
    assert_ptr_equal(a->rung, b->rung);
    assert_int_equal(a->seed, b->seed);
    assert_true(a->speed == b->speed);
}

static void settings_are_assigned(G_GNUC_UNUSED void **state) {
    g_autoptr(Scene) scene =
        ising_with(" Temperature = 0  size=1e2 rule=HEAT_BATH field=-0,5 kernel=plain speed=max");
    assert_setting(scene, "temperature", "0");
    assert_setting(scene, "size", "100");
    assert_setting(scene, "rule", "heat-bath");
    assert_setting(scene, "field", "-0.5");
    assert_setting(scene, "kernel", "plain");
    assert_true(scene->speed == FULL_SPEED);
    assert_works(scene_assign(scene, "kernel=best", &error));
    assert_null(scene->rung);
}

static void bad_settings_are_refused_and_change_nothing(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"temperature=-0.1", "from 0 to 100"},
        {"temperature=100.1", "from 0 to 100"},
        {"temperature=nan", "finite"},
        {"temperature=", "finite"},
        {"size=2", "from 4 to"},
        {"size=1e30", "from 4 to"},
        {"size=65", "try 64 or 66"},
        {"size=64.5", "whole number"},
        {"rule=wolff", "metropolis, heat-bath"},
        {"kernel=fastest", "plain, blocks, packed"},
        {"speed=0", "speed must be from"},
        {"heat=2", "choose from: temperature, "},
        {"=2", "unknown parameter"},
        {"size", "NAME=VALUE"},
    };
    g_autoptr(Scene) before = ising_with("kernel=plain");
    g_autoptr(Scene) scene = scene_copy(before);
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        assert_refused(scene_assign(scene, cases[i][0], &error), cases[i][1]);
        assert_same_scene(scene, before);
    }
    assert_refused(sim_list_find(&built_in_sims, "icing", &error), "choose from: ising");
}

static void arrow_keys_adjust(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *name, *from;
        double presses;
        const char *to;
    } cases[] = {
        {"temperature", "2", 1, "2.02"},
        {"temperature", "2", -10, "1.8"},
        {"temperature", "2", 0.1, "2.002"},
        {"temperature", "0.01", -1, "0"},
        {"coupling", "0.2", 1, "0.3"},
        {"coupling", "0.1", -1, "0"},
        {"size", "100", 1, "128"},
        {"size", "128", -1, "64"},
        {"size", "100", 0.1, "102"},
        {"size", "4", -1, "4"},
        {"lattices", "20", -0.1, "19"},
        {"lattices", "250", 10, "256"},
        {"layout", "ramp", 1, "single"},
        {"layout", "single", -1, "ramp"},
        {"kernel", "best", 1, "packed"},
        {"kernel", "packed", -1, "plain"},
        {"speed", "4096", 1, "max"},
        {"speed", "max", -1, "4096"},
        {"speed", "0.00390625", -1, "0.00390625"},
    };
    g_autoptr(Scene) scene = ising_with("");
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        assert_works(scene_set(scene, cases[i].name, cases[i].from, &error));
        scene_adjust(scene, setting_of(scene, cases[i].name), cases[i].presses, scene->sim->rungs);
        assert_setting(scene, cases[i].name, cases[i].to);
    }
}

static void no_key_leads_to_a_value_that_could_not_be_typed(G_GNUC_UNUSED void **state) {
    static const double presses[] = {0, 0.1, 1, -0.1, 10, -1, -10, 1e6, -1e6};
    for (size_t i = 0; i < built_in_sims.count; i++) {
        g_autoptr(Scene) scene = scene_new(built_in_sims.at[i].sim);
        for (size_t setting = 0; setting < setting_count(built_in_sims.at[i].sim); setting++) {
            for (size_t press = 0; press < 25 * KS_COUNT(presses); press++) {
                if (presses[press / 25] != 0)
                    scene_adjust(scene, setting, presses[press / 25],
                                 built_in_sims.at[i].sim->rungs);
                assert_works(scene_set(scene, setting_name(built_in_sims.at[i].sim, setting),
                                       setting_text(scene, setting).text, &error));
            }
        }
    }
}

static void every_preset_is_valid(G_GNUC_UNUSED void **state) {
    for (size_t i = 0; i < built_in_sims.count; i++) {
        g_autoptr(Scene) scene = scene_new(built_in_sims.at[i].sim);
        for (size_t preset = built_in_sims.at[i].sim->presets_count; preset-- > 0;)
            assert_works(
                scene_use_preset(scene, built_in_sims.at[i].sim->presets[preset].name, &error));
        g_autoptr(Scene) fresh = scene_new(built_in_sims.at[i].sim);
        assert_same_scene(scene, fresh);
    }
}

static void a_preset_keeps_only_the_rung_and_the_seed(G_GNUC_UNUSED void **state) {
    g_autoptr(Scene) scene = ising_with("field=1 kernel=plain");
    scene->seed = 42;
    assert_works(scene_use_preset(scene, "2", &error));
    assert_setting(scene, "temperature", "1");
    assert_setting(scene, "field", "0");
    assert_setting(scene, "kernel", "plain");
    assert_int_equal(scene->seed, 42);
    assert_refused(scene_use_preset(scene, "0", &error), "critical, quench");
    assert_refused(scene_use_preset(scene, "99", &error), "critical, quench");
}

static void changes_are_told_apart(G_GNUC_UNUSED void **state) {
    g_autoptr(Scene) usual = ising_with("");
    g_autoptr(Scene) cosmetic = ising_with("view=staggered speed=1");
    g_autoptr(Scene) hotter = ising_with("temperature=3");
    g_autoptr(Scene) smaller = ising_with("size=8");
    assert_false(scene_steps_differ(usual, cosmetic));
    assert_true(scene_steps_differ(usual, hotter));
    assert_null(scene_needs_restart(usual, hotter));
    assert_ptr_equal(scene_needs_restart(usual, smaller),
                     &usual->sim->params[setting_of(usual, "size")]);
    cosmetic->seed++;
    assert_true(scene_steps_differ(usual, cosmetic));
}

static void text_reads_back_exactly(G_GNUC_UNUSED void **state) {
    static const char *const settings[] = {
        "", "field=1e-300 coupling=-0.30000000000000004 layout=ramp kernel=plain speed=max"};
    for (size_t i = 0; i < KS_COUNT(settings); i++) {
        g_autoptr(Scene) scene = ising_with(settings[i]);
        scene->seed = UINT64_MAX - i;
        g_autofree char *text = scene_to_text(&built_in_sims, scene, INT64_MAX - i);
        uint64_t step = 0;
        g_autoptr(Scene) again = NULL;
        assert_works(again = scene_from_text(&built_in_sims, text, NULL, &step, &error));
        g_assert_nonnull(again);
        assert_same_scene(again, scene);
        assert_int_equal(step, INT64_MAX - i);
    }
}

static void bad_text_is_refused(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"not a scene", "damaged"},
        {"[kernelscope]\nformat=1\nsim=is\\qing\\\n", "damaged"},
        {"[kernelscope]\nformat=1\nsim=ising\\", "damaged"},
        {"[kernelscope]\nformat=1\nsim=a\\sb\\\\\n", "unknown sim"}, // These escapes are valid.
        {"[kernelscope]\nformat=99\n", "newer"},
        {"[kernelscope]\nformat=1\nsim=icing\n", "unknown sim"},
        {"[kernelscope]\nformat=1\nsim=ising\nstep=0\n", "'seed'"},
        {"[kernelscope]\nformat=1\nsim=ising\nseed=1\nstep=-1\n", "step must be"},
        {"[kernelscope]\nformat=1\nsim=ising\nseed=1\nstep=0\n[params]\nsize=5\n", "even"},
    };
    uint64_t step = 0;
    for (size_t i = 0; i < KS_COUNT(cases); i++)
        assert_refused(scene_from_text(&built_in_sims, cases[i][0], NULL, &step, &error),
                       cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_are_assigned),
        cmocka_unit_test(bad_settings_are_refused_and_change_nothing),
        cmocka_unit_test(arrow_keys_adjust),
        cmocka_unit_test(no_key_leads_to_a_value_that_could_not_be_typed),
        cmocka_unit_test(every_preset_is_valid),
        cmocka_unit_test(a_preset_keeps_only_the_rung_and_the_seed),
        cmocka_unit_test(changes_are_told_apart),
        cmocka_unit_test(text_reads_back_exactly),
        cmocka_unit_test(bad_text_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
