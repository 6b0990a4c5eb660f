// Recordings, screenshots and exported plots, read back with FFmpeg's own programs.
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>

#include "results.h"

#define RUN "-d cpu --headless " WINDOW " "

static void skip_without_ffmpeg(void) {
    SKIP_UNLESS(has_program("ffmpeg") && has_program("ffprobe"), "ffmpeg and ffprobe");
}

// Asserts that they are evenly spaced, at that rate.
static size_t count_frames(const char *path, double rate) {
    g_autoptr(Process) probe = process_wait(
        process_start("ffprobe -v quiet -of json -show_entries frame=pts_time 'file:%s'", path));
    assert_status(probe, DONE);
    const json_t *frames = json_at(probe, "frames");
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *time = json_object_get(json_array_get(frames, i), "pts_time");
        assert_float_equal(g_ascii_strtod(json_string_value(time), NULL), (double)i / rate, 1e-4);
    }
    return json_array_size(frames);
}

static Picture *frame_of(const char *path, int number) {
    g_autoptr(Process) run =
        process_wait(process_start("ffmpeg -v error -y -i 'file:%s' -vf 'select=eq(n\\,%d)' "
                                   "-frames:v 1 -pix_fmt rgb24 frame.png",
                                   path, number));
    assert_status(run, DONE);
    return picture_read("frame.png");
}

// The colours are not exact, as a screenshot's are.
static char *lattice_in(const Picture *frame) {
    GString *lattice = g_string_new(NULL);
    for (int y = SPIN_PIXELS / 2; y < VIEW_SIDE; y += SPIN_PIXELS)
        for (int x = SPIN_PIXELS / 2; x < VIEW_SIDE; x += SPIN_PIXELS)
            g_string_append_c(lattice, frame->pixels[y * frame->width + x] >> 16 > 128 ? UP : DOWN);
    return g_string_free(lattice, FALSE);
}

static void each_frame_shows_the_step_that_is_due(G_GNUC_UNUSED void **state) {
    skip_without_ffmpeg();
    static const struct {
        const char *path, *options;
        int rate, steps_a_frame;
    } recordings[] = {{"12:30.mp4", "-s speed=2", 30, 4}, {"a.gif", "-s speed=2 --fps 20", 20, 6}};
    for (size_t i = 0; i < G_N_ELEMENTS(recordings); i++) {
        process_free(kernelscope("", SMALL " " RUN "-n 24 %s --record %s", recordings[i].options,
                                 recordings[i].path));
        assert_int_equal(count_frames(recordings[i].path, recordings[i].rate),
                         1 + 24 / recordings[i].steps_a_frame);
        for (int number = 0; number < 4; number += 3) {
            g_autofree char *steps = g_strdup_printf("-n %d", number * recordings[i].steps_a_frame);
            g_autofree char *expected = lattice_after(steps);
            g_autofree Picture *frame = frame_of(recordings[i].path, number);
            g_autofree char *seen = lattice_in(frame);
            assert_string_equal(seen, expected);
        }
    }
}

static void slow_steps_slow_motion_and_videos_keep_the_rate(G_GNUC_UNUSED void **state) {
    skip_without_ffmpeg();
    process_free(kernelscope("", RUN "-s 'size=1024 kernel=plain speed=1' -n 8 --record slow.mp4"));
    assert_int_equal(count_frames("slow.mp4", 30), 5);
    process_free(
        kernelscope("", "snake " RUN "-n 4 -s speed=1 --at '1:press 10 10 1' --record held.mp4"));
    assert_int_equal(count_frames("held.mp4", 30), 3);
    process_free(kernelscope("", "pi " RUN "-s speed=0.125 -n 3 --record motion.mp4"));
    assert_int_equal(count_frames("motion.mp4", 30), 13);
    process_free(kernelscope("", "histogram motion.mp4 " RUN "--fps 60 --record video.mp4"));
    assert_in_range(count_frames("video.mp4", 60), 24, 26);
}

static void a_tour_is_recorded_in_its_own_time(G_GNUC_UNUSED void **state) {
    skip_without_ffmpeg();
    file_write("t.ini",
               "[stop]\nsim = ising\nseconds = 0.5\n[params]\nsize = 36\n"
               "[stop]\nsim = waifu2x\nseconds = 1\n[params]\nscale = 1\nspeed = 0.015625\n");
    process_free(kernelscope("", "t.ini " RUN "--fps 10 --record t.mp4"));
    assert_in_range(count_frames("t.mp4", 10), 15, 17);
}

