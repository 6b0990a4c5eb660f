// What users wrote for an earlier release still builds and runs: plug-ins, sketches and edited
// kernels.
#include <string.h>

#include "sketches.h"

#define RELEASE FIXTURES "/release-0.1.0"
#define NEEDS_FIXTURES SKIP_UNLESS(g_file_test(RELEASE, G_FILE_TEST_IS_DIR), "the source tree")

static void must_run(Process *started) {
    g_autoptr(Process) process = process_wait(started);
    assert_status(process, DONE);
}

static void the_plugin_template_builds_and_runs(G_GNUC_UNUSED void **state) {
    NEEDS_FIXTURES;
    g_autofree char *script = path_beside_tests("cmake_install.cmake");
    SKIP_UNLESS(has_program("cmake") && g_file_test(script, G_FILE_TEST_EXISTS), "the build tree");
    g_autofree char *here = g_get_current_dir();
    must_run(process_start(
        "cmake '-DCMAKE_INSTALL_PREFIX=%s/prefix' -DCOMPONENT=Unspecified -P '%s'", here, script));
    must_run(process_start("cmake -S '%s/plugin_template' -B outside "
                           "'-DCMAKE_PREFIX_PATH=%s/prefix' '-DCMAKE_C_FLAGS=-Wall -Werror'",
                           RELEASE, here));
    must_run(process_start("cmake --build outside"));
    for (const char *const *id = all_devices(); *id; id++) {
        g_autoptr(Process) run = kernelscope(
            "", "outside/waves.so --headless -n 20 -s size=32 -d %s --compare cpu --json", *id);
        assert_string_equal(text_at(run, "sim"), "waves");
        assert_true(number_at(run, "observables.height") != 0);
    }
}

// The exercises have faults on purpose, so only their repaired versions run.
static void the_sketches_run(G_GNUC_UNUSED void **state) {
    NEEDS_FIXTURES;
    NEEDS_COMPILER;
    static const char *const names[] = {"heat",
                                        "life",
                                        "gray_scott",
                                        "exercises/repaired/barrier",
                                        "exercises/repaired/lost_update",
                                        "exercises/repaired/nan",
                                        "exercises/repaired/past_the_end",
                                        "exercises/repaired/uninitialised"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        EACH_COMPILER (id) {
            g_autoptr(Process) run = kernelscope(
                "", "'%s/sketches/%s.cl' --headless -n 3 -d %s --json", RELEASE, names[i], *id);
            assert_int_equal(number_at(run, "step"), 3);
        }
    }
}

static void copy_old_kernels(void) {
    must_run(process_start("cp -r --no-preserve=mode '%s/kernels' old", RELEASE));
}

// `cpu` refuses a folder with edits, and a run without a compiler shows that none was found.
static void files_that_were_never_changed_are_no_edits(G_GNUC_UNUSED void **state) {
    NEEDS_FIXTURES;
    copy_old_kernels();
    process_free(kernelscope("", "pi --headless -n 1 -d cpu --kernels old"));
    g_autoptr(Process) again = kernelscope("", "edit pi old");
    assert_contains(again->out, "old/pi/plain.cl, which an earlier version wrote");
    assert_null(strstr(again->out, "your edits"));
}

// knn has gained a kernel file since, which must not be built with the folder's old layout.h.
static void edited_kernels_run_with_their_own_headers(G_GNUC_UNUSED void **state) {
    NEEDS_FIXTURES;
    NEEDS_COMPILER;
    static const char *const cases[][2] = {
        {"old/ising/plain.cl", "ising -s size=64 -s kernel=plain"},
        {"old/pi/darts.h", "pi -s samples=4096"},
        {"old/knn/plain.cl", "knn -s kernel=plain -s precision=fp64"},
    };
    copy_old_kernels();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        file_replace(cases[i][0], "#include", "// An edit.\n#include");
        EACH_COMPILER (id)
            process_free(kernelscope("", "%s --headless -n 2 -d %s --kernels old --compare cpu",
                                     cases[i][1], *id));
        g_autoptr(Process) on_cpu =
            kernelscope_try("", "%s --headless -n 1 -d cpu --kernels old", cases[i][1]);
        assert_status(on_cpu, REFUSED);
    }
}

static void an_edit_that_no_longer_fits_says_how_to_update_it(G_GNUC_UNUSED void **state) {
    NEEDS_FIXTURES;
    NEEDS_COMPILER;
    static const char *const edits[][2] = {{"sweep_plain(", "sweep_plain(int gone, "},
                                           {"#include", "#error Gone.\n#include"}};
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        must_run(process_start("rm -rf old"));
        copy_old_kernels();
        file_replace("old/ising/plain.cl", edits[i][0], edits[i][1]);
        g_autoptr(Process) run =
            kernelscope_try("", "ising --headless -n 1 -d %s --kernels old", compilers()[0]);
        assert_status(run, REFUSED);
        assert_contains(run->err, "old/ising/plain.cl");
        assert_contains(run->err, "kernelscope edit SIM DIR");
    }
}

// The folder has the old lab/layout.h, but none of the files of splutter, and no knn/exact.cl.
static void newer_kernels_do_without_an_old_edited_header(G_GNUC_UNUSED void **state) {
    NEEDS_FIXTURES;
    NEEDS_COMPILER;
    static const char *const cases[][3] = {
        {"old/knn/layout.h", "knn -s precision=fp64", "knn/exact.cl runs without your edits"},
        {"old/lab/layout.h", "splutter -s increments=4096",
         "splutter/plain.cl runs without your edits"},
    };
    copy_old_kernels();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        file_replace(cases[i][0], "#ifndef", "// An edit.\n#ifndef");
        g_autoptr(Process) run =
            kernelscope("", "%s --headless -n 1 -d %s --kernels old --compare cpu", cases[i][1],
                        compilers()[0]);
        assert_contains(run->err, cases[i][2]);
    }
}

static void a_new_file_can_be_edited_beside_old_headers(G_GNUC_UNUSED void **state) {
    NEEDS_FIXTURES;
    NEEDS_COMPILER;
    copy_old_kernels();
    process_free(kernelscope("", "edit splutter old"));
    file_replace("old/splutter/plain.cl", "#include",
                 "#undef atomic_inc\n#define atomic_inc(cell) atomic_add(cell, 2)\n#include");
    g_autoptr(Process) run = kernelscope_try("",
                                             "splutter -s increments=4096 -s kernel=plain "
                                             "--headless -n 1 -d %s --kernels old --compare cpu",
                                             compilers()[0]);
    assert_status(run, FOUND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_plugin_template_builds_and_runs),
        TEST(the_sketches_run),
        TEST(files_that_were_never_changed_are_no_edits),
        TEST(edited_kernels_run_with_their_own_headers),
        TEST(an_edit_that_no_longer_fits_says_how_to_update_it),
        TEST(newer_kernels_do_without_an_old_edited_header),
        TEST(a_new_file_can_be_edited_beside_old_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
