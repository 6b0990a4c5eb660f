// The real window, driven by keys and the mouse. What it shows is read back from the screen, spin
// by spin, and compared with the lattice of a headless run.
#include <string.h>

#include "desktop.h"

static const double critical_temperature = 2.269185314213022;

static void assert_setting(const Process *run, const char *path, double expected) {
    const double rounding = 0.011; // The arrow keys round to their step.
    if (!G_APPROX_VALUE(number_at(run, path), expected, rounding))
        fail_msg("%s is %g, not %g", path, number_at(run, path), expected);
}

// Returns the first picture.
static Picture *open_paused(Desktop *desktop, const char *wrapper, const char *arguments) {
    g_autofree char *all = g_strconcat("--paused ", arguments, NULL);
    window_open(desktop, wrapper, all);
    await_lattice_after(desktop, "-n 0");
    return window_picture(desktop);
}

static bool shows_both_spins(const Picture *picture, G_GNUC_UNUSED const void *unused) {
    g_autofree char *shown = picture_lattice(picture);
    return strspn(shown, "+-") >= (size_t)CLEAR_ROWS * SIDE && strchr(shown, UP) &&
           strchr(shown, DOWN);
}

static bool shows_the_saved_lattice(const Picture *picture, G_GNUC_UNUSED const void *unused) {
    if (!g_file_test("ising-1.npz", G_FILE_TEST_EXISTS))
        return false;
    process_free(kernelscope("", "ising-1.npz --headless -d cpu -n 0 -o saved.npy"));
    g_autofree char *saved = lattice_read("saved.npy");
    g_autofree char *shown = picture_lattice(picture);
    return strncmp(shown, saved, (size_t)CLEAR_ROWS * SIDE) == 0;
}

static void the_lattice_moves_until_it_is_paused(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    window_open(desktop, "", "-s temperature=3 -o end.npy");
    for (int i = 0; i < 3; i++) {
        await(desktop, shows_both_spins, NULL, "a gold and navy lattice");
        g_autofree Picture *picture = window_picture(desktop);
        await_change(desktop, picture, clear_view);
    }
    xdotool(desktop, "key space ctrl+s");
    await(desktop, shows_the_saved_lattice, NULL, "the lattice that it was paused on");
    press_and_await_panel(desktop, "Down"); // More frames go by, and still no step is taken.
    g_autofree char *saved = lattice_read("saved.npy");
    await_lattice(desktop, saved);

    const Process *run = window_quit(desktop);
    assert_lattice("end.npy", saved);
    assert_true(number_at(run, "step") > 0 && number_at(run, "fps") > 0);
}

static void keys_step_restart_and_go_on(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    g_autofree Picture *first = open_paused(desktop, "", "--at 6:pause");
    xdotool(desktop, "key n");
    await_lattice_after(desktop, "-n 1");
    xdotool(desktop, "key space");
    await_lattice_after(desktop, "-n 6");
    xdotool(desktop, "key r");
    await_match(desktop, first, clear_view);
    assert_int_equal(number_at(window_quit(desktop), "step"), 0);
}

static void arrows_change_the_chosen_parameter(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    g_free(open_paused(desktop, "", ""));
    press_and_await_panel(desktop, "Right");
    xdotool(desktop, "key Right Right Left shift+Right Down Left Down Right BackSpace");
    const Process *run = window_quit(desktop);
    assert_setting(run, "params.temperature", critical_temperature + 12 * 0.02);
    assert_setting(run, "params.coupling", 0.9);
    assert_true(number_at(run, "params.field") == 0);
}

static void typed_values_reach_the_kernel(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    g_free(open_paused(desktop, "", ""));
    xdotool(desktop, "key Return 0 period 5 9 BackSpace Return n");
    await_lattice_after(desktop, "-n 1 -s temperature=0.5");
    xdotool(desktop, "key Return n a n Return Return 7 Escape");
    const Process *run = window_quit(desktop);
    assert_setting(run, "params.temperature", 0.5);
    assert_contains(run->err, "'nan'");
}