static void the_panel_can_be_left_out_at_any_size(G_GNUC_UNUSED void **state) {
    skip_without_ffmpeg();
    process_free(kernelscope("", SMALL
                             " -d cpu --headless --window 529x361 -s 'start=up temperature=0' -n 0 "
                             "--no-panel --record a.mp4"));
    g_autofree Picture *frame = frame_of("a.mp4", 0);
    assert_int_equal(frame->width, 528);
    const uint32_t gold = frame->pixels[180 * 528 + 420]; // Where the panel would be.
    assert_in_range(gold >> 16, 240, 255);
    assert_in_range(gold & 0xFF, 70, 120);
}

static void a_recording_that_is_cut_off_still_plays(G_GNUC_UNUSED void **state) {
    skip_without_ffmpeg();
    static const char *const paths[] = {"cut.mp4", "cut.gif"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *arguments =
            g_strconcat(RUN "-s size=256 --fps 25 --record ", paths[i], NULL);
        g_autoptr(Process) run = kernelscope_start("", arguments);
        GStatBuf status;
        for (const gint64 deadline = generous_deadline();
             g_stat(paths[i], &status) != 0 || status.st_size < 500000;)
            assert_true(keep_waiting(deadline));
        kill(run->pid, SIGKILL);
        process_wait(run);
        assert_true(count_frames(paths[i], 25) >= 2);
    }
}

static void a_full_disk_ends_the_recording_with_a_message(G_GNUC_UNUSED void **state) {
    skip_without_ffmpeg();
    g_autoptr(Process) run =
        kernelscope_try("prlimit --fsize=2000000", RUN "-s size=256 --record a.mp4");
    assert_status(run, FAILED);
    assert_one_message(run, "could not record 'a.mp4'");
    assert_true(count_frames("a.mp4", 30) >= 1);
}

static void no_picture_takes_the_place_of_an_earlier_one(G_GNUC_UNUSED void **state) {
    static const char *const names[] = {"a.png", "a.gif", "ising-1.png", "ising-1.mp4"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        file_write(names[i], names[i]);
    g_autoptr(Process) run =
        kernelscope("", SMALL " " RUN "-n 2 --screenshot a.png --record a.gif --at 1:screenshot "
                              "--at '1:record off' --at 1:record");
    assert_string_equal(run->err, "");
    static const char *const now[] = {"a-1.png", "a-1.gif", "ising-1.png", "ising-1.mp4"};
    static const char *const made[] = {"a.png", "a.gif", "ising-2.png", "ising-2.mp4"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *kept = file_text(now[i]);
        assert_string_equal(kept, names[i]);
        assert_true(g_file_test(made[i], G_FILE_TEST_EXISTS));
    }
}

static void plots_are_exported_together_or_one_by_one(G_GNUC_UNUSED void **state) {
    process_free(kernelscope(
        "", SMALL " " RUN "-n 40 --at 40:export --at '40:export 2 second.svg' --plot all.pdf"));
    g_autofree char *all = file_text("ising-1.svg");
    g_autofree char *second = file_text("second.svg");
    g_autofree char *pdf = file_text("all.pdf");
    assert_contains(second, "</svg>");
    assert_true(strlen(all) > strlen(second));
    assert_true(g_str_has_prefix(pdf, "%PDF"));
    static const Mistake mistakes[] = {{"--headless --record a.avi", ".mp4 or .gif"},
                                       {"--headless --record nowhere/a.mp4", "cannot write"},
                                       {"--headless --record a.mp4 --fps 0", "--fps"},
                                       {"--headless --plot a.txt", ".svg"},
                                       {"--headless --at '1:export 1 a.txt'", ".svg"}};
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_frame_shows_the_step_that_is_due),
        TEST(slow_steps_slow_motion_and_videos_keep_the_rate),
        TEST(a_tour_is_recorded_in_its_own_time),
        TEST(the_panel_can_be_left_out_at_any_size),
        TEST(a_recording_that_is_cut_off_still_plays),
        TEST(a_full_disk_ends_the_recording_with_a_message),
        TEST(no_picture_takes_the_place_of_an_earlier_one),
        TEST(plots_are_exported_together_or_one_by_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
