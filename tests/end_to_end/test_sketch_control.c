// What sketches have for a lecture: rungs, loops, finishing, structs, images, and tours of several.
#include <math.h>

#include "results.h"
#include "sketches.h"

static void every_rung_of_the_examples_is_right(G_GNUC_UNUSED void **state) {
    static const char *const reductions[] = {"divergent", "strided", "sequential"};
    static const char *const transposes[] = {"naive", "tiled", "padded"};
    enum { COUNT = 70001, SIZE = 45 }; // Three passes, and tiles that are not full.
    NEEDS_SIMT;
    process_free(kernelscope("", "edit sketches ."));
    int total = 0;
    for (uint32_t i = 0; i < COUNT; i++)
        total += (int)(i * 2654435761U >> 29);
    for (size_t i = 0; i < G_N_ELEMENTS(reductions); i++) {
        g_autoptr(Process) run =
            kernelscope("", "reduce.cu --headless -n 2 -s n=%d -s kernel=%s --check --json", COUNT,
                        reductions[i]);
        assert_string_equal(text_at(run, "params.kernel"), reductions[i]);
        assert_int_equal(number_at(run, "observables.total"), total);
        process_free(kernelscope("",
                                 "transpose.cu --headless -n 1 -s size=%d -s kernel=%s --check "
                                 "--dump in=in.npy --dump out=out.npy",
                                 SIZE, transposes[i]));
        g_autofree float *in = npy_values("in.npy", "'<f4'", "(45, 45)");
        g_autofree float *out = npy_values("out.npy", "'<f4'", "(45, 45)");
        for (int j = 0; j < SIZE * SIZE; j++)
            assert_true(out[j] == in[j % SIZE * SIZE + j / SIZE] && out[j] > 0);
    }
}

static const char ladder[] =
    "//: buffer int a[4]\n//: result int first\n"
    "//: step add(a, 100)\n"
    "//: rung one \"Adds one.\"\n//: step add(a, 1)\n//: step tell over 1\n"
    "//: rung two\n//: step add(a, 2)\n//: step tell over 1\n"
    "kernel void add(global int *a, int n) { a[get_global_id(0)] += n; }\n"
    "kernel void tell(global int *a, global int *first) { *first = *a; }\n";

static void rungs_switch_compare_sweep_and_are_saved(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("r.cl", ladder);
    g_autoptr(Process) run =
        kernelscope("", "r.cl --headless -n 3 --at '1:kernel next' --json --save s.npz");
    assert_int_equal(number_at(run, "observables.first"), 101 + 2 * 102);
    g_autoptr(Process) resumed = kernelscope("", "r.cl s.npz --headless -n 1 --json");
    assert_int_equal(number_at(resumed, "observables.first"), 101 + 3 * 102);
    g_autoptr(Process) compared =
        kernelscope_try("", "r.cl --headless -n 1 --compare %s/two", compilers()[0]);
    assert_status(compared, FOUND);
    assert_contains(compared->err, "a[0] is 101");
    g_autoptr(Process) sweep =
        kernelscope("", "sweep r.cl --over kernel --warmup 0 --steps 1 --csv -");
    assert_contains(sweep->out, "one,");
    assert_contains(sweep->out, "102");
}

// Each digit of `digits` is an argument that a launch was given.
static void assert_launches(const char *lines, int digits) {
    g_autofree char *text =
        g_strconcat("//: param n = 3\n//: result int digits\n//: result int calls\n", lines,
                    "kernel void note(global int *digits, global int *calls, int i) {\n"
                    "    if (get_global_id(0) == 0) { *digits = 10 * *digits + i; ++*calls; }\n}\n",
                    NULL);
    file_write("l.cl", text);
    EACH_COMPILER (id) {
        g_autoptr(Process) run = kernelscope("", "l.cl --headless -n 2 --json -d %s", *id);
        assert_int_equal(number_at(run, "observables.digits"), digits);
    }
}

