// simt runs what people write, in both languages, with the same results on any number of cores.
#include <string.h>

#include "compile/clang_build.h"
#include "programs.h"

enum { GROUPS = 5, THREADS = 96, ITEMS = GROUPS * THREADS };

static void assert_every_kernel_passes(const char *way, const char *file) {
    g_autoptr(TestProgram) program = test_program_new(way, file, simt_fixture(file), NULL);
    const GPtrArray *kernels = program->source->signatures;
    assert_true(kernels->len > 4);
    for (unsigned i = 0; i < kernels->len; i++) {
        const char *name = ((const Signature *)kernels->pdata[i])->name;
        int32_t passed[ITEMS] = {0};
        int32_t zeros[ITEMS + 2] = {0};
        test_program_run(program, (TestLaunch){name,
                                               GROUPS,
                                               THREADS,
                                               {HOST_BUFFER(passed), HOST_BUFFER(zeros)},
                                               THREADS * sizeof(int32_t)});
        for (unsigned item = 0; item < ITEMS; item++)
            if (passed[item] != 1)
                fail_msg("thread %u of kernel %s is wrong", item, name);
    }
}

static void runs_cuda_cpp(void **state) {
    way_or_skip(*state);
    assert_every_kernel_passes(*state, "features.cu");
}

static void runs_opencl_c(void **state) {
    way_or_skip(*state);
    if (!clang_find_libclc())
        skip();
    assert_every_kernel_passes(*state, "features.cl");
}

// Floats round differently in every order, and the queue shows the order itself.
static void groups_meet_in_order_on_any_number_of_cores(void **state) {
    enum { MANY_GROUPS = 300, COUNT = MANY_GROUPS * 32 };
    static const char text[] =
        "__global__ void meet(float *sum, int *tail, int *queue) {\n"
        "    const int i = blockIdx.x * 32 + threadIdx.x;\n"
        "    float x = i;\n"
        "    for (int j = 0; j < (blockIdx.x * 37) % 200; j++) x = x + sqrtf(x * 0);\n"
        "    atomicAdd(sum, 1 / (1 + x));\n"
        "    queue[atomicAdd(tail, 1)] = i;\n"
        "}\n";
    way_or_skip(*state);
    g_autoptr(TestProgram) program = test_program_new(*state, "meet.cu", text, NULL);
    float expected = 0;
    for (int i = 0; i < COUNT; i++)
        expected += 1 / (1 + (float)i);
    for (int round = 0; round < 4; round++) {
        static int32_t queue[COUNT];
        float sum[1] = {0};
        int32_t tail[1] = {0};
        if (round == 3)
            g_clear_pointer(&program->pool, thread_pool_free);
        test_program_run(program,
                         (TestLaunch){"meet",
                                      MANY_GROUPS,
                                      32,
                                      {HOST_BUFFER(sum), HOST_BUFFER(tail), HOST_BUFFER(queue)}});
        assert_memory_equal(sum, &expected, sizeof expected);
        for (int i = 0; i < COUNT; i++)
            assert_int_equal(queue[i], i);
    }
}

// Such atomics do not wait for their turn, so here cores do meet at one address.
static void unordered_atomics_lose_nothing(void **state) {
    static const char text[] = "__global__ void count(int *total) {\n"
                               "    for (int j = 0; j < 100; j++) atomicAdd(total, 1);\n"
                               "}\n";
    way_or_skip(*state);
    g_autoptr(TestProgram) program = test_program_new(*state, "count.cu", text, NULL);
    assert_false(simt_module_kernel(program->module, "count", NULL)->is_ordered);
    int32_t total[1] = {0};
    test_program_run(program, (TestLaunch){"count", 200, 64, {HOST_BUFFER(total)}});
    assert_int_equal(total[0], 200 * 64 * 100);
}

// A GPU need not bring the lanes together again, but simt's counts rely on it.
static void lanes_converge_after_branches_and_loops(void **state) {
    static const char text[] =
        "__global__ void masks(unsigned *out) {\n"
        "    const int t = threadIdx.x;\n"
        "    int x = out[t];\n"
        "    for (int j = 0; j < 4; j++) {\n"
        "        out[32 * j + t] = __activemask();\n"
        "        if ((t + j) % 3 == 0) continue;\n"
        "        for (int k = 0; k < t; k++) if ((x = 5 * x + k) % 7 == 1) break;\n"
        "    }\n"
        "    if (t < 4) return;\n"
        "    if (x == 12345) out[t] = 0;\n"
        "    out[128 + t] = __activemask();\n"
        "}\n";
    way_or_skip(*state);
    g_autoptr(TestProgram) program = test_program_new(*state, "masks.cu", text, NULL);
    uint32_t out[160] = {0};
    test_program_run(program, (TestLaunch){"masks", 1, 32, {HOST_BUFFER(out)}});
    for (unsigned i = 0; i < G_N_ELEMENTS(out); i++)
        assert_int_equal(out[i], i < 128 ? ALL_LANES : i < 132 ? 0 : ALL_LANES << 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON(runs_cuda_cpp, "cuda"),
        BY_EVERY_COMPILER(runs_cuda_cpp),
        ON(runs_opencl_c, "opencl"),
        BY(runs_opencl_c, BY_CLANG),
        BY(runs_opencl_c, BY_CLANG_AS_WRITTEN),
        BY(groups_meet_in_order_on_any_number_of_cores, BY_CLANG),
        BY(groups_meet_in_order_on_any_number_of_cores, BY_NVRTC),
        BY(unordered_atomics_lose_nothing, BY_CLANG),
        BY(lanes_converge_after_branches_and_loops, BY_CLANG_AS_WRITTEN),
        BY(lanes_converge_after_branches_and_loops, BY_NVRTC_AS_WRITTEN),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
