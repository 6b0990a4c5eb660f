// Whole CUDA programs, with their main(), as a student runs and checks them.
#include <string.h>

#include "results.h"
#include "sketches.h"

#define NEEDS_CLANG SKIP_UNLESS(has_program("clang"), "clang")
#define CALLS "'" FIXTURES "/programs/runtime_calls.cu' --headless"

// The body of main() is line 9.
static void write_program(const char *body) {
    g_autofree char *text = g_strdup_printf(
        "#include <cstdio>\n"
        "__global__ void add(int *a, int n) {\n"
        "    if (threadIdx.x < n) a[threadIdx.x] += 1;\n"
        "}\n"
        "__global__ void shift(int *a) { a[threadIdx.x] = a[threadIdx.x ^ 33] + 1; }\n"
        "int main(int argc, char **argv) {\n"
        "    int h[64] = {}, *d, *fresh;\n"
        "    cudaMalloc(&d, 256), cudaMalloc(&fresh, 256), cudaMemset(d, 0, 256);\n"
        "    %s\n"
        "}\n",
        body);
    file_write("p.cu", text);
}
enum { ADD_LINE = 3, SHIFT_LINE = 5, BODY_LINE = 9 };

// The expected text is what an NVIDIA GPU prints.
static void check_calls(const char *wrapper, const char *device) {
    g_autofree char *expected = file_text(FIXTURES "/programs/runtime_calls.txt");
    g_autoptr(Process) run = kernelscope_try(wrapper, CALLS " -d %s -- mistakes", device);
    assert_status(run, 7);
    assert_string_equal(run->out, expected);
}

static void the_runtime_gives_cudas_results_and_errors(G_GNUC_UNUSED void **state) {
    NEEDS_CLANG;
    check_calls("", "simt");
    g_autoptr(Process) checked = kernelscope_try("", CALLS " --check --json");
    assert_status(checked, 7);
    assert_int_equal(json_array_size(json_at(checked, "faults")), 0);
    assert_int_equal(number_at(checked, "launches"), 3);
    assert_contains(checked->err, "walked 10100");
}

static void nvcc_builds_for_simt_where_there_is_no_clang(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(has_program("nvcc"), "nvcc");
    process_free(process_wait(
        process_start("sh -c 'mkdir bin && ln -s /usr/bin/* bin && rm -f bin/clang* bin/nvcc'")));
    g_autofree char *nvcc = g_find_program_in_path("nvcc");
    g_autofree char *nvcc_folder = g_path_get_dirname(nvcc);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *wrapper = g_strdup_printf("env 'PATH=%s/bin:%s'", here, nvcc_folder);
    check_calls(wrapper, "simt");
}

static void a_gpu_is_used_where_there_is_one(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(count_devices("", "id", "cuda") > 0 && has_program("nvcc"),
                "an NVIDIA GPU and nvcc");
    check_calls("", "cuda");
    write_program("return 0;");
    g_autoptr(Process) run = kernelscope("", "p.cu --headless --json");
    assert_string_equal(text_at(run, "device"), "cuda");
}

static void arguments_input_headers_and_macros_reach_the_program(G_GNUC_UNUSED void **state) {
    NEEDS_CLANG;
    process_free(process_wait(process_start("mkdir 'my dir' other")));
    file_write("my dir/near.h", "#define NEAR 1\n");
    file_write("other/far.h", "__global__ void far(int *a) {\n    a[GIVEN] = 1;\n}\n");
    file_write("my dir/p.cu",
               "#include <iostream>\n#include \"near.h\"\n#include <far.h>\n"
               "int main(int argc, char **argv) {\n"
               "    int n, *d;\n    std::cin >> n;\n"
               "    std::cout << argc << argv[1] << argv[2] << n + NEAR + GIVEN;\n"
               "    cudaMalloc(&d, 4);\n    far<<<1, 1>>>(d);\n"
               "    exit(cudaDeviceSynchronize() == cudaErrorIllegalAddress ? 9 : 0);\n}\n");
    file_write("input", "40");
    g_autoptr(Process) run =
        kernelscope_try("sh -c 'exec \"$0\" \"$@\" < input'",
                        "'my dir/p.cu' -d simt -Iother -DGIVEN=100 -- -x 'a b'");
    assert_status(run, 9);
    assert_string_equal(run->out, "3-xa b141");
    assert_contains(run->err, "other/far.h:2");
}

