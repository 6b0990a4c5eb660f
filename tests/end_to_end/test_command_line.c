// Subcommands, options and the files that a headless run writes.
#include <signal.h>
#include <string.h>

#include "results.h"

#define HEADLESS "--headless " SMALL

static const double rounding = 1e-12;

static void assert_number(const Process *run, const char *path, double expected) {
    if (!G_APPROX_VALUE(number_at(run, path), expected, rounding))
        fail_msg("%s is %.17g, not %.17g", path, number_at(run, path), expected);
}

// Every entry of a JSON list must be in the plain listing too.
static void assert_lists_agree(const Process *plain, const Process *json, const char *list,
                               const char *key) {
    const json_t *entries = json_at(json, list);
    assert_true(json_array_size(entries) > 0);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        g_autofree char *path = g_strdup_printf("%s.%zu.%s", list, i, key);
        assert_contains(plain->out, text_at(json, path));
    }
}

static void help_names_every_option(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) help = kernelscope("", "--help");
    g_auto(GStrv) options = g_strsplit(
        "--device --set --preset --seed --steps --headless --at --csv --output --save --json "
        "--screenshot --window --paused --fullscreen --no-share --version list devices bench",
        " ", -1);
    for (char **option = options; *option; option++)
        assert_contains(help->out, *option);
    g_autoptr(Process) version = kernelscope("", "--version");
    assert_true(g_regex_match_simple("^kernelscope \\d+\\.\\d+\\.\\d+\n$", version->out, 0, 0));
}

static void listings_agree_with_their_json(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *command, *list, *key, *known;
    } listings[] = {
        {"list", "sims", "name", "ising"},
        {"list ising", "params", "name", "temperature"},
        {"list ising", "presets", "name", "antiferromagnet"},
        {"list ising", "kernels", "name", "packed"},
        {"list ising", "observables", "name", "binder_cumulant"},
        {"list commands", "commands", "help", "Ctrl+Q"},
        {"devices", "devices", "id", "cpu"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(listings); i++) {
        g_autoptr(Process) plain = kernelscope("", "%s", listings[i].command);
        g_autoptr(Process) json = kernelscope("", "%s --json", listings[i].command);
        assert_contains(json->out, listings[i].known);
        assert_lists_agree(plain, json, listings[i].list, listings[i].key);
    }
}

static void bench_times_each_kernel(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) plain = kernelscope("", "bench ising -d cpu -n 5 " SMALL);
    g_autoptr(Process) json = kernelscope("", "bench ising -d cpu -n 5 --json " SMALL);
    assert_lists_agree(plain, json, "results", "kernel");
    assert_string_equal(text_at(json, "results.0.kernel"), "plain");
    assert_string_equal(text_at(json, "results.1.kernel"), "packed");
    assert_number(json, "results.1.steps", 5);
    assert_true(number_at(json, "results.1.kernel_ms.mean") > 0);
    assert_true(number_at(json, "results.1.transfer_ms.spread") >= 0);
    const double nanoseconds = 1e6 * number_at(json, "results.1.wall_ms.median");
    assert_number(json, "results.1.rate", SIDE * SIDE / nanoseconds);
}

static void json_describes_the_run(G_GNUC_UNUSED void **state) {
    g_auto(GStrv) devices = devices_with("", "id", "");
    g_autoptr(Process) run =
        kernelscope("", HEADLESS " -n 3 -s start=up -s temperature=0 -s field=0.5 --json");
    assert_string_equal(run->err, "");
    assert_string_equal(text_at(run, "sim"), "ising");
    assert_true(g_strv_contains((const char *const *)devices, text_at(run, "device")));
    if (g_str_equal(devices[0], "cuda"))
        assert_string_equal(text_at(run, "device"), "cuda");
    assert_string_equal(text_at(run, "display"), "none");
    assert_string_equal(text_at(run, "params.rule"), "metropolis");
    assert_number(run, "step", 3);
    assert_number(run, "fps", 0);
    assert_number(run, "params.size", SIDE);
    assert_number(run, "observables.magnetization", 1);
    assert_number(run, "observables.energy", -2.5); // Two bonds a spin, and the field.
    assert_number(run, "timings.steps", 3);
}

static void csv_has_a_row_for_each_step(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) to_file = kernelscope("", HEADLESS " -n 4 --csv rows.csv --json");
    g_autoptr(Process) to_output = kernelscope("", HEADLESS " -n 4 --csv -");
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents("rows.csv", &text, NULL, NULL));
    assert_string_equal(text, to_output->out);

    g_auto(GStrv) rows = g_strsplit(g_strchomp(text), "\n", -1);
    assert_int_equal(g_strv_length(rows), 5);
    assert_true(g_str_has_prefix(rows[0], "step,energy,magnetization,abs_magnetization,"));
    for (int step = 1; step <= 4; step++)
        assert_int_equal(g_ascii_strtoll(rows[step], NULL, 10), step);
    g_auto(GStrv) names = g_strsplit(rows[0], ",", -1);
    g_auto(GStrv) last = g_strsplit(rows[4], ",", -1);
    assert_int_equal(g_strv_length(last), g_strv_length(names));
    for (size_t i = 1; names[i]; i++) {
        g_autofree char *path = g_strconcat("observables.", names[i], NULL);
        if (*last[i])
            assert_number(to_file, path, g_ascii_strtod(last[i], NULL));
        else
            assert_true(json_is_null(json_at(to_file, path)));
    }
}

