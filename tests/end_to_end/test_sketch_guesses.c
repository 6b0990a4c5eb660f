// A sketch asks where it would have to guess, and runs where it need not.
#include "sketches.h"

static void a_launch_that_would_reach_part_of_its_buffer_asks_for_over(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("flat.cl", "//: buffer int a[4][8]\n//: step fill\n"
                          "int row(void) { return get_global_id(1); }\n"
                          "kernel void other(global int *a) { a[row()] = 0; }\n"
                          "kernel void fill(global int *a) { a[get_global_id(0)] = 1; }\n");
    file_write("cube.cl",
               "//: buffer int a[2][4][8]\n//: step fill\nkernel void fill(global int *a) "
               "{ a[8 * get_global_id(1) + get_global_id(0)] = 1; }\n");
    file_write("list.cl", "//: buffer int a[width * 8]\n//: step fill\n//: param width = 8\n"
                          "kernel void fill(global int *a, int width) {\n"
                          "    int x = get_global_id(0), y = get_global_id(1);\n"
                          "    if (x < width && y < 8) a[width * y + x] = 1;\n}\n");
    file_write("flat.cu", "//: buffer int a[4][8]\n//: step fill\n__global__ void fill(int *a) "
                          "{ a[blockIdx.x * blockDim.x + threadIdx.x] = 1; }\n");
    static const Mistake mistakes[] = {{"flat.cl", "flat.cl:2|dimension 1|over COUNT"},
                                       {"cube.cl", "cube.cl:2|dimension 2|over X, Y"},
                                       {"list.cl", "list.cl:2|no such dimension|over"},
                                       {"flat.cu --load a=a.csv", "flat.cu:2|dimension 1"}};
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));

    file_write("macro.cl", "//: buffer int a[4][8]\n//: step fill\n#define ID(i) get_global_id(i)\n"
                           "kernel void put(global int *a) { a[8 * ID(1) + ID(0)] = 1; }\n"
                           "kernel void fill(global int *a) { put(a); }\n");
    process_free(kernelscope("", "macro.cl --headless -n 1 --dump a=a.npy"));
    g_autofree int *filled = npy_values("a.npy", "'<i4'", "(4, 8)");
    assert_int_equal(filled[31], 1);
}

static void a_float_named_step_asks_which_is_meant(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("own.cl", "//: result float x\n//: step move\n"
                         "kernel void move(global float *x, float step) { *x = step; }\n");
    assert_refused("", &(Mistake){"own.cl", "own.cl:2|which is meant|param step|move(a, step)"}, 1);
    file_replace("own.cl", "step move", "step move(x, step)");
    g_autoptr(Process) counted = kernelscope("", "own.cl --headless -n 4 --json");
    assert_int_equal(number_at(counted, "observables.x"), 3);
    file_replace("own.cl", "step move(x, step)", "step move\n//: param step = 7.0");
    g_autoptr(Process) own = kernelscope("", "own.cl --headless -n 4 --json");
    assert_int_equal(number_at(own, "observables.x"), 7);
}

static void a_pass_by_the_sketchs_own_tolerance_is_told(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("own.cl", "//: buffer float a[2]\n//: step fill\n//: tolerance 0.5\n"
                         "kernel void fill(global float *a) { a[get_global_id(0)] = 8; }\n");
    file_write("near.csv", "10\n8\n");
    file_write("right.csv", "8\n8\n");
    g_autoptr(Process) near = kernelscope("", "own.cl --headless -n 1 --expect a=near.csv");
    assert_one_message(near, "own tolerance of 0.5|1 of 2 values|up to 0.2 ");
    g_autoptr(Process) right = kernelscope("", "own.cl --headless -n 1 --expect a=right.csv");
    assert_string_equal(right->err, "");
}

static void arguments_follow_conditions_and_may_be_shifted(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("own.cl",
               "//: param extra = 1000\n//: result int sum\n//: step add\n"
               "#define stride (1 << 10 >> step)\n"
               "kernel void add(global int *sum\n#if defined(MORE)\n, int extra\n#endif\n) {\n"
               "#ifdef MORE\n*sum += extra;\n#endif\n}\n"
               "//: step shift(sum, stride)\n"
               "kernel void shift(global int *sum, int by) { *sum += by; }\n");
    EACH_COMPILER (id) {
        g_autoptr(Process) plain = kernelscope("", "own.cl -d %s --headless -n 4 --json", *id);
        assert_int_equal(number_at(plain, "observables.sum"), 128);
        g_autoptr(Process) more =
            kernelscope("", "own.cl -d %s -D MORE --headless -n 12 --json", *id);
        assert_int_equal(number_at(more, "observables.sum"), 1000);
    }
    file_replace("own.cl", "defined(MORE)", "__OPENCL_VERSION__ > 110");
    assert_refused("", &(Mistake){"own.cl", "own.cl:5|depend on a condition"}, 1);
}

static void loads_fit_in_any_order_and_outlive_a_checkpoint(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("own.cl",
               "//: param rows = 10\n//: buffer int starts[rows + 1]\n//: buffer int y[rows]\n"
               "//: step add over rows\n"
               "kernel void add(global const int *starts, global int *y) {\n"
               "    y[get_global_id(0)] += starts[get_global_id(0) + 1];\n}\n");
    file_write("starts.csv", "0\n1\n2\n3\n");
    file_write("y.csv", "10\n20\n30\n");
    process_free(kernelscope("", "own.cl --headless -n 1 --load y=y.csv --load starts=starts.csv"));
    process_free(kernelscope("", "own.cl --headless -n 1 --load starts=starts.csv"));
    process_free(kernelscope("", "own.cl --headless -n 5 --load starts=starts.csv --load y=y.csv "
                                 "--save five.npz"));
    process_free(kernelscope("", "own.cl five.npz --headless -n 1 --dump y=on.npy"));
    process_free(
        kernelscope("", "own.cl five.npz --headless -n 1 --at 5:restart --dump y=anew.npy"));
    g_autofree int *on = npy_values("on.npy", "'<i4'", "(3,)");
    g_autofree int *anew = npy_values("anew.npy", "'<i4'", "(3,)");
    assert_int_equal(on[2], 30 + 6 * 3);
    assert_int_equal(anew[2], 30 + 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_launch_that_would_reach_part_of_its_buffer_asks_for_over),
        TEST(a_float_named_step_asks_which_is_meant),
        TEST(a_pass_by_the_sketchs_own_tolerance_is_told),
        TEST(arguments_follow_conditions_and_may_be_shifted),
        TEST(loads_fit_in_any_order_and_outlive_a_checkpoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
