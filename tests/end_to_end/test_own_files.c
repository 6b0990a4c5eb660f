// The user's files: no output replaces an input, and an update in place keeps what they wrote.
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "results.h"
#include "sketches.h"

#define RUN "-d cpu --headless"

static const char bodies[] = "# Two stars\r\nname;mass;x;y;z;vx;vy;vz;note\r\n"
                             "\"A; the first\";1;-0,5;0;0;0;-0,7;0;bright\r\n"
                             "# And its partner\r\n"
                             "B;1;0,5;0;0;0;0,7;0;\r\n";

static void assert_file_holds(const char *path, const char *expected) {
    g_autofree char *text = file_text(path);
    assert_string_equal(text, expected);
}

static void no_output_of_any_command_replaces_an_input(G_GNUC_UNUSED void **state) {
    process_free(
        kernelscope("", "matmul " RUN " -s 'm=3 n=3 k=3' -n 0 --dump a=a.npy --dump b=b.npy"));
    process_free(kernelscope("", "ising " RUN " " SMALL " -n 1 -o in.png --save in.npz"));
    file_write("b-0.01.csv", bodies);
    assert_int_equal(symlink("a.npy", "link.npy"), 0);
    static const char *const commands[] = {
        "matmul --headless --load a=a.npy --load b=b.npy --dump c=a.npy",
        "matmul --headless --load a=a.npy --load b=b.npy -o ./link.npy",
        "matmul --headless --load a=a.npy --load b=a.npy --dump a=a.npy",
        "snake in.png --headless --at '1:screenshot in.png'",
        "snake in.png --headless --at \"1:export 1 'in.png'\"",
        "ising --headless --at '5:open in.npz' --save in.npz",
        "sweep nbody b-0.01.csv --over dt=0.01,0.02 -o b.csv",
        "sweep nbody b-0.01.csv --over dt=0.01,0.02 --csv b-0.01.csv",
        "sweep snake in.png --over noise=0,0.1 --plot in.png",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(Process) run = kernelscope_try("", "%s -d cpu -n 2", commands[i]);
        assert_status(run, REFUSED);
        assert_one_message(run, "would replace the input");
    }
    assert_file_holds("b-0.01.csv", bodies);
    process_free(kernelscope("", "matmul " RUN " --load a=a.npy -n 1 --dump a=link.npy"));
}

static void a_sketch_and_its_includes_are_inputs_too(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("value.h", "#define VALUE 1\n");
    file_write("own.cl", "//: result int one\n//: step run\n#include \"value.h\"\n"
                         "kernel void run(global int *one) { *one = VALUE; }\n");
    assert_refused("", &(Mistake){"own.cl -n 1 --csv value.h", "would replace the input"}, 1);
}

static void bodies_are_updated_in_place_with_all_else_kept(G_GNUC_UNUSED void **state) {
    file_write("stars.csv", bodies);
    process_free(kernelscope("", "nbody stars.csv " RUN " -n 0 -o stars.csv"));
    assert_file_holds("stars.csv", "# Two stars\r\nname;mass;x;y;z;vx;vy;vz;note\r\n"
                                   "\"A; the first\";1;-0,5;0;0;0;-0,7;0;bright\r\n"
                                   "# And its partner\r\n"
                                   "B;1;0,5;0;0;0;0,7;0;\r\n");
    process_free(kernelscope("", "nbody stars.csv " RUN " -n 9 -o plain.csv -o stars.csv"));
    process_free(kernelscope("", "nbody stars.csv " RUN " -n 0 -o again.csv"));
    g_autofree char *plain = file_text("plain.csv");
    g_autofree char *updated = file_text("stars.csv");
    assert_file_holds("again.csv", plain);
    assert_contains(updated, ";bright\r\n# And its partner\r\nB;1;");
    assert_null(strstr(updated, "-0,5;"));

    static const char *const tables[] = {
        "id;mass;x;y;z;vx;vy;vz\n\"007\";1;0;0;0;0;0;0\n\" two\r\nlines\";1;9;0;0;0;0;0",
        "1  0\t0 0 0 0 0\n1  9\t0 0 0 0 0\n",
        "mass, x, y, z, vx, vy, vz\n\"1\", 0, 0, 0, 0, 0, 0,\n1, 9, 0, 0, 0, 0, 0,\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        file_write("odd.csv", tables[i]);
        process_free(kernelscope("", "nbody odd.csv " RUN " -n 0 -o odd.csv"));
        assert_file_holds("odd.csv", tables[i]);
        process_free(kernelscope("", "nbody odd.csv " RUN " -n 1 -o odd.csv"));
        g_autofree char *moved = file_text("odd.csv");
        assert_true((strchr(moved, '.') == NULL) == (i == 0)); // Semicolons go with decimal commas.
    }
}

