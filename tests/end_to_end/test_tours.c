// Tours, going from sim to sim, and rewinding, without a window.
#include <glib/gstdio.h>
#include <string.h>

#include "results.h"

#define RUN "-d cpu --headless --json "

static void every_built_in_tour_plays_to_its_end(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) list = kernelscope("", "list tours --json");
    assert_int_equal(json_array_size(json_at(list, "tours")),
                     4 + 8); // test_lessons.c has the rest.
    static const char *const ends[][3] = {{"showcase", "params.shape", "ball"},
                                          {"phase-transitions", "params.view", "staggered"},
                                          {"fast-kernel", "params.kernel", "packed"},
                                          {"threads", "trace.kernel", "multiply_shared"}};
    const bool has_simt = count_devices("", "id", "simt") > 0; // The last tour needs it.
    for (size_t i = 0; i < G_N_ELEMENTS(ends) - !has_simt; i++) {
        g_autoptr(Process) run =
            kernelscope("", "%s " RUN WINDOW " --screenshot end.png", ends[i][0]);
        assert_string_equal(text_at(run, ends[i][1]), ends[i][2]);
        assert_null(strstr(run->err, ", line "));
    }
}

static const char lecture[] = "[stop]\nsim = ising\n[params]\nsize = 36\ntemperature = 3\n"
                              "[stop 2]\nat = 4: set field=0.5\n[params]\ntemperature = 1\n"
                              "[stop 3]\ncommand = set rule=heat-bath\n"
                              "[stop 4]\nsim = pi\nseconds = 1\n";

static void a_stop_without_a_sim_goes_on_from_the_last(G_GNUC_UNUSED void **state) {
    file_write("t.ini", lecture);
    process_free(
        kernelscope("", "t.ini " RUN "-n 12 --at '3:stop next' --at '9:stop next' -o t.npy"));
    g_autofree char *expected =
        lattice_after("-n 12 -s temperature=3 --at '3:set temperature=1' --at '7:set field=0.5' "
                      "--at '9:set rule=heat-bath'");
    assert_lattice("t.npy", expected);
}

static void going_back_sets_up_all_that_the_stop_rests_on(G_GNUC_UNUSED void **state) {
    file_write("t.ini", lecture);
    process_free(
        kernelscope("", "t.ini " RUN "-n 7 --at '1:stop 4' --at '2:stop previous' -o t.npy"));
    g_autofree char *expected = lattice_after("-n 5 -s 'temperature=1 field=0.5 rule=heat-bath'");
    assert_lattice("t.npy", expected);
}

static void a_tour_moves_on_by_itself_unless_told_not_to(G_GNUC_UNUSED void **state) {
    file_write("t.ini", "seconds = 0.5\n[stop]\nsim = ising\n[params]\nsize = 36\nspeed = 1\n"
                        "[stop]\nsim = segments\n");
    g_autoptr(Process) moved = kernelscope("", "t.ini " RUN "-n 33");
    assert_string_equal(text_at(moved, "sim"), "segments");
    assert_in_range(number_at(moved, "step"), 2, 3); // Half a second is thirty frames.
    g_autoptr(Process) held = kernelscope("", "t.ini " RUN "-n 33 --advance off");
    assert_string_equal(text_at(held, "sim"), "ising");
}

static void without_a_window_every_tour_ends(G_GNUC_UNUSED void **state) {
    file_write(
        "t.ini",
        "[stop]\nsim = ising\nat = 5: rewind 2\n[params]\nsize = 36\n"
        "[stop]\nsim = knn\nseconds = 100\n[params]\nunlabelled = 9\n[stop]\nsim = segments\n");
    static const char *const options[] = {"--advance off", "--advance 0", "--at '1:sim pi'",
                                          "-n 40 --at '0:stop 2'"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autoptr(Process) run = kernelscope("", "t.ini " RUN "%s", options[i]);
        assert_string_equal(text_at(run, "sim"), "segments");
    }
}

static const char one_layer[] =
    "[{\"nInputPlane\": 1, \"nOutputPlane\": 1, \"kW\": 3, \"kH\": 3, "
    "\"bias\": [0], \"weight\": [[[[0, 0, 0], [0, 1, 0], [0, 0, 0]]]]}]";

