// Bad input and missing hardware: one clear message and the right status, or a fall-back.
#include <string.h>
#include <sys/stat.h>

#include "results.h"

#define NO_OPENCL "env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=. "
#define NO_CUDA "env CUDA_VISIBLE_DEVICES= "

static void unknown_names_bring_the_valid_ones(G_GNUC_UNUSED void **state) {
    static const Mistake mistakes[] = {
        {"icing", "'icing'|ising"},
        {"--set heat=2", "'heat'|temperature|coupling|kernel"},
        {"--set rule=wolff", "'wolff'|metropolis|heat-bath"},
        {"--set kernel=magic", "'magic'|plain|packed"},
        {"--preset warm", "'warm'|critical|quench"},
        {"--device vulkan", "'vulkan'|cuda|opencl|cpu"},
        {"--device cpu:7", "'cpu:7'|choose from"},
        {"--at 1:dance", "'dance'|pause|device"},
        {"--at '1:device vulkan'", "'vulkan'|cuda|opencl|cpu"},
        {"--output spins.txt", "'spins.txt'|.png|.npy"},
        {"--colour", "--colour|--help"},
        {"bench icing", "'icing'|ising"},
    };
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void bad_values_are_refused(G_GNUC_UNUSED void **state) {
    static const Mistake mistakes[] = {
        {"--set temperature=-1", "temperature|0 to 100|-1"},
        {"--set temperature=nan", "temperature|'nan'"},
        {"--set field=inf", "field|'inf'"},
        {"--set temperature=2,269", "temperature|2,269|comma"},
        {"--set temperature", "temperature"},
        {"--set size=33", "even|33"},
        {"--set size=2", "size|4"},
        {"--set size=1048576 --device cpu", "128 GiB|smaller size"},
        {"--steps -1", "--steps|'-1'"},
        {"--seed many", "--seed|'many'"},
        {"--window 10x10", "--window|'10x10'"},
        {"--at restart", "STEP:COMMAND"},
        {"--at '5:set temperature=nan'", "--at|'nan'"},
        {"--paused", "--paused|--headless"},
    };
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void unwritable_outputs_are_found_before_the_run(G_GNUC_UNUSED void **state) {
    static const Mistake mistakes[] = {
        {"--output absent/spins.npy", "cannot write|absent/spins.npy"},
        {"--save absent/state.npz", "cannot write|absent/state.npz"},
        {"--csv absent/rows.csv", "cannot write|absent/rows.csv"},
        {"--screenshot absent/shot.png", "cannot write|absent/shot.png"},
        {"--at '1000000000:save absent/state.npz'", "cannot write|absent/state.npz"},
        {"--output folder.png", "cannot write|folder.png"},
        {"--output same.png --screenshot ./same.png", "same.png|different names"},
    };
    assert_int_equal(mkdir("folder.png", 0700), 0);
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void damaged_checkpoints_are_refused(G_GNUC_UNUSED void **state) {
    static const Mistake mistakes[] = {
        {"absent.npz", "checkpoint|absent.npz"},       {"empty.npz", "checkpoint|empty.npz"},
        {"short.npz", "checkpoint|short.npz"},         {"flipped.npz", "checkpoint|flipped.npz"},
        {"good.npz --set size=64", "size|checkpoint"},
    };
    // A lattice of this size has no padding, so only a checksum can tell that a spin has changed.
    process_free(kernelscope("", "--headless -d cpu -s size=256 -n 1 --save good.npz"));
    g_autofree char *bytes = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents("good.npz", &bytes, &size, NULL));
    assert_true(g_file_set_contents("empty.npz", "", 0, NULL));
    assert_true(g_file_set_contents("short.npz", bytes, (gssize)size / 2, NULL));
    bytes[size / 2] ^= 1;
    assert_true(g_file_set_contents("flipped.npz", bytes, (gssize)size, NULL));
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void a_refused_run_leaves_old_files_alone(G_GNUC_UNUSED void **state) {
    static const char *const names[] = {"old.npy", "old.npz", "old.csv"};
    static const Mistake late = {"-d cpu -s size=1048576 -o old.npy --save old.npz --csv old.csv",
                                 "smaller size"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_true(g_file_set_contents(names[i], "precious", -1, NULL));
    assert_refused("", &late, 1);

    g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
    size_t count = 0;
    for (const char *name; (name = g_dir_read_name(folder)); count++) {
        g_autofree char *text = NULL;
        assert_true(g_file_get_contents(name, &text, NULL, NULL));
        assert_string_equal(text, "precious");
    }
    assert_int_equal(count, G_N_ELEMENTS(names));
}

static void a_full_disk_fails_the_run_but_spares_other_files(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(g_file_test("/dev/full", G_FILE_TEST_EXISTS), "/dev/full");
    g_autofree char *expected = lattice_after("-n 2");
    g_autoptr(Process) brief =
        kernelscope_try("", "--headless -d cpu -n 2 --csv /dev/full -o end.npy " SMALL);
    assert_status(brief, FAILED);
    assert_one_message(brief, "/dev/full|No space");
    assert_lattice("end.npy", expected);

    g_autoptr(Process) endless = kernelscope_try("", "--headless -d cpu --csv /dev/full " SMALL);
    assert_status(endless, FAILED);
    assert_one_message(endless, "/dev/full|No space");
}

static void a_checkpoint_is_not_sent_down_a_pipe(G_GNUC_UNUSED void **state) {
    process_free(process_wait(process_start("mkfifo pipe.npz")));
    static const Mistake mistakes[] = {{"pi --save pipe.npz", "pipe.npz|pipe or a device"},
                                       {"pi --at '1:save pipe.npz'", "pipe.npz|pipe or a device"}};
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void without_a_display_it_suggests_headless(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) run = kernelscope_try(
        "env -u DISPLAY -u WAYLAND_DISPLAY -u SDL_VIDEODRIVER XDG_RUNTIME_DIR=/nonexistent",
        "-d cpu -n 1 " SMALL);
    assert_status(run, FAILED);
    assert_one_message(run, "cannot open a window|--headless");
}

// Asking for the backend is refused, a switch to it fails harmlessly, and the default avoids it.
static void assert_does_without(const char *wrapper, const char *backend, const char *message) {
    g_autofree char *expected = lattice_after("-n 4");
    g_autofree char *asking = g_strconcat("--device ", backend, NULL);
    assert_refused(wrapper, &(Mistake){asking, message}, 1);

    g_autoptr(Process) listed = kernelscope(wrapper, "devices");
    g_autofree char *line = g_strdup_printf("^%s +not available: .+", backend);
    assert_true(g_regex_match_simple(line, listed->out, G_REGEX_MULTILINE, 0));

    g_autoptr(Process) run = kernelscope(
        wrapper, "--headless -n 4 --at '2:device %s' -o end.npy --json " SMALL, backend);
    assert_one_message(run, message);
    assert_false(g_str_has_prefix(text_at(run, "device"), backend));
    assert_lattice("end.npy", expected);
}

static void it_does_without_an_opencl_driver(G_GNUC_UNUSED void **state) {
    assert_does_without(NO_OPENCL, "opencl", "no OpenCL driver|install|cpu");
}

static void it_does_without_an_opencl_device(G_GNUC_UNUSED void **state) {
    static const char no_device[] = NO_CUDA "POCL_DEVICES=none";
    SKIP_UNLESS(count_devices(no_device, "backend", "opencl") == 0, "PoCL as the only OpenCL");
    assert_does_without(no_device, "opencl", "OpenCL|install|cpu");
}

static void it_does_without_cuda(G_GNUC_UNUSED void **state) {
    assert_does_without(NO_CUDA, "cuda", "cuda is not available|cpu");
}

static void the_last_backend_says_that_it_is_alone(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) run =
        kernelscope(NO_OPENCL NO_CUDA, "--headless -n 4 --at 2:backend --json " SMALL);
    assert_one_message(run, "no other backend|kernelscope devices");
    assert_string_equal(text_at(run, "device"), "cpu");
    assert_int_equal(number_at(run, "step"), 4);
}

static void a_size_that_does_not_fit_keeps_the_old_lattice(G_GNUC_UNUSED void **state) {
    g_autofree char *expected = lattice_after("-n 4");
    g_autoptr(Process) run =
        kernelscope_try("", "--headless -d cpu -n 4 --at '2:set size=1048576' -o end.npy " SMALL);
    assert_status(run, FAILED);
    assert_one_message(run, "smaller size");
    assert_lattice("end.npy", expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(unknown_names_bring_the_valid_ones),
        TEST(bad_values_are_refused),
        TEST(unwritable_outputs_are_found_before_the_run),
        TEST(damaged_checkpoints_are_refused),
        TEST(a_refused_run_leaves_old_files_alone),
        TEST(a_full_disk_fails_the_run_but_spares_other_files),
        TEST(a_checkpoint_is_not_sent_down_a_pipe),
        TEST(without_a_display_it_suggests_headless),
        TEST(it_does_without_an_opencl_driver),
        TEST(it_does_without_an_opencl_device),
        TEST(it_does_without_cuda),
        TEST(the_last_backend_says_that_it_is_alone),
        TEST(a_size_that_does_not_fit_keeps_the_old_lattice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
