// Sketches without a window: the ones that ship, ordinary kernels, and mistakes in declarations.
#include <math.h>
#include <string.h>

#include "sketches.h"

static void write_examples(void) {
    process_free(kernelscope("", "edit sketches ."));
}

static void the_examples_are_short_and_pass_every_check(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    write_examples();
    static const char *const names[] = {"heat.cl", "life.cl", "gray_scott.cl"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *text = file_text(names[i]);
        g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
        assert_in_range(g_strv_length(lines), 10, 50);
        EACH_COMPILER (id)
            process_free(kernelscope("",
                                     "%s --headless -n 12 -s size=64 --check -d %s --compare %s "
                                     "--at '5:press 20 20 6'",
                                     names[i], *id, compilers()[0]));
    }
}

static void a_glider_crosses_a_grid_that_the_user_has_typed(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    enum { GRID = 8 };
    static const int glider[][2] = {{1, 0}, {2, 1}, {0, 2}, {1, 2}, {2, 2}};
    uint8_t cells[GRID][GRID] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(glider); i++)
        cells[glider[i][1]][glider[i][0]] = 255;
    g_autoptr(GString) table = g_string_new("A glider\r\n\r\n");
    for (int i = 0; i < GRID * GRID; i++)
        g_string_append_printf(table, "%d%s", cells[i / GRID][i % GRID],
                               (i + 1) % GRID ? ";" : "\r\n");
    file_write("glider.csv", table->str);
    write_examples();
    EACH_COMPILER (id) {
        g_autoptr(Process) run =
            kernelscope("",
                        "life.cl --headless -d %s -n 28 --load cells=glider.csv "
                        "--dump cells=end.npy --json",
                        *id);
        assert_int_equal(number_at(run, "params.size"), GRID);
        assert_int_equal(number_at(run, "observables.alive"), 5);
        g_autofree uint8_t *end = npy_values("end.npy", "'|u1'", "(8, 8)");
        for (int i = 0; i < GRID * GRID; i++) // Seven cells down and right, and round the edges.
            assert_int_equal(end[i] == 255, cells[(i / GRID + 1) % GRID][(i + 1) % GRID] == 255);
    }
}

static void gray_scott_follows_its_equations(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    enum { N = 64 };
    write_examples();
    process_free(kernelscope(
        "", "gray_scott.cl --headless -s size=64 -n 40 --dump blend=a.npy --save a.npz"));
    process_free(
        kernelscope("", "gray_scott.cl a.npz --headless -n 1 -s feed=0.03 --dump blend=b.npy"));
    g_autofree float(*a)[N][2] = npy_values("a.npy", "'<f4'", "(64, 64, 2)");
    g_autofree float(*b)[N][2] = npy_values("b.npy", "'<f4'", "(64, 64, 2)");
    double most = 0;
    for (int y = 0; y < N; y++) {
        for (int x = 0; x < N; x++) {
            double spread[2];
            for (int i = 0; i < 2; i++)
                spread[i] = a[y][(x + 1) % N][i] + a[y][(x + N - 1) % N][i] + a[(y + 1) % N][x][i] +
                            a[(y + N - 1) % N][x][i] - 4.0 * a[y][x][i];
            const double u = a[y][x][0];
            const double v = a[y][x][1];
            assert_float_equal(b[y][x][0], u + 0.2 * spread[0] - u * v * v + 0.03 * (1 - u), 1e-6);
            assert_float_equal(b[y][x][1], v + 0.1 * spread[1] + u * v * v - 0.092 * v, 1e-6);
            most = fmax(most, v);
        }
    }
    assert_true(most > 0.1);
}

static const char saxpy[] =
    "/** @param a scales x */\n"
    "typedef float real;\n"
    "__kernel void saxpy(const real a, __global const float *x, __global float y[]) {\n"
    "    const size_t i = get_global_id(0);\n"
    "    y[i] += a * x[i] + SHIFT;\n"
    "    if (i == 2)\n"
    "        printf(\"y is %d\\n\", (int)y[i]);\n"
    "}\n"
    "//: STEP saxpy\r\n"
    "  //:param a=2\n"
    "//: buffer float x[1000]\n"
    "//: buffer float y[ 1000 ];\n";

static void an_ordinary_kernel_takes_the_shape_of_its_data(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("saxpy.cl", saxpy);
    file_write("x.csv", "x\n1\n2\n3\n4\n5\n6\n7\n");
    file_write("y.csv", "11,17,23,29,35,41,47\n");
    EACH_COMPILER (id) {
        g_autoptr(Process) run =
            kernelscope("",
                        "saxpy.cl --headless -d %s -n 4 -s a=1.5 -DSHIFT=1.25f --check "
                        "--load x=x.csv --expect y=y.csv",
                        *id);
        assert_contains(run->out, "y is 23\n");
    }
    g_autoptr(Process) again = kernelscope("", "saxpy.cl --headless -n 5 -s a=1.5 -D SHIFT=1.25f "
                                               "--load x=x.csv --at 1:restart --expect y=y.csv");
    assert_string_equal(again->err, "");
}

