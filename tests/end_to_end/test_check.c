// --check, by way of simt, on whichever device runs the kernels. test_simt_checks.c has the
// verdicts on many more kernels.
#include <string.h>

#include "sketches.h"

#define CHECK "--headless -n 1 --check --json"

static void assert_fault(const Process *run, const char *kind, const char *path,
                         const char *statement) {
    assert_status(run, FOUND);
    assert_string_equal(text_at(run, "faults.0.kind"), kind);
    assert_string_equal(text_at(run, "faults.0.file"), path);
    assert_int_equal(number_at(run, "faults.0.line"), line_of(path, statement));
    assert_contains(text_at(run, "faults.0.message"), statement);
}

static void a_race_names_both_statements(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write("k.cl", "//: buffer int a[64]\n//: step k group 64\n#include \"my part.h\"\n");
    file_write("my part.h", "kernel void k(global int *a) {\n"
                            "    local int tile[64];\n"
                            "    tile[get_local_id(0)] = 1;\n"
                            "    a[get_local_id(0)] = tile[63 - get_local_id(0)];\n"
                            "}\n");
    g_autoptr(Process) run = kernelscope_try("", "k.cl " CHECK);
    assert_fault(run, "race", "my part.h", "tile[get_local_id(0)] = 1;");
    assert_int_equal(number_at(run, "faults.0.other_line"), 4);
    assert_contains(run->err, "my part.h:4: a[get_local_id(0)] = tile[63 - get_local_id(0)];");
}

// PoCL crashes on this kernel, and a GPU could hang.
static void an_unsafe_launch_never_reaches_the_device(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write("k.cl", "//: buffer int a[64]\n//: step k group 64\n"
                       "kernel void k(global int *a) {\n"
                       "    local int tile[64];\n"
                       "    const int t = get_local_id(0);\n"
                       "    tile[t] = t;\n"
                       "    if (t < 32) barrier(CLK_LOCAL_MEM_FENCE);\n"
                       "    a[t] = tile[63 - t];\n"
                       "}\n");
    g_autoptr(Process) run = kernelscope_try("", "k.cl " CHECK " --dump a=a.npy");
    assert_fault(run, "divergent-barrier", "k.cl", "if (t < 32) barrier");
    g_autofree int32_t *a = npy_values("a.npy", "'<i4'", "(64,)");
    assert_int_equal(a[0], 0);
}

static void nan_names_the_statement_that_wrote_it(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write("k.cl", "//: buffer float a[300]\n//: step k group 100\n"
                       "kernel void k(global float *a) {\n"
                       "    const int i = get_global_id(0);\n"
                       "    a[i] = i - 207;\n"
                       "    if (i > 5) a[i] /= a[i];\n"
                       "}\n");
    g_autoptr(Process) run = kernelscope_try("", "k.cl " CHECK);
    assert_fault(run, "nan", "k.cl", "if (i > 5) a[i] /= a[i];");
    assert_contains(run->err, "thread 7 of group 2");
}

// The first launch is too long to check in full, and writes the poison's own bytes.
static void what_unchecked_groups_wrote_counts_as_written(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write(
        "k.cl",
        "//: buffer uint a[262144]\n//: scratch uchar bytes[262144]\n//: scratch uint "
        "words[262144]\n"
        "//: step fill\n//: step use\n"
        "kernel void fill(global uchar *bytes, global uint *words) {\n"
        "    uint x = get_global_id(0);\n"
        "    for (int j = 0; j < 4000; j++) x = x * x + j;\n"
        "    bytes[get_global_id(0)] = 0xA5;\n"
        "    if (get_global_id(0) != HOLE) words[get_global_id(0)] = x >> 1;\n"
        "}\n"
        "kernel void use(global uint *a, global const uchar *bytes, global const uint *words) {\n"
        "    a[get_global_id(0)] = bytes[get_global_id(0)] + words[get_global_id(0)];\n"
        "}\n");
    g_autoptr(Process) whole = kernelscope("", "k.cl " CHECK " -D HOLE=999999");
    assert_one_message(
        whole, "kernel fill is too large to check in full|of its 1,024 groups were checked");
    g_autoptr(Process) holed = kernelscope_try("", "k.cl " CHECK " -D HOLE=100000");
    assert_fault(holed, "uninitialised", "k.cl", "a[get_global_id(0)] = bytes");
    assert_contains(holed->err, "words[100000]");
}

