// Editing, crashing, inspecting and comparing in the real window.
#include "desktop.h"
#include "sketches.h"

enum {
    NAVY = 0x142051,
    GOLD = 0xFFC761,
    CYAN = 0x00F0FF,
    BACKGROUND = 0x090C17,
    WARNING = 0xFF9D8A,
    LIGHT_WARNING = 0xB3261E
};

// `age` goes up with every step, so it equals the step for as long as the state is kept.
static const char sketch[] =
    "//: buffer float cells[72][72]\n//: buffer uint age\n//: result uint seen\n"
    "//: param armed = 0\n//: step fill\n//: view cells 0 to 1\n"
    "kernel void fill(volatile global float *cells, global uint *age, global uint *seen, int "
    "armed) {\n"
    "    const long i = get_global_id(1) * 72 + get_global_id(0);\n"
    "    cells[i] = 0;\n"
    "    if (i == 0)\n        *seen = ++*age;\n"
    "}\n";

static void open_sketch(Desktop *desktop, const char *old, const char *with, const char *options) {
    file_write("own.cl", sketch);
    file_replace("own.cl", old, with);
    g_autofree char *arguments = g_strconcat("own.cl ", options, NULL);
    window_start(desktop, "TMPDIR=.", arguments);
}

typedef struct {
    int x, y;
    uint32_t colour;
} Spot;

static bool shows_spot(const Picture *picture, const void *wanted) {
    const Spot *spot = wanted;
    return picture->pixels[spot->y * picture->width + spot->x] == spot->colour;
}

static void await_colour(Desktop *desktop, uint32_t colour) {
    await(desktop, shows_spot, &(Spot){180, 150, colour}, "the colour");
}

// A problem's band lies below the picture, with a stripe at its left.
static void await_problem(Desktop *desktop, uint32_t colour) {
    await(desktop, shows_spot, &(Spot){0, VIEW_SIDE - 5, colour}, "the problem");
}

static void assert_state_was_kept(const Process *run) {
    assert_true(number_at(run, "step") > 0);
    assert_int_equal(number_at(run, "observables.seen"), number_at(run, "step"));
}

static void assert_is_turned_down(Desktop *desktop, const char *id, const char *bad,
                                  const char *message) {
    SKIP_UNLESS(id, "OpenCL");
    g_autofree char *options = g_strconcat("--time-limit 3 -d ", id, NULL);
    open_sketch(desktop, "cells[i] = 0;", "cells[i] = 1;", options);
    await_colour(desktop, GOLD);
    file_replace("own.cl", "cells[i] = 1;", bad);
    await_messages(desktop, message, 1);
    await_problem(desktop, WARNING);
    await_colour(desktop, GOLD);
    file_replace("own.cl", bad, "cells[i] = 0;");
    await(desktop, shows_spot, &(Spot){0, VIEW_SIDE - 5, BACKGROUND}, "no problem");
    await_colour(desktop, NAVY);
    file_replace("own.cl", "//: step", "//: param more = 7\n//: buffer int added[3]\n//: step");
    await_messages(desktop, "Reloaded own.cl", 2);
    const Process *run = window_quit(desktop);
    assert_state_was_kept(run);
    assert_int_equal(number_at(run, "params.more"), 7);
    assert_int_equal(process_count_messages(run, "come back"), 0);
}

static void an_edit_that_does_not_build_is_turned_down(void **state) {
    assert_is_turned_down(desktop_or_skip(state), compilers()[0], "cells[i] = missing;", "missing");
}

static void an_edit_that_overruns_is_turned_down(void **state) {
    assert_is_turned_down(desktop_or_skip(state), compilers()[0], "cells[i + 1] = 0;",
                          "past the end of 'cells'");
}

static void an_edit_that_crashes_is_turned_down(void **state) {
    assert_is_turned_down(desktop_or_skip(state), device_to_hang(),
                          NOT_FOR_SIMT "cells[(long)(i == 0) << 44] = 0;",
                          "kernel fill (own.cl:7)");
}

static void a_wild_write_is_stopped_before_it_reaches_the_device(void **state) {
    NEEDS_SIMT;
    assert_is_turned_down(desktop_or_skip(state), device_to_hang(),
                          "cells[(long)(i == 0) << 44] = 0;", "own.cl:9: cells[(long)");
}

static void an_edit_that_hangs_is_turned_down(void **state) {
    assert_is_turned_down(desktop_or_skip(state), device_to_hang(),
                          "while (i >= armed) cells[i] = 0;", "endless loop");
}

static void a_sketch_that_fails_at_first_waits_for_an_edit(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    NEEDS_COMPILER;
    file_write("age.csv", "0\n");
    open_sketch(desktop, "step fill", "step filling",
                "-s armed=3 --csv log.csv --expect age=age.csv");
    await_messages(desktop, "own.cl:5: the file has no kernel 'filling'", 1);
    file_replace("own.cl", "step filling", "step fill");
    await_colour(desktop, NAVY);
    xdotool(desktop, "key n");
    const Process *run = window_end(desktop, FOUND); // No answer is forgotten meanwhile.
    assert_state_was_kept(run);
    assert_int_equal(number_at(run, "params.armed"), 3);
    g_autofree char *log = file_text("log.csv");
    assert_true(g_str_has_prefix(log, "step,seen\n1,1\n"));
}