static void any_opencl_c_runs_on_opencl(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(g_strv_contains(compilers(), "opencl"), "OpenCL");
    file_write(
        "whole.cl",
        "//: buffer float4 out[2][4]\n"
        "//: step turn(out, {1, 2}, local 4, 2 * (TILE + 1) / 4) group TILE\n"
        "#define TILE 4\n"
        "typedef unsigned int uint32_t;\n"
        "kernel void turn(global float4 *out, float2 pair, local float *tile, uint32_t n) {\n"
        "    tile[get_local_id(0)] = get_local_id(0);\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    float4 v = (float4)(pair.yx, tile[3 - get_local_id(0)], get_work_dim());\n"
        "    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = v * (float)n;\n"
        "}\n");
    process_free(kernelscope("", "whole.cl --headless -n 1 --check --dump out=out.npy"));
    g_autofree float *out = npy_values("out.npy", "'<f4'", "(2, 4, 4)");
    assert_memory_equal(out + 20, ((float[]){4, 2, 4, 4}), 4 * sizeof(float));
}

// Two arrays of odd sizes must not overlap, and the second must be aligned. Later steps are
// batched.
static void local_arguments_work_on_every_compiler(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("local.cl",
               "//: buffer int out[14]\n"
               "//: step mix_up(out, local 7, local 7, step) group 7\n"
               "kernel void inner(global int *out, local uchar *const small, local int4 wide[],\n"
               "                   int step) {\n"
               "    const int i = get_local_id(0);\n"
               "    small[i] = i;\n"
               "    wide[i] = (int4)(0, 0, 0, 10 * i + step);\n"
               "    barrier(CLK_LOCAL_MEM_FENCE);\n"
               "    out[get_global_id(0)] = 1000 * small[6 - i] + wide[(i + 1) % 7].w;\n"
               "}\n"
               "kernel void mix_up(global int *out, local uchar *a, local int4 *b, int step) {\n"
               "    inner(out, a, b, step);\n"
               "}\n");
    for (const char *const *id = all_devices(); *id; id++) {
        if (g_str_equal(*id, "cpu"))
            continue;
        process_free(kernelscope("", "local.cl --headless -n 200 -d %s --dump out=out.npy", *id));
        g_autofree int32_t *out = npy_values("out.npy", "'<i4'", "(14,)");
        for (int i = 0; i < 14; i++)
            assert_int_equal(out[i], 1000 * (6 - i % 7) + 10 * ((i + 1) % 7) + 199);
        process_free(kernelscope("", "local.cl --headless -n 2 -d %s --check", *id));
    }
}

// CUDA's own vectors of three are not padded.
static void vectors_have_opencls_layout_on_every_compiler(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("v.cl", "//: buffer int3 v[2]\n//: step fill over 2\n"
                       "kernel void fill(global int3 *v) {\n"
                       "    const int i = get_global_id(0);\n"
                       "    v[i] = (int3)(i, 10 + i, 20 + i);\n"
                       "}\n");
    EACH_COMPILER (id) {
        process_free(kernelscope("", "v.cl --headless -n 1 -d %s --dump v=v.npy", *id));
        g_autofree int32_t *v = npy_values("v.npy", "'<i4'", "(2, 4)");
        assert_memory_equal(v + 4, ((int32_t[]){1, 11, 21}), 3 * sizeof *v);
    }
}

// Compilers show it in different ways: by a macro, by a sine that is far off, or by regrouping a
// sum.
static void fast_math_reaches_the_build(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("fast.cl", "//: result float sine\n//: param angle = 1e7\n//: step ask\n"
                          "kernel void ask(global float *sine, float angle) {\n"
                          "#ifndef __FAST_RELAXED_MATH__\n"
                          "*sine = sin(angle) + ((angle * 128 + 1) - angle * 128);\n#endif\n}\n");
    EACH_COMPILER (id) {
        for (int fast = 0; fast < 2; fast++) {
            g_autoptr(Process) run = kernelscope("", "fast.cl --headless -n 1 --json -d %s %s", *id,
                                                 fast ? "--fast-math" : "");
            if ((fabs(number_at(run, "observables.sine") - sin(1e7)) > 1e-5) != fast)
                fail_msg("%s gave %s", run->command, run->out);
        }
    }
}