static void loops_run_as_in_c(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    assert_launches("//: step for (int i = 1; i <= n; i++)\n//: step note\n//: step end\n", 123);
    assert_launches("//: step for (i = 9; i > 0; i >>= 1)\n//: step note\n//: step end\n", 9421);
    assert_launches("//: step for (i = n; i >= 0; --i)\n//: step note over i\n//: step end\n", 321);
    assert_launches("//: step for (j = 0; j < n; j++)\n//: step for (i = n; i > j; i -= 1)\n"
                    "//: step note\n//: step end\n//: step end\n",
                    321323);
    assert_launches("//: step while (calls < 4 && digits != 12)\n"
                    "//: step note(digits, calls, calls + 1)\n//: step end\n",
                    12);
    assert_launches("//: step do\n//: step note(digits, calls, 7)\n//: step while (!calls)\n", 7);
    assert_launches("//: step for (i = 0; i < 3000; i++)\n//: step note(digits, calls, 0)\n"
                    "//: step end\n//: step note(digits, calls, calls)\n",
                    3000);
}

// A mark spreads by one cell in each pass.
static const char flood[] = "//: buffer int cells[20]\n//: buffer int next[20]\n"
                            "//: buffer int changed\n//: result int passes\n"
                            "//: step do\n//: step clear changed\n//: step spread\n"
                            "//: step swap cells, next\n//: step while (changed)\n"
                            "//: finish when passes == 1\n"
                            "kernel void spread(global const int *cells, global int *next,\n"
                            "                   global int *changed, global int *passes) {\n"
                            "    const int i = get_global_id(0);\n"
                            "    next[i] = i == 0 || cells[i - 1];\n"
                            "    if (next[i] != cells[i])\n        *changed = 1;\n"
                            "    if (i == 0)\n        ++*passes;\n}\n";

static void a_step_repeats_until_a_flag_is_clear(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("f.cl", flood);
    EACH_COMPILER (id) {
        g_autoptr(Process) first = kernelscope(
            "", "f.cl --headless -n 1 --json --check -d %s --compare %s", *id, compilers()[0]);
        assert_int_equal(number_at(first, "observables.passes"), 21);
        g_autoptr(Process) whole = kernelscope("", "f.cl --headless -n 50 --json -d %s", *id);
        assert_int_equal(number_at(whole, "step"), 2);
    }
}

static const char particles[] =
    "typedef struct { char kind; float2 place; double mass; short age[3]; } Particle;\n"
    "typedef struct { float dt; uchar boost; float2 wind; } Physics;\n"
    "//: buffer Particle all[5]\n//: result float place\n//: result float rest\n"
    "//: step move(all, {0.5, 3, {2, 4}})\n//: step tell over 1\n//: view all.place dots\n"
    "kernel void move(global Particle *all, Physics physics) {\n"
    "    global Particle *own = &all[get_global_id(0)];\n"
    "    own->kind = -1;\n    own->mass += get_global_id(0);\n    own->age[2] += physics.boost;\n"
    "    own->place.y += physics.dt * physics.wind.y;\n}\n"
    "kernel void tell(global const Particle *all, global float *place, global float *rest) {\n"
    "    *place = all[4].place.y;\n    *rest = 100 * all[4].mass + all[4].age[2];\n}\n";

static void structs_go_in_buffers_and_by_value(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("p.cl", particles);
    EACH_COMPILER (id) {
        g_autoptr(Process) run = kernelscope(
            "", "p.cl --headless -n 3 --json --check -d %s --compare %s --screenshot p.png", *id,
            compilers()[0]);
        assert_int_equal(number_at(run, "observables.place"), 6);
        assert_int_equal(number_at(run, "observables.rest"), 1209);
    }
}

static void a_struct_in_cuda_c_is_filled_by_name(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write("c.cu", "enum Kind { A, B };\n"
                       "struct Pair { float2 a; Kind kind; int b; __device__ int twice() const { "
                       "return 2 * b; } };\n"
                       "struct Options { int n; double scale; };\n"
                       "//: param n = 7\n//: param scale = 1.5\n//: buffer Pair pairs[3]\n"
                       "//: result float sum\n//: step k over 1\n"
                       "__global__ void k(Pair *pairs, float *sum, Options options) {\n"
                       "    pairs[2].b = options.n;\n"
                       "    *sum = options.scale * pairs[2].twice();\n}\n");
    g_autoptr(Process) run =
        kernelscope("", "c.cu --headless -n 1 --json --check --dump pairs=p.npy");
    assert_int_equal(number_at(run, "observables.sum"), 21);
    g_autofree uint32_t *words = npy_values("p.npy", "'<u4'", "(3, 4)");
    assert_int_equal(words[11], 7);
}