static void at_runs_once_its_steps_are_done(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) run =
        kernelscope("", HEADLESS " -n 9 -s start=up -s temperature=0 --csv - --at '4:quit' "
                                 "--at '2:set field=7' --at '2:set field=-10'");
    assert_contains(run->out, "\n2,-2,1,");
    assert_contains(run->out, "\n3,-12,-1,");
    assert_contains(run->out, "\n4,");
    assert_null(strstr(run->out, "\n5,"));
}

static void set_wins_over_the_preset(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) run = kernelscope("", HEADLESS " --preset antiferromagnet -n 1 --json");
    assert_number(run, "params.coupling", -1);
    assert_number(run, "params.size", SIDE);
}

static void the_seed_decides_the_run(G_GNUC_UNUSED void **state) {
    g_autofree char *first = lattice_after("-n 3");
    g_autofree char *again = lattice_after("-n 3");
    g_autofree char *other = lattice_after("-n 3 --seed 2");
    assert_string_equal(first, again);
    assert_string_not_equal(first, other);
}

static void outputs_agree_with_the_observables(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) run = kernelscope("", HEADLESS " -n 5 --output spins.png --json");
    g_autofree char *lattice = lattice_after("-n 5");
    g_autofree Picture *picture = picture_read("spins.png");
    assert_int_equal(strlen(lattice), SIDE * SIDE);
    assert_true(picture->width == SIDE && picture->height == SIDE);
    double spins = 0;
    double bonds = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        assert_int_equal(picture->pixels[i], lattice[i] == UP ? 0xffffff : 0);
        spins += lattice[i] == UP ? 1 : -1;
        bonds += lattice[i] == lattice[i - i % SIDE + (i + 1) % SIDE] ? 1 : -1;
        bonds += lattice[i] == lattice[(i + SIDE) % (SIDE * SIDE)] ? 1 : -1;
    }
    assert_number(run, "observables.magnetization", spins / (SIDE * SIDE));
    assert_number(run, "observables.energy", -bonds / (SIDE * SIDE));
}

static void resuming_on_any_device_equals_an_unbroken_run(G_GNUC_UNUSED void **state) {
    g_auto(GStrv) devices = devices_with("", "id", "");
    g_autoptr(Process) whole =
        kernelscope("", HEADLESS " --seed 7 -s temperature=2.5 -n 9 -o whole.npy --json");
    g_autofree char *expected = lattice_read("whole.npy");
    process_free(kernelscope("", HEADLESS " --seed 7 -s temperature=2.5 -n 3 --save part.npz"));
    for (char **device = devices; *device; device++) {
        g_autoptr(Process) rest = kernelscope(
            "", "part.npz --headless -d cpu -n 6 --at '5:device %s' -o rest.npy --json", *device);
        assert_string_equal(text_at(rest, "device"), *device);
        assert_number(rest, "step", 9);
        assert_lattice("rest.npy", expected);
        assert_true(json_equal(json_at(rest, "observables"), json_at(whole, "observables")));
    }
}

static void numpy_reads_the_files(G_GNUC_UNUSED void **state) {
    static const char script[] =
        "import numpy\n"
        "saved, spins = dict(numpy.load('state.npz')), numpy.load('spins.npy')\n"
        "ups = numpy.unpackbits(saved['spins'].view('uint8')).sum()\n"
        "print(spins.dtype, spins.shape, ups == (spins == 1).sum(), saved['scene'].item())\n";
    const char *python = python_with_numpy();
    SKIP_UNLESS(python, "NumPy");
    process_free(kernelscope("", HEADLESS " -n 2 --save state.npz -o spins.npy"));
    g_autoptr(Process) run = process_wait(process_start("%s -c \"%s\"", python, script));
    assert_status(run, DONE);
    assert_contains(run->out, "int8 (36, 36) True");
    assert_contains(run->out, "format=1");
}

static void screenshots_need_no_display(G_GNUC_UNUSED void **state) {
    process_free(kernelscope("env -u DISPLAY -u WAYLAND_DISPLAY -u SDL_VIDEODRIVER",
                             HEADLESS " -n 4 --screenshot shot.png " WINDOW));
    g_autofree Picture *picture = picture_read("shot.png");
    g_autofree char *shown = picture_lattice(picture);
    g_autofree char *expected = lattice_after("-n 4");
    assert_string_equal(shown, expected);
}

