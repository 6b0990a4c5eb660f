// The puzzles, and `kernelscope grade`.
#include <string.h>
#include <unistd.h>

#include "sketches.h"

#define NEEDS_CLANG SKIP_UNLESS(has_program("clang"), "clang")
#define ADD_ONE(body) \
    "__global__ void add_one(float *out, const float *in) { int i = threadIdx.x; " body " }\n"
#define RIGHT ADD_ONE("out[i] = in[i] + 1;")

// A typical wrong answer to each puzzle, as an edit of its solution, and what the student is told.
static const struct {
    const char *puzzle, *old, *with, *message;
} mistakes[] = {
    {"01_add_one", "threadIdx.x;", "blockIdx.x;",
     "out[1] is 0, and should be 2 (7 of 8 wrong). No thread wrote it"},
    {"02_guard", "if (i < n)", "if (i <= n)",
     "thread 11 of group 0 reads a[11], and it has 11 elements"},
    {"03_blocks", "blockIdx.x * blockDim.x + threadIdx.x", "blockIdx.x + threadIdx.x",
     "out[18] is 0, and should be"},
    {"04_grid_stride", "gridDim.x * blockDim.x)", "blockDim.x)", "has a race on y[8]"},
    {"05_matrix", "columns - 1 - column", "column",
     "It was written by thread (0, 0) of group (0, 0)"},
    {"06_broadcast", " && column < columns", "", "reads b[11], and it has 11 elements"},
    {"07_coalesce", "(blockIdx.x * EACH + k) * 32 + threadIdx.x",
     "(blockIdx.x * 32 + threadIdx.x) * EACH + k", "excess_sectors is"},
    {"08_reverse", "    __syncthreads();\n", "",
     "The answer came out right, but on a GPU it may not"},
    {"09_shared", "tile[i - 1]", "in[i - 1]", "in[0] is read 2 times"},
    {"10_halo", "from >= 0 && from < n", "from < n", "reads before the start of 'in'"},
    {"11_histogram", "atomicAdd(&own[in[i]], 1)", "own[in[i]]++", "has a race on own["},
    {"12_block_sum", "partial[t] = i < n ? in[i] : 0", "if (i < n) partial[t] = in[i]",
     "that nothing has written"},
    {"13_warp_max", "value = in[i]", "value = fmaxf(0, in[i])",
     "largest[0] is 0, and should be -1"},
    {"14_dot", "atomicAdd(total, partial[0])", "*total += partial[0]", "has a race on total[0]"},
    {"15_transpose", "TILE + 1", "TILE", "bank_conflicts is 36"},
    {"16_product", "b[i * n + column]", "b[i * k + column]", "c[0, 0] is 22, and should be 13"},
    {"17_tiled_product", "b_tile[i][x];\n        __syncthreads();", "b_tile[i][x];",
     "with no barrier"},
    {"18_scan", ": 0;\n        __syncthreads();", ": 0;", "has a race on totals["},
};

static void each_puzzle_passes_its_solution_and_explains_a_mistake(void **state) {
    (void)state;
    NEEDS_CLANG;
    process_free(kernelscope("", "edit puzzles ."));
    g_autoptr(Process) list = kernelscope("", "list puzzles --json");
    assert_int_equal(json_array_size(json_at(list, "puzzles")), G_N_ELEMENTS(mistakes));
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        const char *name = mistakes[i].puzzle;
        g_autofree char *path = g_strdup_printf("solutions/%s.cu", name);
        g_autofree char *solution = file_text(path);
        file_write("wrong.cu", solution);
        file_replace("wrong.cu", mistakes[i].old, mistakes[i].with);
        g_autoptr(Process) run =
            kernelscope_try("", "grade %s %s %s.cu wrong.cu --json", name, path, name);
        assert_status(run, FOUND);
        const double full = number_at(run, "submissions.0.max_score");
        assert_true(full > 0 && number_at(run, "submissions.0.score") == full);
        assert_true(number_at(run, "submissions.1.score") == 0);
        assert_true(number_at(run, "submissions.2.score") < full);
        assert_contains(text_at(run, "submissions.2.output"), mistakes[i].message);
    }
}

