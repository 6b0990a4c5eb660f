// The window on a program's launches, and on a recording whose kernels are edited.
#include "desktop.h"
#include "sketches.h"

static void copy_fixture(const char *path) {
    process_free(process_wait(process_start("cp -r '" FIXTURES "/%s' .", path)));
}

static void saving_a_program_runs_it_again_at_the_same_launch(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    SKIP_UNLESS(has_program("clang"), "clang");
    copy_fixture("programs");
    window_start(desktop, "", "programs/launches.cu -d simt --dump out=out.npy --at '1:goto 3'");
    press_and_await_panel(desktop, "ctrl+n");
    file_replace("programs/launches.cu", "x * y;", "x * z;");
    await_messages(desktop, "undeclared identifier 'z'", 1);
    file_replace("programs/launches.cu", "x * z;", "x * y;");
    await_messages(desktop, "new launches", 1);
    file_replace("programs/parts/sizes.h", "HEIGHT 24", "HEIGHT 20");
    await_messages(desktop, "new launches", 2);
    const Process *run = window_quit(desktop);
    assert_int_equal(number_at(run, "step"), 2);
    g_autofree float *out = npy_values("out.npy", "'<f4'", "(20, 40)");
    assert_true(out[41] == 1 + 2 + 3); // The first pass has weights of 1.
}

static void a_run_with_a_faulty_kernel_opens_at_the_fault(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    SKIP_UNLESS(has_program("clang"), "clang");
    copy_fixture("programs");
    window_start(desktop, "", "programs/launches.cu -d simt");
    file_replace("programs/launches.cu", "m.width + x] =", "m.width + x + 9000] =");
    await_messages(desktop, "in launch 1, kernel ramp", 1);
    file_replace("programs/launches.cu", " + 9000]", "]");
    await_messages(desktop, "new launches", 2);
    assert_int_equal(number_at(window_end(desktop, FOUND), "observables.differences"), 0);
}

static void an_edit_of_a_recorded_kernel_shows_at_once(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    SKIP_UNLESS(count_devices("", "id", "opencl") > 0, "OpenCL");
    copy_fixture("recording-1/opencl");
    window_start(desktop, "", "./opencl --dump out=out.npy --at '1:goto 2'");
    file_replace("opencl/sources/scale.h", "2", "3");
    await_messages(desktop, "launch 2 differs from the recording", 1);
    const Process *run = window_quit(desktop);
    assert_int_equal(number_at(run, "step"), 2);
    assert_true(number_at(run, "observables.differences") > 0);
    g_autofree float *out = npy_values("out.npy", "'<f4'", "(16, 32)");
    assert_true(out[5] == 3 * (2 * 5 + 1) + 1); // Its input is still the recorded one.
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(saving_a_program_runs_it_again_at_the_same_launch),
        WINDOW_TEST(a_run_with_a_faulty_kernel_opens_at_the_fault),
        WINDOW_TEST(an_edit_of_a_recorded_kernel_shows_at_once),
    };
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
