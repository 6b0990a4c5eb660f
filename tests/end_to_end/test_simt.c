// The device simt, as a user meets it.
#include <string.h>

#include "../long_cases.h"
#include "results.h"
#include "sketches.h"

#define NEEDS_LIBCLC                                                                      \
    SKIP_UNLESS(count_devices("", "id", "simt") > count_devices("", "driver", "install"), \
                "clang and libclc")
#define NO_OPENCL "env OCL_ICD_VENDORS=/nonexistent CUDA_VISIBLE_DEVICES="

static void write_kernel(const char *path, const char *body) {
    const bool is_cuda = g_str_has_suffix(path, ".cu");
    g_autofree char *text = g_strdup_printf(
        "//: buffer int a[64]\n"
        "//: result int total\n"
        "//: step k over 64 group 32\n"
        "%s {\n"
        "    const int i = %s;\n"
        "    %s\n"
        "}\n",
        is_cuda ? "__global__ void k(int *a, int *total)"
                : "kernel void k(global int *a, global int *total)",
        is_cuda ? "blockIdx.x * blockDim.x + threadIdx.x" : "get_global_id(0)", body);
    file_write(path, text);
}
enum { BODY_LINE = 6 };

static void assert_fault(const Process *run, int status, const char *kind, const char *words) {
    assert_status(run, status);
    assert_string_equal(text_at(run, "faults.0.kind"), kind);
    assert_int_equal(number_at(run, "faults.0.line"), BODY_LINE);
    assert_contains(run->err, words);
}

static void cuda_c_runs_without_a_gpu(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    write_kernel("k.cu", "atomicAdd(total, a[i] += i);");
    g_autoptr(Process) run =
        kernelscope("env CUDA_VISIBLE_DEVICES=", "k.cu --headless -n 3 --json");
    assert_string_equal(text_at(run, "device"), "simt");
    assert_int_equal(number_at(run, "observables.total"), 3 * 63 * 32);
    assert_string_equal(run->err, "");
}

static void it_is_the_last_resort(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    g_autoptr(Process) cycled = kernelscope(
        "", SMALL " --headless -n 9 -d cpu --json --at 1:backend --at 2:device --at 3:device");
    assert_null(strstr(cycled->err, "simt"));
    assert_string_not_equal(text_at(cycled, "device"), "simt");
    g_autoptr(Process) timed = kernelscope(NO_OPENCL, "bench pi -n 1 --json");
    assert_null(strstr(timed->out, "simt"));
    g_autoptr(Process) swept =
        kernelscope(NO_OPENCL, "sweep pi -s samples=99 --over device --warmup 0 -n 1 --csv -");
    assert_null(strstr(swept->out, "simt"));

    write_kernel("k.cl", "a[i] = i;");
    g_autoptr(Process) sketch = kernelscope(NO_OPENCL, "k.cl --headless -n 1 --json");
    assert_string_equal(text_at(sketch, "device"), "simt");
    g_autoptr(Process) timed_sketch = kernelscope(NO_OPENCL, "bench k.cl -n 1 --json");
    assert_string_equal(text_at(timed_sketch, "results.0.device"), "simt");
}

static void state_moves_to_it_and_back(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    g_autofree char *expected = lattice_after("-n 6 -s kernel=plain");
    process_free(kernelscope(
        "", SMALL " --headless -n 4 -s kernel=plain -d cpu --at '2:device simt' --save four.npz"));
    process_free(kernelscope("", "four.npz --headless -n 2 -d simt --compare cpu -o six.npy"));
    assert_lattice("six.npy", expected);
}

// `splutter` is left out, as it races on purpose.
static void every_rung_agrees_with_a_real_device_and_passes_the_checks(G_GNUC_UNUSED void **state) {
    // A sim, its settings, and the rungs that are not for those settings or for simt.
    static const char *const sims[][3] = {
        {"ising", "-s size=64", "blocks"},
        {"ising", "-s size=130 -s rule=swendsen-wang -s field=0.01", "packed"},
        {"nbody", "-s shape=plummer -s bodies=300", "blocks groups lists"},
        {"nbody", "-s shape=plummer -s bodies=700 -s forces=tree",
         "tiles several blocks warps pairs"},
        {"histogram", ""},
        {"tracker", "-s particles=20"},
        {"snake", ""},
        {"pi", "-s samples=10007 -s groups=4"},
        {"segments", "-s count=200 -s groups=4"},
        {"matmul", "-s m=70 -s n=140 -s k=35 -s fill=random", "tensor wgmma"},
        {"knn", "-s data=random -s labelled=300 -s unlabelled=70 -s dimensions=5"},
        {"waifu2x", "tiny.png", "half"},
    };
    SKIP_UNLESS_EVERY_RUNG_IS_WANTED;
    NEEDS_SIMT;
    NEEDS_COMPILER;
    process_free(kernelscope("", "--headless -n 0 -s size=8 -o tiny.png"));
    for (size_t i = 0; i < G_N_ELEMENTS(sims); i++) {
        g_autoptr(Process) listed = kernelscope("", "list %s --json", sims[i][0]);
        size_t index = 0;
        const json_t *rung = NULL;
        json_array_foreach (json_at(listed, "kernels"), index, rung) {
            const char *name = json_string_value(json_object_get(rung, "name"));
            if (sims[i][2] && strstr(sims[i][2], name))
                continue;
            g_autoptr(Process) run = kernelscope(
                "", "%s %s --headless -n 1 -s kernel=%s -d simt --compare %s --check --json",
                sims[i][0], sims[i][1], name, compilers()[0]);
            assert_string_equal(text_at(run, "params.kernel"), name);
            assert_null(strstr(run->err, "only by its results"));
        }
    }
}

