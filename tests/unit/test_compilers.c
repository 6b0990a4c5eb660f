// Building kernels at run time: all of ours build, and a mistake is reported where it is.
#include "../long_cases.h"
#include "../required_devices.h"
#include "base/system.h"
#include "cli/built_ins.h"
#include "compile/nvrtc_build.h"
#include "support.h"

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

enum { NEWEST_DRIVER = 13 };
static const int turing = 75, ampere = 86;

// CI sets KERNELSCOPE_TEST_DRIVER=11, to have the oldest NVRTC that we support chosen.
static int driver_major(void) {
    const char *given = g_getenv("KERNELSCOPE_TEST_DRIVER");
    return given ? (int)g_ascii_strtoll(given, NULL, 10) : NEWEST_DRIVER;
}

static NvrtcTarget nvrtc_or_skip(int architecture) {
    NvrtcTarget target;
    if (g_getenv("KERNELSCOPE_TEST_DRIVER") || is_required("cuda"))
        assert_works(nvrtc_find(architecture, driver_major(), &target, &error));
    else if (!nvrtc_find(architecture, driver_major(), &target, NULL))
        skip();
    return target;
}

// Whether a rung with that program has any of these KS_NEEDS_ flags.
static bool program_needs(const char *path, unsigned needs) {
    for (size_t i = 0; i < built_in_sims.count; i++)
        for (const KsRung *rung = built_in_sims.at[i].sim->rungs;
             rung < built_in_sims.at[i].sim->rungs + built_in_sims.at[i].sim->rungs_count; rung++)
            if (rung->needs & needs && g_str_equal(rung->program->path, path))
                return true;
    return false;
}

static void check_build(const KsProgram *program, int architecture) {
    g_autoptr(Source) source = NULL;
    g_autoptr(GBytes) cubin = NULL;
    assert_works(source = source_of_program(program, &error));
    assert_works(cubin = nvrtc_build(source, architecture, driver_major(), &error));
    assert_memory_equal(g_bytes_get_data(cubin, NULL), "\177ELF", 4);
}

static void nvrtc_builds_every_program(void **state) {
    SKIP_UNLESS_EVERY_RUNG_IS_WANTED;
    const int architecture = *(const int *)*state;
    nvrtc_or_skip(architecture);
    g_auto(GStrv) paths = embedded_files("kernels");
    unsigned built = 0;
    for (char **path = paths; *path; path++) {
        if (!g_str_has_suffix(*path, ".cl") ||
            program_needs(*path,
                          KS_NEEDS_WGMMA | (architecture == turing ? KS_NEEDS_TENSOR_CORES : 0)))
            continue;
        g_autofree char *whole = g_strconcat("kernels/", *path, NULL);
        check_build(&(KsProgram){*path}, architecture);
        if (strstr(embedded_text(whole), "#include \"real.h\""))
            check_build(&(KsProgram){*path, .is_in_doubles = true}, architecture);
        built++;
    }
    assert_true(built > 3 * built_in_sims.count);
}

static void nvrtc_builds_wgmma_for_hopper(G_GNUC_UNUSED void **state) {
    const int hopper = 90;
    nvrtc_or_skip(ampere);
    if (!nvrtc_has_wgmma(nvrtc_or_skip(hopper)))
        skip();
    check_build(&(KsProgram){"matmul/wgmma.cl"}, hopper);
}

static void a_gpu_newer_than_nvrtc_gets_ptx(G_GNUC_UNUSED void **state) {
    const int of_the_future = 990;
    const NvrtcTarget target = nvrtc_or_skip(of_the_future);
    g_autoptr(Source) source = source_of_program(built_in_sims.at[0].sim->program, NULL);
    g_autoptr(GBytes) ptx = NULL;
    assert_works(ptx = nvrtc_build(source, of_the_future, driver_major(), &error));
    g_autofree char *line = g_strdup_printf(".target sm_%d", target.architecture);
    assert_true(target.architecture >= ampere);
    assert_non_null(strstr(g_bytes_get_data(ptx, NULL), line));
}

