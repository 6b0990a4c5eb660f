// Sharing the picture between OpenCL and OpenGL, against the driver in stand_in_driver.c.
#include <string.h>

#include "bodies.h"
#include "desktop.h"

static char *wrapper_for(const char *mode) {
    g_autofree char *path = path_beside_tests("libstand_in_driver.so");
    g_autofree char *quoted = g_shell_quote(path);
    return g_strdup_printf("env OPENCL_LAYERS=%s STAND_IN_MODE=%s", quoted, mode);
}

static bool stand_in_loads(void) {
    g_autofree char *wrapper = wrapper_for("works");
    return count_devices(wrapper, "name", "stand-in") > 0;
}

// Opens a paused window, and sees the first lattice in it.
static Desktop *open_with(void **state, const char *mode, const char *arguments) {
    Desktop *desktop = desktop_or_skip(state);
    SKIP_UNLESS(stand_in_loads(), "an OpenCL device, and a loader that takes layers");
    g_autofree char *wrapper = wrapper_for(mode);
    g_autofree char *all = g_strconcat("--paused ", arguments, NULL);
    window_open(desktop, wrapper, all);
    await_lattice_after(desktop, "-n 0");
    return desktop;
}

// Sees that the picture still follows the sim.
static const Process *step_and_quit(Desktop *desktop, const char *device, const char *display) {
    xdotool(desktop, "key n");
    await_lattice_after(desktop, "-n 1");
    const Process *run = window_quit(desktop);
    assert_string_equal(text_at(run, "device"), device);
    assert_string_equal(text_at(run, "display"), display);
    return run;
}

static void shared_and_copied_pictures_are_the_same(void **state) {
    Desktop *desktop = open_with(state, "works", "-d opencl --no-share");
    g_autofree Picture *copied = window_picture(desktop);
    assert_null(strstr(step_and_quit(desktop, "opencl", "copied")->err, "took a buffer"));

    open_with(state, "works", "-d opencl");
    await_match(desktop, copied, clear_view);
    assert_contains(step_and_quit(desktop, "opencl", "shared")->err, "took a buffer");
}

static void sharing_returns_after_a_switch_away_and_back(void **state) {
    Desktop *desktop = open_with(state, "works", "-d opencl");
    g_autofree Picture *first = window_picture(desktop);
    press_and_await_panel(desktop, "d");
    await_match(desktop, first, clear_view);
    press_and_await_panel(desktop, "shift+d");
    await_match(desktop, first, clear_view);
    step_and_quit(desktop, "opencl", "shared");
}

static void the_shared_buffer_grows_with_the_picture(void **state) {
    Desktop *desktop = open_with(state, "works", "-d opencl");
    xdotool(desktop, "key 5"); // A larger lattice, with every spin up.
    await_lattice_after(desktop, "-n 0 -s start=up");
    assert_string_equal(text_at(window_quit(desktop), "display"), "shared");
}

static void a_driver_that_shares_nothing_is_found_out(void **state) {
    Desktop *desktop = open_with(state, "lies", "-d opencl");
    assert_contains(step_and_quit(desktop, "opencl", "copied")->err, "took a buffer");
}

static void a_refused_context_falls_back_on_copying(void **state) {
    Desktop *desktop = open_with(state, "refuses", "-d opencl");
    assert_contains(step_and_quit(desktop, "opencl", "copied")->err, "refused the context");
}

static void a_switch_to_a_full_device_leaves_the_sim_running(void **state) {
    Desktop *desktop = open_with(state, "full", "-d cpu --at '0:device opencl'");
    const Process *run = step_and_quit(desktop, "cpu", "copied");
    assert_contains(run->err, "cannot move to opencl");
    assert_contains(run->err, "out of memory");
}

// Points and lines cross as vertices, where a lattice crosses as texels.
static Picture *draw_stars(const char *wrapper, const char *arguments, bool *was_shared) {
    g_autofree char *on_x11 = g_strconcat("env SDL_VIDEODRIVER=x11 ", wrapper, NULL);
    g_autoptr(Process) run =
        kernelscope(on_x11,
                    "nbody -s shape=ball -s bodies=100 -s trails=20 -n 20 " WINDOW
                    " --screenshot stars.png --json %s",
                    arguments);
    *was_shared = g_str_equal(text_at(run, "display"), "shared");
    return picture_read("stars.png");
}

static void assert_same_stars_when_copied(const Picture *shared, const char *wrapper,
                                          const char *arguments) {
    const Box view = {0, 0, VIEW_SIDE, VIEW_SIDE};
    g_autofree char *all = g_strconcat("--no-share ", arguments, NULL);
    bool was_shared = true;
    g_autofree Picture *copied = draw_stars(wrapper, all, &was_shared);
    assert_false(was_shared);
    assert_true(has_light(copied, view));
    assert_true(pictures_match(shared, copied, view));
}

static void shared_and_copied_stars_are_the_same(void **state) {
    desktop_or_skip(state);
    SKIP_UNLESS(stand_in_loads(), "an OpenCL device, and a loader that takes layers");
    g_autofree char *wrapper = wrapper_for("works");
    bool was_shared = false;
    g_autofree Picture *shared = draw_stars(wrapper, "-d opencl", &was_shared);
    assert_true(was_shared);
    assert_same_stars_when_copied(shared, wrapper, "-d opencl");
}

static void stars_are_the_same_where_a_real_driver_shares(void **state) {
    desktop_or_skip(state);
    bool was_shared = false;
    Picture *shared = draw_stars("", "", &was_shared);
    if (was_shared)
        assert_same_stars_when_copied(shared, "", "");
    g_free(shared);
    SKIP_UNLESS(was_shared, "a display on the GPU that computes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(shared_and_copied_pictures_are_the_same),
        WINDOW_TEST(sharing_returns_after_a_switch_away_and_back),
        WINDOW_TEST(the_shared_buffer_grows_with_the_picture),
        WINDOW_TEST(a_driver_that_shares_nothing_is_found_out),
        WINDOW_TEST(a_refused_context_falls_back_on_copying),
        WINDOW_TEST(a_switch_to_a_full_device_leaves_the_sim_running),
        WINDOW_TEST(shared_and_copied_stars_are_the_same),
        WINDOW_TEST(stars_are_the_same_where_a_real_driver_shares),
    };
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
