// --json prints one object however a run ends, with the faults of its kernels.
#include "sketches.h"

typedef struct {
    const char *body;      // Of the kernel, from line 6 on.
    const char *arguments; // Besides the usual ones.
    int status;
    const char *kind;
    bool names_kernel;
    unsigned line; // Or 0 if it is not known.
} Case;

static Process *run_case(const char *device, const char *body, const char *arguments) {
    g_autofree char *text = g_strconcat("//: buffer float a[256]\n//: scratch float b[256]\n"
                                        "//: step run\n"
                                        "kernel void run(global float *a, global float *b) {\n"
                                        "    const int i = get_global_id(0);\n",
                                        body, "\n}\n", NULL);
    file_write("my kernel.cl", text);
    return kernelscope_try("", "'my kernel.cl' -d %s --headless -n 1 --json %s", device, arguments);
}

static void check_case(const char *device, const Case *expected) {
    g_autoptr(Process) run = run_case(device, expected->body, expected->arguments);
    assert_status(run, expected->status);
    assert_int_equal(json_array_size(json_at(run, "faults")), 1);
    assert_int_equal(json_object_size(json_at(run, "faults.0")), 6);
    assert_string_equal(text_at(run, "faults.0.kind"), expected->kind);
    assert_contains(run->err, text_at(run, "faults.0.message"));
    if (g_str_equal(expected->kind, "race"))
        assert_int_equal(number_at(run, "faults.0.other_line"), expected->line);
    else
        assert_true(json_is_null(json_at(run, "faults.0.other_line")));
    if (expected->names_kernel)
        assert_string_equal(text_at(run, "faults.0.kernel"), "run");
    if (expected->names_kernel || expected->line > 0)
        assert_string_equal(text_at(run, "faults.0.file"), "my kernel.cl");
    if (expected->line > 0)
        assert_int_equal(number_at(run, "faults.0.line"), expected->line);
    else
        assert_true(json_is_null(json_at(run, "faults.0.line")));
}

static void each_kind_of_fault_is_listed(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    NEEDS_SIMT;
    static const Case cases[] = {
        {"a[i + 1] = 1;", "--check", FOUND, "out-of-bounds", true, 6},
        {"a[i] = b[i];", "--check", FOUND, "uninitialised", true, 6},
        {"a[0] = i;", "--check", FOUND, "race", true, 6},
        {"a[i] = sqrt(a[i] - 1);", "--check", FOUND, "nan", true, 6},
        {"a[i] = 1;", "--expect a=zeros.csv", FOUND, "mismatch"},
        {"a[i] = unknown;", "", REFUSED, "build", false, 6},
        {"//: view nothing", "", REFUSED, "build", false, 6},
    };
    g_autoptr(GString) zeros = g_string_new(NULL);
    for (int i = 0; i < 256; i++)
        g_string_append(zeros, "0\n");
    file_write("zeros.csv", zeros->str);
    EACH_COMPILER (id)
        for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
            check_case(*id, &cases[i]);
}

static void a_crash_and_a_hang_are_listed(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(device_to_hang(), "PoCL");
    static const Case cases[] = {
        {"a[(long)(i + 1) << 44] = 1;", "", FAILED, "crash", true},
        {"while (((volatile global float *)a)[i] == 0) {}", "--time-limit 0.5", FAILED, "hang",
         true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_case(device_to_hang(), &cases[i]);
}

static void a_kernels_printf_goes_to_standard_error(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    EACH_COMPILER (id) {
        g_autoptr(Process) run = run_case(*id, "if (i == 7) printf(\"here %d\\n\", i);", "");
        assert_status(run, DONE);
        assert_contains(run->err, "here 7");
        assert_int_equal(json_array_size(json_at(run, "faults")), 0);
        assert_true(json_is_null(json_at(run, "error")));
    }
}

static void a_refusal_is_an_object_too(G_GNUC_UNUSED void **state) {
    static const char *const commands[] = {"nbody missing.csv --headless", "sweep ising",
                                           "bench nothing", "list nothing",
                                           "ising --headless --csv -"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(Process) run = kernelscope_try("", "%s --json", commands[i]);
        assert_status(run, REFUSED);
        assert_one_message(run, text_at(run, "error"));
        assert_true(json_is_array(json_at(run, "faults")));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_kind_of_fault_is_listed),
        TEST(a_crash_and_a_hang_are_listed),
        TEST(a_kernels_printf_goes_to_standard_error),
        TEST(a_refusal_is_an_object_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