static void an_array_is_updated_only_if_loading_it_lost_nothing(G_GNUC_UNUSED void **state) {
    static const char script[] =
        "import numpy\n"
        "numpy.save('tenths.npy', numpy.full((2, 2), 0.1))\n"
        "numpy.save('counts.npy', numpy.full((2, 2), 2**24 + 1))\n"
        "numpy.save('masses.npy', numpy.full(3, 2**53 + 1))\n"
        "numpy.save('mask.npy', numpy.full((2, 64, 32), 255, 'uint8'))\n"
        "numpy.save('exact.npy', numpy.array([[0.5, -3], [numpy.nan, numpy.inf]]))\n"
        "numpy.save('whole.npy', numpy.full((2, 2), -2**24))\n"
        "numpy.save('bits.npy', numpy.ones((2, 64, 32), bool))\n";
    const char *python = python_with_numpy();
    SKIP_UNLESS(python, "NumPy");
    g_autoptr(Process) saved = process_wait(process_start("%s -c \"%s\"", python, script));
    assert_status(saved, DONE);
    static const struct {
        const char *sim, *buffer, *file;
        int status;
    } updates[] = {
        {"matmul", "a", "tenths.npy", REFUSED},   {"matmul", "a", "counts.npy", REFUSED},
        {"nbody", "mass", "masses.npy", REFUSED}, {"ising", "spins", "mask.npy", REFUSED},
        {"matmul", "a", "exact.npy", DONE},       {"matmul", "a", "whole.npy", DONE},
        {"ising", "spins", "bits.npy", DONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(updates); i++) {
        g_autofree char *pair = g_strconcat(updates[i].buffer, "=", updates[i].file, NULL);
        g_autoptr(Process) run =
            kernelscope_try("", "%s " RUN " -n 0 --load %s --dump %s", updates[i].sim, pair, pair);
        assert_status(run, updates[i].status);
        if (updates[i].status == REFUSED)
            assert_one_message(run, "cannot hold its values exactly");
    }
    g_autoptr(Process) kept = process_wait(process_start(
        "%s -c \"import numpy; assert numpy.load('tenths.npy').item(0) == 0.1\"", python));
    assert_status(kept, DONE);
}

static void an_update_is_refused_once_the_state_has_another_origin(G_GNUC_UNUSED void **state) {
    file_write("stars.csv", bodies);
    file_write("other.csv", "1,0,0,0,0,0,0\n1,1,0,0,0,1,0\n");
    file_write("own.ini", "sim = ising\n");
    file_write("other.ini", "sim = ising\n");
    process_free(kernelscope("", "ising " RUN " " SMALL " -n 5 --save long.npz"));
    process_free(
        kernelscope("", "matmul " RUN " -s 'm=2 n=2 k=2' -n 0 --dump a=a.npy --dump b=b.npy"));
    process_free(kernelscope("", "matmul " RUN " --load a=b.npy -n 0 --save b.npz"));
    static const char *const commands[] = {
        "matmul --load a=a.npy --at '1:open b.npz' --dump a=a.npy",
        "nbody stars.csv --at '1:preset 4' -o stars.csv",
        "nbody stars.csv --at '1:open other.csv' -o stars.csv",
        "long.npz --at '6:restart' --save long.npz",
        "long.npz --at '6:sim pi' --at '7:save long.npz'",
        "own.ini --at '1:sim pi' --save own.ini",
        "own.ini --at '1:open other.ini' --at '2:save own.ini'",
        "own.ini --at '1:open long.npz' --save own.ini",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(Process) run = kernelscope_try("", "%s " RUN " -n 3", commands[i]);
        assert_int_not_equal(run->status, DONE);
        assert_contains(run->err, "would replace the input");
    }
    assert_file_holds("stars.csv", bodies);
    assert_file_holds("own.ini", "sim = ising\n");
    process_free(kernelscope("", "long.npz " RUN " -n 2 --at '6:save long.npz' --save long.npz"));
    g_autoptr(Process) resumed = kernelscope("", "long.npz " RUN " -n 0 --json");
    assert_int_equal(number_at(resumed, "step"), 7);
}

static void a_scene_is_updated_in_place_with_its_comments_and_commands(G_GNUC_UNUSED void **state) {
    file_write("talk.ini", "# For Monday.\n[kernelscope]\nsim = Ising\npreset = quench\n"
                           "caption = A magnet # cools\nat = 100: set field=0.5\n\n"
                           "[params]\nsize = 36 ; small\nfield = 0,0\ntemperature = 3  # hot\n\n"
                           "[view]\nzoom = 2.0\nx = 0.5\n# The end.\n");
    process_free(kernelscope("",
                             "talk.ini " RUN " -n 2 --at '1:set temperature=2.5 rule=heat-bath' "
                             "--at '1:save talk.ini'"));
    assert_file_holds("talk.ini",
                      "# For Monday.\n[kernelscope]\nsim = Ising\nseed = 1\npreset = quench\n"
                      "caption = A magnet # cools\nat = 100: set field=0.5\n\n"
                      "[params]\nsize = 36 ; small\nfield = 0,0\ntemperature = 2.5  # hot\n"
                      "rule = heat-bath\n\n"
                      "[view]\nzoom = 2.0\nx = 0.5\npanel = on\n# The end.\n");

    static const char quench[] =
        "sim = ising\nseed = 1\nat = 1: set temperature = 1\ncommand = zoom 2\n"
        "[params]\ntemperature = 4\nsize =\n  36\n[view]\npanel = on\n";
    file_write("quench.ini", quench);
    process_free(kernelscope("", "quench.ini " RUN " -n 2 --save quench.ini"));
    assert_file_holds("quench.ini", quench);
    process_free(kernelscope("", "quench.ini " RUN " -n 2 -s size=8 --save quench.ini"));
    g_autoptr(Process) smaller = kernelscope("", "quench.ini " RUN " -n 0 --json");
    assert_int_equal(number_at(smaller, "params.size"), 8);

    // What the preset has set must be undone in writing.
    file_write("short.ini", "sim = ising\npreset = quench\n");
    process_free(kernelscope("", "short.ini " RUN " -n 1 --at '0:default size' --save short.ini"));
    g_autoptr(Process) reopened = kernelscope("", "short.ini " RUN " -n 0 --json");
    assert_int_equal(number_at(reopened, "params.size"), 1024);
    assert_int_equal(number_at(reopened, "params.temperature"), 1);
}

static void a_repeated_option_writes_each_file(G_GNUC_UNUSED void **state) {
    process_free(kernelscope("", "ising " RUN " " SMALL " " WINDOW " -n 20 -o a.png -o a.npy "
                                 "--save a.npz --save a.ini --csv a.csv --csv b.csv --plot a.svg "
                                 "--plot a.pdf --screenshot b.png --screenshot c.png "
                                 "--record a.mp4 --record a.gif"));
    process_free(kernelscope("", "histogram " RUN " -n 2 -o c.csv -o d.csv"));
    process_free(kernelscope("",
                             "sweep ising -d cpu " SMALL " --over field=0 -n 2 -o s.png -o s.npy "
                             "--csv e.csv --csv f.csv --plot b.svg --plot b.pdf"));
    static const char *const names[] = {"a.png", "a.npy", "a.npz",   "a.ini",  "a.svg",
                                        "a.pdf", "b.png", "c.png",   "a.mp4",  "a.gif",
                                        "b.svg", "b.pdf", "s-0.png", "s-0.npy"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct stat status;
        if (stat(names[i], &status) != 0 || status.st_size < 50)
            fail_msg("'%s' was not written", names[i]);
    }
    static const char *const tables[][2] = {
        {"a.csv", "b.csv"}, {"c.csv", "d.csv"}, {"e.csv", "f.csv"}};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autofree char *first = file_text(tables[i][0]);
        assert_true(strchr(first, '\n') < strrchr(first, '\n'));
        assert_file_holds(tables[i][1], first);
    }
}

