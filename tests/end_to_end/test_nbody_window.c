// The N-body sim in the real window: the mouse in a 3D view, blow-ups, and steps that take minutes.
#include "bodies.h"
#include "desktop.h"

#define BINARY "nbody -s shape=binary"

enum { MIDDLE = VIEW_SIDE / 2 };
static const Box view = {0, 0, VIEW_SIDE, VIEW_SIDE};

static bool shows_stars(const Picture *picture, const void *wanted) {
    const Stars *stars = wanted;
    return stars_are_at(stars_in(picture, view), stars->spots[0], stars->spots[1]);
}

static void await_stars(Desktop *desktop, Spot one, Spot other, const char *what) {
    await(desktop, shows_stars, &(Stars){{one, other}}, what);
}

static void await_level_stars(Desktop *desktop, double left, double right, const char *what) {
    await_stars(desktop, (Spot){MIDDLE + left, MIDDLE}, (Spot){MIDDLE + right, MIDDLE}, what);
}

// Returns the stars' distance from the middle, in pixels.
static double open_binary(Desktop *desktop) {
    process_free(kernelscope("", BINARY " --headless -n 0 " WINDOW " --screenshot first.png"));
    g_autofree Picture *first = picture_read("first.png");
    const double radius = stars_in(first, view).spots[1].x - MIDDLE;
    assert_true(radius > 20);
    window_start(desktop, "", BINARY " --paused");
    await_level_stars(desktop, -radius, radius, "the binary");
    xdotool(desktop, "key Escape");
    return radius;
}

static void dragging_orbits_and_the_wheel_zooms(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    const double radius = open_binary(desktop);
    const int from = MIDDLE - (int)radius; // On a star, which one click must not follow.
    point_at(desktop, from, MIDDLE);
    xdotool(desktop, "mousedown 1");
    point_at(desktop, from + VIEW_SIDE / 4, MIDDLE); // The view's height is half a turn.
    xdotool(desktop, "mouseup 1");
    const double reach = radius / G_SQRT2;
    await_stars(desktop, (Spot){MIDDLE - reach, MIDDLE + reach},
                (Spot){MIDDLE + reach, MIDDLE - reach}, "the stars turned by 45 degrees");

    xdotool(desktop, "key Home");
    await_level_stars(desktop, -radius, radius, "the first view");
    const double notch = 1.3;
    xdotool(desktop, "click 5");
    await_level_stars(desktop, -radius / notch, radius / notch, "the stars from further away");
    assert_int_equal(number_at(window_quit(desktop), "params.follow"), 0);
}

static void double_click(const Desktop *desktop, double x, double y) {
    point_at(desktop, (int)x, (int)y);
    xdotool(desktop, "click --repeat 2 --delay 1 1");
}

static void a_double_click_follows_a_star_or_stops(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    const double radius = open_binary(desktop);
    double_click(desktop, MIDDLE - radius, MIDDLE);
    await_level_stars(desktop, 0, 2 * radius, "the left star in the middle");
    double_click(desktop, MIDDLE, MIDDLE - radius);
    await_level_stars(desktop, -radius, radius, "the centre of mass in the middle");
    double_click(desktop, MIDDLE + radius, MIDDLE);
    await_level_stars(desktop, -2 * radius, 0, "the right star in the middle");
    assert_int_equal(number_at(window_quit(desktop), "params.follow"), 2);
}

#define COLLISION "nbody in.csv -s softening=0 -s dt=0.01 -s speed=32"

static void a_blow_up_pauses_and_r_runs_again(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    file_write("in.csv", HEAD_ON);
    g_autoptr(Process) headless = kernelscope_try("", COLLISION " --headless --json");
    assert_status(headless, FAILED);
    const int step = (int)number_at(headless, "step");
    g_autofree char *message = g_strdup_printf("blew up at step %d:", step);

    window_start(desktop, "", COLLISION);
    await_messages(desktop, message, 1);
    xdotool(desktop, "key r");
    await_messages(desktop, message, 2);
    for (int i = 0; i < 3; i++) // More frames go by, and still no step is taken.
        press_and_await_panel(desktop, "Down");
    const Process *run = window_quit(desktop);
    assert_int_equal(number_at(run, "step"), step);
    assert_int_equal(number_at(run, "timings.steps"), 2 * step);
}

static void the_remedy_gets_a_blown_up_run_going(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    file_write("in.csv", COINCIDENT);
    window_start(desktop, "", "nbody in.csv -s softening=0 -s dt=0.01 --at '5:save five.npz'");
    await_messages(desktop, "raise softening", 1);
    xdotool(desktop, "key F2 type 'set softening=0.3'");
    xdotool(desktop, "key Return r");
    await(desktop, has_saved, "five.npz", "the fifth step");
    assert_int_equal(process_count_messages(window_quit(desktop), "blew up"), 1);
}

// Tells the themes apart by the panel's margin.
static bool panel_is_light(const Picture *picture, const void *wanted) {
    enum { GREY = 3 * 128 };
    return has_light(picture, panel) &&
           (light_at(picture, (Spot){VIEW_SIDE + 2, 2}) > GREY) == *(const bool *)wanted;
}

// The slowest way to take a step: minutes of work, even for many cores.
static void the_window_answers_during_a_very_long_step(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    window_start(desktop, "",
                 "nbody -d cpu -s shape=box -s velocities=rest -s bodies=200000 -s kernel=plain "
                 "-s precision=fp64 -s law=exponential -s integrator=rk4");
    await(desktop, panel_is_light, &(bool){false}, "the dark panel");
    xdotool(desktop, "key v l");
    await(desktop, panel_is_light, &(bool){true}, "the light panel");
    const Process *run = window_quit(desktop);
    assert_string_equal(text_at(run, "params.view"), "velocities");
    assert_int_equal(number_at(run, "step"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(dragging_orbits_and_the_wheel_zooms),
        WINDOW_TEST(a_double_click_follows_a_star_or_stops),
        WINDOW_TEST(a_blow_up_pauses_and_r_runs_again),
        WINDOW_TEST(the_remedy_gets_a_blown_up_run_going),
        WINDOW_TEST(the_window_answers_during_a_very_long_step),
    };
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
