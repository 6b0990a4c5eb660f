// The video sims in the real window: stepping, seeking, looping, and the mouse.
#include "desktop.h"
#include "flags.h"

enum { FRAMES = 60 };

// Dimmed or not.
static bool is_red(uint32_t colour) {
    return colour > 0x400000 && (colour & 0xFFFF) == 0;
}

static bool shows_frame(const Picture *picture, const void *wanted) {
    const int frame = *(const int *)wanted;
    return is_red(stage_colour(picture, frame, 1)) && !is_red(stage_colour(picture, frame + 1, 1));
}

static void await_frame(Desktop *desktop, int frame) {
    await(desktop, shows_frame, &frame, "the frame");
}

static void open_flags(Desktop *desktop, const char *arguments) {
    flags_write("flags.ppm", FRAMES);
    window_start(desktop, "", arguments);
    await_frame(desktop, 0);
    xdotool(desktop, "key Escape");
}

static void keys_step_and_skip(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    open_flags(desktop, "histogram flags.ppm --paused");
    xdotool(desktop, "key n");
    await_frame(desktop, 1);
    xdotool(desktop, "key ctrl+shift+Right");
    await_frame(desktop, 51);
    xdotool(desktop, "key ctrl+n");
    await_frame(desktop, 50);
    xdotool(desktop, "key ctrl+shift+Left");
    await_frame(desktop, 0);
    assert_int_equal(number_at(window_quit(desktop), "observables.frame"), 0);
}

static void the_timeline_seeks(void **state) {
    enum { TIMELINE_Y = 70 };
    Desktop *desktop = desktop_or_skip(state);
    SKIP_UNLESS(has_program("ffmpeg"), "ffmpeg");
    flags_write("flags.ppm", FRAMES);
    g_autoptr(Process) maker = process_start("ffmpeg -nostdin -i flags.ppm -c:v png flags.mkv");
    assert_status(process_wait(maker), DONE);
    open_flags(desktop, "histogram flags.mkv --paused");
    point_at(desktop, panel.x + panel.width / 2, TIMELINE_Y);
    xdotool(desktop, "mousedown 1");
    await_frame(desktop, FRAMES / 2);
    point_at(desktop, WINDOW_WIDTH - 1, TIMELINE_Y);
    xdotool(desktop, "mouseup 1");
    await_frame(desktop, FRAMES - 1);
    window_quit(desktop);
}

static void the_video_loops(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    flags_write("flags.ppm", 8);
    window_start(desktop, "", "histogram flags.ppm --at 22:pause --at '22:save paused.npz'");
    await(desktop, has_saved, "paused.npz", "the third round");
    await_frame(desktop, 5);
    assert_int_equal(number_at(window_quit(desktop), "step"), 22);
}

static void point_at_pixel(const Desktop *desktop, int x, int y) {
    point_at(desktop, stage.x + x * stage.width / FLAG_WIDTH,
             stage.y + y * stage.height / FLAG_HEIGHT);
}

static void drag_a_box(const Desktop *desktop) {
    point_at_pixel(desktop, 40, 30);
    xdotool(desktop, "mousedown 1");
    point_at_pixel(desktop, 16, 10);
    xdotool(desktop, "mouseup 1");
}

static bool is_dimmed(const Picture *picture, const void *wanted) {
    return (stage_colour(picture, 55, 5) != 0x0000FF) == *(const bool *)wanted;
}

static void a_dragged_box_restricts_the_histogram(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    open_flags(desktop, "histogram flags.ppm --paused -s box=50,0,14,9");
    point_at_pixel(desktop, 30, 20);
    drag_a_box(desktop);
    await(desktop, is_dimmed, &(bool){true}, "the frame dimmed round the box");
    xdotool(desktop, "click 1");
    await(desktop, is_dimmed, &(bool){false}, "the whole frame");
    drag_a_box(desktop);
    await(desktop, is_dimmed, &(bool){true}, "the box again");
    const Process *run = window_quit(desktop);
    assert_string_equal(text_at(run, "params.box"), "16,10,24,20");
    assert_int_equal(number_at(run, "observables.pixels"), 24 * 20);
}

static void pointing_at_a_bar_lights_its_pixels(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    open_flags(desktop, "histogram flags.ppm --paused");
    point_at(desktop, 50, 290);
    await(desktop, is_dimmed, &(bool){true}, "the blue pixels in shadow");
    point_at_pixel(desktop, 30, 20);
    await(desktop, is_dimmed, &(bool){false}, "the plain frame");
    window_quit(desktop);
}

static void a_dragged_box_is_the_trackers_target_from_that_frame(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    open_flags(desktop, "tracker flags.ppm --paused -s box=40,20,8,8 -s noise_y=0");
    xdotool(desktop, "key ctrl+shift+Right");
    await_frame(desktop, 50);
    drag_a_box(desktop);
    const Process *run = window_quit(desktop);
    assert_string_equal(text_at(run, "params.box"), "16,10,24,20");
    assert_int_equal(number_at(run, "params.first_frame"), 50);
    assert_int_equal(number_at(run, "observables.x"), 28);
}

static void a_file_that_does_not_open_leaves_the_old_one(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    flags_write("short.ppm", 4);
    open_flags(desktop, "histogram flags.ppm --paused");
    xdotool(desktop, "key F2 type 'open missing.mp4'");
    xdotool(desktop, "key Return");
    await_messages(desktop, "missing.mp4", 1);
    xdotool(desktop, "key ctrl+shift+Right");
    await_frame(desktop, 50);
    xdotool(desktop, "key F2 type 'open short.ppm'");
    xdotool(desktop, "key Return");
    await_frame(desktop, 0);
    xdotool(desktop, "key ctrl+shift+Right");
    await_frame(desktop, 3);
    window_quit(desktop);
}

static void the_bins_are_fixed_while_rows_are_written(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    open_flags(desktop, "histogram flags.ppm --paused -o out.csv");
    xdotool(desktop, "key Down Right");
    await_messages(desktop, "hue_bins is fixed", 1);
    assert_int_equal(number_at(window_quit(desktop), "params.hue_bins"), 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(keys_step_and_skip),
        WINDOW_TEST(the_timeline_seeks),
        WINDOW_TEST(the_video_loops),
        WINDOW_TEST(a_dragged_box_restricts_the_histogram),
        WINDOW_TEST(pointing_at_a_bar_lights_its_pixels),
        WINDOW_TEST(a_dragged_box_is_the_trackers_target_from_that_frame),
        WINDOW_TEST(a_file_that_does_not_open_leaves_the_old_one),
        WINDOW_TEST(the_bins_are_fixed_while_rows_are_written),
    };
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