static void a_wild_access_stops_at_its_line(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    write_kernel("k.cu", "a[i * 1000003] = 1;");
    g_autoptr(Process) far = kernelscope_try("", "k.cu --headless -n 1 -d simt --json");
    assert_fault(far, FAILED, "out-of-bounds",
                 "thread 1 of group 0 writes a[1000003], and it has 64 elements");
    write_kernel("k.cu", "*(int *)(size_t)(a[i] + 16) = 1;");
    g_autoptr(Process) null = kernelscope_try("", "k.cu --headless -n 1 -d simt --json");
    assert_fault(null, FAILED, "out-of-bounds", "null pointer");
    write_kernel("k.cu", "__shared__ int s[4][33]; s[threadIdx.x - 1][2] = 1; a[i] = s[0][2];");
    g_autoptr(Process) wrapped = kernelscope_try("", "k.cu --headless -n 1 -d simt --json --check");
    assert_fault(wrapped, FOUND, "out-of-bounds",
                 "writes s[-1][2], and it has 4 by 33 elements; the index is unsigned");
}

static void an_endless_loop_ends_at_the_time_limit(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    write_kernel(
        "k.cu", "while (((volatile int *)a)[0] == 0 || i > 0) ((volatile int *)a)[1 + i / 2] = i;");
    g_autoptr(Process) busy =
        kernelscope_try("", "k.cu --headless -n 1 -d simt --json --time-limit 0.3");
    assert_fault(busy, FAILED, "hang", "no progress for 0.3 s");
    write_kernel("k.cu", "while (atomicAdd(a, 0) == 0) continue;");
    g_autoptr(Process) idle =
        kernelscope_try("", "k.cu --headless -n 1 -d simt --json --time-limit 0.3");
    assert_fault(idle, FAILED, "hang", "waiting for memory that nothing changes");
    static const char *const loops[] = {"for (unsigned s = 32; s >= 0; s >>= 1) a[i] += s;",
                                        "for (;;) { __syncthreads(); a[i]++; __syncthreads(); }"};
    for (size_t i = 0; i < G_N_ELEMENTS(loops); i++) {
        write_kernel("k.cu", loops[i]);
        g_autoptr(Process) run =
            kernelscope_try("", "k.cu --headless -n 1 -d simt --json --time-limit 0.2");
        assert_fault(run, FAILED, "hang", "in this loop");
    }
}

