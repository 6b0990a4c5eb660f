// The trace view without a window. The figures are worked out by hand.
#include <string.h>

#include "results.h"
#include "sketches.h"

// Two groups of two warps. A thread's value goes through shared memory to the thread opposite.
static const char mirror[] = "//: buffer int in[1024]\n"
                             "//: buffer int out[128]\n"
                             "//: start fill\n"
                             "//: step mirror over 128 group 64\n"
                             "__global__ void mirror(int *out, const int *in) {\n" // Line 5.
                             "    __shared__ int tile[128];\n"
                             "    const int t = threadIdx.x;\n"
                             "    const int i = blockIdx.x * 64 + t;\n"
                             "    tile[2 * t] = in[8 * i];\n"
                             "    __syncthreads();\n" // Line 10.
                             "    if (t < 40)\n"
                             "        out[i] = 1 + tile[126 - 2 * t];\n"
                             "}\n"
                             "__global__ void fill(int *in) {\n"
                             "    const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                             "    in[i] = 10 * i;\n"
                             "}\n";

// `commands` are separated by ';', and are given after the first step.
static Process *traced(const char *target, const char *commands) {
    g_auto(GStrv) parts = g_strsplit(commands, ";", 0);
    g_autofree char *options = g_strjoinv("' --at '1:", parts);
    return kernelscope("", "%s --headless -n 1 --json --at '1:%s'", target, options);
}

static Process *traced_mirror(const char *commands) {
    file_write("m.cu", mirror);
    return traced("m.cu", commands);
}

static void assert_at(const Process *run, int group, int thread, int line) {
    assert_int_equal(number_at(run, "trace.group.0"), group);
    assert_int_equal(number_at(run, "trace.thread.number"), thread);
    assert_int_equal(number_at(run, "trace.line"), line);
}

static void it_opens_at_the_worst_access(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    g_autoptr(Process) run = traced_mirror("trace group=1");
    assert_int_equal(number_at(run, "trace.line"), 9);
    assert_string_equal(text_at(run, "trace.accesses.0.sentence"),
                        "32 lanes touch 32 sectors; 4 would do.");
    assert_string_equal(text_at(run, "trace.accesses.0.elements.3"), "in[536]");
    assert_int_equal(number_at(run, "trace.accesses.0.values.3"), 5360);
    assert_string_equal(text_at(run, "trace.accesses.1.sentence"),
                        "Bank conflict: 32 lanes need 2 wavefronts; 1 would do.");
    assert_string_equal(text_at(run, "trace.accesses.1.elements.31"), "tile[62]");
}

static void a_branch_masks_lanes(G_GNUC_UNUSED void **state) {
    static const char loop[] = "//: buffer int a[64]\n//: step k group 64\n"
                               "__global__ void k(int *a) {\n"
                               "    if (threadIdx.x < 8)\n"
                               "        a[threadIdx.x] = 1;\n"
                               "    __syncthreads();\n"
                               "    a[threadIdx.x] += 2;\n"
                               "}\n";
    static const char *const cases[][2] = {
        {"trace line=5", "In warp 0, 8 lanes run line 5, and a branch masks 24."},
        {"trace line=5;previous", "In warp 0, all 32 lanes run line 4."},
        {"trace line=5;next warp", "Warp 1 reaches the barrier in line 6."},
        {"trace line=5;next warp;next", "Warp 1 waits at the barrier in line 6, for 1 other warp."},
        {"trace tick=1;next barrier;next;next warp", "In warp 1, all 32 lanes run line 7."},
        {"trace tick=end;previous access 3",
         "In warp 0, 8 lanes run line 5, and a branch masks 24."}};
    NEEDS_SIMT;
    file_write("b.cu", loop);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Process) run = traced("b.cu", cases[i][0]);
        assert_string_equal(text_at(run, "trace.sentence"), cases[i][1]);
    }
}