static void no_output_replaces_a_file_that_is_read_later(G_GNUC_UNUSED void **state) {
    assert_int_equal(g_mkdir("talk", 0777), 0);
    file_write("talk/in.csv", "1,0,0,0,0,0,0\n");
    file_write("talk/m.json", one_layer);
    file_write("talk/input.ini", "[stop]\nsim = pi\n[stop]\nsim = nbody\ninput = in.csv ; mine\n");
    file_write("talk/open.ini", "sim = nbody\nat = 1: open in.csv\n");
    file_write("talk/set.ini", "sim = waifu2x\ncommand = set tile=8 model = m.json scale=1\n");
    process_free(kernelscope("", SMALL " " RUN "-n 3 --save state.npz"));
    static const char *const runs[] = {
        "pi --at '100:open state.npz' --save state.npz",
        "talk/input.ini --csv talk/in.csv",
        "talk/open.ini --csv talk/in.csv",
        "talk/set.ini --csv talk/m.json",
        "nbody --at '1:open talk/in.csv' --csv ./talk/in.csv",
        "waifu2x --at '1:set scale=1 model=talk/m.json' --csv talk/m.json",
        "waifu2x -s 'scale=1 model=talk/m.json' -s model=own --csv talk/m.json",
        "pi --at '1:tour talk/open.ini' --csv talk/in.csv",
        "pi --at '1:open talk/input.ini' --csv talk/in.csv",
        "pi --at '1:tour talk/open.ini' --save talk/open.ini"};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autofree char *arguments = g_strconcat(runs[i], " " RUN "-n 2", NULL);
        assert_refused("", &(Mistake){arguments, "would replace the input"}, 1);
    }
}

static void a_commands_files_are_found_from_the_tours_folder(G_GNUC_UNUSED void **state) {
    assert_int_equal(g_mkdir("my talk", 0777), 0);
    file_write("my talk/in.ppm", "P3 1 1 255 10 100 200");
    file_write("my talk/m.json", one_layer);
    file_write("my talk/a b=c.json", one_layer);
    static const struct {
        const char *settings, *model;
    } cases[] = {{"scale=1 model=m.json", "my talk/m.json"},
                 {"model = m.json scale=1", "my talk/m.json"},
                 {"model=a b=c.json", "my talk/a b=c.json"},
                 {"model=own scale=1", "own"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf(
            "sim = waifu2x\ncommand = open in.ppm\ncommand = set %s\n", cases[i].settings);
        file_write("my talk/t.ini", text);
        g_autoptr(Process) run = kernelscope("", "'my talk/t.ini' " RUN "-n 1");
        assert_string_equal(text_at(run, "params.model"), cases[i].model);
    }
}

static void stops_are_added_to_the_end_of_ones_own_tour(G_GNUC_UNUSED void **state) {
    process_free(kernelscope("", SMALL " " RUN "-n 2 --at '0:mark <b>Hot</b> # 1 & \"more\"' "
                                       "--at '1:sim pi' --at '1:set samples=77' --at 1:mark"));
    g_autofree char *text = file_text("tour-1.ini");
    assert_contains(text, "<b>Hot</b> # 1 & \"more\"");
    g_autofree char *edited = g_strconcat("# My notes\n", text, "# The end", NULL);
    file_write("tour-1.ini", edited);
    process_free(kernelscope("", "tour-1.ini " RUN "-n 1 --at '0:set field=1' --at 0:mark"));
    g_autofree char *longer = file_text("tour-1.ini");
    assert_true(g_str_has_prefix(longer, edited));
    g_autoptr(Process) second = kernelscope("", "tour-1.ini " RUN "-n 1 --at '0:stop 2'");
    assert_int_equal(number_at(second, "params.samples"), 77);
    g_autoptr(Process) last = kernelscope("", "tour-1.ini " RUN);
    assert_int_equal(number_at(last, "params.field"), 1);
}

static void a_talk_keeps_its_place_and_its_file(G_GNUC_UNUSED void **state) {
    file_write("t.ini", lecture);
    g_autoptr(Process) own = kernelscope("", "t.ini " RUN "-n 2 --at 0:mark --at '1:stop next'");
    assert_int_equal(number_at(own, "params.temperature"), 1);
    g_autoptr(Process) built_in =
        kernelscope("", "phase-transitions " RUN "-n 2 --at 0:mark --at '1:stop next' --at 1:mark");
    assert_int_equal(number_at(built_in, "params.size"), 512);
    g_autoptr(Process) marked = kernelscope("", "tour-1.ini " RUN);
    assert_int_equal(number_at(marked, "params.size"), 512);
    assert_refused("", &(Mistake){RUN "-n 1 --save t.ini", "is a tour"}, 1);
}

static void a_sim_keeps_its_state_while_others_are_on(G_GNUC_UNUSED void **state) {
    g_autofree char *expected = lattice_after("-n 6");
    g_autoptr(Process) run = kernelscope(
        "", SMALL " " RUN "-n 10 --at '3:sim knn' --at '5:sim previous' --at '6:sim ising' "
                  "--at '9:sim knn' -o out.npy --csv log.csv");
    assert_string_equal(text_at(run, "sim"), "knn");
    assert_int_equal(number_at(run, "step"), 3);
    assert_lattice("out.npy", expected); // Outputs and logs are those of the first sim.
    g_autofree char *log = file_text("log.csv");
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    assert_int_equal(g_strv_length(lines), 8);
}

static void a_sim_comes_back_on_the_device_in_use(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(count_devices("", "backend", "opencl") > 0, "OpenCL");
    g_autofree char *expected = lattice_after("-n 3");
    g_autoptr(Process) run =
        kernelscope("", SMALL " " RUN "-n 4 --at '1:sim pi' --at '1:device opencl' "
                              "--at '2:sim ising' -o out.npy");
    assert_string_equal(text_at(run, "device"), "opencl");
    assert_lattice("out.npy", expected);
}

// The checkpoints hold all of the state, and the same bytes if that is the same.
static void after_a_rewind_every_sim_takes_the_same_steps_again(G_GNUC_UNUSED void **state) {
    const char *python = python_with_numpy();
    SKIP_UNLESS(python, "NumPy");
    static const char *const scenes[] = {"ising -s size=36",
                                         "nbody -s bodies=64",
                                         "histogram",
                                         "tracker",
                                         "snake",
                                         "pi",
                                         "splutter",
                                         "segments",
                                         "matmul -s tile=64",
                                         "knn",
                                         "waifu2x -s 'scale=1 tile=16'"};
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_autoptr(Process) run = kernelscope(
            "",
            "%s " RUN
            "-n 9 --at '6:save first.npz' --at '6:rewind 4' --at '6:forward' --save again.npz",
            scenes[i]);
        assert_int_equal(number_at(run, "step"), 6);
        g_autoptr(Process) same = process_wait(process_start(
            "%s -c \"import numpy; a, b = numpy.load('first.npz'), numpy.load('again.npz'); "
            "assert all(a[name].tobytes() == b[name].tobytes() for name in a)\"",
            python));
        assert_status(same, DONE);
    }
}

