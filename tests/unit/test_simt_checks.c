// The checks find each fault of tests/fixtures/simt/faulty.* on its line, and none in the repaired
// twins. Sampling checks what it says, and raises no false alarm.
#include <string.h>

#include "compile/clang_build.h"
#include "programs.h"
#include "simt/checker.h"
#include "simt/kernel_fault.h"

enum { GROUPS = 4, THREADS = 64, ITEMS = GROUPS * THREADS, AMPLE_BUDGET = 1 << 26 };

typedef struct {
    char *message; // NULL if there is no fault.
    Fault fault;
    GroupCoverage coverage;
} Verdict;

static void verdict_clear(Verdict *verdict) {
    g_free(verdict->message);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verdict, verdict_clear)

// Checks a kernel that takes (in, out, scratch), on a grid of `columns` by `rows` groups.
static Verdict check(const TestProgram *program, const char *kernel, uint32_t columns,
                     uint32_t rows, uint64_t budget) {
    const size_t count = (size_t)columns * rows * THREADS;
    g_autofree int32_t *in = g_new(int32_t, count);
    g_autofree int32_t *zeros = g_new0(int32_t, count);
    g_autofree uint8_t *unwritten = memset(g_malloc(count * sizeof *in), 1, count * sizeof *in);
    for (size_t i = 0; i < count; i++)
        in[i] = (int32_t)((7 * i + 3) % ITEMS);
    const TestLaunch wanted = {
        kernel,
        columns,
        THREADS,
        {{in, count * sizeof *in}, {zeros, count * sizeof *in}, {zeros, count * sizeof *in}},
        THREADS * sizeof *in};
    g_autoptr(DryRun) run = dry_run_new(program->module);
    uint64_t addresses[3];
    void *arguments[3];
    for (size_t i = 0; i < 3; i++) {
        g_autoptr(GBytes) contents = g_bytes_new(wanted.buffers[i].bytes, wanted.buffers[i].size);
        addresses[i] = dry_run_add_buffer(run, contents);
    }
    LaunchPlan plan = test_program_plan(program, &wanted, addresses, arguments);
    plan.grid.group_count[1] = rows;
    plan.max_instructions = AMPLE_BUDGET;
    const CheckedBuffer buffers[] = {
        {addresses[0], true}, {addresses[1]}, {addresses[2], false, unwritten}};
    g_autoptr(Launch) launch = NULL;
    assert_works(launch = check_launch(run, plan, (Budget){budget}, buffers, 3, &error));
    Verdict verdict = {.coverage = launch_coverage(launch)};
    if (launch_outcome(launch)->fault.text)
        verdict.message = kernel_fault_message(&launch_outcome(launch)->fault, launch_grid(launch),
                                               &verdict.fault);
    return verdict;
}

typedef struct {
    const char *kind; // NULL for a correct kernel.
    unsigned line, other_line;
} Expected;

// Reads a kernel's markers, from its own lines or from one that names it.
static Expected expected_of(char **lines, const char *kernel) {
    g_autofree char *head = g_strdup_printf(" %s(", kernel);
    g_autofree char *mention = g_strdup_printf("In %s:", kernel);
    Expected expected = {0};
    bool is_inside = false;
    for (unsigned i = 0; lines[i]; i++) {
        is_inside = strstr(lines[i], head) || (is_inside && lines[i][0] == ' ');
        const char *marker = strstr(lines[i], "FAULT ");
        if (marker && (is_inside || strstr(lines[i], mention))) {
            expected.kind = marker + strlen("FAULT ");
            expected.line = i + 1;
        } else if (is_inside && strstr(lines[i], "OTHER")) {
            expected.other_line = i + 1;
        }
    }
    return expected;
}

// Either access of a race may be the one that is seen second.
static bool matches(const Verdict *verdict, Expected expected) {
    if (!verdict->message || !expected.kind)
        return !verdict->message && !expected.kind;
    const Fault *fault = &verdict->fault;
    const unsigned other_line =
        fault->kind == FAULT_RACE && !expected.other_line ? expected.line : expected.other_line;
    return g_str_equal(fault_kind_name(fault->kind), expected.kind) &&
           ((fault->line == expected.line && fault->other_line == other_line) ||
            (fault->kind == FAULT_RACE && fault->line == other_line &&
             fault->other_line == expected.line));
}

static void assert_verdicts(const char *way, const char *file) {
    g_auto(GStrv) lines = g_strsplit(simt_fixture(file), "\n", 0);
    unsigned wrong = 0;
    unsigned faulty = 0;
    for (int is_fixed = 0; is_fixed < 2; is_fixed++) {
        g_autoptr(TestProgram) program =
            test_program_new(way, file, simt_fixture(file), is_fixed ? "FIXED" : NULL);
        for (unsigned i = 0; i < program->source->signatures->len; i++) {
            const char *kernel = ((const Signature *)program->source->signatures->pdata[i])->name;
            // NVRTC's PTX does not say where a private array ends, copies padding by itself, and
            // seems to use the result of every atomic.
            if (g_str_has_prefix(way, BY_NVRTC) &&
                g_regex_match_simple("private_|padding|last_thread", kernel, 0, 0))
                continue;
            const Expected expected = is_fixed ? (Expected){0} : expected_of(lines, kernel);
            g_auto(Verdict) verdict = check(program, kernel, GROUPS, 1, AMPLE_BUDGET);
            faulty += expected.kind != NULL;
            assert_true(verdict.message || verdict.coverage.finished == GROUPS);
            if (!matches(&verdict, expected) && ++wrong)
                print_error("%s%s: expected %s in line %u, but: %s\n", kernel,
                            is_fixed ? ", repaired" : "",
                            expected.kind ? expected.kind : "no fault", expected.line,
                            verdict.message ? verdict.message : "no fault");
        }
    }
    assert_int_equal(wrong, 0);
    assert_true(faulty >= 30);
}

