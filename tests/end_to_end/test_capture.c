// Recording the launches of OpenCL and CUDA programs, and replaying them without a window.
#include <glib/gstdio.h>
#include <string.h>

#include "results.h"
#include "sketches.h"

#define NEEDS_OPENCL SKIP_UNLESS(count_devices("", "id", "opencl") > 0, "OpenCL")
#define NEEDS_CLANG SKIP_UNLESS(has_program("clang"), "clang")
#define LAUNCHES "'" FIXTURES "/programs/launches.cu'"

// As in opencl_program.c and launches.cu.
enum { OPENCL_COUNT = 512, OPENCL_GROUP = 64, CUDA_WIDTH = 40, CUDA_HEIGHT = 24 };

static Process *capture_opencl(const char *options, const char *argument) {
    g_mkdir("headers", 0700);
    file_write("headers/scale.h", "#define SCALE 2\n");
    g_autofree char *program = path_beside_tests("opencl_program");
    return kernelscope_try("", "capture %s -- '%s' %s", options, program, argument);
}

static void record_opencl(const char *options) {
    g_autoptr(Process) run = capture_opencl(options, "");
    assert_status(run, DONE);
}

// Returns the rows that --csv gives for a replay, for the caller to free.
static char *replayed_rows(const char *arguments) {
    g_autoptr(Process) run = kernelscope("", "%s --headless --csv -", arguments);
    return g_strdup(strchr(run->out, '\n') + 1);
}

static void assert_rows(const char *arguments, const char *expected) {
    g_autofree char *rows = replayed_rows(arguments);
    assert_string_equal(rows, expected);
}

static unsigned count_arrays(const char *folder) {
    g_autofree char *path = g_build_filename(folder, "arrays", NULL);
    g_autoptr(GDir) arrays = g_dir_open(path, 0, NULL);
    unsigned count = 0;
    while (g_dir_read_name(arrays))
        count++;
    return count;
}

// The program's fourth launch is rejected by the driver.
static const char opencl_rows[] = "1,1,0\n2,2,0\n3,3,0\n4,5,0\n";

static void an_opencl_program_keeps_its_results_and_replays(G_GNUC_UNUSED void **state) {
    NEEDS_OPENCL;
    g_autoptr(Process) captured = capture_opencl("r", "");
    g_autofree char *program = path_beside_tests("opencl_program");
    g_autoptr(Process) alone = process_wait(process_start("'%s'", program));
    assert_status(captured, DONE);
    assert_true(g_str_has_prefix(alone->out, "511 "));
    assert_string_equal(captured->out, alone->out);
    assert_int_equal(count_arrays("r"), 5); // The input, and each launch's result.

    assert_int_equal(g_remove("headers/scale.h"), 0);
    assert_rows("r --dump from=last.npy --dump out=third.npy", opencl_rows);
    g_autofree float *third = npy_values("third.npy", "'<f4'", "(16, 32)");
    g_autofree float *last = npy_values("last.npy", "'<f4'", "(16, 32)");
    for (int i = 0; i < OPENCL_COUNT; i++) {
        assert_true(third[i] == (float)(8 * i + 7));
        assert_true(last[i ^ (OPENCL_GROUP - 1)] == third[i]);
    }
}

static void a_replay_is_checked_compared_and_counted(G_GNUC_UNUSED void **state) {
    NEEDS_OPENCL;
    NEEDS_CLANG;
    record_opencl("r");
    assert_rows("r --check --compare simt", opencl_rows);
    g_autoptr(Process) profile = kernelscope("", "profile r --json");
    assert_int_equal(number_at(profile, "kernels.0.global_store_sectors"), 3 * OPENCL_COUNT / 8);
    assert_string_equal(text_at(profile, "kernels.1.name"), "reverse");

    file_replace("r/sources/grow.cl", "barrier(CLK_LOCAL_MEM_FENCE);", "");
    g_autoptr(Process) racy = kernelscope_try("", "r --headless --check --json");
    assert_status(racy, FOUND);
    assert_string_equal(text_at(racy, "faults.0.kind"), "race");
    assert_contains(racy->err, "in launch 4, kernel reverse");
}

