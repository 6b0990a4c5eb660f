// Holds simt's instructions, intrinsics and mathematics against a real GPU's results, which are in
// tests/fixtures/simt with the cases. On a machine with a GPU, this writes them again,
// uncompressed:
//
//     KERNELSCOPE_TEST_RECORD=gpu_results.npz build/test_simt_instructions
#include <string.h>

#include "base/system.h"
#include "edge_values.h"
#include "io/numpy.h"
#include "programs.h"
#include "simt/float_bits.h"

enum { CASES_PER_KERNEL = 16, MAX_SHOWN = 2 };

typedef struct {
    char result;
    char sources[MAX_SOURCES + 1];
    double tolerance;
    bool is_in_ulps;
    char *code;
} Case;

// Reading the cases.

static char *replaced(const char *text, const char *const *pairs) {
    GString *result = g_string_new(text);
    for (; *pairs; pairs += 2)
        g_string_replace(result, pairs[0], pairs[1], 0);
    return g_string_free(result, FALSE);
}

// Appends a case for each choice among the alternatives of `code`.
// NOLINTNEXTLINE(misc-no-recursion): each call has one set of alternatives fewer.
static void add_alternatives(GArray *cases, Case model, const char *code) {
    const char *open = strstr(code, "<:");
    if (!open) {
        model.code = g_strdup(code);
        g_array_append_val(cases, model);
        return;
    }
    const char *close = strstr(open, ":>");
    g_autofree char *inside = g_strndup(open + 2, (size_t)(close - open - 2));
    g_auto(GStrv) choices = g_strsplit(inside, "|", 0);
    for (char **choice = choices; *choice; choice++) {
        g_autofree char *chosen =
            g_strdup_printf("%.*s%s%s", (int)(open - code), code, *choice, close + 2);
        add_alternatives(cases, model, chosen);
    }
}

static void add_line(GArray *cases, const char *line) {
    static const char *const types[2][7] = {{"I", "r", "F", "f", "M", "m"},
                                            {"I", "l", "F", "d", "M", "w"}};
    static const char *const marks[2][5] = {{"#", "32", "$", "f"}, {"#", "64", "$", ""}};
    g_auto(GStrv) fields = g_strsplit(line, " ", 3);
    for (int size = 0; size < (strpbrk(fields[0], "IFM") ? 2 : 1); size++) {
        g_autofree char *signature = replaced(fields[0], types[size]);
        g_autofree char *code = replaced(fields[2], marks[size]);
        Case model = {signature[0], .tolerance = g_ascii_strtod(fields[1], NULL),
                      .is_in_ulps = g_str_has_suffix(fields[1], "ulp")};
        g_strlcpy(model.sources, signature + 2, sizeof model.sources);
        add_alternatives(cases, model, code);
    }
}

static void case_clear(void *data) {
    g_free(((Case *)data)->code);
}

static GArray *read_cases(void) {
    GArray *cases = g_array_new(FALSE, FALSE, sizeof(Case));
    g_array_set_clear_func(cases, case_clear);
    g_auto(GStrv) lines = g_strsplit(simt_fixture("cases.txt"), "\n", 0);
    for (char **line = lines; *line; line++)
        if (**line && **line != '#')
            add_line(cases, *line);
    return cases;
}

// Running them.

// Returns the letter of a type in an `asm`.
static char constraint_of(char type) {
    static const char types[] = "hrlfdnimwHP";
    return "hrlfdrrfdhr"[strchr(types, type) - types];
}

static const char *c_type_of(char type) {
    static const char letters[] = "hrlfd";
    static const char *const names[] = {"unsigned short", "unsigned", "U64", "float", "double"};
    return names[strchr(letters, constraint_of(type)) - letters];
}