static void judges_cuda_c(void **state) {
    way_or_skip(*state);
    assert_verdicts(*state, "faulty.cu");
}

static void judges_opencl_c(void **state) {
    way_or_skip(*state);
    if (!clang_find_libclc())
        skip();
    assert_verdicts(*state, "faulty.cl");
}

static void messages_name_the_thread_the_array_and_the_index(void **state) {
    static const char *const expected[][2] = {
        {"write_past_end", "writes past the end of 'out': thread 63 of group 3 writes out[256], "
                           "and it has 256 elements\n  faulty.cu:"},
        {"read_before_start", "thread 0 of group 0 reads in[-1]"},
        {"tile_rows_swapped", "thread 4 of group 0 writes tile[4][0], and it has 4 by 16 elements"},
        {"private_overrun", "reads counts[4], and it has 4 elements"},
        {"dynamic_shared_too_small",
         "thread 32 of group 0 writes dynamic[64], and it has 64 elements"},
        {"constant_table_overrun", "reads primes[4]"},
        {"vector_from_odd_place", "thread 1 of group 0 reads 16 bytes at in[1]"},
        {"groups_write_one_element", "has a race on out[0]: thread 0 of group 1 writes it in line"},
        {"partly_filled_tile", "thread 0 of group 3 reads tile[63]"},
        {"failed_assertion",
         "fails the assertion 'in[I] < EITHER(255, 256)', in thread 36 of group 0"},
        {"full_mask_inside_a_branch",
         "gives 0xffffffff, and lane 16 is in it, but does not make the call"},
    };
    way_or_skip(*state);
    g_autoptr(TestProgram) program =
        test_program_new(*state, "faulty.cu", simt_fixture("faulty.cu"), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_auto(Verdict) verdict = check(program, expected[i][0], GROUPS, 1, AMPLE_BUDGET);
        if (!verdict.message || !strstr(verdict.message, expected[i][1]))
            fail_msg("'%s' is missing from: %s", expected[i][1],
                     verdict.message ? verdict.message : "no fault");
    }
}

static void a_sample_has_the_ends_the_edges_and_some_of_the_rest(void **state) {
    enum { SIDE = 100, BUDGET = 40000 };
    way_or_skip(*state);
    g_autoptr(GString) text = g_string_new("#define G (blockIdx.y * gridDim.x + blockIdx.x)\n");
    static const char *const conditions[][2] = {
        {"last", "G == 100 * 100 - 1"},
        {"edge", "blockIdx.x == 99 && blockIdx.y == 41"},
        {"inner", "blockIdx.x % 10 == 5 && blockIdx.y % 10 == 5"},
        {"none", "G == 100 * 100"}};
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++)
        g_string_append_printf(text,
                               "__global__ void %s(const int *in, int *out, int *scratch) {\n"
                               "    out[G * 64 + threadIdx.x] = in[%s ? -1 : 0];\n}\n",
                               conditions[i][0], conditions[i][1]);
    g_autoptr(TestProgram) program = test_program_new(*state, "sampled.cu", text->str, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
        g_auto(Verdict) verdict = check(program, conditions[i][0], SIDE, SIDE, BUDGET);
        assert_true((verdict.message != NULL) == (i + 1 < G_N_ELEMENTS(conditions)));
        assert_int_equal(verdict.coverage.groups, SIDE * SIDE);
        assert_in_range(verdict.coverage.started, 1, SIDE * SIDE / 4);
    }
}

static void groups_that_are_waited_for_run_too(void **state) {
    enum { CHAIN = 3000, BUDGET = 2000 };
    static const char text[] = "__global__ void chain(const int *in, int *out, int *scratch) {\n"
                               "    const int g = blockIdx.x;\n"
                               "    if (threadIdx.x > 0) return;\n"
                               "    while (g > 0 && atomicAdd(out + g - 1, 0) == 0) continue;\n"
                               "    scratch[g] = 1 + (g > 0 ? scratch[g - 1] : 0);\n"
                               "    assert(scratch[g] == g + 1);\n"
                               "    __threadfence();\n"
                               "    atomicExch(out + g, 1);\n"
                               "}\n";
    way_or_skip(*state);
    g_autoptr(TestProgram) program = test_program_new(*state, "chain.cu", text, NULL);
    g_auto(Verdict) verdict = check(program, "chain", CHAIN, 1, BUDGET);
    if (verdict.message)
        fail_msg("%s", verdict.message);
    assert_int_equal(verdict.coverage.finished, CHAIN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BY(judges_cuda_c, BY_CLANG_AS_WRITTEN),
        BY(judges_cuda_c, BY_NVRTC_AS_WRITTEN),
        BY(judges_opencl_c, BY_CLANG_AS_WRITTEN),
        BY(messages_name_the_thread_the_array_and_the_index, BY_CLANG_AS_WRITTEN),
        BY(a_sample_has_the_ends_the_edges_and_some_of_the_rest, BY_CLANG_AS_WRITTEN),
        BY(groups_that_are_waited_for_run_too, BY_CLANG_AS_WRITTEN),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