static void one_submission_gives_gradescopes_fields(void **state) {
    (void)state;
    NEEDS_CLANG;
    file_write("right.cu", RIGHT);
    file_write("wrong.cu",
               "\n" ADD_ONE("out[i] = in[i] + (i < 5); if (i == 0) printf(\"\\033[2Jhello\");"));
    g_autoptr(Process) right = kernelscope("", "grade Add-One right.cu --json");
    assert_true(number_at(right, "score") == 4);
    g_autoptr(Process) wrong = kernelscope_try("", "grade add_one wrong.cu --json");
    assert_status(wrong, FOUND);
    assert_true(number_at(wrong, "score") == 1);
    assert_string_equal(text_at(wrong, "tests.0.name"), "small");
    assert_true(number_at(wrong, "tests.0.score") == 0 &&
                number_at(wrong, "tests.0.max_score") == 1);
    assert_contains(text_at(wrong, "tests.0.output"),
                    "(3 of 8 wrong). It was written by thread 5 of group 0:\n  wrong.cu:2:");
    assert_contains(text_at(wrong, "tests.1.output"), "It printed:\n[2Jhello");
}

static void volatile_does_not_hide_a_missing_barrier(void **state) {
    (void)state;
    NEEDS_CLANG;
    process_free(kernelscope("", "edit puzzles ."));
    file_replace("solutions/09_shared.cu", "    __shared__ float", "    __shared__ volatile float");
    process_free(kernelscope("", "solutions/09_shared.cu --headless"));
    file_replace("solutions/09_shared.cu", "__syncthreads();", "");
    g_autoptr(Process) run = kernelscope_try("", "solutions/09_shared.cu --headless");
    assert_status(run, FOUND);
    assert_contains(run->out, "The answer came out right, but on a GPU it may not");
}

static void a_bad_submission_gets_its_reason_and_the_rest_are_graded(void **state) {
    (void)state;
    NEEDS_CLANG;
    static const char *const class[][3] = {
        {"syntax", ADD_ONE("out[i] = in[i] + 1"), "expected ';'"},
        {"hangs", ADD_ONE("for (;;);"), "still running at the limit of 500,000 instructions"},
        {"prints", ADD_ONE("for (;;) printf(\"%d\\n\", i);"), "prints more than the limit"},
        {"large", "__device__ char all[900000000];" ADD_ONE("out[i] = all[i]++;"),
         "the limit is 16 MiB"},
        {"recurses", "__device__ int f(int x) { return x * f(x + 1); }" ADD_ONE("out[i] = f(i);"),
         "overflows its stack"},
        {"renamed", "__global__ void other(float *out) {}", "there is no kernel 'add_one'"},
        {"arguments", "__global__ void add_one(int *out, const float *in) {}", "out"},
        {"lenient", "//: tolerance 1\n//: case free 100 n=1\n" ADD_ONE("out[i] = in[i] + 1.5f;"),
         "should be 4"},
        {"parent", "#include \"../answer.h\"", "file not found"},
        {"by-macro", "#define F \"../answer.h\"\n%:include F", "file not found"},
        {"device", "#include </dev/zero>", "file not found"},
        {"linked", "#include \"link.h\"", "file not found"},
        {"neighbour", "#include \"right.cu\"", "file not found"},
        {"right", "#include \"parts/own.cuh\"", ""}};
    file_write("answer.h", RIGHT);
    g_mkdir_with_parents("class/parts", 0777);
    file_write("class/parts/own.cuh", RIGHT);
    assert_int_equal(symlink("../answer.h", "class/link.h"), 0);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *absolute = g_strdup_printf("#include <%s/answer.h>", here);
    file_write("class/absolute.cu", absolute);
    g_autoptr(GString) paths = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(class); i++) {
        g_autofree char *path = g_strdup_printf("class/%s.cu", class[i][0]);
        file_write(path, class[i][1]);
        g_string_append_printf(paths, " %s", path);
    }
    g_autoptr(Process) run =
        kernelscope_try("", "grade add_one %s class/absolute.cu --json", paths->str);
    assert_status(run, FOUND);
    const json_t *all = json_at(run, "submissions");
    assert_int_equal(json_array_size(all), G_N_ELEMENTS(class) + 1);
    for (size_t i = 0; i <= G_N_ELEMENTS(class); i++) {
        const char *reason = i < G_N_ELEMENTS(class) ? class[i][2] : "file not found";
        const json_t *marks = json_array_get(all, i);
        assert_contains(json_string_value(json_object_get(marks, "output")), reason);
        assert_true(json_number_value(json_object_get(marks, "score")) == (*reason ? 0 : 4));
        assert_true(json_number_value(json_object_get(marks, "max_score")) == 4);
    }
}

