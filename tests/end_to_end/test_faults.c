// Faulty kernels without a window: what --check finds, and what becomes of a crash or a hang.
#include <signal.h>
#include <string.h>

#include "sketches.h"

static void each_exercise_is_caught_at_its_line(G_GNUC_UNUSED void **state) {
    static const char *const exercises[][3] = {
        {"barrier", "kernel transpose has a race on tile[", "= tile[x][y]"},
        {"lost_update", "kernel throw_darts has a race on board[", "x] += 1"},
        {"past_the_end", "writes water[10000], and it has 10,000 elements", "water[i] ="},
        {"uninitialised", "nothing has written: thread (0, 0) of group (0, 0) reads across[0]",
         "across[above]"},
        {"nan", "writes NaN to next[58, 41]", "= wave / 2"},
    };
    NEEDS_COMPILER;
    NEEDS_SIMT;
    process_free(kernelscope("", "edit sketches ."));
    for (size_t i = 0; i < G_N_ELEMENTS(exercises); i++) {
        g_autofree char *broken = g_strdup_printf("exercises/%s.cl", exercises[i][0]);
        const int steps = g_str_equal(exercises[i][0], "nan") ? 10 : 2;
        EACH_COMPILER (id) {
            g_autoptr(Process) run =
                kernelscope_try("", "%s --headless -n %d --check -d %s", broken, steps, *id);
            assert_status(run, FOUND);
            assert_contains(run->err, exercises[i][1]);
            assert_names_place(run->err, broken, exercises[i][2]);
            process_free(kernelscope("", "exercises/repaired/%s.cl --headless -n %d --check -d %s",
                                     exercises[i][0], steps, *id));
        }
    }
}

// Checks own.cl, whose kernel simt cannot run.
static void assert_results_show(const char *message) {
    g_autoptr(Process) run =
        kernelscope_try("", "own.cl --headless -n 2 --check -d %s", device_to_hang());
    assert_status(run, FOUND);
    assert_contains(run->err, "is checked only by its results");
    assert_contains(run->err, message);
}

// The kernel at fault is the second of three.
static void write_sketch(const char *statement, const char *more) {
    g_autofree char *text = g_strdup_printf(
        "//: buffer int cells[64]\n//: scratch int spare[64]\n//: result int done\n"
        "//: step before\n//: step culprit\n//: step after\n%s"
        "kernel void before(global int *cells) { cells[get_global_id(0)] += get_global_id(0); }\n"
        "kernel void culprit(volatile global int *cells, global int *spare, int step) {\n"
        "    const long i = get_global_id(0);\n    %s;\n}\n"
        "kernel void after(global int *done) { *done = 1; }\n",
        more, statement);
    file_write("own.cl", text);
}

static void results_alone_tell_faults_apart(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(device_to_hang(), "PoCL");
    static const struct {
        const char *statement, *more, *message;
    } faults[] = {
        {"if (i == 0) cells[-3] = 1", "", "before the start of 'cells': at index -3,"},
        {"spare[i] = cells[i + 1]", "", "reads beyond the ends of 'cells'"},
        {"spare[i] += 1", "", "'spare' that nothing has written"},
        {"if (i < 63) spare[i] = 1", "//: step swap cells, spare\n",
         "nothing has written spare[63]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autofree char *statement = g_strconcat(NOT_FOR_SIMT, faults[i].statement, NULL);
        write_sketch(statement, faults[i].more);
        assert_results_show(faults[i].message);
    }
}

// What such kernels write beyond the end is made of what they have read there.
static void overruns_are_caught_whatever_they_write(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(device_to_hang(), "PoCL");
    static const char *const statements[] = {"y[i] = x[i]", "y[i] += 2 * x[i]", "y[i] *= 2"};
    static const char *const types[] = {"float", "int", "uchar"};
    for (size_t i = 0; i < G_N_ELEMENTS(statements) * G_N_ELEMENTS(types); i++) {
        g_autofree char *text = g_strdup_printf(
            "//: buffer T x[63]\n//: buffer T y[63]\n//: step run group 64\n#define T %s\n"
            "kernel void run(global const T *x, global T *y) { size_t i = "
            "get_global_id(0); " NOT_FOR_SIMT "%s; }",
            types[i / 3], statements[i % 3]);
        file_write("own.cl", text);
        assert_results_show("past the end of 'y': at index 63,");
    }
}

static void a_nan_that_is_only_passed_on_is_told_apart(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    file_write("own.cl",
               "//: buffer float x[2]\n//: buffer float y[2]\n//: step run\n"
               "#if 0\nkernel void run(global const float *x, global const float *y);\n#endif\n"
               "kernel void run(global const float *x, global float *y) { *y = x[1]; }");
    file_write("x.csv", "1\nnan\n");
    g_autoptr(Process) run = kernelscope_try("", "own.cl --headless -n 1 --check --load x=x.csv");
    assert_status(run, FOUND);
    assert_contains(run->err, "writes NaN to y[0], but x[1] was NaN already");
}

static void assert_ends_run(const char *id, const char *statement, const char *message) {
    SKIP_UNLESS(id, "PoCL");
    write_sketch(statement, "");
    g_autoptr(Process) run =
        kernelscope_try("", "own.cl --headless -d %s -n 9 --csv log.csv --time-limit 3", id);
    assert_status(run, FAILED);
    assert_contains(run->err, "step 4");
    assert_contains(run->err, "kernel culprit");
    assert_contains(run->err, message);
    assert_names_place(run->err, "own.cl", "void culprit");
    g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));)
        assert_false(g_str_has_prefix(name, "log.csv."));
}

