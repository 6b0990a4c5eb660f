// The plug-in template, built outside the tree against an installed Kernelscope.
#include "sketches.h"

static void build(void) {
    g_autoptr(Process) made = process_wait(process_start("cmake --build outside"));
    assert_status(made, DONE);
}

static Process *run_installed(const char *arguments) {
    return process_wait(process_start(
        "prefix/bin/kernelscope outside/waves.so --headless -s size=32 %s", arguments));
}

static void the_template_builds_runs_and_has_its_version_checked(G_GNUC_UNUSED void **state) {
    g_autofree char *script = path_beside_tests("cmake_install.cmake");
    SKIP_UNLESS(has_program("cmake") && g_file_test(script, G_FILE_TEST_EXISTS), "the build tree");
    g_autofree char *here = g_get_current_dir();
    g_autoptr(Process) installed = process_wait(process_start(
        "cmake '-DCMAKE_INSTALL_PREFIX=%s/prefix' -DCOMPONENT=Unspecified -P '%s'", here, script));
    assert_status(installed, DONE);
    g_autoptr(Process) configured =
        process_wait(process_start("cmake -S prefix/share/kernelscope/plugin_template -B outside "
                                   "'-DCMAKE_PREFIX_PATH=%s/prefix' "
                                   "'-DCMAKE_C_FLAGS=-Wall -Werror'",
                                   here));
    assert_status(configured, DONE);
    build();

    g_autoptr(Process) whole = run_installed("-d cpu -n 30 --check --dump now=now.npy --json");
    assert_status(whole, DONE);
    assert_string_equal(text_at(whole, "sim"), "waves");
    assert_true(number_at(whole, "observables.height") != 0);
    process_free(run_installed("-d cpu -n 11 --save half.npz"));
    for (const char *const *id = all_devices(); *id; id++) {
        g_autofree char *rest = g_strconcat(
            "half.npz -n 19 --compare cpu --expect now=now.npy --tolerance 1e-3 -d ", *id, NULL);
        g_autoptr(Process) resumed = run_installed(rest);
        assert_status(resumed, DONE);
    }

    file_replace("prefix/include/kernelscope/sim.h",
                 "KS_INTERFACE_VERSION = ", "KS_INTERFACE_VERSION = 100 + ");
    build();
    g_autoptr(Process) stale = run_installed("");
    assert_status(stale, REFUSED);
    assert_one_message(stale, "version 101|build it again");
}

static void other_files_are_refused(G_GNUC_UNUSED void **state) {
    file_write("text.so", "no library");
    static const Mistake mistakes[] = {{"text.so", "cannot load 'text.so'"},
                                       {"absent.so", "absent.so"}};
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(the_template_builds_runs_and_has_its_version_checked),
                                       TEST(other_files_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