static void images_are_sampled_and_written(G_GNUC_UNUSED void **state) {
    static const float wanted[] = {0.5F, 1.5F, 1, 15, 25, 15};
    SKIP_UNLESS(count_devices("", "id", "opencl") > 0, "OpenCL");
    file_write("in.csv", "1,2,0\n30,20,10\n");
    file_write(
        "i.cl",
        "//: buffer float out[2][3]\n//: buffer float in[2][3]\n"
        "//: step shift(out, in, CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR)\n"
        "kernel void shift(write_only image2d_t out, read_only image2d_t in, sampler_t s) {\n"
        "    const int x = get_global_id(0), y = get_global_id(1);\n"
        "    write_imagef(out, (int2)(x, y), read_imagef(in, s, (float2)(x, y + 0.5f)));\n}\n");
    process_free(
        kernelscope("", "i.cl --headless -n 1 --check --load in=in.csv --dump out=out.npy"));
    g_autofree float *out = npy_values("out.npy", "'<f4'", "(2, 3)");
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        assert_true(fabsf(out[i] - wanted[i]) < 1e-3F);
    g_autoptr(Process) refused = kernelscope_try("", "i.cl --headless -n 1 -d simt");
    assert_status(refused, REFUSED);
}

static void a_tour_holds_several_sketches(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("r.cl", ladder);
    file_write("f.cl", flood);
    file_write("t.ini", "[stop]\nsim = r.cl\n[stop]\nsim = f.cl\n[stop]\nsim = pi\n"
                        "[stop]\nsim = r.cl\n[params]\nkernel = two\n");
    g_autoptr(Process) second =
        kernelscope("", "t.ini --allow-code --headless --json -n 2 --at '1:stop next'");
    assert_int_equal(number_at(second, "observables.passes"), 21);
    g_autoptr(Process) last = kernelscope("", "t.ini --allow-code --headless --json");
    assert_string_equal(text_at(last, "params.kernel"), "two");
    file_replace("f.cl", "//: step do", "//: step od");
    g_autoptr(Process) broken = kernelscope_try("", "t.ini --allow-code --headless");
    assert_status(broken, REFUSED);
    assert_contains(broken->err, "f.cl:5");
}

static void mistakes_name_their_line(G_GNUC_UNUSED void **state) {
    static const Mistake mistakes[] = {
        {"//: step for (i = 0; i < 2; i++)\n//: step k\n", "m.cl:2|no line with 'end'"},
        {"//: step k\n//: step end\n", "m.cl:3|no loop has begun"},
        {"//: step do\n//: step k\n//: step end\n", "m.cl:4|while (CONDITION)"},
        {"//: step for i = 0 to 3\n//: step k\n//: step end\n", "m.cl:2|as in C"},
        {"//: step while (1)\n//: step end\n//: step k\n", "m.cl:|1,000,000 passes"},
        {"//: result int count\n//: step n(count + 1)\nkernel void n(int i) {}\n",
         "m.cl:3|both a built-in"},
        {"//: rung a\n//: rung b\n//: step k\n", "'a' launches nothing"},
        {"//: rung a\n//: step k\n//: rung A\n//: step k\n", "m.cl:4|twice"},
        {"typedef struct { global int *p; } S;\n//: buffer S s[2]\n//: step k\n",
         "m.cl:3|pointer"}};
    NEEDS_COMPILER;
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autofree char *text = g_strconcat("//: buffer int a[2]\n", mistakes[i].arguments,
                                            "kernel void k(global int *a) {}\n", NULL);
        file_write("m.cl", text);
        assert_refused("", &(Mistake){"m.cl --headless -n 1", mistakes[i].message}, 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_rung_of_the_examples_is_right),
        TEST(rungs_switch_compare_sweep_and_are_saved),
        TEST(loops_run_as_in_c),
        TEST(a_step_repeats_until_a_flag_is_clear),
        TEST(structs_go_in_buffers_and_by_value),
        TEST(a_struct_in_cuda_c_is_filled_by_name),
        TEST(images_are_sampled_and_written),
        TEST(a_tour_holds_several_sketches),
        TEST(mistakes_name_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