static void a_thread_has_its_variables_and_inputs(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    g_autoptr(Process) run = traced_mirror("trace group=1 thread=35 line=12");
    assert_at(run, 1, 35, 12);
    assert_int_equal(number_at(run, "trace.warp"), 1);
    assert_string_equal(text_at(run, "trace.thread.variables.t"), "35");
    assert_string_equal(text_at(run, "trace.thread.variables.i"), "99");
    assert_string_equal(text_at(run, "trace.thread.inputs.0"), "tile[56]");
    assert_int_equal(number_at(run, "trace.accesses.1.values.3"), 1 + 10 * 8 * (64 + 28));
    assert_true(json_is_null(json_at(run, "trace.accesses.1.values.8")));
}

static void the_groups_add_up_to_the_profile(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    process_free(kernelscope("", "edit sketches ."));
    static const char *const targets[] = {"transpose.cu -s size=40 -s kernel=naive",
                                          "transpose.cu -s size=40 -s kernel=tiled",
                                          "matmul -s m=20 -s n=20 -s k=70 -s kernel=shared"};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        g_autoptr(Process) profile = kernelscope("", "profile %s --json", targets[i]);
        assert_int_equal(number_at(profile, "kernels.0.groups"), 4);
        g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
        for (int group = 0; group < 4; group++) {
            g_autofree char *command = g_strdup_printf("next group %d", group);
            g_ptr_array_add(groups, traced(targets[i], command));
        }
        const char *field = NULL;
        const json_t *unused = NULL;
        assert_true(json_object_size(json_at(groups->pdata[0], "trace.counts")) >= 14);
        json_object_foreach(json_at(groups->pdata[0], "trace.counts"), field, unused) {
            json_int_t sum = 0;
            for (unsigned group = 0; group < groups->len; group++)
                sum += json_integer_value(
                    json_object_get(json_at(groups->pdata[group], "trace.counts"), field));
            if (sum != json_integer_value(json_object_get(json_at(profile, "kernels.0"), field)))
                fail_msg("%s of %s differs", field, targets[i]);
        }
    }
}

static void the_run_goes_on_unchanged(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    g_autofree char *expected = lattice_after("-n 6");
    for (const char *const *id = all_devices(); *id; id++) {
        g_autoptr(Process) run = kernelscope(
            "",
            "--headless " SMALL " -n 6 -d %s -o t.npy --json --at 1:source "
            "--at 2:trace --at '3:next launch' --at '4:writer spins[0][1][3][4]' --at 5:play",
            *id);
        assert_int_equal(number_at(run, "step"), 6);
        assert_true(number_at(run, "trace.ticks") > 1);
        assert_lattice("t.npy", expected);
    }
}

static void writers_lead_back_through_shared_memory(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    g_autoptr(Process) last = traced_mirror("writer out[99]");
    assert_at(last, 1, 35, 12);
    assert_contains(last->err, "Thread 35 of group 1 wrote out[99] in line 12.");
    g_autoptr(Process) before = traced_mirror("writer out[99];writer");
    assert_at(before, 1, 28, 9);
    assert_string_equal(text_at(before, "trace.thread.inputs.0"), "in[736]");
    g_autoptr(Process) none = kernelscope_try("", "m.cu --headless -n 1 --at '1:writer out[41]'");
    assert_one_message(none, "no launch of step 1 writes out[41]");
}

static void writers_lead_back_through_launches_and_swaps(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    process_free(kernelscope("", "edit sketches ."));
    g_autoptr(Process) sum =
        traced("reduce.cu -s n=1000 -s kernel=sequential", "writer total;writer");
    assert_string_equal(text_at(sum, "trace.kernel"), "sequential");
    assert_string_equal(text_at(sum, "trace.accesses.1.elements.0"), "out[0]");
    assert_int_equal(number_at(sum, "trace.accesses.1.values.0"),
                     number_at(sum, "observables.total"));

    // The last addition takes sums[1], which is loaded first. Seven more lead to the first store.
    g_autoptr(Process) half =
        traced("reduce.cu -s n=1000 -s kernel=sequential", "writer total;writer;writer;writer 1");
    assert_string_equal(text_at(half, "trace.thread.variables.gap"), "2");
    assert_int_equal(number_at(half, "trace.thread.number"), 1);
}