static void host_code_is_left_out_and_a_serial_kernel_loses_marks(void **state) {
    (void)state;
    NEEDS_CLANG;
    g_mkdir_with_parents("zip/homework", 0777);
    file_write("zip/homework/public.cu", "//: case a 1\n");
    file_write(
        "zip/homework/mine.cu",
        "#include <iostream>\n#include <vector>\nusing namespace std;\n"
        "#define CHECK(call) \\\n    check(call)\n#define NEXT(x) next(x)\n"
        "void check(cudaError_t code) { if (code) { cerr << cudaGetErrorString(code); } }\n"
        "__global__ void add_one(float *, const float *);\nvoid run(float *a);\n"
        "namespace own { struct One { float value = 1; }; }\n"
        "constexpr float next(float x) { return x + own::One().value; }\n"
        "void run(float *a) { add_one<<<1, 8>>>(a, a); CHECK(cudaDeviceSynchronize()); }\n"
        "#ifndef NO_MAIN\nint main() { vector<float> a(8); run(a.data()); }\n#endif\n" ADD_ONE(
            "out[i] = NEXT(in[i]);"));
    process_free(kernelscope("", "grade add_one zip"));
    file_write(
        "branches.cu",
        "#ifdef WIDE\ndouble one(void) {\n#else\nfloat one(void) {\n#endif\nreturn 1; }\n" ADD_ONE(
            "out[i] = in[i] + one();"));
    process_free(kernelscope("", "grade add_one branches.cu"));
    file_write("serial.cu",
               "__global__ void guard(float *out, const float *a, const float *b, unsigned n) {\n"
               "    for (int i = 0; i < n; i++) out[i] = a[i] + b[i];\n}\n");
    g_autoptr(Process) run = kernelscope_try("", "grade guard serial.cu --json");
    assert_true(number_at(run, "score") == 3);
    assert_contains(text_at(run, "output"), "max_thread_accesses is 33");
}

static void names_stay_text_in_the_table(void **state) {
    (void)state;
    NEEDS_CLANG;
    g_mkdir_with_parents("007", 0777);
    file_write("007/mine.cu", RIGHT);
    file_write("=1+1.cu", RIGHT);
    file_write("Ng, \"Al\".cu", ADD_ONE("out[i] = in[i] + (i == 0);"));
    g_autoptr(Process) run =
        kernelscope_try("", "grade add_one 007 =1+1.cu 'Ng, \"Al\".cu' --csv marks.csv");
    assert_status(run, FOUND);
    g_autofree char *table = file_text("marks.csv");
    assert_contains(
        table,
        "submission,score,max_score,small,one,full-block,parallel,output\n'007,4,4,1,1,1,1,\n"
        "'=1+1.cu,4,4,1,1,1,1,\n\"Ng, \"\"Al\"\".cu\",1,4,0,1,0,0,\"out[1] is");
}

static void copy_assignment(void) {
    process_free(process_wait(process_start("cp -r '" FIXTURES "/assignment-1/.' .")));
}