static const char cuda_c[] =
    "#include <cuda_runtime.h>\n#include <stdio.h>\n#include <cooperative_groups.h>\n"
    "//: buffer float values[256]\n//: result float total\n"
    "//: start kernel\n//: step add_up group 64 shared 64 * 4\n"
    "template <class T> __device__ T twice(T local) { return 2 * local; }\n"
    "__global__ void kernel(float *__restrict__ values, unsigned count) {\n"
    "    const unsigned global = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (global < count) values[global] = twice(global);\n"
    "}\n"
    "static __global__ void __launch_bounds__(64) add_up(const float *values, float *total) {\n"
    "    extern __shared__ float part[];\n"
    "    part[threadIdx.x] = values[blockIdx.x * blockDim.x + threadIdx.x];\n"
    "    cooperative_groups::this_thread_block().sync();\n"
    "    float sum = part[63 - threadIdx.x];\n"
    "    for (int by = 16; by > 0; by /= 2) sum += __shfl_down_sync(~0u, sum, by);\n"
    "    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);\n"
    "}\n";

static void cuda_c_runs_on_cuda(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(g_strv_contains(compilers(), "cuda"), "CUDA");
    file_write("sum.cu", cuda_c);
    g_autoptr(Process) run = kernelscope("", "sum.cu --headless -n 2 --check --json");
    assert_int_equal(number_at(run, "observables.total"), 255 * 256);
}