static void a_replay_says_where_it_differs(G_GNUC_UNUSED void **state) {
    NEEDS_OPENCL;
    record_opencl("r");
    file_replace("r/sources/grow.cl", "+ ADDED", "+ ADDED + (i == 33)");
    assert_rows("r", "1,1,1\n2,2,1\n3,3,1\n4,5,0\n");
    g_autoptr(Process) run = kernelscope("", "r --headless -n 1");
    assert_contains(run->err, "launch 1 differs from the recording: out[1, 1] is 68, and was 67");
}

static void any_launch_can_be_gone_to_and_given_a_width(G_GNUC_UNUSED void **state) {
    NEEDS_OPENCL;
    record_opencl("r");
    g_autoptr(Process) run =
        kernelscope("", "r --headless -n 3 --at '3:goto 2' --at '3:set out_width=128' --json "
                        "--dump out=out.npy --save s.ini");
    assert_int_equal(number_at(run, "step"), 2);
    g_autofree float *out = npy_values("out.npy", "'<f4'", "(4, 128)");
    assert_true(out[100] == 4 * 100 + 3);
    g_autoptr(Process) scene = kernelscope("", "s.ini --allow-code --headless --json");
    assert_string_equal(text_at(scene, "params.out_width"), "128");
    static const Mistake mistakes[] = {{"r --headless --at '1:goto 5'", "from 1 to 4"},
                                       {"r --headless --set out_width=100", "64, 128"},
                                       {"r --headless --dump out=r/arrays/1.npy", "replace"},
                                       {"ising --headless -n 1 --at '0:goto 1'", "not a recording"},
                                       {"headers --headless", "no recording"}};
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void options_choose_launches_and_limit_the_size(G_GNUC_UNUSED void **state) {
    NEEDS_OPENCL;
    record_opencl("range --launches 2-3");
    assert_rows("range", "1,2,0\n2,3,0\n");
    record_opencl("one --only reverse");
    assert_rows("one", "1,5,0\n");
    g_autoptr(Process) limited = capture_opencl("small --limit 0.006", ""); // Three arrays.
    assert_status(limited, DONE);
    assert_true(g_str_has_prefix(limited->out, "511 "));
    assert_contains(limited->err, "ends before launch 3");
    assert_rows("small", "1,1,0\n2,2,0\n");

    g_autoptr(Process) none = capture_opencl("none --only gorw", "");
    assert_status(none, FAILED);
    assert_contains(none->err, "--only names none");
    record_opencl("none"); // That left the folder empty.
    static const Mistake mistakes[] = {{"capture range -- true", "'range' is not empty"},
                                       {"capture x", "name a folder and a command"},
                                       {"capture x -- ./missing", "no program './missing'"},
                                       {"capture x --launches 3-2 -- true", "--launches"},
                                       {"capture x --set a=1 -- true", "--set"},
                                       {"ising --only k", "--only"}};
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

static void a_launch_that_waits_for_the_host_is_left_out(G_GNUC_UNUSED void **state) {
    NEEDS_OPENCL;
    g_autoptr(Process) run = capture_opencl("r", "event");
    assert_status(run, DONE);
    assert_true(g_str_has_prefix(run->out, "511 "));
    assert_contains(run->err, "1 launch could not be recorded");
}

static void a_replay_keeps_dimensions_of_size_1(G_GNUC_UNUSED void **state) {
    NEEDS_OPENCL;
    g_autoptr(Process) run = capture_opencl("r --only count", "dimensions");
    assert_status(run, DONE);
    assert_rows("r --dump out=out.npy", "1,6,0\n2,7,0\n3,8,0\n");
    g_autofree uint32_t *out = npy_values("out.npy", "'<u4'", "(512,)");
    assert_int_equal(out[OPENCL_COUNT - 1], 3);
    NEEDS_SIMT;
    assert_rows("r -d simt --check", "1,6,0\n2,7,0\n3,8,0\n");
}

static void a_crash_keeps_the_launch_that_caused_it(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    SKIP_UNLESS(count_devices("", "driver", POCL) == count_devices("", "id", "opencl") &&
                    device_to_hang(),
                "PoCL, and no other OpenCL");
    g_autoptr(Process) crashed = capture_opencl("r", "crash");
    assert_status(crashed, 128 + SIGSEGV);
    g_autoptr(Process) run = kernelscope_try("", "r --headless --json");
    assert_status(run, FOUND);
    assert_contains(text_at(run, "faults.0.message"), "in launch 5, kernel grow");
    assert_contains(text_at(run, "faults.0.message"), "null pointer");
}

static void a_damaged_recording_is_refused(G_GNUC_UNUSED void **state) {
    static const char *const cases[][2] = {
        {"rm r/arrays/2.npy", "line 2|arrays/2.npy|No such file"},
        {"truncate -s 500 r/arrays/3.npy", "line 3|arrays/3.npy|not as many bytes"},
        {"truncate -s 900 r/launches.jsonl", "line 3 of launches.jsonl"},
        {"truncate -s 0 r/launches.jsonl", "is empty"},
        {"rm r/sources/grow.cl", "no sources/grow.cl"},
        {"sed -i 1s/1/2/ r/launches.jsonl", "format 2"},
        {"sed -i 's|arrays/1.npy|../1.npy|' r/launches.jsonl", "not in the folder 'arrays'"},
        {"sed -i 's|\"buffer\": 1|\"buffer\": 2|' r/launches.jsonl", "a pointer does not fit"},
        {"sed -i 's|\"threads|\"dimensions\": 1, &|' r/launches.jsonl", "'dimensions'|'threads'"},
        {"sed -i 's|\"options\": \\[|&\"-load\"|' r/launches.jsonl", "'options'|not allowed"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        process_free(process_wait(process_start("rm -rf r")));
        process_free(process_wait(process_start("cp -r '" FIXTURES "/recording-1/opencl' r")));
        process_free(process_wait(process_start("%s", cases[i][0])));
        assert_refused("", &(Mistake){"r --headless", cases[i][1]}, 1);
    }
}

// The last launch follows a stored pointer, so it is shown as it was recorded.
static const char cuda_rows[] = "1,1,0\n2,2,0\n3,3,0\n4,4,0\n5,5,\n";

static void check_cuda_program(const char *device) {
    g_autoptr(Process) run = kernelscope("", "capture %s -d %s -- " LAUNCHES, device, device);
    assert_string_equal(run->out, "1201 42 cudaSuccess\n");
    g_autofree char *replay =
        g_strdup_printf("./%s -d %s --dump m_elements=m.npy --dump calls=calls.npy --dump "
                        "list=list.npy --check",
                        device, device);
    assert_rows(replay, cuda_rows);
    g_autofree float *ramp = npy_values("m.npy", "'<f4'", "(24, 40)");
    for (int i = 0; i < CUDA_WIDTH * CUDA_HEIGHT; i++) {
        const int product = i % CUDA_WIDTH * (i / CUDA_WIDTH);
        assert_true(ramp[i] == (float)product);
    }
    g_autofree int *calls = npy_values("calls.npy", "'<i4'", "(1,)");
    g_autofree int *list = npy_values("list.npy", "'<u4'", "(8,)");
    assert_int_equal(*calls, 2);
    assert_int_equal(list[2], 42);
}

static void cudas_pointers_and_variables_are_followed(G_GNUC_UNUSED void **state) {
    NEEDS_CLANG;
    check_cuda_program("simt");
    g_autoptr(Process) run = kernelscope(
        "", LAUNCHES " -d simt --headless -n 2 --at '2:writer out[1,1]' --dump out=out.npy");
    assert_contains(run->err, "wrote out[1, 1]");
    g_autofree float *out = npy_values("out.npy", "'<f4'", "(24, 40)");
    assert_true(out[CUDA_WIDTH + 1] == 1 + 2 + 3);
}

static void structs_of_numbers_are_replayed_and_checked(G_GNUC_UNUSED void **state) {
    NEEDS_CLANG;
    file_write("edges.cu",
               "struct Edge { int from, to; };\n"
               "struct Weighted { int from, to; float weight; float unused; };\n"
               "namespace graph { template <typename T> __global__ void count(T *e, int *d) {\n"
               "    d[e[threadIdx.x].to % 4]++; } }\n"
               "int main() {\n"
               "    Edge *e; int *d;\n"
               "    cudaMallocManaged(&e, 64 * sizeof(Weighted));\n"
               "    cudaMallocManaged(&d, 16);\n"
               "    for (int i = 0; i < 128; i++) e[i] = *(Edge *)&d;\n"
               "    graph::count<<<1, 64>>>(e, d);\n"
               "    graph::count<<<1, 64>>>((Weighted *)e, d);\n"
               "}\n");
    g_autoptr(Process) both = kernelscope("", "capture r -d simt -- edges.cu");
    g_autoptr(Process) replay = kernelscope("", "r --headless --dump e=e.npy");
    assert_null(strstr(replay->err, "neither replayed"));
    g_free(npy_values("e.npy", "'<i4'", "(128, 2)"));
    g_autoptr(Process) one =
        kernelscope("", "capture one -d simt --only 'graph::count<Weighted>' -- edges.cu");
    assert_contains(one->err, "recorded 1 launch");
    g_autoptr(Process) none = kernelscope_try("", "edges.cu -d simt --headless --only counts -n 1");
    assert_status(none, FAILED);
    assert_contains(none->err, "which are count");
    g_autoptr(Process) scene = kernelscope_try("", "edges.cu -d simt --headless -n 1 --save s.ini");
    assert_contains(scene->err, "not kept");
    assert_false(g_file_test("s.ini", G_FILE_TEST_EXISTS));
}

static void arrays_of_many_sizes_all_replay(G_GNUC_UNUSED void **state) {
    NEEDS_CLANG;
    file_write("sizes.cu", "__global__ void mark(float *a) { a[0] = 1; }\n"
                           "int main() { for (int n = 1; n <= 300; n++) {\n"
                           "    float *a; cudaMalloc(&a, 4 * n); mark<<<1, 1>>>(a); } }\n");
    g_autoptr(Process) run = kernelscope("", "sizes.cu -d simt --headless --json --launches 1-999");
    assert_int_equal(number_at(run, "step"), 300);
}

static void a_signal_ends_the_program_and_leaves_no_files(G_GNUC_UNUSED void **state) {
    NEEDS_CLANG;
    g_mkdir("temporary", 0700);
    file_write("waits.cu", "#include <signal.h>\n#include <unistd.h>\n"
                           "int main() { kill(getppid(), SIGTERM); pause(); }\n");
    static const char *const commands[] = {"waits.cu --headless", "waits.cu --headless -n 1",
                                           "capture r -- waits.cu"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(Process) run = kernelscope_try("env TMPDIR=temporary", "-d simt %s", commands[i]);
        assert_status(run, 128 + SIGTERM);
    }
    assert_int_equal(g_rmdir("temporary"), 0);
}

static void a_gpu_records_and_replays_a_cuda_program(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(count_devices("", "id", "cuda") > 0 && has_program("nvcc"),
                "an NVIDIA GPU and nvcc");
    check_cuda_program("cuda");
    assert_rows("./cuda -d cuda --compare simt", cuda_rows);
}

static void recordings_of_format_1_open(G_GNUC_UNUSED void **state) {
    NEEDS_OPENCL;
    NEEDS_CLANG;
    assert_rows("'" FIXTURES "/recording-1/opencl'", opencl_rows);
    assert_rows("'" FIXTURES "/recording-1/cuda'", cuda_rows);
}

static void numpy_opens_the_arrays(G_GNUC_UNUSED void **state) {
    NEEDS_OPENCL;
    SKIP_UNLESS(python_with_numpy(), "NumPy");
    record_opencl("r");
    file_write("read.py", "import json, numpy\n"
                          "launch = json.loads(open('r/launches.jsonl').readlines()[2])\n"
                          "out = numpy.load('r/' + launch['buffers'][1]['after'])\n"
                          "print(out.dtype, out.shape, out[10])\n");
    g_autoptr(Process) python = process_wait(process_start("%s read.py", python_with_numpy()));
    assert_string_equal(python->out, "float32 (512,) 43.0\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_opencl_program_keeps_its_results_and_replays),
        TEST(a_replay_is_checked_compared_and_counted),
        TEST(a_replay_says_where_it_differs),
        TEST(any_launch_can_be_gone_to_and_given_a_width),
        TEST(options_choose_launches_and_limit_the_size),
        TEST(a_launch_that_waits_for_the_host_is_left_out),
        TEST(a_replay_keeps_dimensions_of_size_1),
        TEST(a_crash_keeps_the_launch_that_caused_it),
        TEST(a_damaged_recording_is_refused),
        TEST(cudas_pointers_and_variables_are_followed),
        TEST(structs_of_numbers_are_replayed_and_checked),
        TEST(arrays_of_many_sizes_all_replay),
        TEST(a_signal_ends_the_program_and_leaves_no_files),
        TEST(a_gpu_records_and_replays_a_cuda_program),
        TEST(recordings_of_format_1_open),
        TEST(numpy_opens_the_arrays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