static void append_statement(GString *text, const Case *one) {
    const size_t count = strlen(one->sources);
    g_autofree char *operands = g_strndup(", %1, %2, %3, %4", 4 * count);
    if (one->code[0] == '@')
        g_string_append_printf(text, "asm(\"%s %%0%s;\"", one->code + 1, operands);
    else if (one->code[0] == '?')
        g_string_append_printf(text, "asm(\"{.reg .pred p; %s p%s; selp.u32 %%0, 1, 0, p;}\"",
                               one->code + 1, operands);
    else
        g_string_append_printf(text, one->code[0] == '"' ? "asm(%s" : "result = (%s", one->code);
    if (strchr("@?\"", one->code[0])) {
        g_string_append_printf(text, " : \"=%c\"(result) : ", constraint_of(one->result));
        for (size_t i = 0; i < count; i++)
            g_string_append_printf(text, "%s\"%c\"(%c)", i > 0 ? ", " : "",
                                   constraint_of(one->sources[i]), "abcd"[i]);
    }
    g_string_append(text, ");\n");
}

static char *program_text(const GArray *cases) {
    GString *text = g_string_new(simt_fixture("cases_prelude.cu"));
    for (unsigned index = 0; index < cases->len; index++) {
        const Case *one = &g_array_index(cases, Case, index);
        const unsigned slot = index % CASES_PER_KERNEL;
        if (slot == 0)
            g_string_append_printf(text,
                                   "__global__ void __launch_bounds__(%d) cases_%u(const U64 *in, "
                                   "U64 *out, uint4 *global_slots) {\n"
                                   "const int i = threadIdx.x;\n",
                                   SAMPLES, index);
        g_string_append_printf(text, "{ %s result;\n", c_type_of(one->result));
        for (unsigned i = 0; one->sources[i]; i++)
            g_string_append_printf(text, "auto %c = bits_as<%s>(in[%u + i]);\n", "abcd"[i],
                                   c_type_of(one->sources[i]), (slot * MAX_SOURCES + i) * SAMPLES);
        append_statement(text, one);
        g_string_append_printf(
            text, "out[%u + i] = bits_as<U64>(result); __syncthreads(); }\n%s", slot * SAMPLES,
            slot + 1 == CASES_PER_KERNEL || index + 1 == cases->len ? "}\n" : "");
    }
    return g_string_free(text, FALSE);
}

static uint64_t source_value(const Case *one, unsigned source, unsigned sample) {
    return source < strlen(one->sources)
               ? edge_value(one->sources[source], source, (unsigned)strlen(one->sources), sample)
               : 0;
}

// Returns SAMPLES results for each case.
static uint64_t *run_cases(const TestProgram *program, const GArray *cases) {
    static uint64_t in[CASES_PER_KERNEL][MAX_SOURCES][SAMPLES];
    static _Alignas(16) uint64_t slots[SAMPLES][2];
    uint64_t *results = g_new0(uint64_t, (size_t)cases->len * SAMPLES);
    for (unsigned first = 0; first < cases->len; first += CASES_PER_KERNEL) {
        const unsigned count = MIN(CASES_PER_KERNEL, cases->len - first);
        for (unsigned i = 0; i < count * MAX_SOURCES * SAMPLES; i++)
            in[i / SAMPLES / MAX_SOURCES][i / SAMPLES % MAX_SOURCES][i % SAMPLES] =
                source_value(&g_array_index(cases, Case, first + i / SAMPLES / MAX_SOURCES),
                             i / SAMPLES % MAX_SOURCES, i % SAMPLES);
        g_autofree char *kernel = g_strdup_printf("cases_%u", first);
        const HostBuffer out = {results + (size_t)first * SAMPLES,
                                sizeof *results * count * SAMPLES};
        test_program_run(
            program, (TestLaunch){kernel, 1, SAMPLES, {HOST_BUFFER(in), out, HOST_BUFFER(slots)}});
    }
    return results;
}

// Judging them.