// No machine is fast enough for this limit, so only progress through the array can meet it.
static void a_long_loop_through_an_array_is_no_hang(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    static const struct {
        const char *loop;
        bool is_endless;
    } cases[] = {
        {"for (int i = 0; i < N; i++) a[i] = 1;", false},
        {"for (int i = N - 1; i >= 0; i--) a[i] = 1;", false},
        {"for (int i = 0; i < N; i++) a[0] += b[i]; for (int i = 1; i < N; i++) a[i] = 1;", false},
        {"for (unsigned i = 0; b[0] == 0; i++) a[i % N] += 1;", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf(
            "//: buffer int a[30000]\n//: buffer int b[30000]\n//: step run over 1\n"
            "#define N 30000\n__global__ void run(int *a, const int *b) {\n%s\n}\n",
            cases[i].loop);
        file_write("k.cu", text);
        g_autoptr(Process) run =
            kernelscope_try("", "k.cu --headless -n 1 -d simt --json --time-limit 1e-9");
        if (cases[i].is_endless)
            assert_fault(run, FAILED, "hang", "in this loop");
        else
            assert_status(run, DONE);
    }
}

static void endless_recursion_overflows_only_its_own_stack(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write("k.cu", "//: buffer int a[2]\n//: step k over 1\n"
                       "__device__ int f(int *a, int n) { return n == a[0] - 1 ? 0 : f(a, n + 1) * "
                       "f(a, n + 2) - n; }\n"
                       "__global__ void k(int *a) { a[1] = f(a, 0); }\n");
    g_autoptr(Process) run = kernelscope_try("", "k.cu --headless -n 1 -d simt --json");
    assert_status(run, FAILED);
    assert_contains(run->err, "overflows its stack");
}

static void printf_prints_once_and_in_order(G_GNUC_UNUSED void **state) {
    NEEDS_LIBCLC;
    write_kernel("k.cu", "if (i % 32 == 1) printf(\"%3d|%-5.1f|%s|%c|%#llx|%hhd|%*u|100%%\\n\", i, "
                         "i / 2.0f, \"ab\", 'z', 1ULL << 40, 200, 3, 7U);");
    g_autoptr(Process) cuda = kernelscope("", "k.cu --headless -n 1 -d simt --check");
    assert_string_equal(
        cuda->out,
        "  1|0.5  |ab|z|0x10000000000|-56|  7|100%\n 33|16.5 |ab|z|0x10000000000|-56|  7|100%\n");
    write_kernel("k.cl", "if (i == 40) printf(\"%d %s %.1v2hlf %v3hhx %lu\\n\", -i, \"ab\", "
                         "(float2)(1, i), (uchar3)(1, 2, 255), 1UL << 33);");
    g_autoptr(Process) opencl = kernelscope("", "k.cl --headless -n 1 -d simt --json");
    assert_string_equal(opencl->err, "-40 ab 1.0,40.0 1,2,ff 8589934592\n");
}

static void what_it_cannot_run_is_refused_by_name_and_line(G_GNUC_UNUSED void **state) {
    static const char *const cases[][3] = {
        {"k.cu", "a[i] = tex2D<int>(a[0], 0.5f, 0.5f);", "textures or surfaces ('tex2D')"},
        {"k.cu", "nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> c;",
         "tensor cores ('wmma')"},
        {"k.cu", "if (i == 99) k<<<1, 1>>>(a, total);", "device-side launches"},
        {"k.cu", "asm volatile(\"vadd4.u32.u32.u32 %0, %0, %0, %0;\" : \"+r\"(a[i]));",
         "'vadd4.u32.u32.u32'"},
        {"k.cl", "const sampler_t s = 0; a[i] = read_imagei(a, s, 0).x;", "images"},
        {"k.cu", "a[i] = undeclared_name;", "a[i] = undeclared_name;"},
    };
    NEEDS_SIMT;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_kernel(cases[i][0], cases[i][1]);
        g_autoptr(Process) run =
            kernelscope_try("", "%s --headless -n 1 -d simt --json", cases[i][0]);
        assert_fault(run, REFUSED, "build", cases[i][2]);
    }
}

static void it_takes_either_compiler_or_says_what_is_missing(G_GNUC_UNUSED void **state) {
    static const char no_clang[] = "env PATH=/nonexistent";
    write_kernel("k.cu", "atomicAdd(total, i);");
    g_autoptr(Process) listed = kernelscope(no_clang, "devices");
    assert_contains(listed->out, "install clang");
    g_autoptr(Process) run = kernelscope_try(no_clang, "k.cu --headless -n 1 -d simt --json");
    if (count_devices(no_clang, "id", "simt") > 0) {
        assert_int_equal(number_at(run, "observables.total"), 63 * 32);
    } else {
        assert_status(run, REFUSED);
        assert_contains(run->err, "install clang");
    }
    process_free(kernelscope(no_clang, SMALL " --headless -n 1 -d cpu --check"));
}

static void the_toolkits_own_headers_go_to_nvrtc(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(count_devices("", "driver", "NVRTC") > 0, "the CUDA Toolkit");
    file_write(
        "k.cu",
        "//: result int total\n//: step k over 1\n#include <cuda/std/type_traits>\n"
        "__global__ void k(int *total) { *total = 5 + cuda::std::is_signed<int>::value; }\n");
    g_autoptr(Process) run = kernelscope("", "k.cu --headless -n 1 -d simt --check --json");
    assert_int_equal(number_at(run, "observables.total"), 6);
}

static void a_kernel_may_follow_an_include_or_its_launch_bounds(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write(
        "k.cu",
        "//: result int total\n//: step first over 1\n//: step second over 1\n#include <stdio.h>\n"
        "__global__ void first(int *total) { *total = 2; }\n"
        "__launch_bounds__(2 * (16)) __global__ void second(int *total) { *total *= 3; }\n");
    g_autoptr(Process) run = kernelscope("", "k.cu --headless -n 1 --json");
    assert_int_equal(number_at(run, "observables.total"), 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(cuda_c_runs_without_a_gpu),
        TEST(it_is_the_last_resort),
        TEST(state_moves_to_it_and_back),
        TEST(every_rung_agrees_with_a_real_device_and_passes_the_checks),
        TEST(a_wild_access_stops_at_its_line),
        TEST(an_endless_loop_ends_at_the_time_limit),
        TEST(a_long_loop_through_an_array_is_no_hang),
        TEST(endless_recursion_overflows_only_its_own_stack),
        TEST(printf_prints_once_and_in_order),
        TEST(what_it_cannot_run_is_refused_by_name_and_line),
        TEST(it_takes_either_compiler_or_says_what_is_missing),
        TEST(the_toolkits_own_headers_go_to_nvrtc),
        TEST(a_kernel_may_follow_an_include_or_its_launch_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
