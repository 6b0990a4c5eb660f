// Puzzles and lessons in the window.
#include "desktop.h"
#include "sketches.h"

// Wrong elements are red, and nothing else in a puzzle's picture is. What it wants is a bool.
static bool has_red(const Picture *picture, const void *wanted) {
    unsigned red = 0;
    for (int y = 0; y < VIEW_SIDE; y++) {
        for (int x = 0; x < VIEW_SIDE; x++) {
            const uint32_t pixel = picture->pixels[y * picture->width + x];
            red += pixel >> 16 > 150 && (pixel >> 8 & 255) < 80 && (pixel & 255) < 80;
        }
    }
    return *(const bool *)wanted ? red > 1000 : red == 0;
}

static void a_puzzle_is_graded_at_each_save(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    SKIP_UNLESS(has_program("clang"), "clang");
    process_free(kernelscope("", "edit puzzles ."));
    window_start(desktop, "", "01_add_one.cu");
    file_replace("01_add_one.cu", "// Your code goes here.",
                 "int i = threadIdx.x; out[i] = in[i] + (i < 3);");
    await(desktop, has_red, &(bool){true}, "wrong elements");
    file_replace("01_add_one.cu", "(i < 3)", "one");
    await_messages(desktop, "undeclared identifier 'one'", 1);
    file_replace("01_add_one.cu", "+ one", "+ 1");
    await(desktop, has_red, &(bool){false}, "no wrong element");
    file_replace("01_add_one.cu", "+ 1;", "+ (i < 2);");
    await(desktop, has_red, &(bool){true}, "wrong elements again");
    xdotool(desktop, "key w");
    await(desktop, has_red, &(bool){false}, "the trace");
    assert_int_equal(number_at(window_quit(desktop), "trace.thread.number"), 2);
}

static void w_goes_to_the_iteration_that_is_out_of_bounds(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    SKIP_UNLESS(has_program("clang"), "clang");
    process_free(kernelscope("", "edit puzzles ."));
    file_replace("solutions/04_grid_stride.cu", "i < n", "i <= n");
    window_start(desktop, "", "solutions/04_grid_stride.cu");
    press_and_await_panel(desktop, "w");
    assert_contains(text_at(window_quit(desktop), "trace.accesses.0.sentence"), "reads outside");
}

static void page_down_starts_a_lessons_tour(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    NEEDS_SIMT;
    window_start(desktop, "", "transpose --paused");
    press_and_await_panel(desktop, "Next");
    assert_string_equal(text_at(window_quit(desktop), "params.view"), "in");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(a_puzzle_is_graded_at_each_save),
        WINDOW_TEST(w_goes_to_the_iteration_that_is_out_of_bounds),
        WINDOW_TEST(page_down_starts_a_lessons_tour),
    };
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
