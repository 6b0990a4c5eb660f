// Commands: their text form, their keys, and what they do to an engine.
#include "debug/debug_commands.h"
#include "session/save.h"
#include "session/sim_commands.h"
#include "session/sim_switcher.h"
#include "session/tour_player.h"
#include "spins.h"
#include "ui/input.h"

static Command *parsed(const char *text) {
    Command *command = NULL;
    assert_works(command = command_parse(&all_commands, text, &error));
    g_assert_nonnull(command);
    return command;
}

static void commands_are_parsed(G_GNUC_UNUSED void **state) {
    g_autoptr(Command) set = parsed("  SET\tsize=8 field=1 ");
    assert_true(command_is(set, "set"));
    assert_string_equal(set->argument, "size=8 field=1");

    g_autoptr(Command) press = parsed("press 1.5 -2 3e1");
    assert_true(command_is(press, "press"));
    assert_int_equal(press->number_count, 3);
    assert_memory_equal(press->numbers, ((double[]){1.5, -2, 30, 0}), 4 * sizeof(double));

    g_autoptr(Command) save = parsed("save my best run.npz");
    assert_string_equal(save->argument, "my best run.npz");

    g_autoptr(Command) next = parsed("device");
    g_autoptr(Command) previous = parsed("device Previous");
    g_autoptr(Command) named = parsed("device cpu");
    assert_int_equal(command_direction(next), 1);
    assert_int_equal(command_direction(previous), -1);
    assert_int_equal(command_direction(named), 0);
}

static void bad_commands_are_refused(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"", "unknown command"},          {"leap", "choose from: pause, "},
        {"pause now", "written 'pause'"}, {"set", "NAME=VALUE"},
        {"adjust size", "NAME PRESSES"},  {"backend sideways", "[next|previous]"},
        {"press 1 2", "X Y RADIUS"},      {"press 1 2 3 4 5", "X Y RADIUS"},
        {"zoom nan", "finite"},
    };
    for (size_t i = 0; i < KS_COUNT(cases); i++)
        assert_refused(command_parse(&all_commands, cases[i][0], &error), cases[i][1]);
}

static void mistakes_are_found_before_the_run(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"set size=5", "even"},
        {"preset none", "unknown preset"},
        {"device metal", "unknown device"},
        {"kernel none", "unknown kernel"},
        {"adjust size much", "finite"},
        {"default heat", "unknown parameter"},
        {"select heat", "unknown parameter"},
        {"seed -1", "whole number"},
        {"advance soon", "the time"},
        {"sim icing", "unknown sim"},
        {"seek 1", "plays no video"},
        {"open a.csv", "takes no input"},
        {"save run.txt", ".npz"},
        {"screenshot a.bmp", ".png"},
        {"inspect heat", "unknown buffer"},
        {"adjust inspect.heat 1", "unknown parameter"},
        {"compare cpu/none", "unknown kernel"},
    };
    g_autoptr(Scene) scene = scene_new(built_in_sim("ising"));
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        g_autoptr(Command) command = parsed(cases[i][0]);
        assert_refused(
            command_check(command, &(CommandContext){&built_in_sims, scene->sim, scene}, &error),
            cases[i][1]);
    }
    g_autoptr(Command) advance = parsed("advance soon");
    g_autoptr(Command) set = parsed("set size=5");
    const CommandContext without_scene = {&built_in_sims, scene->sim};
    assert_refused(command_check(advance, &without_scene, &error), "the time");
    assert_works(command_check(set, &without_scene, &error));
    assert_refused(save_check_path("run.txt", &error), ".npz");
}

// The key press that a binding names, on a US keyboard.
static SDL_Keysym press_of(const char *binding) {
    g_auto(GStrv) parts = g_strsplit(binding, "+", -1);
    SDL_Keysym key = {0};
    char **part = parts;
    for (; part[1]; part++)
        key.mod |= **part == 'C' ? KMOD_LCTRL : **part == 'A' ? KMOD_LALT : KMOD_RSHIFT;
    const char *name = g_str_equal(*part, "Enter") ? "Return" : *part;
    key.scancode = SDL_GetScancodeFromName(name);
    key.sym = SDL_GetKeyFromName(name);
    return key;
}

static void every_binding_is_unique_and_can_be_pressed(G_GNUC_UNUSED void **state) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) rows = command_table_rows(&all_commands);
    for (unsigned row = 0; row < rows->len; row++) {
        const CommandInfo *info = rows->pdata[row];
        assert_true(g_hash_table_add(seen, (void *)info->name));
        assert_non_null(info->handler);
        for (size_t i = 0; i < MAX_BINDINGS && info->bindings[i].key; i++) {
            const KeyBinding *binding = &info->bindings[i];
            assert_true(g_hash_table_add(seen, (void *)binding->key));
            g_autofree char *name = input_key_name(press_of(binding->key));
            assert_string_equal(name ? name : "nothing", binding->key);
            g_autoptr(Command) command = command_for_key(&all_commands, binding->key, false);
            assert_true(command && command->info == info);
        }
    }
    assert_true(g_hash_table_contains(seen, "B") && g_hash_table_contains(seen, "D"));
    assert_null(command_for_key(&all_commands, "Ctrl+Alt+F12", true));
}