static void a_rewind_takes_back_a_change(G_GNUC_UNUSED void **state) {
    g_autofree char *expected = lattice_after("-n 5");
    process_free(kernelscope(
        "", SMALL " " RUN "-n 5 --at '3:set size=8 temperature=9' --at 3:rewind -o out.npy"));
    assert_lattice("out.npy", expected);
}

static void a_rewind_keeps_to_its_memory(G_GNUC_UNUSED void **state) {
    // A state is 128 KiB and a little, so seven fit.
    g_autoptr(Process) run =
        kernelscope("", "-s size=1024 " RUN "-n 20 --rewind 1 --at '20:rewind 99'");
    assert_int_equal(number_at(run, "step"), 14);
    g_autoptr(Process) none =
        kernelscope_try("", "-s size=4096 " RUN "-n 2 --rewind 1 --at 2:rewind");
    assert_status(none, FAILED);
    assert_one_message(none, "two states take|--rewind");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_built_in_tour_plays_to_its_end),
        TEST(a_stop_without_a_sim_goes_on_from_the_last),
        TEST(going_back_sets_up_all_that_the_stop_rests_on),
        TEST(a_tour_moves_on_by_itself_unless_told_not_to),
        TEST(without_a_window_every_tour_ends),
        TEST(no_output_replaces_a_file_that_is_read_later),
        TEST(a_commands_files_are_found_from_the_tours_folder),
        TEST(stops_are_added_to_the_end_of_ones_own_tour),
        TEST(a_talk_keeps_its_place_and_its_file),
        TEST(a_sim_keeps_its_state_while_others_are_on),
        TEST(a_sim_comes_back_on_the_device_in_use),
        TEST(after_a_rewind_every_sim_takes_the_same_steps_again),
        TEST(a_rewind_takes_back_a_change),
        TEST(a_rewind_keeps_to_its_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