static void writers_lead_back_through_a_shuffle(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write("s.cu", "//: buffer int a[32]\n//: buffer int b[32]\n//: step k group 32\n"
                       "__global__ void k(int *a, const int *b) {\n"
                       "    const int mine = b[threadIdx.x] + 1;\n"
                       "    const int other = __shfl_xor_sync(~0u, mine, 4);\n"
                       "    a[threadIdx.x] = other;\n}\n");
    g_autoptr(Process) run = traced("s.cu", "writer a[3];writer");
    assert_at(run, 0, 7, 6);
    assert_string_equal(text_at(run, "trace.thread.inputs.0"), "b[7]");
}

// Each case is a sketch, the commands, and the last answer.
static void writers_are_not_taken_for_others(G_GNUC_UNUSED void **state) {
    static const char *const cases[][3] = {
        {"//: step all over 32\n//: step clear a\n//: step even over 16\n"
         "__global__ void all(int *a) { a[threadIdx.x] = 7; }\n"
         "__global__ void even(int *a) { a[2 * threadIdx.x] = 1; }\n",
         "writer a[3]", "the host has cleared or filled 'a'"},
        {"//: step k over 32\n__global__ void k(int *a) {\n"
         "    __shared__ volatile int s[32];\n    s[threadIdx.x] = -1;\n"
         "    s[threadIdx.x] = 1; __syncwarp(); const int v = s[31 - threadIdx.x];\n"
         "    a[threadIdx.x] = v;\n}\n",
         "writer a[3]' --at '1:writer", "Thread 28 of group 0 wrote s[28] in line 6."},
        {"//: buffer float b[128]\n//: step fill group 128\n//: step k over 32\n"
         "__global__ void fill(float *b) { b[threadIdx.x] = 1; }\n"
         "__global__ void k(int *a, const float *b) {\n"
         "    const float4 v = ((const float4 *)b)[threadIdx.x];\n    a[threadIdx.x] = v.z;\n}\n",
         "writer a[3]' --at '1:writer", "Thread 14 of group 0 wrote b[14] in line 5."},
        {"//: result int done\n//: step k over 4 group 1\n"
         "__global__ void k(volatile int *a, int *done) {\n    a[blockIdx.x] = 1;\n"
         "    __threadfence();\n    if (atomicAdd(done, 1) == 3)\n        a[9] = a[1];\n}\n",
         "writer a[9]' --at '1:writer", "Thread 0 of group 1 wrote a[1] in line 5."},
        {"struct Body { float2 at; int kind; };\n//: buffer Body b[9]\n//: step k over 9\n"
         "__global__ void k(Body *b) {\n    b[threadIdx.x].at.y = 2;\n    b[threadIdx.x].kind = "
         "1;\n}\n",
         "writer b[7].at.y", "Thread 7 of group 0 wrote b[7].at.y in line 6."}};
    NEEDS_SIMT;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("//: buffer int a[32]\n", cases[i][0], NULL);
        file_write("w.cu", text);
        g_autoptr(Process) run =
            kernelscope_try("", "w.cu --headless -n 1 --at '1:%s'", cases[i][1]);
        assert_contains(run->err, cases[i][2]);
    }
}

static void a_mismatch_names_the_command_that_finds_its_writer(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write("m.cu", mirror);
    process_free(kernelscope("", "m.cu --headless -n 1 --dump out=good.npy"));
    file_replace("m.cu", "= 1 + tile", "= (i == 70 ? 2 : 1) + tile");
    g_autoptr(Process) run = kernelscope_try("", "m.cu --headless -n 1 --expect out=good.npy");
    assert_status(run, FOUND);
    assert_contains(run->err, "--at '1:writer out[70]'");
}

static void a_long_kernel_is_traced_in_windows(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write("l.cu", "//: buffer int a[32]\n//: step k group 32\n"
                       "__global__ void k(int *a) {\n"
                       "    __shared__ int count[32];\n"
                       "    count[threadIdx.x] = 0;\n"
                       "    for (int i = 0; i < 20000; i++)\n"
                       "        count[threadIdx.x] += 3;\n"
                       "    a[threadIdx.x] = count[threadIdx.x];\n}\n");
    g_autoptr(Process) middle = traced("l.cu", "trace thread=2 line=7;next 30000;previous 10000");
    assert_true(number_at(middle, "trace.ticks") > 40000);
    assert_string_equal(text_at(middle, "trace.thread.variables.i"), "10000");
    assert_int_equal(number_at(middle, "trace.accesses.0.values.2"), 30000);
    g_autoptr(Process) end = traced("l.cu", "writer a[2];writer");
    assert_at(end, 0, 2, 7);
    assert_string_equal(text_at(end, "trace.thread.variables.i"), "19999");
}