static void keys_are_named_on_any_layout(G_GNUC_UNUSED void **state) {
    enum { E_ACUTE = 0xe9, CYRILLIC_I = 0x438, CYRILLIC_YERU = 0x44b };
    static const struct {
        SDL_Keysym key;
        const char *name;
    } cases[] = {
        {{SDL_SCANCODE_A, SDLK_q, KMOD_LCTRL}, "Ctrl+Q"}, // French.
        {{SDL_SCANCODE_1, SDLK_AMPERSAND}, "1"},
        {{SDL_SCANCODE_2, E_ACUTE, KMOD_LSHIFT}, "2"},
        {{SDL_SCANCODE_B, CYRILLIC_I, KMOD_LSHIFT}, "Shift+B"}, // Russian.
        {{SDL_SCANCODE_S, CYRILLIC_YERU, KMOD_RCTRL}, "Ctrl+S"},
        {{SDL_SCANCODE_D, SDLK_UNKNOWN}, "D"},
        {{SDL_SCANCODE_KP_4, SDLK_KP_4, KMOD_NUM}, "4"},
        {{SDL_SCANCODE_KP_4, SDLK_KP_4}, "Left"},
        {{SDL_SCANCODE_KP_7, SDLK_KP_7}, "Home"},
        {{SDL_SCANCODE_KP_ENTER, SDLK_KP_ENTER}, "Enter"},
        {{SDL_SCANCODE_B, SDLK_b, KMOD_CAPS | KMOD_NUM}, "B"},
        {{SDL_SCANCODE_UP, SDLK_UP, KMOD_SHIFT | KMOD_ALT | KMOD_CTRL}, "Ctrl+Alt+Shift+Up"},
        {{SDL_SCANCODE_D, SDLK_d, KMOD_LGUI}, "nothing"},
    };
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        g_autofree char *name = input_key_name(cases[i].key);
        assert_string_equal(name ? name : "nothing", cases[i].name);
    }
}

static void remember(void *listener, G_GNUC_UNUSED bool is_warning, const char *text) {
    g_string_assign(listener, text);
}

static void perform(SimTarget *target, const char *text) {
    g_autoptr(Command) command = parsed(text);
    assert_works(command->info->handler(command, target, &error));
}

static void commands_act_on_the_engine(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_ising("cpu", "size=16 temperature=2");
    g_autoptr(GString) told = g_string_new(NULL);
    Controls controls = {engine, .tell = remember, .listener = told};
    Deferred deferred = deferred_new();
    SimTarget target = {&controls, &deferred};
    take_steps(engine, 3);
    perform(&target, "adjust temperature 5");
    assert_string_equal(told->str, "temperature = 2.1");
    perform(&target, "kernel plain");
    assert_string_equal(engine_rung(engine)->name, "plain");
    assert_int_equal(engine_steps(engine), 3);

    g_autoptr(Command) half_wrong = parsed("set temperature=5 size=7");
    assert_refused(half_wrong->info->handler(half_wrong, &target, &error), "even");
    assert_near(((const Ising *)engine_scene(engine)->params)->temperature, 2.1, 0);

    perform(&target, "step");
    assert_true(controls.paused && controls.single_steps == 1);
    perform(&target, "pause");
    assert_false(controls.paused);

    perform(&target, "restart");
    g_autoptr(Engine) fresh = start_ising("cpu", "size=16 temperature=2.1 kernel=plain");
    assert_same_state(engine, fresh);
    perform(&target, "press 8 8 100");
    assert_works(deferred_flush(&deferred, &controls, NULL, &error));
    assert_near(fabs(engine_observables(engine)->values[MAGNETIZATION]), 1, 0);
    deferred_clear(&deferred);
}

// Finishing the step on the stroke's account would block other commands, and leave it uncounted.
static void a_stroke_waits_for_the_end_of_a_slow_step(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_ising("cpu", "size=64 kernel=plain");
    g_autoptr(GString) told = g_string_new(NULL);
    Controls controls = {engine, .tell = remember, .listener = told};
    Deferred deferred = deferred_new();
    SimTarget target = {&controls, &deferred};
    take_slice(engine, 256);
    perform(&target, "press 32 32 100");
    assert_works(deferred_flush(&deferred, &controls, NULL, &error));
    assert_true(engine_is_mid_step(engine));
    assert_int_equal(engine_steps(engine), 0);

    take_steps(engine, 1);
    assert_works(deferred_flush(&deferred, &controls, NULL, &error));
    assert_near(fabs(engine_observables(engine)->values[MAGNETIZATION]), 1, 0);
    assert_int_equal(engine_steps(engine), 1);
    deferred_clear(&deferred);
}

static void a_variant_takes_the_arguments_that_it_matches(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *text;
        const CommandGroup *group;
    } cases[] = {
        {"open bodies.csv", &sim_commands},          {"open 'my run.NPZ'", &switcher_commands},
        {"open talk.ini", &tour_commands},           {"adjust size 1", &sim_commands},
        {"adjust inspect.scale 1", &debug_commands}, {"default inspect.low", &debug_commands},
    };
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        g_autoptr(Command) command = parsed(cases[i].text);
        assert_ptr_equal(command->group, cases[i].group);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_are_parsed),
        cmocka_unit_test(bad_commands_are_refused),
        cmocka_unit_test(mistakes_are_found_before_the_run),
        cmocka_unit_test(every_binding_is_unique_and_can_be_pressed),
        cmocka_unit_test(keys_are_named_on_any_layout),
        cmocka_unit_test(commands_act_on_the_engine),
        cmocka_unit_test(a_stroke_waits_for_the_end_of_a_slow_step),
        cmocka_unit_test(a_variant_takes_the_arguments_that_it_matches),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