static void device_variables_have_their_values_from_the_device(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write("k.cu",
               "//: buffer int a[4]\n//: step count over 1000000 group 1000\n//: step use over 1\n"
               "__device__ int total = -1000000;\n"
               "__global__ void count(int *a) {\n"
               "    unsigned x = threadIdx.x;\n"
               "    for (int j = 0; j < 600; j++) x = x * x + a[0];\n"
               "    atomicAdd(&total, 1 + (x == 2));\n"
               "}\n"
               "__global__ void use(int *a) { a[total + 1] = 1; }\n");
    g_autoptr(Process) run = kernelscope("", "k.cu " CHECK);
    assert_one_message(run, "kernel count is too large to check in full");
}

static void a_kernel_that_simt_cannot_run_is_checked_by_its_results(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    SKIP_UNLESS(device_to_hang(), "PoCL"); // It allows groups of more than 1,024 threads.
    file_write("k.cl", "//: buffer int a[2048]\n//: step k group 2048\n"
                       "kernel void k(global int *a) {\n"
                       "    const int i = get_global_id(0);\n"
                       "    a[i] = a[max(i - 1, 0)] + 1;\n"
                       "}\n");
    g_autoptr(Process) run = kernelscope_try("", "k.cl " CHECK " -d %s", device_to_hang());
    assert_status(run, FOUND);
    assert_string_equal(text_at(run, "faults.0.kind"), "race");
    assert_contains(
        run->err,
        "is checked only by its results, as simt cannot run it: its groups have 2048 threads");
}

static void a_pointer_from_an_earlier_launch_is_no_fault(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write(
        "k.cu",
        "//: buffer long long link[2]\n//: result int total\n//: step store over 1\n//: step "
        "follow over 1\n"
        "__global__ void store(long long *link, int *total) { link[0] = (long long)total; }\n"
        "__global__ void follow(long long *link, int *total) { *(int *)link[0] = 7; }\n");
    g_autoptr(Process) run = kernelscope("", "k.cu " CHECK);
    assert_int_equal(number_at(run, "observables.total"), 7);
}

static void too_much_shared_memory_is_refused(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write("k.cl", "//: buffer float a[64]\n//: step k group 64\n"
                       "kernel void k(global float *a) {\n"
                       "    local float t[4000000];\n"
                       "    t[get_local_id(0)] = a[0];\n"
                       "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                       "    a[get_local_id(0)] = t[63 - get_local_id(0)];\n"
                       "}\n");
    const char *const devices[] = {"simt", device_to_hang()};
    for (size_t i = 0; i < G_N_ELEMENTS(devices) && devices[i]; i++) {
        g_autoptr(Process) run = kernelscope_try("", "k.cl --headless -n 1 -d %s", devices[i]);
        if (strstr(run->err, "PoCL detected")) { // From version 5 it reports no size, and aborts.
            assert_status(run, FAILED);
            continue;
        }
        assert_status(run, REFUSED);
        assert_one_message(run, "k.cl:3|needs 16,000,000 bytes of shared|has");
    }
}

// The write is only just past the end, where a GPU's allocation has padding.
static void a_gpu_is_spared_a_stray_write_even_without_the_check(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(count_devices("", "id", "cuda") > 0, "an NVIDIA GPU");
    file_write("k.cu", "//: buffer int a[100]\n//: step k group 64\n"
                       "__global__ void k(int *a) { a[blockIdx.x * 64 + threadIdx.x] = 1; }\n");
    g_autoptr(Process) run = kernelscope_try("", "k.cu --headless -n 1 -d cuda --json");
    assert_status(run, FAILED);
    assert_int_equal(number_at(run, "faults.0.line"), 3);
    assert_contains(run->err, "before it could reach cuda");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_race_names_both_statements),
        TEST(an_unsafe_launch_never_reaches_the_device),
        TEST(nan_names_the_statement_that_wrote_it),
        TEST(what_unchecked_groups_wrote_counts_as_written),
        TEST(device_variables_have_their_values_from_the_device),
        TEST(a_kernel_that_simt_cannot_run_is_checked_by_its_results),
        TEST(a_pointer_from_an_earlier_launch_is_no_fault),
        TEST(too_much_shared_memory_is_refused),
        TEST(a_gpu_is_spared_a_stray_write_even_without_the_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