static void earlier_groups_run_if_they_matter(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write("t.cu", "//: buffer int tickets[8]\n//: result int next\n//: step k over 8 group 1\n"
                       "__global__ void k(int *tickets, int *next) {\n"
                       "    const int mine = atomicAdd(next, 1);\n"
                       "    tickets[blockIdx.x] = mine;\n}\n");
    g_autoptr(Process) run = traced("t.cu", "trace group=5 line=6");
    assert_int_equal(number_at(run, "trace.accesses.0.values.0"), 5);
    assert_string_equal(text_at(run, "trace.accesses.0.sentence"),
                        "1 lane touches 1 sector, the fewest possible.");
    assert_int_equal(number_at(run, "trace.counts.global_atomics"), 1);
}

static void it_exports_for_slides(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    process_free(
        traced_mirror("trace;export t.svg;export t.pdf;screenshot a.png;next;screenshot b.png"));
    g_autofree char *svg = file_text("t.svg");
    g_autofree char *pdf = file_text("t.pdf");
    assert_contains(svg, "<path");
    assert_true(g_str_has_prefix(pdf, "%PDF"));
    g_autofree Picture *first = picture_read("a.png");
    g_autofree Picture *second = picture_read("b.png");
    assert_false(pictures_match(first, second, (Box){0, 0, first->width, first->height}));
}

static void a_tour_drives_it(G_GNUC_UNUSED void **state) {
    NEEDS_SIMT;
    file_write("m.cu", mirror);
    file_write("t.ini", "[stop]\nsim = m.cu\ncommand = trace group=1 thread=3 tick=1\n"
                        "[stop]\ncommand = next barrier\n[stop]\ncommand = next access\n");
    g_autoptr(Process) run = kernelscope("", "t.ini --allow-code --headless --json");
    assert_at(run, 1, 3, 12);
}

static void mistakes_are_named(G_GNUC_UNUSED void **state) {
    static const Mistake mistakes[] = {
        {"m.cu --headless -n 1 --at '1:trace colour=3'", "colour|group"},
        {"m.cu --headless -n 1 --at '1:trace group=x'", "group|'x'"},
        {"m.cu --headless -n 1 --at '1:trace tick=0'", "counts from 1"},
        {"m.cu --headless -n 1 --at '1:next year'", "year|barrier"},
        {"m.cu --headless -n 1 --at '1:play -1'", "ticks a second"},
        {"m.cu --headless -n 1 --at '1:writer nothing[1]'", "nothing|out"}};
    static const Mistake later[] = {{"trace fill", "no kernel 'fill'|mirror"},
                                    {"trace group=2", "the last group|1"},
                                    {"trace thread=64", "the last thread|63"},
                                    {"trace line=15", "no thread|line 15"},
                                    {"writer out[128]", "out|128"}};
    NEEDS_SIMT;
    file_write("m.cu", mirror);
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
    for (size_t i = 0; i < G_N_ELEMENTS(later); i++) {
        g_autoptr(Process) run =
            kernelscope_try("", "m.cu --headless -n 1 --at '1:%s'", later[i].arguments);
        assert_int_not_equal(run->status, DONE);
        assert_one_message(run, later[i].message);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(it_opens_at_the_worst_access),
        TEST(a_branch_masks_lanes),
        TEST(a_thread_has_its_variables_and_inputs),
        TEST(the_groups_add_up_to_the_profile),
        TEST(the_run_goes_on_unchanged),
        TEST(writers_lead_back_through_shared_memory),
        TEST(writers_lead_back_through_launches_and_swaps),
        TEST(writers_lead_back_through_a_shuffle),
        TEST(writers_are_not_taken_for_others),
        TEST(a_mismatch_names_the_command_that_finds_its_writer),
        TEST(a_long_kernel_is_traced_in_windows),
        TEST(earlier_groups_run_if_they_matter),
        TEST(it_exports_for_slides),
        TEST(a_tour_drives_it),
        TEST(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