static void quotes_round_a_path_are_no_part_of_it(G_GNUC_UNUSED void **state) {
    file_write("my stars.csv", bodies);
    g_autoptr(Process) run = kernelscope("", "nbody -s bodies=4 " RUN " " WINDOW " -n 2 --json "
                                             "--at '1:open \"my stars.csv\"' "
                                             "--at \"2:save 'my run.npz'\" "
                                             "--at '2:export 1 \"my plot.svg\"'");
    assert_int_equal(number_at(run, "params.bodies"), 2);
    assert_true(g_file_test("my run.npz", G_FILE_TEST_EXISTS));
    assert_true(g_file_test("my plot.svg", G_FILE_TEST_EXISTS));
}

// Not even root can make a file in /proc. The point would take hours.
static void an_unwritable_figure_is_found_before_a_sweep(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) run = kernelscope_try("env -C /proc", "sweep pi -d cpu --over samples=1e12");
    assert_status(run, REFUSED);
    assert_one_message(run, "cannot write 'pi-samples-1.png'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(no_output_of_any_command_replaces_an_input),
        TEST(a_sketch_and_its_includes_are_inputs_too),
        TEST(bodies_are_updated_in_place_with_all_else_kept),
        TEST(an_array_is_updated_only_if_loading_it_lost_nothing),
        TEST(an_update_is_refused_once_the_state_has_another_origin),
        TEST(a_scene_is_updated_in_place_with_its_comments_and_commands),
        TEST(a_repeated_option_writes_each_file),
        TEST(quotes_round_a_path_are_no_part_of_it),
        TEST(an_unwritable_figure_is_found_before_a_sweep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
