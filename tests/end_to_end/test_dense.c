// matmul, knn and waifu2x as their users meet them: files in and out, and the real window.
#include "desktop.h"

static void knn_fills_in_a_spreadsheet(G_GNUC_UNUSED void **state) {
    file_write("in.csv",
               "height;weight;Kind\r\n1,5;50;@cat\r\n\r\n1,5;52;\r\n9;90;Dog\r\n8;88;?\r\n");
    g_autoptr(Process) run =
        kernelscope("", "knn in.csv -s k=1 --headless -d cpu -o out.csv --json");
    assert_int_equal(number_at(run, "observables.settled"), 2);
    g_autofree char *text = file_text("out.csv");
    assert_string_equal(text,
                        "height,weight,Kind\n1.5,50,'@cat\n1.5,52,'@cat\n9,90,Dog\n8,88,Dog\n");

    file_write("counted.txt", "2,1,2,1\n0,0\n10,1\n9,-1\n");
    g_autoptr(Process) early =
        kernelscope("", "knn counted.txt -s k=1 --headless -d cpu -n 0 -o out.csv");
    assert_one_message(early, "still waiting");
    process_free(kernelscope("", "knn counted.txt -s k=1 --headless -d cpu -o out.csv"));
    g_autofree char *bare = file_text("out.csv");
    assert_string_equal(bare, "0,0\n10,1\n9,1\n");
}

// It adds 0.2 to each pixel's luma.
static const char brightening[] =
    "[{\"nInputPlane\": 1, \"nOutputPlane\": 1, \"kW\": 3, \"kH\": 3, \"bias\": [0.2], "
    "\"weight\": [[[[0, 0, 0], [0, 1, 0], [0, 0, 0]]]]}]";

static void waifu2x_takes_a_model_and_ends_by_itself(G_GNUC_UNUSED void **state) {
    file_write("in.ppm", "P3 1 1 255 10 100 200");
    file_write("my noise.json", brightening);
    g_autoptr(Process) run = kernelscope(
        "", "waifu2x in.ppm -s 'model=my noise.json' --headless -d cpu -o out.png --json");
    assert_one_message(run, "scale=1");
    assert_string_equal(text_at(run, "params.model"), "my noise.json");
    g_autofree Picture *picture = picture_read("out.png");
    assert_int_equal(picture->width, 2);
    assert_int_equal(picture->pixels[3], 61 << 16 | 151 << 8 | 251);
}

static void mistakes_are_explained(G_GNUC_UNUSED void **state) {
    file_write("ragged.csv", "1,2,a\n3,4,b\n5,6,7,a\n");
    file_write("two.csv", "1,2,a\n3,4,b\n5,6,\n");
    file_write("model.png", brightening);
    static const Mistake mistakes[] = {
        {"knn ragged.csv", "ragged.csv|line 3"},
        {"knn two.csv -d cpu", "k=5|only 2 points"},
        {"waifu2x -s model=missing.json", "missing.json"},
        {"waifu2x -s model=two.csv", "two.csv|neither"},
        {"waifu2x -s model=model.png -o model.png", "would replace the input"},
        {"waifu2x -o out.gif", "out.gif|.png"},
    };
    assert_refused("", mistakes, G_N_ELEMENTS(mistakes));
}

typedef struct {
    int x, y;
    int least, most; // Of its red.
} Spot;

static bool has_spot(const Picture *picture, const void *wanted) {
    const Spot *spot = wanted;
    const int red = (int)(picture->pixels[spot->y * picture->width + spot->x] >> 16);
    return red >= spot->least && red <= spot->most;
}

static void only_a_window_gets_the_product_in_tiles(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    window_start(desktop, "", "matmul -d cpu -s fill=positive -s speed=1");
    await(desktop, has_spot, &(Spot){250, 250, 200, 255}, "a tile in the middle of C");
    assert_int_equal(number_at(window_quit(desktop), "params.tile"), 32);
    g_autoptr(Process) run = kernelscope("", "matmul --headless -d cpu -n 1 --json");
    assert_int_equal(number_at(run, "params.tile"), 0);
}

// Class 0 is orange and class 1 blue.
static void regions_show_and_a_click_adds_a_point(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    file_write("two.csv", "0,0,0\n10,10,1\n");
    window_start(desktop, "", "knn two.csv -s k=1 -d cpu -o out.csv");
    await(desktop, has_spot, &(Spot){150, 220, 55, 75}, "the orange region");
    await(desktop, has_spot, &(Spot){210, 140, 18, 35}, "the blue region");
    point_at(desktop, 170, 190);
    xdotool(desktop, "click 1");
    await(desktop, has_spot, &(Spot){210, 140, 55, 75}, "the orange region grown");
    assert_int_equal(number_at(window_quit(desktop), "observables.settled"), 1);
}

static void the_divider_and_the_layers_follow_the_mouse(void **state) {
    Desktop *desktop = desktop_or_skip(state);
    file_write("in.pgm", "P2 2 2 255 100 100 100 100");
    file_write("model.json", brightening);
    window_start(desktop, "", "waifu2x in.pgm -s model=model.json -d cpu");
    await(desktop, has_spot, &(Spot){220, 150, 150, 152}, "the network's side");
    point_at(desktop, 180, 150);
    xdotool(desktop, "mousedown 1");
    point_at(desktop, 270, 150);
    xdotool(desktop, "mouseup 1");
    await(desktop, has_spot, &(Spot){220, 150, 99, 101}, "bicubic in its place");
    press_and_await_panel(desktop, "v");
    g_autofree Picture *before = window_picture(desktop);
    point_at(desktop, 90, 75);
    xdotool(desktop, "click 1");
    await_change(desktop, before, panel);
    const Process *run = window_quit(desktop);
    assert_float_equal(number_at(run, "params.divider"), 0.75, 0.01);
    assert_int_equal(number_at(run, "params.layer"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(knn_fills_in_a_spreadsheet),
        TEST(waifu2x_takes_a_model_and_ends_by_itself),
        TEST(mistakes_are_explained),
        WINDOW_TEST(only_a_window_gets_the_product_in_tiles),
        WINDOW_TEST(regions_show_and_a_click_adds_a_point),
        WINDOW_TEST(the_divider_and_the_layers_follow_the_mouse),
    };
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