static void a_device_that_cannot_run_a_sketch_says_so(G_GNUC_UNUSED void **state) {
    file_write("sum.cu", cuda_c);
    file_write("saxpy.cl", saxpy);
    static const Mistake mistakes[] = {
        {"sum.cu -d cpu", "needs CUDA"},
        {"saxpy.cl -d cpu", "no compiler|opencl, cuda or simt"},
        {"absent.cl", "no file 'absent.cl'|edit sketches"},
        {"saxpy.cl --kernels .", "no --kernels"},
        {"saxpy.cl -D 1=2", "NAME=VALUE"},
        {"saxpy.cl -o out.npy", "--dump"},
        {"saxpy.cl --dump z=z.npy", "'z'|x, y"},
        {"saxpy.cl --load x", "BUFFER=FILE"},
        {"saxpy.cl --time-limit -1", "--time-limit"},
    };
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void mistakes_in_declarations_name_their_line(G_GNUC_UNUSED void **state) {
    static const Mistake mistakes[] = {
        {"bufer float b[4]", "'bufer'|param, buffer"},
        {"buffer b[4]", "a type and then"},
        {"buffer flaot b[4]", "'flaot' is no type"},
        {"buffer float b[m]", "'m' is no number"},
        {"buffer float b[4", "expected ']'"},
        {"buffer float A[4]", "declared twice"},
        {"buffer float4 b[1][2][3][4]", "4 dimensions"},
        {"buffer float b[n - 4]", "comes to 0"},
        {"param speed = 1", "another name"},
        {"param r = 0,5", "decimal point"},
        {"param r = 3, 0 to 2", "from 0 to 2"},
        {"param r = 1 / 0.0", "from -1e+30"},
        {"step other", "no kernel 'other'|it has run"},
        {"step run(a)", "takes 2 arguments|gives 1"},
        {"step run(a, 1, 2)", "only 2 arguments"},
        {"step run(n, 1)", "no buffer 'n'"},
        {"step run(counts, 1)", "'float *a'|buffer of uint"},
        {"step swap a, counts", "cannot be swapped"},
        {"step run over 4 4", "the end of the line"},
        {"view a.y", "no such component"},
        {"view a colour", "vectors"},
        {"step run<<<4, 64>>>(a, n)", "over THREADS"},
        {"buffer float b[4], c[4]", "a line of its own"},
        {"buffer float b[(1 << 1 + 1) - n]", "comes to 0"},
        {"speed 0", "speed must be"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autofree char *text = g_strdup_printf("//: param n = 4\n//: buffer float a[n]\n//: "
                                                "buffer uint counts[n]\n//: %s\n//: step run\n"
                                                "kernel void run(global float *a, int n) {}\n",
                                                mistakes[i].arguments);
        g_autofree char *message = g_strconcat("bad.cl:4: |", mistakes[i].message, NULL);
        file_write("bad.cl", text);
        assert_refused("", &(Mistake){"bad.cl -d cpu", message}, 1);
    }
    file_write("bare.cl", "kernel void run(global float *a) {}\n");
    g_autoptr(Process) bare = kernelscope_try("", "bare.cl --headless");
    assert_status(bare, REFUSED);
    assert_contains(bare->err, "//: step run");
}

static void declarations_see_the_macros_that_the_compiler_does(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("own.cl",
               "/*\n#define N 3\n*/\n#ifdef SMALL\n#  define N 16 // Few.\ntypedef int T;\n"
               "#elif 0\n#define N 5\n#else\n#ifndef N\n#define N (8 * 8)\n#endif\n"
               "typedef uchar T;\n#endif\n#define ONE 1\n"
               "#if __OPENCL_VERSION__ > 100\n#define M 1\n#else\n#define M 2\n#endif\n"
               "//: buffer T a[N]\n//: result int seen\n//: step run\n"
               "kernel void run(global T *a, global int *seen, int count) {\n"
               "    *seen = 1000 * N + 10 * count + sizeof(T);\n}\n");
    static const struct {
        const char *options;
        int seen;
    } cases[] = {{"", 64641}, {"-D SMALL", 16164}, {"-D N=7", 7071}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Process) run =
            kernelscope("", "own.cl --headless -n 1 --json --dump a=a.npy %s", cases[i].options);
        assert_int_equal(number_at(run, "observables.seen"), cases[i].seen);
        g_autofree char *shape = g_strdup_printf("(%d,)", cases[i].seen / 1000);
        g_free(npy_values("a.npy", cases[i].seen % 10 == 1 ? "'|u1'" : "'<i4'", shape));
    }
    assert_refused("", &(Mistake){"own.cl -D ONE=2", "own.cl:15: |overrules -D ONE"}, 1);
    file_replace("own.cl", "a[N]", "a[M]");
    assert_refused("", &(Mistake){"own.cl", "own.cl:21: |'M' has several definitions"}, 1);
    file_replace("own.cl", "//: step run", "kernel void run(int count) {}");
    assert_refused("", &(Mistake){"own.cl", "own.cl:24: |other arguments at own.cl:23"}, 1);
}

static void no_output_replaces_what_the_run_reads(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("saxpy.cl", saxpy);
    file_write("x.csv", "1\n2\n");
    process_free(kernelscope("", "saxpy.cl --headless -n 0 -D SHIFT=0 --dump y=y.npy"));
    process_free(
        kernelscope("", "saxpy.cl --headless -n 0 -D SHIFT=0 --load y=y.npy --dump y=y.npy"));
    static const Mistake mistakes[] = {
        {"saxpy.cl --csv saxpy.cl", "would replace"},
        {"saxpy.cl --load x=x.csv --csv ./x.csv", "would replace"},
        {"saxpy.cl --expect y=y.npy --dump y=y.npy", "would replace"},
        {"saxpy.cl --dump x=z.npy --dump y=z.npy", "two outputs"},
    };
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void a_checkpoint_does_not_overrule_an_edited_size(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("own.cl", "//: buffer int a[16]\n//: step run\nkernel void run(global int *a) {}\n");
    process_free(kernelscope("", "own.cl --headless -n 1 --save own.npz"));
    process_free(kernelscope("", "own.cl own.npz --headless -n 1"));
    file_replace("own.cl", "16", "1024");
    assert_refused("", &(Mistake){"own.cl own.npz", "'a'|1024"}, 1);
}

static void a_checkpoint_needs_its_sketch(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    write_examples();
    process_free(kernelscope("", "life.cl --headless -s size=64 -n 9 --dump cells=whole.npy"));
    process_free(kernelscope("", "life.cl --headless -s size=64 -n 4 --save half.npz"));
    EACH_COMPILER (id)
        process_free(kernelscope(
            "", "life.cl half.npz --headless -d %s -n 5 --expect cells=whole.npy", *id));
    static const Mistake mistakes[] = {{"half.npz", "sketch or plug-in 'life'"},
                                       {"heat.cl half.npz", "belongs to 'life'"}};
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_examples_are_short_and_pass_every_check),
        TEST(a_glider_crosses_a_grid_that_the_user_has_typed),
        TEST(gray_scott_follows_its_equations),
        TEST(an_ordinary_kernel_takes_the_shape_of_its_data),
        TEST(any_opencl_c_runs_on_opencl),
        TEST(local_arguments_work_on_every_compiler),
        TEST(vectors_have_opencls_layout_on_every_compiler),
        TEST(fast_math_reaches_the_build),
        TEST(cuda_c_runs_on_cuda),
        TEST(a_device_that_cannot_run_a_sketch_says_so),
        TEST(mistakes_in_declarations_name_their_line),
        TEST(declarations_see_the_macros_that_the_compiler_does),
        TEST(no_output_replaces_what_the_run_reads),
        TEST(a_checkpoint_does_not_overrule_an_edited_size),
        TEST(a_checkpoint_needs_its_sketch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
