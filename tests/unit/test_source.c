// Reading kernel files: includes, signatures, and translation for the other compilers.
#include <string.h>

#include "compile/dialect.h"
#include "support.h"

static void check_formal(const Signature *signature, unsigned index, const char *name,
                         const char *type_text, KsType type, bool is_pointer) {
    const KernelParameter *parameter =
        &g_array_index(signature->parameters, KernelParameter, index);
    assert_string_equal(parameter->name, name);
    assert_string_equal(parameter->type_text, type_text);
    assert_int_equal(parameter->type, type);
    assert_int_equal(parameter->is_pointer, is_pointer);
}

static void signatures_are_parsed(G_GNUC_UNUSED void **state) {
    g_autoptr(Source) source =
        source_of("// kernel void commented(int a) {}\n"
                  "static inline void kernel_helper(int a) { printf(\"kernel void quoted()\"); }\n"
                  "kernel void first(global const float4 *restrict places, /* a, b */\n"
                  "                  unsigned int count, Lattice lattice, int64_t far,\n"
                  "                  __global Tile *tiles, const double scale) {}\n"
                  "__kernel __attribute__((reqd_work_group_size(8, 1, 1))) void second(void) {}\n");
    assert_int_equal(source->signatures->len, 2);
    const Signature *first = source_find(source, "first");
    const Signature *second = source_find(source, "second");
    g_assert_nonnull(first);
    g_assert_nonnull(second);
    assert_int_equal(first->parameters->len, 6);
    check_formal(first, 0, "places", "float4", KS_F32, true);
    check_formal(first, 1, "count", "unsigned int", KS_U32, false);
    check_formal(first, 2, "lattice", "Lattice", KS_STRUCT, false);
    check_formal(first, 3, "far", "int64_t", KS_I64, false);
    check_formal(first, 4, "tiles", "Tile", KS_STRUCT, true);
    check_formal(first, 5, "scale", "double", KS_F64, false);
    assert_int_equal(second->parameters->len, 0);
    assert_null(source_find(source, "commented"));
}

static void needs_are_found_in_code_only(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *text;
        bool uses_work_groups, reads_grid_size;
    } cases[] = {
        {"// barrier, local, get_global_size\nint local_sum = get_local_id(0);", false, false},
        {"barrier(CLK_LOCAL_MEM_FENCE);", true, false},
        {"__local int tile[4];", true, false},
        {"int n = get_global_size(0);", false, true},
        {"int n = get_num_groups(0);", false, true},
    };
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        g_autoptr(Source) source = source_of(cases[i].text);
        assert_int_equal(source->uses_work_groups, cases[i].uses_work_groups);
        assert_int_equal(source->reads_grid_size, cases[i].reads_grid_size);
    }
}

static void each_include_is_joined_once(G_GNUC_UNUSED void **state) {
    const char *files[] = {
        "main.cl", "#include \"a.h\"\n#include \"b.h\"\n// #include \"no.h\"\nint in_main;",
        "a.h",     "#include \"b.h\"\nint in_a;",
        "b.h",     "#include \"a.h\"\nint in_b;",
        "lost.cl", "#include \"no.h\"\n",
        NULL};
    g_autoptr(Source) source = NULL;
    assert_works(source = source_load("main.cl", read_from_list, files, &error));
    g_assert_nonnull(source);
    assert_true(g_regex_match_simple("in_b.*in_a.*in_main", source->text, G_REGEX_DOTALL, 0));
    assert_false(g_regex_match_simple("(in_a|in_b).*\\1", source->text, G_REGEX_DOTALL, 0));
    assert_refused(source_load("lost.cl", read_from_list, files, &error), "'no.h'");
}

static void check_translation(Dialect dialect, const char *text, const char *expected) {
    g_autoptr(Source) source = source_of(text);
    g_autofree char *translated = dialect_translate(source, dialect);
    if (!strstr(translated, expected))
        fail_msg("'%s' became '%s', without '%s'", text, translated, expected);
}

static void keywords_are_translated(G_GNUC_UNUSED void **state) {
    check_translation(DIALECT_CUDA, "kernel void f(global int *restrict p) {}",
                      "extern \"C\" __global__ void f( int *__restrict__ p)");
    check_translation(DIALECT_CUDA, "{local int tile[2 * N];}", "{__shared__ int tile[2 * N];}");
    check_translation(DIALECT_CUDA, "{local int *row = tile;}", "{ int *row = tile;}");
    check_translation(DIALECT_CUDA, "constant int n = 2 * 3;", "__constant__ const int n");
    check_translation(DIALECT_C, "v = (float2)(a, b);", "make_float2(a, b)");
    check_translation(DIALECT_C, "/* global */ v = (float)(a);", "/* global */ v = (float)(a);");
    check_translation(DIALECT_OPENCL, "local int2 v = (int2)(a, b);", "local int2 v = (int2)(a");
}

static void a_kernel_binds_its_local_arguments_first(G_GNUC_UNUSED void **state) {
    check_translation(DIALECT_CUDA, "kernel void f(local int *const a, int n, __local int b[]) {}",
                      "f( int * a, int n,  int b[]) {KS_BIND_LOCAL(a)KS_BIND_LOCAL(b)}");
    check_translation(DIALECT_CUDA, "kernel void f(local int *a); void g(local int *a) {}",
                      "g( int *a) {}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signatures_are_parsed),
        cmocka_unit_test(needs_are_found_in_code_only),
        cmocka_unit_test(each_include_is_joined_once),
        cmocka_unit_test(keywords_are_translated),
        cmocka_unit_test(a_kernel_binds_its_local_arguments_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