// The step that follows shows that the picture is the new device's, and not a leftover.
static void assert_key_keeps_the_picture(Desktop *desktop, const char *key, unsigned presses,
                                         const char *arguments, const char *one_step) {
    g_autofree Picture *first = open_paused(desktop, "", arguments);
    for (unsigned i = 0; i < presses; i++) {
        press_and_await_panel(desktop, key);
        await_match(desktop, first, clear_view);
    }
    xdotool(desktop, "key n");
    await_lattice_after(desktop, one_step);
}

static void b_changes_the_backend_and_keeps_every_spin(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    SKIP_UNLESS(count_devices("", "id", "") > 1, "a second backend");
    g_auto(GStrv) devices = devices_with("", "id", "");
    assert_key_keeps_the_picture(desktop, "b", 1, "-d cpu", "-n 1");
    assert_string_equal(text_at(window_quit(desktop), "device"), devices[0]);
}

static void d_visits_every_device_and_keeps_every_spin(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    const unsigned count = count_devices("", "id", "");
    SKIP_UNLESS(count > 1, "a second device");
    g_auto(GStrv) devices = devices_with("", "id", "");
    assert_key_keeps_the_picture(desktop, "d", count - 1, "-d cpu",
                                 "-n 1"); // The last in the list.
    assert_string_equal(text_at(window_quit(desktop), "device"), devices[count - 2]);
}

static void k_changes_the_kernel_and_keeps_every_spin(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    assert_key_keeps_the_picture(desktop, "k", 1, "-s kernel=plain --at '0:select kernel'",
                                 "-n 1 -s kernel=packed");
    assert_string_equal(text_at(window_quit(desktop), "params.kernel"), "packed");
}

static void digits_start_presets(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    g_free(open_paused(desktop, "", "-d cpu"));
    xdotool(desktop, "key 5"); // The hysteresis loop starts with every spin up.
    await_lattice_after(desktop, "-n 0 -s start=up");
    const Process *run = window_quit(desktop);
    assert_setting(run, "params.field_swing", 0.16);
    assert_setting(run, "params.size", 256);
}

static void the_left_button_paints(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    window_open(desktop, "", "--paused -s start=up -o end.npy");
    await_lattice_after(desktop, "-n 0 -s start=up");
    point_at(desktop, 55, 105);
    xdotool(desktop, "mousedown 1");
    await_lattice_after(desktop, "-n 0 -s start=up --at '0:press 5.5 10.5 1'");
    point_at(desktop, 255, 105);
    g_autofree char *painted =
        lattice_after("-n 0 -s start=up --at '0:press 5.5 10.5 1' --at '0:drag 25.5 10.5'");
    await_lattice(desktop, painted);
    xdotool(desktop, "mouseup 1");
    point_at(desktop, 255, 205);
    window_quit(desktop);
    assert_lattice("end.npy", painted);
    for (int x = 0; x < SIDE; x++) // The brush reaches one spin beyond the stroke.
        assert_int_equal(painted[10 * SIDE + x], x >= 4 && x <= 26 ? DOWN : UP);
}

// Three notches at the top left corner magnify 1.3 times each, and leave that corner in place.
static bool shows_the_corner_magnified(const Picture *picture, const void *wanted) {
    const Picture *whole = wanted;
    const double zoom = 1.3 * 1.3 * 1.3;
    const int spins = (int)(CLEAR_ROWS / zoom);
    for (int i = 0; i < spins * spins; i++) {
        const int x = i % spins * SPIN_PIXELS + SPIN_PIXELS / 2;
        const int y = i / spins * SPIN_PIXELS + SPIN_PIXELS / 2;
        if (picture->pixels[(int)(zoom * y) * WINDOW_WIDTH + (int)(zoom * x)] !=
            whole->pixels[y * WINDOW_WIDTH + x])
            return false;
    }
    return true;
}

static void the_wheel_zooms_and_home_returns(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    g_autofree Picture *whole = open_paused(desktop, "", "");
    point_at(desktop, 1, 1);
    xdotool(desktop, "click --repeat 3 --delay 20 4");
    await(desktop, shows_the_corner_magnified, whole, "the corner, magnified");
    xdotool(desktop, "key Home");
    await_match(desktop, whole, clear_view);
    window_quit(desktop);
}

