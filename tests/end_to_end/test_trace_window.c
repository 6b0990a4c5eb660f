// The trace view in the real window, with real keys and clicks.
#include "desktop.h"
#include "sketches.h"

#define NO_CLANG "env PATH=/nonexistent"

// The rung `wrong` gives out[2][5] the value 500, by way of tile[5][2].
static const char sketch[] =
    "//: buffer int out[8][8]\n"
    "//: rung wrong\n//: step wrong group 8, 8\n"
    "//: rung right\n//: step right group 8, 8\n"
    "__global__ void right(int *out) {\n"
    "    out[8 * threadIdx.y + threadIdx.x] = 8 * threadIdx.x + threadIdx.y;\n"
    "}\n"
    "__global__ void wrong(int *out) {\n"
    "    __shared__ int tile[8][8];\n" // Line 10.
    "    const int x = threadIdx.x, y = threadIdx.y;\n"
    "    tile[y][x] = 8 * y + x;\n"
    "    if (x == 2 && y == 5)\n"
    "        tile[y][x] = 500;\n"
    "    __syncthreads();\n" // Line 15.
    "    out[8 * y + x] = tile[x][y];\n"
    "}\n";

enum { ACTIVE_LANE = 0x6CC4FF, GOLD = 0xFFC761, CYAN = 0x00F0FF };

typedef struct {
    int x, y;
} Spot;

// Places in a WINDOW.
static const Spot wrong_element = {219, 92};
static const Spot first_load = {130, 241};
static const Spot lane_3_of_warp_1 = {39, 328};
static const Box top_row_of_lanes = {20, 305, 180, 10};
static const Box probe = {0, 326, 200, 12}; // Where the inspector gives the value.
static const Box above_notices = {0, 0, WINDOW_WIDTH, 280};

static bool shows_trace(const Picture *picture, G_GNUC_UNUSED const void *wanted) {
    const Box box = top_row_of_lanes;
    for (int y = box.y; y < box.y + 3 * box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++)
            if (picture->pixels[y * picture->width + x] == ACTIVE_LANE)
                return true;
    return false;
}

static bool shows_wrong_element(const Picture *picture, G_GNUC_UNUSED const void *wanted) {
    return picture->pixels[wrong_element.y * picture->width + wrong_element.x] == GOLD;
}

static bool shows_difference(const Picture *picture, G_GNUC_UNUSED const void *wanted) {
    for (int i = 0; i < picture->width * picture->height; i++)
        if (picture->pixels[i] == CYAN)
            return true;
    return false;
}

static void open_sketch(Desktop *desktop, const char *arguments) {
    file_write("m.cu", sketch);
    window_start(desktop, "TMPDIR=.", arguments);
}

// Does something, and waits for the view to change.
static void act(Desktop *desktop, const char *action) {
    g_autofree Picture *before = window_picture(desktop);
    xdotool(desktop, action);
    await_change(desktop, before, above_notices);
}

static void click(Desktop *desktop, Spot spot) {
    point_at(desktop, spot.x, spot.y);
    act(desktop, "click 1");
}

static void assert_ends_at(Desktop *desktop, int status, int thread, int line) {
    const Process *run = window_end(desktop, status);
    assert_int_equal(number_at(run, "trace.thread.number"), thread);
    assert_int_equal(number_at(run, "trace.line"), line);
}

static void clicks_lead_from_a_wrong_element_to_its_line(void **state) {
    NEEDS_SIMT;
    Desktop *desktop = desktop_or_skip(state);
    open_sketch(desktop, "m.cu --at 1:pause --at '1:inspect out'");
    await(desktop, shows_wrong_element, NULL, "the wrong element");
    g_autofree Picture *before = window_picture(desktop);
    point_at(desktop, wrong_element.x, wrong_element.y);
    await_change(desktop, before, probe);
    click(desktop, wrong_element);
    await(desktop, shows_trace, NULL, "the trace");
    click(desktop, first_load);
    assert_ends_at(desktop, DONE, 8 * 5 + 2, 14);
}

static void keys_lead_from_a_mismatch_to_its_line(void **state) {
    NEEDS_SIMT;
    Desktop *desktop = desktop_or_skip(state);
    open_sketch(desktop, "m.cu --compare simt/right");
    await_messages(desktop, "out[2, 5] is 500", 1);
    await(desktop, shows_difference, NULL, "the difference");
    xdotool(desktop, "key w");
    await(desktop, shows_trace, NULL, "the trace");
    act(desktop, "key w");
    assert_ends_at(desktop, FOUND, 8 * 5 + 2, 14);
}