static void a_gpu_older_than_nvrtc_is_told_which_toolkit(G_GNUC_UNUSED void **state) {
    const int kepler = 35;
    nvrtc_or_skip(turing);
    g_autoptr(GError) error = NULL;
    if (!nvrtc_find(kepler, driver_major(), NULL, &error))
        assert_non_null(strstr(error->message, "install Toolkit 11"));
    g_clear_error(&error);
    assert_false(nvrtc_find(20, driver_major(), NULL, &error));
    assert_non_null(strstr(error->message, "use opencl"));
}

static void nvrtc_reports_mistakes_in_place(G_GNUC_UNUSED void **state) {
    nvrtc_or_skip(ampere);
    g_autoptr(Source) source = source_load(broken_program.path, source_read_embedded, NULL, NULL);
    g_autoptr(GError) error = NULL;
    assert_null(nvrtc_build(source, ampere, driver_major(), &error));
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
    if (g_getenv("KERNELSCOPE_TEST_DRIVER")) // The headers here are another version's.
        skip();
    nvrtc_or_skip(ampere);
    g_autoptr(Source) source = source_load("own.cu", read_cuda_c, NULL, NULL);
    g_autoptr(GBytes) cubin = NULL;
    assert_works(cubin = nvrtc_build(source, ampere, driver_major(), &error));
    source->is_reversed = true;
    g_autoptr(GBytes) reversed = NULL;
    assert_works(reversed = nvrtc_build(source, ampere, driver_major(), &error));
    assert_false(g_bytes_equal(cubin, reversed));
}

static char *read_opencl_c(const char *path, G_GNUC_UNUSED void *context, char **shown) {
    *shown = g_strdup(path);
    return g_strdup(
        "kernel void a(local int *restrict const x, local int y[] __attribute__((unused)),\n"
        "#ifdef UNDEFINED\n"
        "    local double *unused,\n"
        "#endif\n"
        "#if 1\n"
        "    int local *z\n"
        "#else\n"
        "    local float *other\n"
        "#endif\n"
        ") { static_assert(__LINE__ == 10); x[0] = y[0] + z[0]; }\n"
        "struct Wide { int a; double4 b; };\n"
        "static_assert(sizeof(float3) == 16 && sizeof(uchar3) == 4 && sizeof(Wide) == 64);\n"
        "kernel void b(global uint3 *v) { *v = (uint3)(get_local_id(0), get_work_dim(), 3); }\n");
}

// The kernel's own assertions are what is tested.
static void local_arguments_and_opencls_layouts_build_for_a_gpu(G_GNUC_UNUSED void **state) {
    nvrtc_or_skip(ampere);
    g_autoptr(Source) source = NULL;
    assert_works(source = source_load_sketch("own.cl", read_opencl_c, NULL, NULL, &error));
    for (int is_reversed = 0; is_reversed < 2; is_reversed++) {
        g_autoptr(GBytes) cubin = NULL;
        source->is_reversed = is_reversed;
        assert_works(cubin = nvrtc_build(source, ampere, driver_major(), &error));
    }
}

#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_COMPILING_BACKENDS(mistakes_are_reported_in_place),
#ifdef CUDA_LIBRARY_DIR
        CASE(nvrtc_builds_every_program, "for sm_75", &turing),
        CASE(nvrtc_builds_every_program, "for sm_86", &ampere),
        cmocka_unit_test(nvrtc_builds_wgmma_for_hopper),
        cmocka_unit_test(nvrtc_reports_mistakes_in_place),
        cmocka_unit_test(cuda_c_may_include_the_toolkits_headers),
        cmocka_unit_test(local_arguments_and_opencls_layouts_build_for_a_gpu),
        cmocka_unit_test(a_gpu_newer_than_nvrtc_gets_ptx),
        cmocka_unit_test(a_gpu_older_than_nvrtc_is_told_which_toolkit),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
