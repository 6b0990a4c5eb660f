// `kernelscope profile`.
#include <string.h>

#include "sketches.h"

static const json_t *kernel_named(const Process *run, const char *name) {
    size_t index = 0;
    const json_t *kernel = NULL;
    json_array_foreach (json_at(run, "kernels"), index, kernel)
        if (g_str_equal(json_string_value(json_object_get(kernel, "name")), name))
            return kernel;
    fail_msg("there is no kernel %s", name);
    return NULL;
}

static json_int_t count_in(const json_t *object, const char *field) {
    assert_true(json_is_integer(json_object_get(object, field)));
    return json_integer_value(json_object_get(object, field));
}

static void counts_equal_nsight_computes(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    g_autoptr(Process) run = kernelscope("", "profile '" FIXTURES "/simt/patterns.cu' --json");
    g_autofree char *table = file_text(FIXTURES "/simt/nsight_counts.csv");
    g_auto(GStrv) rows = g_strsplit(g_strchomp(table), "\n", 0);
    g_auto(GStrv) fields = g_strsplit(rows[0], ",", 0);
    assert_int_equal(g_strv_length(rows) - 1, json_array_size(json_at(run, "kernels")));
    for (char **row = rows + 1; *row; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, ",", 0);
        for (size_t i = 1; cells[i]; i++)
            if (count_in(kernel_named(run, cells[0]), fields[i]) !=
                g_ascii_strtoll(cells[i], NULL, 10))
                fail_msg("%s of %s is not %s", fields[i], cells[0], cells[i]);
    }
}

// Two groups of two warps. The figures are worked out by hand.
static const char sketch[] = "//: param stride = 8\n//: buffer float a[1024]\n//: result int hits\n"
                             "//: step k over 128 group 64\n"
                             "kernel void k(global float *a, global int *hits, int stride) {\n"
                             "    local float tile[128];\n"
                             "    const int t = get_local_id(0);\n"
                             "    tile[2 * t] = a[stride * get_global_id(0)];\n"
                             "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "    if (t < 40)\n"
                             "        a[1 + stride * get_global_id(0)] = tile[0] * 3.0f;\n"
                             "    atomic_inc(hits);\n"
                             "}\n";

static void lines_add_up_and_the_worst_comes_first(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *field;
        json_int_t count;
    } totals[] = {{"global_load_requests", 4},
                  {"global_load_sectors", 128},
                  {"global_load_ideal_sectors", 16},
                  {"global_store_requests", 4},
                  {"global_store_sectors", 80},
                  {"global_store_ideal_sectors", 10},
                  {"shared_store_requests", 4},
                  {"shared_store_wavefronts", 8},
                  {"shared_store_ideal_wavefronts", 4},
                  {"shared_load_requests", 4},
                  {"shared_load_wavefronts", 4},
                  {"divergent_branches", 2},
                  {"barriers", 4},
                  {"atomics", 128},
                  {"flops", 80}};
    SKIP_UNLESS(count_devices("", "driver", "clang-") > 0, "clang");
    file_write("k.cl", sketch);
    g_autoptr(Process) run = kernelscope("", "profile k.cl --json");
    const json_t *kernel = kernel_named(run, "k");
    assert_int_equal(count_in(kernel, "groups"), 2);
    assert_int_equal(count_in(kernel, "groups_traced"), 2);
    assert_true(count_in(kernel, "lane_instructions") < 32 * count_in(kernel, "instructions"));
    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++) {
        json_int_t sum = 0;
        size_t index = 0;
        const json_t *line = NULL;
        json_array_foreach (json_object_get(kernel, "lines"), index, line)
            sum += count_in(line, totals[i].field);
        if (sum != totals[i].count || count_in(kernel, totals[i].field) != sum)
            fail_msg("%s comes to %lld", totals[i].field, sum);
    }
    assert_int_equal(number_at(run, "kernels.0.lines.0.line"), line_of("k.cl", "tile[2 * t] ="));
    assert_string_equal(text_at(run, "kernels.0.lines.0.file"), "k.cl");
    assert_int_equal(json_array_size(json_at(run, "faults")), 0);

    g_autoptr(Process) printed = kernelscope("", "profile k.cl --set stride=2");
    assert_contains(printed->out, "4 requests, 32 sectors, ideally 16");
    assert_contains(printed->out, "tile[2 * t] = a[stride * get_global_id(0)];");
}

static void a_fault_ends_it(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write("k.cl", sketch);
    g_autoptr(Process) run = kernelscope_try("", "profile k.cl --set stride=9 --json");
    assert_status(run, FAILED);
    assert_string_equal(text_at(run, "faults.0.kind"), "out-of-bounds");
}

static void it_takes_a_sim_and_a_rung(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    double sectors[2];
    for (int i = 0; i < 2; i++) {
        g_autoptr(Process) run =
            kernelscope("", "profile matmul -s m=64 -s n=64 -s k=64 -s kernel=%s --json",
                        i ? "shared" : "plain");
        sectors[i] = number_at(run, "kernels.0.global_load_sectors");
    }
    assert_true(sectors[1] > 0 && sectors[1] < sectors[0] / 8);
    static const Mistake mistakes[] = {
        {"profile", "name a sim"},
        {"profile pi -d cpu", "does not take --device"},
        {"profile matmul -s m=8 -s n=8 -s k=8 -s kernel=tensor", "cannot run the kernel 'tensor'"}};
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(counts_equal_nsight_computes),
        TEST(lines_add_up_and_the_worst_comes_first),
        TEST(a_fault_ends_it),
        TEST(it_takes_a_sim_and_a_rung),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
