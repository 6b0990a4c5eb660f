// The lessons: every rung against the lesson's own check, their tours, and their recorded times.
#include "../required_devices.h"
#include "sketches.h"

// Each has an awkward size, one that takes the paths for whole tiles, and a slip in its last rung.
static const struct {
    const char *name, *sizes[2], *old, *with;
} lessons[] = {
    {"transpose", {"side=67", "side=128"}, "x = blockIdx.y * WIDE", "x = blockIdx.x * WIDE"},
    {"reduce", {"side=91", "side=128"}, "quad.z + quad.w", "quad.z"},
    {"convolve", {"side=37", "side=64"}, "values[2 + i % 4 + i / 4]", "values[2 + i / 4]"},
    {"stencil", {"side=37", "side=160"}, "ALL_LANES, own.w, 1", "ALL_LANES, own.z, 1"},
    {"scan", {"n=25001", "n=1"}, "start = before;", "start = 0;"},
    {"sort", {"n=12301", "n=1"}, "smaller + before - ", "smaller - "},
    {"spmv", {"side=37", "side=2"}, "sum += lane == owner ? part : 0;", ""},
    {"bfs",
     {"side=37", "side=2"},
     "own_queue[atomicAdd(&own_count, 1)] = neighbour;",
     "own_queue[0] = 0;"},
};

static const char *rung_at(const Process *list, size_t index) {
    return json_string_value(
        json_object_get(json_array_get(json_at(list, "kernels"), index), "name"));
}

// Returns the options that take one step on each rung in turn, for the caller to free.
static char *step_on_each_rung(const Process *list) {
    GString *options = g_string_new(NULL);
    size_t count = 0;
    for (; rung_at(list, count); count++)
        g_string_append_printf(options, "--at '%zu:set kernel=%s' ", count, rung_at(list, count));
    g_string_append_printf(options, "-n %zu", count);
    return g_string_free(options, FALSE);
}

static void every_rung_is_right_and_has_no_fault(void **state) {
    (void)state;
    NEEDS_SIMT;
    const bool has_cuda = is_required("cuda") || count_devices("", "id", "cuda") > 0;
    for (size_t i = 0; i < G_N_ELEMENTS(lessons); i++) {
        g_autoptr(Process) list = kernelscope("", "list %s --json", lessons[i].name);
        g_autofree char *steps = step_on_each_rung(list);
        const size_t count = json_array_size(json_at(list, "kernels"));
        for (int run = 0; run < (has_cuda ? 4 : 2); run++) {
            g_autoptr(Process) done =
                kernelscope("", "%s --headless --json %s -s %s %s", lessons[i].name, steps,
                            lessons[i].sizes[run % 2], run < 2 ? "-d simt --check" : "-d cuda");
            assert_int_equal(number_at(done, "step"), count);
            assert_string_equal(text_at(done, "params.kernel"), rung_at(list, count - 1));
            assert_int_equal(number_at(done, "observables.wrong"), 0);
        }
    }
}

// What only some rungs write must be scratch, or a comparison would report it.
static void every_rung_agrees_with_the_first(void **state) {
    (void)state;
    NEEDS_SIMT;
    for (size_t i = 0; i < G_N_ELEMENTS(lessons); i++) {
        g_autoptr(Process) list = kernelscope("", "list %s --json", lessons[i].name);
        g_autofree char *steps = step_on_each_rung(list);
        g_autoptr(Process) run =
            kernelscope("", "%s --headless -d simt --compare simt/%s %s -s %s", lessons[i].name,
                        rung_at(list, 0), steps, lessons[i].sizes[0]);
        assert_string_equal(run->err, "");
    }
}

static void an_edit_loses_the_recorded_times_and_a_slip_is_caught(void **state) {
    (void)state;
    NEEDS_SIMT;
    for (size_t i = 0; i < G_N_ELEMENTS(lessons); i++) {
        g_autofree char *file = g_strconcat(lessons[i].name, ".cu", NULL);
        process_free(kernelscope("", "edit %s .", lessons[i].name));
        g_autoptr(Process) list = kernelscope("", "list %s --json", file);
        const json_t *rungs = json_at(list, "kernels");
        for (size_t j = 0; j < json_array_size(rungs); j++)
            assert_true(json_number_value(json_object_get(
                            json_object_get(json_array_get(rungs, j), "recorded"), "ms")) > 0);
        assert_contains(text_at(list, "kernels.0.recorded.gpu"), "NVIDIA");

        file_replace(file, lessons[i].old, lessons[i].with);
        g_autoptr(Process) edited = kernelscope("", "list %s --json", file);
        assert_null(json_object_get(json_at(edited, "kernels.0"), "recorded"));
        g_autoptr(Process) run =
            kernelscope_try("", "%s --headless -d simt -n 2 -s %s -s kernel=%s", file,
                            lessons[i].sizes[0], rung_at(list, json_array_size(rungs) - 1));
        assert_int_not_equal(run->status, DONE);
        assert_contains(run->err, "has given a wrong result");
    }
}

// A stop that names a line which no thread runs is an error, so this follows edits of the lessons.
static void each_tour_finds_its_lines(void **state) {
    (void)state;
    NEEDS_SIMT;
    for (size_t i = 0; i < G_N_ELEMENTS(lessons); i++) {
        g_autoptr(Process) run = kernelscope("", "%s-tour --headless --json", lessons[i].name);
        assert_string_equal(run->err, "");
        assert_string_equal(text_at(run, "sim"), lessons[i].name);
    }
}

static void random_fills_a_buffer_by_the_seed(void **state) {
    (void)state;
    NEEDS_SIMT;
    file_write("r.cu",
               "//: buffer int dice[600]\n//: buffer float shares[600]\n//: random dice 1 to 6\n"
               "//: random shares 0 to 0.5\n//: step keep\n__global__ void keep(int *dice) {}\n");
    process_free(kernelscope("", "r.cu --headless -n 1 --dump dice=a.npy --dump shares=s.npy"));
    process_free(kernelscope("", "r.cu --headless -n 1 --expect dice=a.npy"));
    g_autoptr(Process) other =
        kernelscope_try("", "r.cu --headless -n 1 --seed 2 --expect dice=a.npy");
    assert_status(other, FOUND);
    g_autofree int *dice = npy_values("a.npy", "'<i4'", "(600,)");
    g_autofree float *shares = npy_values("s.npy", "'<f4'", "(600,)");
    unsigned faces = 0;
    double sum = 0;
    for (int i = 0; i < 600; i++) {
        assert_in_range(dice[i], 1, 6);
        faces |= 1U << dice[i];
        sum += shares[i];
    }
    assert_int_equal(faces, 0x7E);
    assert_in_range(sum, 135, 165);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_rung_is_right_and_has_no_fault),
        TEST(every_rung_agrees_with_the_first),
        TEST(an_edit_loses_the_recorded_times_and_a_slip_is_caught),
        TEST(each_tour_finds_its_lines),
        TEST(random_fills_a_buffer_by_the_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
