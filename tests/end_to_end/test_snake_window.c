// The snake in the real window: its picture, its rest, and the mouse.
#include <stdio.h>

#include "desktop.h"

// A bright square in an image of SIDE pixels, so that a pixel is SPIN_PIXELS wide on screen.
static void open_square(Desktop *desktop, const char *settings) {
    g_autoptr(GString) text = g_string_new("P2 36 36 255\n");
    for (int i = 0; i < SIDE * SIDE; i++)
        g_string_append(text, i % SIDE / 12 == 1 && i / SIDE / 12 == 1 ? "250 " : "10 ");
    file_write("square.pgm", text->str);
    g_autofree char *arguments = g_strconcat("snake square.pgm ", settings, NULL);
    window_start(desktop, "", arguments);
}

static bool is_warm(uint32_t colour) {
    return colour >> 16 > (colour & 0xFF) + 20;
}

typedef struct {
    int x, y;
    bool is_inside;
} Tint;

static bool has_tint(const Picture *picture, const void *wanted) {
    const Tint *tint = wanted;
    return is_warm(picture->pixels[tint->y * picture->width + tint->x]) == tint->is_inside;
}

static void it_moves_by_itself_at_its_own_slow_speed(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    open_square(desktop, "-s box=12,12,6,12 -s first_stride=6");
    await(desktop, has_tint, &(Tint){225, 200, true}, "the polygon grown");
    assert_true(number_at(window_quit(desktop), "params.speed") < 0.1);
}

static void a_dragged_node_springs_back(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    open_square(desktop, "-s speed=1");
    await(desktop, has_tint, &(Tint){180, 180, true}, "the square tinted");
    xdotool(desktop, "key v");
    await(desktop, has_tint, &(Tint){180, 180, false}, "the contour alone");
    xdotool(desktop, "key shift+v");
    await(desktop, has_tint, &(Tint){180, 180, true}, "the square tinted again");
    point_at(desktop, 240, 240);
    xdotool(desktop, "mousedown 1");
    point_at(desktop, 340, 240);
    await(desktop, has_tint, &(Tint){255, 225, true}, "the ground that the node has taken in");
    xdotool(desktop, "mouseup 1");
    await(desktop, has_tint, &(Tint){255, 225, false}, "the node back");
    assert_string_equal(text_at(window_quit(desktop), "params.box"), "none");
}

static void dragged_boxes_are_taken(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    open_square(desktop, "-s speed=1");
    await(desktop, has_tint, &(Tint){180, 180, true}, "the square tinted");
    xdotool(desktop, "key space");
    point_at(desktop, 40, 80);
    xdotool(desktop, "mousedown 1");
    point_at(desktop, 200, 200);
    xdotool(desktop, "mouseup 1");
    await(desktop, has_tint, &(Tint){60, 170, true}, "the new rectangle");
    const Process *run = window_quit(desktop);
    assert_string_equal(text_at(run, "params.box"), "4,8,16,12");
    assert_int_equal(number_at(run, "step"), 0);
}

// No texture is this wide. Only every other pixel of the last few is bright.
static void zoom_reaches_single_pixels_of_a_vast_image(G_GNUC_UNUSED void **state) {
    enum { LENGTH = 60000 };
    g_autofree char *row = g_strnfill(LENGTH, 'a');
    for (int x = LENGTH - 8; x < LENGTH; x += 2)
        row[x] = 'z';
    g_autofree char *text = g_strdup_printf("P5 %d 4 255\n%s%s%s%s", LENGTH, row, row, row, row);
    file_write("vast.pgm", text);
    process_free(kernelscope("", "snake vast.pgm --headless -d cpu -n 0 -s view=image " WINDOW
                                 " --at '0:zoom 1e6 1 0.5' --screenshot end.png"));
    g_autofree Picture *picture = picture_read("end.png");
    for (int pixel = 0; pixel < 4; pixel++) {
        const uint32_t colour = picture->pixels[180 * picture->width + 45 + 90 * pixel];
        assert_int_equal((colour & 0xFF) > 200, pixel % 2 == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(it_moves_by_itself_at_its_own_slow_speed),
        WINDOW_TEST(a_dragged_node_springs_back),
        WINDOW_TEST(dragged_boxes_are_taken),
        TEST(zoom_reaches_single_pixels_of_a_vast_image),
    };
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