static void assert_signal_writes_the_files(int number) {
    g_autofree char *library = path_beside_tests("libeager_library.so");
    assert_int_equal(symlink(library, "eager.so"), 0); // LD_PRELOAD takes no path with a space.
    g_autoptr(Process) run =
        kernelscope_start("env ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=./eager.so",
                          HEADLESS " --csv - -o end.npy --save end.npz");
    const gint64 deadline = generous_deadline();
    while (!process_has_printed(run))
        assert_true(!process_has_ended(run) && keep_waiting(deadline));
    kill(run->pid, number);
    assert_status(process_wait(run), DONE);

    g_autoptr(Process) saved = kernelscope("", "end.npz --headless -n 0 -o saved.npy --json");
    g_autofree char *lattice = lattice_read("end.npy");
    assert_lattice("saved.npy", lattice);
    const char *last_row = strrchr(g_strchomp(run->out), '\n');
    assert_number(saved, "step", g_ascii_strtod(last_row, NULL));
}

static void ctrl_c_writes_the_files(G_GNUC_UNUSED void **state) {
    assert_signal_writes_the_files(SIGINT);
}

static void closing_the_terminal_writes_the_files(G_GNUC_UNUSED void **state) {
    signal(SIGHUP, SIG_DFL); // The tests themselves may be running under nohup.
    assert_signal_writes_the_files(SIGHUP);
}

// Few machines have the locale, so it is built here. glibc leaks a copy of LOCPATH.
#define GERMAN "env LOCPATH=. LC_ALL=de_DE.UTF-8 ASAN_OPTIONS=detect_leaks=0"

static bool make_german_locale(void) {
    process_free(process_wait(process_start("env localedef -i de_DE -f UTF-8 ./de_DE.UTF-8")));
    g_autoptr(Process) probe = process_wait(process_start(GERMAN " locale decimal_point"));
    return g_str_equal(probe->out, ",\n");
}

static void a_decimal_comma_changes_nothing(G_GNUC_UNUSED void **state) {
    static const char arguments[] = HEADLESS " -n 3 -s temperature=2.5 --csv - --save state.npz "
                                             "--screenshot shot.png --at '1:set temperature=1.5'";
    SKIP_UNLESS(make_german_locale(), "the sources of the de_DE locale");
    g_autoptr(Process) plain = kernelscope("env LC_ALL=C", "%s", arguments);
    g_autoptr(Process) german = kernelscope(GERMAN, "%s", arguments);
    assert_string_equal(german->out, plain->out);
    g_autoptr(Process) resumed = kernelscope(GERMAN, "state.npz --headless -n 0 --json");
    assert_number(resumed, "params.temperature", 1.5);
}

static void small_work_groups_give_the_same_bits(G_GNUC_UNUSED void **state) {
    static const char limited[] = "env POCL_MAX_WORK_GROUP_SIZE=64";
    static const char arguments[] = "-s size=520 -s group_size=1024 -n 2 --at '1:kernel plain'";
    SKIP_UNLESS(count_devices(limited, "driver", POCL) > 0, "PoCL");
    g_auto(GStrv) pocl = devices_with(limited, "driver", POCL);
    g_autofree char *expected = lattice_after(arguments);
    process_free(kernelscope(limited, "--headless -d %s %s -o end.npy", pocl[0], arguments));
    assert_lattice("end.npy", expected);
}

static void the_sim_moves_between_devices_of_one_backend(G_GNUC_UNUSED void **state) {
    static const char two_devices[] = "env 'POCL_DEVICES=pthread basic'";
    SKIP_UNLESS(count_devices(two_devices, "driver", POCL) == 2, "two PoCL devices");
    g_auto(GStrv) pocl = devices_with(two_devices, "driver", POCL);
    g_autofree char *expected = lattice_after("-n 4");
    g_autoptr(Process) by_device = kernelscope(
        two_devices, HEADLESS " -d %s -n 4 --at '2:device next' -o end.npy --json", pocl[0]);
    assert_string_equal(text_at(by_device, "device"), pocl[1]);
    assert_lattice("end.npy", expected);
    g_autoptr(Process) by_backend =
        kernelscope(two_devices, HEADLESS " -d %s -n 4 --at '2:backend next' --json", pocl[0]);
    assert_string_equal(text_at(by_backend, "device"), "cpu");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(help_names_every_option),
        TEST(listings_agree_with_their_json),
        TEST(bench_times_each_kernel),
        TEST(json_describes_the_run),
        TEST(csv_has_a_row_for_each_step),
        TEST(at_runs_once_its_steps_are_done),
        TEST(set_wins_over_the_preset),
        TEST(the_seed_decides_the_run),
        TEST(outputs_agree_with_the_observables),
        TEST(resuming_on_any_device_equals_an_unbroken_run),
        TEST(numpy_reads_the_files),
        TEST(screenshots_need_no_display),
        TEST(ctrl_c_writes_the_files),
        TEST(closing_the_terminal_writes_the_files),
        TEST(a_decimal_comma_changes_nothing),
        TEST(small_work_groups_give_the_same_bits),
        TEST(the_sim_moves_between_devices_of_one_backend),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