static void a_teachers_file_has_loops_files_and_limits(void **state) {
    (void)state;
    NEEDS_CLANG;
    copy_assignment();
    g_autoptr(Process) run = kernelscope_try("", "grade total.cu student --json");
    assert_true(number_at(run, "score") == 7 && number_at(run, "max_score") == 8);
    assert_contains(text_at(run, "tests.4.output"), "bank_conflicts is 15");
    g_autoptr(Process) alone = kernelscope_try("", "student/sums.cu --headless");
    assert_contains(alone->out, "gets 7 of 8 points");

    file_replace("student/sums.cu", "= sums[0];", "= sums[0] + (gridDim.x > 1);");
    g_autoptr(Process) wrong = kernelscope_try("", "grade total.cu student --json");
    assert_true(number_at(wrong, "score") == 2.5);
    assert_contains(text_at(wrong, "tests.1.output"), "in launch 4");

    file_write("public.cu", "//: buffer float out[5]\n//: step add_one(out, out)\n//: answer "
                            "out\n//: case a 1 expect out=numbers.csv\n" ADD_ONE(""));
    file_write("mine.cu", ADD_ONE("out[i] = i + 1;"));
    g_autoptr(Process) from_file = kernelscope_try("", "grade public.cu mine.cu");
    assert_contains(from_file->out, "out[4] is 5, and should be 5.5");
    file_replace("public.cu", "expect out=numbers.csv", "");
    assert_refused("", &(Mistake){"grade public.cu mine.cu", "an empty kernel would pass"}, 1);
}

static void a_faulty_assignment_is_refused_before_anyone_is_graded(void **state) {
    (void)state;
    NEEDS_CLANG;
    static const char *const edits[][3] = {
        {"n=17", "m=17", "total.cu:19: unknown parameter 'm'"},
        {"n=5 load", "n=6 load", "has the shape (5,)"},
        {"one-pass 1", "one-pass", "its points"},
        {"max_sectors", "sectors", "A limit may use"},
        {"//: answer total", "", "not on the 'answer' line"},
        {"max_sectors <= 4", "max_sectors <= 3", "own kernels do not get full marks"},
        {"__syncthreads();", "", "has a race"},
        {"max_sectors <= 4", "max_sectors", "compares nothing"},
        {"//: case one-pass", "// : case one-pass", "would be left out"},
        {"total=total.csv", "total=wrong.csv", "full marks in 'from-files'"},
        {"instructions 500000", "instructions 500", "limit of 500 instructions"}};
    file_write("wrong.csv", "16\n");
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        copy_assignment();
        file_replace("total.cu", edits[i][0], edits[i][1]);
        g_autoptr(Process) run = kernelscope_try("", "grade total.cu student");
        assert_status(run, REFUSED);
        assert_contains(run->err, edits[i][2]);
    }
    copy_assignment();
    static const Mistake usage[] = {
        {"grade", "ASSIGNMENT SUBMISSION"},
        {"grade nothing student", "unknown puzzle|01_add_one"},
        {"grade total.cu nobody.cu", "no file 'nobody.cu'"},
        {"grade student/sums.cu total.cu", "the assignment comes first"},
        {"grade total.cu student --csv numbers.csv", "numbers.csv"},
        {"grade total.cu student --tolerance 1", "--tolerance"}};
    assert_refused("", usage, G_N_ELEMENTS(usage));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_puzzle_passes_its_solution_and_explains_a_mistake),
        TEST(one_submission_gives_gradescopes_fields),
        TEST(volatile_does_not_hide_a_missing_barrier),
        TEST(a_bad_submission_gets_its_reason_and_the_rest_are_graded),
        TEST(host_code_is_left_out_and_a_serial_kernel_loses_marks),
        TEST(names_stay_text_in_the_table),
        TEST(a_teachers_file_has_loops_files_and_limits),
        TEST(a_faulty_assignment_is_refused_before_anyone_is_graded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