static void a_wild_write_names_its_kernel(G_GNUC_UNUSED void **state) {
    assert_ends_run(device_to_crash(), "if (i == 0) cells[(long)(step == 3) << 44] = 1", "");
}

static void an_endless_loop_names_its_kernel(G_GNUC_UNUSED void **state) {
    assert_ends_run(device_to_hang(), "while (step == 3 && cells[i] >= 0) cells[i] = 1",
                    "endless loop");
}

static void bench_is_supervised_too(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(device_to_hang(), "PoCL");
    write_sketch("if (i == 0) cells[(long)(step == 3) << 44] = 1", "");
    g_autoptr(Process) run = kernelscope_try("", "bench own.cl -d %s", device_to_hang());
    assert_status(run, FAILED);
    assert_contains(run->err, "kernel culprit");
}

static void a_compile_error_names_the_users_line(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    write_sketch("cells[i] = missing", "#include \"random.h\"\n");
    EACH_COMPILER (id) {
        g_autoptr(Process) run = kernelscope_try("", "own.cl --headless -d %s", *id);
        assert_status(run, REFUSED);
        assert_names_place(run->err, "own.cl", "= missing");
    }
}

static void an_interrupt_passes_through_the_supervisor(G_GNUC_UNUSED void **state) {
    NEEDS_COMPILER;
    write_sketch("spare[i] = 0", "");
    g_autoptr(Process) run = kernelscope_start("", "own.cl --headless --csv - --save end.npz");
    for (const gint64 deadline = generous_deadline(); !process_has_printed(run);)
        assert_true(keep_waiting(deadline));
    kill(run->pid, SIGINT);
    assert_status(process_wait(run), DONE);
    assert_true(g_file_test("end.npz", G_FILE_TEST_EXISTS));
}

// The stray write comes late, as simt keeps one in the first step from a GPU.
static void sanitizers_name_the_users_line(G_GNUC_UNUSED void **state) {
    const bool uses_cuda = g_getenv("KERNELSCOPE_TEST_GPU_FAULTS") &&
                           g_strv_contains(compilers(), "cuda") && has_program("compute-sanitizer");
    SKIP_UNLESS(uses_cuda || has_program("oclgrind"),
                "Oclgrind, or compute-sanitizer and KERNELSCOPE_TEST_GPU_FAULTS=1");
    file_write("own.cl", "// A sketch.\n//: buffer float water[6]\n//: step run\n"
                         "kernel void run(global float *water, int step) {\n"
                         "    water[get_global_id(0) + (step == 2)] = 1;\n}\n");
    g_autoptr(Process) run = kernelscope_try(
        uses_cuda ? "compute-sanitizer --target-processes all"
                  : "env ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 oclgrind",
        "own.cl --headless -n 3 -d %s", uses_cuda ? "cuda" : "opencl");
    assert_contains(uses_cuda ? run->out : run->err, uses_cuda ? "own.cl:5" : "At line 5 ");
    assert_contains(uses_cuda ? run->out : run->err,
                    uses_cuda ? "Invalid __global__ write" : "water[get_global_id(0)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_exercise_is_caught_at_its_line),
        TEST(results_alone_tell_faults_apart),
        TEST(overruns_are_caught_whatever_they_write),
        TEST(a_nan_that_is_only_passed_on_is_told_apart),
        TEST(bench_is_supervised_too),
        TEST(a_wild_write_names_its_kernel),
        TEST(an_endless_loop_names_its_kernel),
        TEST(a_compile_error_names_the_users_line),
        TEST(an_interrupt_passes_through_the_supervisor),
        TEST(sanitizers_name_the_users_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