static bool hides_the_lattice(const Picture *picture, G_GNUC_UNUSED const void *unused) {
    g_autofree char *shown = picture_lattice(picture);
    int hidden = 0;
    for (const char *spin = shown; *spin; spin++)
        hidden += *spin == UNCLEAR;
    return hidden > SIDE * SIDE * 9 / 10;
}

static void help_covers_the_lattice_until_escape(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    g_autofree Picture *first = open_paused(desktop, "", "");
    xdotool(desktop, "key h");
    await(desktop, hides_the_lattice, NULL, "the help");
    xdotool(desktop, "key Escape");
    await_match(desktop, first, clear_view);
    window_quit(desktop);
}

// The chosen row's arrow is the highest gold thing at the panel's right edge, below the heading.
static int first_row_height(const Picture *picture, int arrow_x) {
    const int heading = 55;
    for (int y = heading; y < VIEW_SIDE; y++)
        for (int x = arrow_x - 2; x <= arrow_x + 2; x++)
            if (picture->pixels[y * WINDOW_WIDTH + x] >> 16 > 0x90)
                return y + 2;
    fail_msg("the panel has no chosen row");
    return 0;
}

static void panel_rows_take_clicks(void **state) {
    enum { MORE_X = WINDOW_WIDTH - 12, VALUE_X = WINDOW_WIDTH - 42, ROW_HEIGHT = 11 };
    Desktop *desktop = desktop_or_skip(state);
    g_autofree Picture *first = open_paused(desktop, "", "");
    const int temperature_y = first_row_height(first, MORE_X);
    point_at(desktop, MORE_X, temperature_y + ROW_HEIGHT);
    xdotool(desktop, "click 1");
    await_change(desktop, first, panel);
    point_at(desktop, VALUE_X, temperature_y);
    xdotool(desktop, "click 1 key 4 Return");
    const Process *run = window_quit(desktop);
    assert_setting(run, "params.coupling", 1.1);
    assert_setting(run, "params.temperature", 4);
}

static void cuda_shares_the_picture_that_it_would_copy(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    SKIP_UNLESS(count_devices("", "backend", "cuda") > 0, "CUDA");
    SKIP_UNLESS(g_strcmp0(g_getenv("__GLX_VENDOR_LIBRARY_NAME"), "nvidia") == 0,
                "__GLX_VENDOR_LIBRARY_NAME=nvidia");
    g_autofree Picture *copied = open_paused(desktop, "", "-d cuda --no-share");
    assert_string_equal(text_at(window_quit(desktop), "display"), "copied");
    g_autofree Picture *shared = open_paused(desktop, "", "-d cuda");
    assert_true(pictures_match(shared, copied, clear_view));
    press_and_await_panel(desktop, "b");
    press_and_await_panel(desktop, "shift+b");
    xdotool(desktop, "key n");
    await_lattice_after(desktop, "-n 1");
    assert_string_equal(text_at(window_quit(desktop), "display"), "shared");
}

static void no_share_copies_the_same_picture(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    g_autofree Picture *usual = open_paused(desktop, "", "");
    window_quit(desktop);
    g_autofree Picture *copied = open_paused(desktop, "", "--no-share");
    assert_true(pictures_match(usual, copied, clear_view));
    assert_string_equal(text_at(window_quit(desktop), "display"), "copied");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(the_lattice_moves_until_it_is_paused),
        WINDOW_TEST(keys_step_restart_and_go_on),
        WINDOW_TEST(arrows_change_the_chosen_parameter),
        WINDOW_TEST(typed_values_reach_the_kernel),
        WINDOW_TEST(b_changes_the_backend_and_keeps_every_spin),
        WINDOW_TEST(d_visits_every_device_and_keeps_every_spin),
        WINDOW_TEST(k_changes_the_kernel_and_keeps_every_spin),
        WINDOW_TEST(digits_start_presets),
        WINDOW_TEST(the_left_button_paints),
        WINDOW_TEST(the_wheel_zooms_and_home_returns),
        WINDOW_TEST(help_covers_the_lattice_until_escape),
        WINDOW_TEST(panel_rows_take_clicks),
        WINDOW_TEST(cuda_shares_the_picture_that_it_would_copy),
        WINDOW_TEST(no_share_copies_the_same_picture),
    };
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