static void assert_comes_back(Desktop *desktop, const char *id, const char *statement,
                              const char *message) {
    SKIP_UNLESS(id, "PoCL");
    g_autofree char *options = g_strconcat("--time-limit 3 -d ", id, NULL);
    open_sketch(desktop, "cells[i] = 0;", "cells[i] = 1;", options);
    await_colour(desktop, GOLD);
    file_replace("own.cl", "cells[i] = 1;", statement);
    await_colour(desktop, NAVY);
    xdotool(desktop, "key l sleep 0.1 key Right");
    await_messages(desktop, "on the last good kernels", 1);
    await_messages(desktop, message, 1);
    window_find(desktop);
    await_colour(desktop, GOLD);
    await_problem(desktop, LIGHT_WARNING);
    await(desktop, shows_spot, &(Spot){WINDOW_WIDTH - 2, 2, 0xFFFFFF}, "the light theme still");
    const Process *run = window_quit(desktop);
    assert_state_was_kept(run);
    assert_int_equal(process_count_messages(run, "at step 0,"), 0);
    g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));)
        assert_false(g_str_has_prefix(name, "kernelscope-"));
}

static void it_comes_back_from_a_later_wild_write(void **state) {
    assert_comes_back(desktop_or_skip(state), device_to_crash(),
                      "cells[i + ((long)(armed && i == 0) << 44)] = 0;", "kernel fill (own.cl:7)");
}

static void it_comes_back_from_a_later_hang(void **state) {
    assert_comes_back(desktop_or_skip(state), device_to_hang(), "do cells[i] = 0; while (armed);",
                      "endless loop");
}

// The edit before the bad one no longer has the parameter that the command line sets.
static void coming_back_undoes_an_edited_default(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    SKIP_UNLESS(device_to_hang(), "PoCL");
    g_autofree char *options = g_strconcat("--csv log.csv -s old=2 -d ", device_to_hang(), NULL);
    open_sketch(desktop, "//: step", "//: param old = 1\n//: step", options);
    await_colour(desktop, NAVY);
    file_replace("own.cl", "//: param old = 1", "//: param new = 1");
    await_messages(desktop, "Reloaded own.cl", 1);
    file_replace("own.cl", "cells[i] = 0;",
                 "cells[i + ((long)(armed && *age % 64 == 63) << 44)] = 1;");
    await_messages(desktop, "Reloaded own.cl", 2);
    xdotool(desktop, "key space key r");
    file_replace("own.cl", "armed = 0", "armed = 1");
    await_messages(desktop, "Reloaded own.cl", 3);
    xdotool(desktop, "key space");
    await_messages(desktop, "on the last good kernels", 1);
    window_find(desktop);
    await_colour(desktop, GOLD);
    const Process *run = window_quit(desktop);
    assert_int_equal(number_at(run, "params.armed"), 0);
    assert_contains(run->err, "The log so far is in log-1.csv");
    g_autofree char *log = file_text("log-1.csv");
    assert_true(g_str_has_prefix(log, "step,seen\n1,1\n") && g_str_has_suffix(log, "\n"));
    assert_int_equal(process_count_messages(run, "come back"), 1);
}

static void a_sims_own_kernels_are_swapped_with_its_state_kept(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    NEEDS_COMPILER;
    process_free(kernelscope("", "edit ising k"));
    window_open(desktop, "TMPDIR=.", "--kernels k -s kernel=plain --paused");
    xdotool(desktop, "key n key n");
    await_lattice_after(desktop, "-s kernel=plain -n 2");
    file_replace("k/ising/plain.cl", "bit_of(x));\n}\n\nkernel",
                 "0U);\n}\n\nkernel"); // No spin flips.
    await_messages(desktop, "Reloaded ising/plain.cl", 1);
    xdotool(desktop, "key n key n key n");
    xdotool(desktop, "key ctrl+s");
    await(desktop, has_saved, "ising-1.npz", "a checkpoint");
    await_lattice_after(desktop, "-s kernel=plain -n 2");
    xdotool(desktop, "key c key space");
    await_messages(desktop, "kernel sweep_plain (k/ising/plain.cl:", 1);
    await_messages(desktop, " on cpu; ", 1);
    window_end(desktop, FOUND);
}

static bool has_cyan(const Picture *picture, const void *least) {
    int count = 0;
    for (int i = 0; i < WINDOW_WIDTH * 300; i++)
        count += picture->pixels[i] == CYAN;
    return count >= *(const int *)least;
}

static void the_inspector_jumps_to_a_nan_and_steps_by_launches(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    NEEDS_COMPILER;
    open_sketch(desktop, "cells[i] = 0;", "cells[i] = i == 700 ? NAN : 0;",
                "--paused --at '0:inspect age'");
    await(desktop, shows_spot, &(Spot){180, 100, NAVY}, "the inspector");
    press_and_await_panel(desktop, "shift+n");
    press_and_await_panel(desktop, "shift+n");
    xdotool(desktop, "key j");
    await(desktop, has_cyan, &(int){300}, "one large cell of NaN");
    press_and_await_panel(desktop, "Escape");
    xdotool(desktop, "key Home");
    await_colour(desktop, NAVY);
    const Process *run = window_quit(desktop);
    assert_int_equal(number_at(run, "step"), 1); // The second waits to have its result read.
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(an_edit_that_does_not_build_is_turned_down),
        WINDOW_TEST(an_edit_that_overruns_is_turned_down),
        WINDOW_TEST(an_edit_that_crashes_is_turned_down),
        WINDOW_TEST(a_wild_write_is_stopped_before_it_reaches_the_device),
        WINDOW_TEST(an_edit_that_hangs_is_turned_down),
        WINDOW_TEST(a_sketch_that_fails_at_first_waits_for_an_edit),
        WINDOW_TEST(it_comes_back_from_a_later_wild_write),
        WINDOW_TEST(it_comes_back_from_a_later_hang),
        WINDOW_TEST(coming_back_undoes_an_edited_default),
        WINDOW_TEST(a_sims_own_kernels_are_swapped_with_its_state_kept),
        WINDOW_TEST(the_inspector_jumps_to_a_nan_and_steps_by_launches),
    };
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
