// Building kernels at run time: all of ours build, and a mistake is reported where it is.
#include "device/nvrtc_build.h"
#include "sims.h"
#include "support.h"

enum { NEWEST_DRIVER = 13 };
static const int turing = 75, hopper = 90;
static const KsProgram broken_program = {"test/broken.h"};

// Compilers write a place as file:5 or as file(5).
static void check_places(const GError *error) {
    g_assert_nonnull(error);
    assert_int_equal(error->code, STATUS_REFUSED);
    if (!g_regex_match_simple("test/broken_part\\.h[:(]5\\b.*_line_5", error->message, 0, 0) ||
        !g_regex_match_simple("test/broken\\.h[:(]6\\b.*_line_6", error->message, 0, 0))
        fail_msg("the places are wrong in: %s", error->message);
}

static void mistakes_are_reported_in_place(void **state) {
    Device *device = device_or_skip(*state);
    g_autoptr(GError) error = NULL;
    assert_false(device_build(device, &broken_program, &error));
    check_places(error);
}

#ifdef CUDA_LIBRARY_DIR

static void check_build(const KsProgram *program, int architecture) {
    g_autoptr(Source) source = NULL;
    g_autoptr(GBytes) cubin = NULL;
    assert_works(source = source_of_program(program, &error));
    assert_works(cubin = nvrtc_build(source, architecture, NEWEST_DRIVER, &error));
    assert_memory_equal(g_bytes_get_data(cubin, NULL), "\177ELF", 4);
}

static void check_nvrtc(const KsProgram *program, int architecture) {
    check_build(program, architecture);
    if (program->in_doubles)
        check_build(program->in_doubles, architecture);
}

static void nvrtc_builds_every_program(void **state) {
    extern const KsProgram test_dialect_program, test_grouped_program, host_heat_map_program;
    const int architecture = *(const int *)*state;
    if (!nvrtc_find(architecture, NEWEST_DRIVER, NULL, NULL))
        skip();
    for (size_t i = 0; i < sim_count; i++) {
        check_nvrtc(sims[i]->program, architecture);
        for (size_t rung = 0; rung < sims[i]->rungs_count; rung++)
            if (architecture > turing || !(sims[i]->rungs[rung].needs & KS_NEEDS_TENSOR_CORES))
                check_nvrtc(sims[i]->rungs[rung].program, architecture);
    }
    check_nvrtc(&host_heat_map_program, architecture);
    check_nvrtc(&test_dialect_program, architecture);
    check_nvrtc(&test_grouped_program, architecture);
}

static void nvrtc_reports_mistakes_in_place(G_GNUC_UNUSED void **state) {
    if (!nvrtc_find(hopper, NEWEST_DRIVER, NULL, NULL))
        skip();
    g_autoptr(Source) source = source_load(broken_program.path, source_read_embedded, NULL, NULL);
    g_autoptr(GError) error = NULL;
    assert_null(nvrtc_build(source, hopper, NEWEST_DRIVER, &error));
    check_places(error);
}

static char *read_cuda_c(const char *path, G_GNUC_UNUSED void *context, char **shown) {
    *shown = g_strdup(path);
    return g_strdup("#include <stdint.h>\n#include <cooperative_groups.h>\n#include <cuda_fp16.h>\n"
                    "__global__ void run(uint64_t *x) {\n"
                    "    atomicAdd(x + blockIdx.x, "
                    "cooperative_groups::this_thread_block().thread_rank());\n}\n");
}

static void cuda_c_may_include_the_toolkits_headers(G_GNUC_UNUSED void **state) {
    if (!nvrtc_find(hopper, NEWEST_DRIVER, NULL, NULL))
        skip();
    g_autoptr(Source) source = source_load("own.cu", read_cuda_c, NULL, NULL);
    g_autoptr(GBytes) cubin = NULL;
    assert_works(cubin = nvrtc_build(source, hopper, NEWEST_DRIVER, &error));
    source->is_mirrored = true;
    g_autoptr(GBytes) mirrored = NULL;
    assert_works(mirrored = nvrtc_build(source, hopper, NEWEST_DRIVER, &error));
    assert_false(g_bytes_equal(cubin, mirrored));
}

#else

static void cuda_c_may_include_the_toolkits_headers(G_GNUC_UNUSED void **state) {
    skip();
}

static void nvrtc_builds_every_program(G_GNUC_UNUSED void **state) {
    skip();
}

static void nvrtc_reports_mistakes_in_place(G_GNUC_UNUSED void **state) {
    skip();
}

#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_COMPILING_BACKENDS(mistakes_are_reported_in_place),
        CASE(nvrtc_builds_every_program, "for sm_75", &turing),
        CASE(nvrtc_builds_every_program, "for sm_90", &hopper),
        cmocka_unit_test(nvrtc_reports_mistakes_in_place),
        cmocka_unit_test(cuda_c_may_include_the_toolkits_headers),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_catalog);
}
