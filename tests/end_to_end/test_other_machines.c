// Machines unlike this one: the drivers of faulty_driver.c, and a home that cannot be written.
#include <string.h>

#include "process.h"

#define NEEDS_FAULTY_DRIVER \
    SKIP_UNLESS(faulty_driver_loads(), "an OpenCL device, and a loader that takes layers")

// What it builds wrongly must stay out of the user's cache.
static char *wrapper_for(const char *fault) {
    g_autofree char *path = path_beside_tests("libfaulty_driver.so");
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *here = g_get_current_dir();
    return g_strdup_printf("env OPENCL_LAYERS=%s FAULTY_DRIVER='%s' XDG_CACHE_HOME='%s/cache' "
                           "POCL_CACHE_DIR='%s/pocl'",
                           quoted, fault, here, g_get_user_cache_dir());
}

static bool faulty_driver_loads(void) {
    g_autofree char *wrapper = wrapper_for("none");
    return count_devices(wrapper, "name", "faulty") > 0;
}

static void a_miscompiled_rung_is_passed_over(G_GNUC_UNUSED void **state) {
    NEEDS_FAULTY_DRIVER;
    g_autofree char *wrapper = wrapper_for("sums.x[k];=sums.x[BODIES_PER_THREAD - 1];");
    const char *scene = "nbody -s bodies=99 -s kernel=several --headless -n 1 --json";
    g_autoptr(Process) right = kernelscope("", "%s -d cpu", scene);
    g_autofree char *repaired = wrapper_for("none"); // The result must then come from the cache.
    const char *wrappers[] = {wrapper, repaired};
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        g_autoptr(Process) run = kernelscope(wrappers[i], "%s -d opencl", scene);
        assert_one_message(run, "'several' wrong in a self-test|Using 'tiles'");
        assert_string_equal(text_at(run, "params.kernel"), "tiles");
        assert_float_equal(number_at(run, "observables.kinetic"),
                           number_at(right, "observables.kinetic"), 1e-5);
    }
    process_free(kernelscope("", "edit nbody mine"));
    g_autofree char *source = file_text("mine/nbody/several.cl");
    g_autofree char *edited = g_strconcat(source, "// An edit.\n", NULL);
    file_write("mine/nbody/several.cl", edited);
    g_autoptr(Process) own = kernelscope(wrapper, "%s -d opencl --kernels mine", scene);
    assert_string_equal(text_at(own, "params.kernel"), "several");
}

static void a_device_that_gets_every_rung_wrong_is_not_used(G_GNUC_UNUSED void **state) {
    NEEDS_FAULTY_DRIVER;
    g_autofree char *wrapper = wrapper_for("0xD2511F53=0xD2511F55"); // A constant of Philox.
    g_autoptr(Process) run = kernelscope(
        wrapper, "pi -d cpu -s samples=99 --headless -n 2 --at '1:device opencl' --json");
    assert_contains(run->err, "'plain' wrong in a self-test");
    assert_string_equal(text_at(run, "device"), "cpu");
}

static void a_kernels_own_limit_on_its_group_steps_down(G_GNUC_UNUSED void **state) {
    NEEDS_FAULTY_DRIVER;
    g_autofree char *wrapper = wrapper_for("small-groups");
    g_autoptr(Process) run =
        kernelscope(wrapper, "matmul -d opencl -s kernel=registers --headless -n 1 --json");
    assert_contains(run->err, "'registers' needs groups of");
    assert_string_equal(text_at(run, "params.kernel"), "strips");
    assert_true(number_at(run, "observables.max_error") < 1e-5);
}

static void data_that_needs_doubles_moves_to_a_device_with_them(G_GNUC_UNUSED void **state) {
    NEEDS_FAULTY_DRIVER;
    g_autofree char *wrapper = wrapper_for("no-doubles");
    file_write("moon.csv", "1,0,0,0,0,0,0\n1e-3,5,0,0,0,0.447,0\n0,5.003,0,0,0,1.024,0\n");
    file_write("places.csv", "35.68,139.690012,a\n40.7,-74,b\n35.68,139.690026,\n");
    static const char *const commands[] = {
        "nbody moon.csv", "nbody -s bodies=9 --at '1:open moon.csv'",
        "nbody -s bodies=9 --at '1:set dt=1e-9'", "knn places.csv -s k=1"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(Process) run =
            kernelscope(wrapper, "%s -d opencl --headless -n 2 --json", commands[i]);
        assert_contains(run->err, "opencl cannot do precision=fp64");
        assert_string_not_equal(text_at(run, "device"), "opencl");
        assert_string_equal(text_at(run, "params.precision"), "fp64");
    }
}

static void pocl_is_found_without_a_home_to_write_to(G_GNUC_UNUSED void **state) {
    const unsigned usual = count_devices("", "driver", POCL);
    SKIP_UNLESS(usual > 0, "PoCL");
    assert_int_equal(count_devices("env -u XDG_CACHE_HOME -u POCL_CACHE_DIR HOME=/proc TMPDIR=.",
                                   "driver", POCL),
                     usual);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_miscompiled_rung_is_passed_over),
        TEST(a_device_that_gets_every_rung_wrong_is_not_used),
        TEST(a_kernels_own_limit_on_its_group_steps_down),
        TEST(data_that_needs_doubles_moves_to_a_device_with_them),
        TEST(pocl_is_found_without_a_home_to_write_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
