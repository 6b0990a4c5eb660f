// Headless runs of the two video sims: their files, their place in the video, and their refusals.
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "flags.h"

#define HISTOGRAM "histogram flags.ppm --headless "
#define TRACKER "tracker flags.ppm --headless -s box=0,0,4,9 "

// The rows of the flags from `first` up to `end`, under their header.
static void assert_counts(const char *path, int first, int end) {
    g_autoptr(GString) expected = g_string_new("frame,time");
    for (int bin = 0; bin < 110; bin++)
        g_string_append_printf(expected, ",bin%d", bin);
    for (int frame = first; frame < end; frame++) {
        const int red = (frame + 1) * FLAG_HEIGHT, blue = FLAG_WIDTH * FLAG_HEIGHT - red;
        g_string_append_printf(expected, "\n%d,%g", frame, frame / 25.0);
        for (int bin = 0; bin < 110; bin++)
            g_string_append_printf(expected, ",%d",
                                   bin == RED_BIN ? red : blue * (bin == BLUE_BIN));
    }
    g_string_append_c(expected, '\n');
    g_autofree char *rows = file_text(path);
    assert_string_equal(rows, expected->str);
}

static void a_run_counts_each_frame_and_ends_with_the_file(G_GNUC_UNUSED void **state) {
    static const char *const limits[] = {"", "-n 1000"};
    flags_write("flags.ppm", 30);
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autoptr(Process) run = kernelscope("", HISTOGRAM "%s -o out.csv --json", limits[i]);
        assert_counts("out.csv", 0, 30);
        assert_int_equal(number_at(run, "step"), 30);
        assert_true(number_at(run, "timings.decode_ms") > 0);
        assert_true(number_at(run, "timings.upload_ms") > 0);
    }
}

static void a_still_is_one_frame(G_GNUC_UNUSED void **state) {
    flags_write("flags.ppm", 1);
    process_free(kernelscope("", HISTOGRAM "-o out.csv"));
    assert_counts("out.csv", 0, 1);
}

static void a_checkpoint_goes_on_with_the_next_frame(G_GNUC_UNUSED void **state) {
    flags_write("flags.ppm", 12);
    process_free(kernelscope("", HISTOGRAM "-n 5 --save five.npz"));
    process_free(kernelscope("", "five.npz --headless -o out.csv"));
    assert_counts("out.csv", 5, 12);

    assert_int_equal(g_rename("flags.ppm", "moved.ppm"), 0);
    assert_refused("", &(Mistake){"five.npz --headless", "flags.ppm"}, 1);
    process_free(kernelscope("", "five.npz moved.ppm --headless -o moved.csv"));
    assert_counts("moved.csv", 5, 12);
}

static void commands_seek(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *command;
        int frame;
    } cases[] = {{"frame 20", 20},  {"later 0.01", 5},   {"preset wheel", 5},
                 {"restart", 0},    {"frame 999", 29},   {"seek 0.5", 12},
                 {"later 0.4", 14}, {"earlier 0.08", 2}, {"earlier", 0}};
    flags_write("flags.ppm", 30);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Process) run =
            kernelscope("", HISTOGRAM "-n 6 --at '5:%s' --json", cases[i].command);
        assert_int_equal(number_at(run, "observables.frame"), cases[i].frame);
    }
}

static void what_is_no_video_is_refused(G_GNUC_UNUSED void **state) {
    static const char silence[] =
        "RIFF(\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0@\x1F\0\0@\x1F\0\0\1\0\x08\0"
        "data\4\0\0\0\x80\x80\x80\x80";
    static const Mistake mistakes[] = {
        {"histogram missing.mp4 --headless", "missing.mp4|No such file"},
        {"histogram empty.mp4 --headless", "empty.mp4|is empty"},
        {"tracker sound.wav --headless", "sound.wav|sound"},
        {"tracker list.mp4 --headless", "list.mp4|playlist"},
        {"histogram file:///flags.ppm --headless", "URL"},
        {HISTOGRAM "-s box=64,0,5,5", "outside the frame|64x36"},
        {HISTOGRAM "-s box=1,2,3", "box"},
        {HISTOGRAM "-o out.csv --at '3:set hue_bins=5'", "hue_bins is fixed|--output"},
        {HISTOGRAM "-o out.png", ".csv"},
        {TRACKER "-s first_frame=6", "no frame 6|its last is 5"},
    };
    flags_write("flags.ppm", 6);
    file_write("empty.mp4", "");
    file_write("list.mp4", "ffconcat version 1.0\nfile flags.ppm\n");
    assert_true(g_file_set_contents("sound.wav", silence, sizeof silence - 1, NULL));
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void the_tracker_begins_at_its_first_frame_also_in_a_pipe(G_GNUC_UNUSED void **state) {
    flags_write("flags.ppm", 12);
    process_free(kernelscope("", TRACKER "-s first_frame=7 -o file.csv"));
    g_autofree char *rows = file_text("file.csv");
    assert_true(g_str_has_prefix(rows, "frame,time,x,y,width,height,match,lost\n"
                                       "7,0.28,2,4.5,4,9,1,0\n8,0.32,"));
    process_free(kernelscope("sh -c 'cat flags.ppm | \"$@\"' sh",
                             "tracker /dev/stdin --headless -s box=0,0,4,9 -s first_frame=7 "
                             "-o pipe.csv"));
    g_autofree char *piped = file_text("pipe.csv");
    assert_string_equal(piped, rows);
}

static void ctrl_c_ends_the_wait_for_a_first_frame(G_GNUC_UNUSED void **state) {
    flags_write("flags.ppm", 8);
    g_autofree char *frames = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents("flags.ppm", &frames, &size, NULL));
    assert_int_equal(mkfifo("pipe", 0600), 0);
    g_autoptr(Process) run =
        kernelscope_start("", "tracker pipe --headless -d cpu -s first_frame=100000");
    const int writer = open("pipe", O_WRONLY);
    for (int i = 0; i < 50; i++) // Far more than is read ahead, so the wait has begun.
        assert_int_equal(write(writer, frames, size), size);
    assert_int_equal(kill(run->pid, SIGINT), 0);
    assert_status(process_wait(run), 128 + SIGINT);
    close(writer);
}