static void check_names_the_classic_mistakes_and_their_lines(G_GNUC_UNUSED void **state) {
    NEEDS_CLANG;
    static const struct {
        const char *body, *kind, *words;
        int line;
    } cases[] = {
        {"cudaMemcpy(d, h, 260, cudaMemcpyHostToDevice);", "out-of-bounds", "has 256 bytes",
         BODY_LINE},
        {"cudaMemcpy(d, h, 256, cudaMemcpyDeviceToHost);", "out-of-bounds", "check the direction",
         BODY_LINE},
        {"cudaMemcpy(malloc(64), d, 256, cudaMemcpyDeviceToHost);", "out-of-bounds",
         "destination on the host has 64 bytes", BODY_LINE},
        {"cudaMemcpy(d, new int[64]() + 1, 256, cudaMemcpyHostToDevice);", "out-of-bounds",
         "source on the host has 256 bytes", BODY_LINE},
        {"cudaMemcpyToSymbol(\"weights\", h, 4);", "out-of-bounds", "without & or quotes",
         BODY_LINE},
        {"if (argc == 1) cudaMemcpy(h, d, 4, cudaMemcpyHostToDevice);\nelse cudaMemcpy(d, h, 4, "
         "cudaMemcpyHostToDevice);",
         "out-of-bounds", "check the direction", BODY_LINE},
        {"add<<<1, 64>>>(h, 64);", "out-of-bounds", "a host pointer for 'a'", BODY_LINE},
        {"cudaFree(d); add<<<1, 64>>>(d, 64);", "out-of-bounds", "freed memory for 'a'", BODY_LINE},
        {"cudaFree(d); cudaFree(d);", "out-of-bounds", "freed already", BODY_LINE},
        {"cudaMemset(fresh, 0, 252); cudaMemcpy(h, fresh, 256, cudaMemcpyDeviceToHost);",
         "uninitialised", "byte 252", BODY_LINE},
        {"add<<<1, 64>>>(fresh, 64);", "uninitialised", "a[0]", ADD_LINE},
        {"add<<<1, 96>>>(d, 96);", "out-of-bounds", "a[64]", ADD_LINE},
        {"shift<<<1, 64>>>(d);", "race", "kernel shift", SHIFT_LINE},
        {"add<<<1, 2048>>>(d, 64);", "crash", "is not launched", BODY_LINE},
        {"printf(\"%d\", d[3]);", "crash", "a pointer from cudaMalloc", BODY_LINE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_program(cases[i].body);
        g_autoptr(Process) run = kernelscope_try("", "p.cu --headless --check --json");
        assert_status(run, FOUND);
        assert_int_equal(json_array_size(json_at(run, "faults")), 1);
        assert_string_equal(text_at(run, "faults.0.kind"), cases[i].kind);
        assert_contains(run->err, cases[i].words);
        assert_string_equal(text_at(run, "faults.0.file"), "p.cu");
        assert_int_equal(number_at(run, "faults.0.line"), cases[i].line);
    }
}

// getline() makes its block larger without the program's own realloc().
static void a_block_that_has_grown_may_be_copied_whole(G_GNUC_UNUSED void **state) {
    NEEDS_CLANG;
    write_program("char text[200]; memset(text, 'a', 200); FILE *in = fmemopen(text, 200, \"r\");"
                  "size_t size = 4; char *line = (char *)malloc(size); getline(&line, &size, in);"
                  "cudaMemcpy(d, line, 200, cudaMemcpyHostToDevice);"
                  "cudaMemcpy(realloc(calloc(2, 4), 256), d, 256, cudaMemcpyDeviceToHost);");
    process_free(kernelscope("", "p.cu --headless --check"));
}

static void a_failed_call_is_told_even_if_it_is_no_fault(G_GNUC_UNUSED void **state) {
    NEEDS_CLANG;
    write_program("cudaSetDevice(1);");
    g_autoptr(Process) run = kernelscope("", "p.cu --headless --check");
    assert_contains(run->err, "only one device");
    assert_contains(run->err, "p.cu:9: cudaSetDevice(1);");
}

// The replay finds the race again, and the wrong copy only the program's own run can find.
static void faults_are_listed_once_when_the_launches_are_opened(G_GNUC_UNUSED void **state) {
    NEEDS_CLANG;
    write_program("cudaMemcpy(h, d, 4, cudaMemcpyHostToDevice); shift<<<1, 64>>>(d);");
    g_autoptr(Process) run = kernelscope_try("", "p.cu --headless --check --json --dump a=a.npy");
    assert_status(run, FOUND);
    assert_int_equal(json_array_size(json_at(run, "faults")), 2);
    assert_int_equal(number_at(run, "faults.0.line"), BODY_LINE);
    assert_string_equal(text_at(run, "faults.1.kind"), "race");
    assert_null(strstr(run->err, "ended with status"));
}

// A dry run must leave the memory as it found it, for every launch.
static void checks_and_counts_change_no_result(G_GNUC_UNUSED void **state) {
    NEEDS_CLANG;
    write_program("for (int i = 0; i < 40; i++) add<<<1, 64>>>(d, 64); "
                  "cudaMemcpy(h, d, 256, cudaMemcpyDeviceToHost); return h[63] - 40;");
    process_free(kernelscope("", "p.cu --headless --check"));
    g_autoptr(Process) counted = kernelscope("", "profile p.cu --json");
    assert_string_equal(text_at(counted, "kernels.0.name"), "add");
    assert_int_equal(number_at(counted, "launches"), 40);
    assert_int_equal(number_at(counted, "kernels.0.launches"), 17);
    assert_int_equal(number_at(counted, "kernels.0.global_load_sectors"), 17 * 8);
}

static void what_simt_lacks_is_refused_by_name(G_GNUC_UNUSED void **state) {
    NEEDS_CLANG;
    static const char *const cases[][2] = {
        {"#include <cublas_v2.h>", "does not support cuBLAS"},
        {"#include <thrust/sort.h>", "does not support Thrust"},
        {"cudaTextureObject_t image;", "does not support textures"},
        {"__global__ void k() { k<<<1, 1>>>(); }", "does not support launches from a kernel"},
        {"__global__ void k(int *x) { *x = __shfl_down(*x, 1); }", "does not support shuffles"},
        {"__global__ void k() { cudaDeviceSynchronize(); }", "does not support cudaDeviceSync"},
        {"void f() { cudaDeviceSynchronize(0); }", "no matching function"},
        {"cudaIpcMemHandle_t handle;", "does not support memory that processes share"},
        {"__managed__ int x;", "does not support __managed__"},
        {"int x = y;", "p.cu:1:9: error"},
        {"int x = surface_area;", "p.cu:1:9: error"},
        {"int n; __global__ void k(int *x) { *x = n; }", "__host__ variable"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(cases[i][0], "\nint main() {}\n", NULL);
        file_write("p.cu", text);
        g_autoptr(Process) run = kernelscope_try("", "p.cu --headless -d simt --json");
        assert_status(run, REFUSED);
        assert_contains(run->err, cases[i][1]);
        assert_int_equal(strstr(run->err, "does not support") != NULL,
                         strstr(cases[i][1], "does not support") != NULL);
        assert_string_equal(text_at(run, "faults.0.kind"), "build");
    }
    static const Mistake mistakes[] = {{"p.cu -d cpu", "cuda or simt"},
                                       {"profile p.cu --set a=1", "--set"},
                                       {"ising -I x --headless -n 1", "--include"}};
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void host_code_may_be_in_further_files(G_GNUC_UNUSED void **state) {
    NEEDS_CLANG;
    file_write("gold.cpp",
               "#include <vector>\nint gold() { return std::vector<int>(GIVEN).size(); }\n");
    file_write(
        "p.cu",
        "#include <omp.h>\nint gold();\nint main() { return gold() * omp_get_num_threads(); }\n");
    g_autoptr(Process) run = kernelscope_try("", "p.cu --headless --with gold.cpp -D GIVEN=9");
    assert_status(run, 9);
}

static void a_main_that_is_switched_off_leaves_a_sketch(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write("k.cu", "//: buffer float a[4]\n//: step k\n__global__ void k(float *a) {}\n#ifdef "
                       "ALONE\nint main() { return 5; }\n#endif\n");
    g_autoptr(Process) run = kernelscope("", "k.cu --headless -n 1 -d simt --json");
    assert_int_equal(number_at(run, "step"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_runtime_gives_cudas_results_and_errors),
        TEST(nvcc_builds_for_simt_where_there_is_no_clang),
        TEST(a_gpu_is_used_where_there_is_one),
        TEST(arguments_input_headers_and_macros_reach_the_program),
        TEST(check_names_the_classic_mistakes_and_their_lines),
        TEST(a_block_that_has_grown_may_be_copied_whole),
        TEST(a_failed_call_is_told_even_if_it_is_no_fault),
        TEST(faults_are_listed_once_when_the_launches_are_opened),
        TEST(checks_and_counts_change_no_result),
        TEST(what_simt_lacks_is_refused_by_name),
        TEST(host_code_may_be_in_further_files),
        TEST(a_main_that_is_switched_off_leaves_a_sketch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