static bool agrees(const Case *one, uint64_t got, uint64_t wanted) {
    if (got == wanted || (one->tolerance == 0 && !one->is_in_ulps))
        return got == wanted;
    const bool is_float = constraint_of(one->result) == 'f';
    const double a = is_float ? float_of_bits((uint32_t)got) : double_of_bits(got);
    const double b = is_float ? float_of_bits((uint32_t)wanted) : double_of_bits(wanted);
    if (isnan(a) || isnan(b))
        return isnan(a) && isnan(b);
    if (one->is_in_ulps)
        return (double)(MAX(got, wanted) - MIN(got, wanted)) <= one->tolerance ||
               (one->tolerance > 0 && a == b);
    return fabs(a - b) <= one->tolerance * (1 + fabs(b));
}

static unsigned count_wrong_cases(const GArray *cases, const uint64_t *got,
                                  const uint64_t *wanted) {
    unsigned wrong_cases = 0;
    for (unsigned index = 0; index < cases->len; index++, got += SAMPLES, wanted += SAMPLES) {
        const Case *one = &g_array_index(cases, Case, index);
        unsigned wrong = 0;
        for (unsigned i = 0; i < SAMPLES; i++)
            if (!agrees(one, got[i], wanted[i]) && wrong++ < MAX_SHOWN)
                print_error("%s of %lx, %lx, %lx is %lx, not %lx\n", one->code,
                            source_value(one, 0, i), source_value(one, 1, i),
                            source_value(one, 2, i), got[i], wanted[i]);
        wrong_cases += wrong > 0;
    }
    return wrong_cases;
}

static void gives_what_a_gpu_gave(void **state) {
    way_or_skip(*state);
    g_autoptr(GArray) cases = read_cases();
    g_autofree char *text = program_text(cases);
    g_autoptr(TestProgram) program = test_program_new(*state, "cases.cu", text, NULL);
    g_autofree uint64_t *got = run_cases(program, cases);
    const size_t size = sizeof *got * cases->len * SAMPLES;
    const char *record = g_getenv("KERNELSCOPE_TEST_RECORD");
    if (record && program->device) {
        g_autoptr(GBytes) bytes = g_bytes_new_static(got, size);
        assert_works(npz_write(record,
                               &(NpzEntry){"results", "<u8", KS_SHAPE(cases->len, SAMPLES), bytes},
                               1, &error));
        return;
    }
    g_autoptr(GBytes) packed = embedded_bytes("simt/gpu_results.npz");
    g_autoptr(TempFile) path =
        temp_file(".npz", g_bytes_get_data(packed, NULL), (gssize)g_bytes_get_size(packed));
    g_autoptr(Npz) npz = NULL;
    g_autoptr(GBytes) wanted = NULL;
    assert_works(npz = npz_open(path, &error));
    assert_works(wanted = npz_read(npz, "results", KS_U64, KS_SHAPE(cases->len, SAMPLES), &error));
    assert_int_equal(count_wrong_cases(cases, got, g_bytes_get_data(wanted, NULL)), 0);
}

static void the_cases_reach_every_operation(G_GNUC_UNUSED void **state) {
    way_or_skip(BY_CLANG);
    g_autoptr(GArray) cases = read_cases();
    g_autofree char *text = program_text(cases);
    g_autoptr(TestProgram) program = test_program_new(BY_CLANG, "cases.cu", text, NULL);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) kernels = g_hash_table_get_values(program->module->programs);
    for (const GList *kernel = kernels; kernel; kernel = kernel->next)
        for (uint32_t i = 0; i < ((const Program *)kernel->data)->instructions->len; i++)
            g_hash_table_add(reached, (void *)instruction_at(kernel->data, i)->function);
    for (size_t i = 0; operation_at(i); i++)
        if (!g_hash_table_contains(reached, (void *)operation_at(i)->function))
            fail_msg("no case reaches %s", operation_at(i)->name);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON(gives_what_a_gpu_gave, "cuda"),
        BY(gives_what_a_gpu_gave, BY_CLANG),
        BY(gives_what_a_gpu_gave, BY_NVRTC),
        cmocka_unit_test(the_cases_reach_every_operation),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