static void a_comparison_waits_for_a_faulty_sketch_to_be_mended(void **state) {
    NEEDS_SIMT;
    Desktop *desktop = desktop_or_skip(state);
    // One is a compile error, and the other spoils the lines that name the rungs.
    static const char *const mistakes[][3] = {{"= 500;", "= 500_;", "m.cu does not build"},
                                              {"buffer int", "buffer in", "m.cu:1:"}};
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        file_write("m.cu", sketch);
        file_replace("m.cu", mistakes[i][0], mistakes[i][1]);
        window_start(desktop, "TMPDIR=.", "m.cu --compare simt/right");
        await_messages(desktop, mistakes[i][2], 1);
        file_write("m.cu", sketch);
        await_messages(desktop, "out[2, 5] is 500", 1);
        await(desktop, shows_difference, NULL, "the difference");
        window_end(desktop, FOUND);
    }
}

static void keys_move_through_a_trace_that_follows_edits(void **state) {
    NEEDS_SIMT;
    Desktop *desktop = desktop_or_skip(state);
    open_sketch(desktop, "m.cu --at 1:pause");
    xdotool(desktop, "key x");
    await(desktop, shows_trace, NULL, "the trace");
    act(desktop, "key Home");
    click(desktop, lane_3_of_warp_1);
    act(desktop, "key shift+Right");
    file_replace("m.cu", "= 8 * y + x;", "= 1000 + x;");
    await_messages(desktop, "Reloaded m.cu", 1);
    xdotool(desktop, "key Left key Right");
    const Process *run = window_quit(desktop);
    assert_int_equal(number_at(run, "trace.thread.number"), 35);
    assert_int_equal(number_at(run, "trace.line"), 12);
    assert_int_equal(number_at(run, "trace.accesses.0.values.3"), 1003);
}

static void a_race_opens_at_one_access_and_j_goes_to_the_other(void **state) {
    NEEDS_SIMT;
    Desktop *desktop = desktop_or_skip(state);
    file_write("r.cu", "//: buffer int out[64]\n//: step k group 64\n"
                       "__global__ void k(int *out) {\n"
                       "    __shared__ int box;\n"
                       "    if (threadIdx.x == 3)\n        box = 7;\n"
                       "    if (threadIdx.x == 40)\n        out[0] = box;\n}\n");
    window_start(desktop, "TMPDIR=.", "r.cu --check");
    await(desktop, shows_trace, NULL, "the trace");
    assert_ends_at(desktop, FOUND, 40, 8);
    window_start(desktop, "TMPDIR=.", "r.cu --check");
    await(desktop, shows_trace, NULL, "the trace");
    xdotool(desktop, "key j");
    assert_ends_at(desktop, FOUND, 3, 6);

    // NVRTC's optimiser would remove the shared variable, and both accesses with it.
    if (count_devices(NO_CLANG, "id", "simt") == 0)
        return;
    window_start(desktop, "TMPDIR=. " NO_CLANG, "r.cu --check");
    await(desktop, shows_trace, NULL, "the trace");
    xdotool(desktop, "key j");
    assert_ends_at(desktop, FOUND, 3, 6);
}

static void faults_in_other_groups_open_there(void **state) {
    NEEDS_SIMT;
    Desktop *desktop = desktop_or_skip(state);
    file_write("f.cu", "//: buffer int a[100]\n//: step k group 64\n"
                       "__global__ void k(int *a) {\n"
                       "    a[blockIdx.x * 64 + threadIdx.x] = 1;\n}\n");
    window_start(desktop, "TMPDIR=.", "f.cu --check");
    await(desktop, shows_trace, NULL, "the trace");
    assert_ends_at(desktop, FOUND, 36, 4);
    assert_int_equal(number_at(window_process(desktop), "trace.group.0"), 1);

    file_replace("f.cu", "a[blockIdx.x * 64 + threadIdx.x] = 1;", "a[threadIdx.x] = blockIdx.x;");
    window_start(desktop, "TMPDIR=.", "f.cu --check");
    await(desktop, shows_trace, NULL, "the trace");
    xdotool(desktop, "key j");
    assert_ends_at(desktop, FOUND, 0, 4);
    assert_int_equal(number_at(window_process(desktop), "trace.group.0"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(clicks_lead_from_a_wrong_element_to_its_line),
        WINDOW_TEST(keys_lead_from_a_mismatch_to_its_line),
        WINDOW_TEST(a_comparison_waits_for_a_faulty_sketch_to_be_mended),
        WINDOW_TEST(keys_move_through_a_trace_that_follows_edits),
        WINDOW_TEST(a_race_opens_at_one_access_and_j_goes_to_the_other),
        WINDOW_TEST(faults_in_other_groups_open_there),
    };
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
