// A presenter's keys at the real window.
#include <string.h>

#include "desktop.h"

static void tab_and_the_gallery_lead_away_and_back(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    window_open(desktop, "", "-d cpu --paused");
    xdotool(desktop, "key n n n");
    await_lattice_after(desktop, "-n 3");
    xdotool(desktop, "key g Down Left Return");
    xdotool(desktop, "key ctrl+s");
    await(desktop, has_saved, "pi-1.ini", "the scene of pi");
    xdotool(desktop, "key Tab shift+Tab shift+Tab shift+Tab shift+Tab shift+Tab shift+Tab");
    await_lattice_after(desktop, "-n 3");
    assert_int_equal(number_at(window_quit(desktop), "step"), 3);
}

static void z_goes_back_and_the_way_forward_is_the_same(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    window_open(desktop, "", "-d cpu --paused");
    xdotool(desktop, "key n n n n");
    await_lattice_after(desktop, "-n 4");
    xdotool(desktop, "key z z z");
    await_lattice_after(desktop, "-n 1");
    xdotool(desktop, "key shift+z");
    await_lattice_after(desktop, "-n 2");
    xdotool(desktop, "key n n n");
    await_lattice_after(desktop, "-n 5");
    xdotool(desktop, "key r");
    await_lattice_after(desktop, "-n 0");
    xdotool(desktop, "key z");
    await_lattice_after(desktop, "-n 5");
    window_quit(desktop);
}

static void a_remote_walks_through_a_tour_that_ctrl_t_made(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    window_open(desktop, "", "-d cpu -s temperature=1");
    xdotool(desktop, "key ctrl+t Right ctrl+t Right ctrl+t");
    window_quit(desktop);
    window_start(desktop, "", "tour-1.ini -d cpu");
    xdotool(desktop, "key Next Next Next Prior ctrl+s");
    await(desktop, has_saved, "ising-1.ini", "the scene");
    assert_float_equal(number_at(window_quit(desktop), "params.temperature"), 1.02, 1e-6);
}

static void a_stop_that_is_marked_in_a_pause_keeps_the_moment(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    window_open(desktop, "", "-d cpu --paused");
    xdotool(desktop, "key n n n");
    await_lattice_after(desktop, "-n 3");
    xdotool(desktop, "key ctrl+t");
    window_quit(desktop);
    g_autoptr(Process) again = kernelscope("", "tour-1.ini -d cpu --headless -n 0 --json");
    assert_int_equal(number_at(again, "step"), 3);
}

static void a_save_in_a_slow_step_is_of_the_sim_that_it_was_meant_for(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    window_start(desktop, "", "-d cpu -s 'size=2048 kernel=plain'");
    xdotool(desktop, "key ctrl+s Tab");
    await(desktop, has_saved, "ising-1.ini", "the scene");
    assert_string_equal(text_at(window_quit(desktop), "sim"), "nbody");
}

static void states_from_before_an_edit_are_not_gone_to(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    SKIP_UNLESS(count_devices("", "driver", POCL) > 0, "PoCL");
    process_free(kernelscope("", "edit sketches ."));
    window_start(desktop, "", "heat.cl -d opencl --paused");
    xdotool(desktop, "key n n n ctrl+s");
    await(desktop, has_saved, "heat-1.ini", "the scene");
    xdotool(desktop, "key z z");
    g_autofree char *other = file_text("life.cl");
    file_write("heat.cl", other);
    await_messages(desktop, "Reloaded", 1);
    xdotool(desktop, "key shift+z");
    await_messages(desktop, "the latest state", 1);
    window_quit(desktop);
}

static void the_first_stop_has_its_time(void **state) {
    desktop_or_skip(state);
    file_write(
        "t.ini",
        "seconds = 300\n[stop]\nsim = ising\nat = 40: quit\n[stop]\nsim = pi\ncommand = quit\n");
    g_autoptr(Process) run =
        kernelscope("env SDL_VIDEODRIVER=x11", "t.ini -d cpu --json " SMALL " " WINDOW);
    assert_string_equal(text_at(run, "sim"), "ising");
}

static bool has_gone_round(G_GNUC_UNUSED const Picture *picture, const void *desktop) {
    return process_count_messages(window_process(desktop), "no other") > 1;
}

static void an_open_days_tour_goes_round(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    file_write("t.ini", "[stop]\nsim = ising\n[params]\nsize = 36\n[stop]\ncommand = backend\n");
    window_start(desktop,
                 "OCL_ICD_VENDORS=. CUDA_VISIBLE_DEVICES=", "t.ini -d cpu --advance 0.1 --paused");
    await(desktop, has_gone_round, desktop, "the last stop, twice");
    window_quit(desktop);
}

static void m_records_through_a_resize(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    SKIP_UNLESS(has_program("ffprobe"), "ffprobe");
    window_open(desktop, "", "-d cpu --paused");
    await_lattice_after(desktop, "-n 0");
    g_autofree char *keys =
        g_strdup_printf("key m sleep 0.5 windowsize %lu 700 300 sleep 0.3 windowsize %lu 799 1 "
                        "sleep 0.3 windowsize %lu 1 599 sleep 0.3 key m shift+m",
                        window_id(desktop), window_id(desktop), window_id(desktop));
    xdotool(desktop, keys);
    assert_string_equal(window_quit(desktop)->err, "");
    g_autoptr(Process) mp4 = process_wait(
        process_start("ffprobe -v error -count_frames -of json -show_streams ising-1.mp4"));
    assert_string_equal(mp4->err, "");
    assert_int_equal(number_at(mp4, "streams.0.width"), WINDOW_WIDTH);
    g_autoptr(Process) gif =
        process_wait(process_start("ffprobe -v error -of json -show_streams ising-1.gif"));
    assert_string_equal(text_at(gif, "streams.0.codec_name"), "gif");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(tab_and_the_gallery_lead_away_and_back),
        WINDOW_TEST(z_goes_back_and_the_way_forward_is_the_same),
        WINDOW_TEST(a_remote_walks_through_a_tour_that_ctrl_t_made),
        WINDOW_TEST(a_stop_that_is_marked_in_a_pause_keeps_the_moment),
        WINDOW_TEST(a_save_in_a_slow_step_is_of_the_sim_that_it_was_meant_for),
        WINDOW_TEST(states_from_before_an_edit_are_not_gone_to),
        WINDOW_TEST(the_first_stop_has_its_time),
        WINDOW_TEST(an_open_days_tour_goes_round),
        WINDOW_TEST(m_records_through_a_resize),
    };
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