static void open_takes_a_checkpoint_but_no_pipe(G_GNUC_UNUSED void **state) {
    flags_write("flags.ppm", 3);
    assert_int_equal(mkfifo("pipe", 0600), 0);
    g_autoptr(Process) piped = kernelscope_try("", HISTOGRAM "--at '1:open pipe'");
    assert_one_message(piped, "is a pipe|command line");
    g_autoptr(Process) saved =
        kernelscope("", HISTOGRAM "--json -n 3 --at '1:save one.npz' --at '2:open one.npz'");
    assert_int_equal(number_at(saved, "step"), 2);
}

static void a_box_goes_with_its_frame_and_not_with_a_drag_from_a_chart(G_GNUC_UNUSED void **state) {
    flags_write("flags.ppm", 12);
    g_autoptr(Process) dragged = kernelscope(
        "", TRACKER "-n 2 --at '1:press 200 850 20' --at '1:drag 600 300' --at 1:release --json");
    assert_string_equal(text_at(dragged, "params.box"), "0,0,4,9");
    g_autoptr(Process) dropped =
        kernelscope("", TRACKER "-s first_frame=7 -n 2 --at '1:default box' --json");
    assert_int_equal(number_at(dropped, "params.first_frame"), 0);
}

static Picture *picture_after(const char *arguments) {
    process_free(kernelscope("", HISTOGRAM "-n 10 " WINDOW " %s --screenshot shot.png", arguments));
    return picture_read("shot.png");
}

static bool is_grey(uint32_t colour) {
    return colour == (colour & 0xFF) * 0x010101;
}

static void the_views_show_the_frame_or_its_bins(G_GNUC_UNUSED void **state) {
    flags_write("flags.ppm", 12);
    g_autofree Picture *bars = picture_after("");
    assert_int_equal(stage_colour(bars, 9, 20), 0xFF0000);
    assert_int_equal(stage_colour(bars, 10, 20), 0x0000FF);

    // Each bin has the colour of its middle: hues of 18 and 234 degrees, 95% saturated.
    g_autofree Picture *repainted = picture_after("-s view=repaint");
    assert_int_equal(stage_colour(repainted, 9, 20), 0xF5520C);
    assert_int_equal(stage_colour(repainted, 10, 20), 0x0C24F5);

    // The red bin is the tenth bar.
    g_autofree Picture *lit = picture_after("--at '10:point 0.14 0.8'");
    assert_int_equal(stage_colour(lit, 9, 20), 0xF5520C);
    assert_true(is_grey(stage_colour(lit, 10, 20)));
}

// The pointer goes to where each draws the blue bin.
static void the_wheel_and_the_scroll_draw_a_bin_where_they_light_it(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *view;
        int x, y;
    } cases[] = {{"wheel", 81, 285}, {"scroll", 344, 217}};
    const int red_x = 85, blue_x = 250, row = 90; // In the smaller frame.
    flags_write("flags.ppm", 12);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *view = g_strconcat("-s view=", cases[i].view, NULL);
        g_autofree Picture *plain = picture_after(view);
        const uint32_t drawn = plain->pixels[cases[i].y * plain->width + cases[i].x];
        assert_true((drawn & 0xFF) > 0x80 && drawn >> 16 < 0x40);

        g_autofree char *pointing =
            g_strdup_printf("%s --at '10:point %g %g'", view, (cases[i].x + 0.5) / VIEW_SIDE,
                            (cases[i].y + 0.5) / VIEW_SIDE);
        g_autofree Picture *lit = picture_after(pointing);
        assert_int_equal(lit->pixels[row * lit->width + blue_x], 0x0C24F5);
        assert_true(is_grey(lit->pixels[row * lit->width + red_x]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_run_counts_each_frame_and_ends_with_the_file),
        TEST(a_still_is_one_frame),
        TEST(a_checkpoint_goes_on_with_the_next_frame),
        TEST(commands_seek),
        TEST(what_is_no_video_is_refused),
        TEST(the_tracker_begins_at_its_first_frame_also_in_a_pipe),
        TEST(ctrl_c_ends_the_wait_for_a_first_frame),
        TEST(open_takes_a_checkpoint_but_no_pipe),
        TEST(a_box_goes_with_its_frame_and_not_with_a_drag_from_a_chart),
        TEST(the_views_show_the_frame_or_its_bins),
        TEST(the_wheel_and_the_scroll_draw_a_bin_where_they_light_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
