// The snake finds what is there, ends cleanly when nothing is, and answers the mouse.
#include <string.h>

#include "contours.h"

static void generated_shapes_are_found(G_GNUC_UNUSED void **state) {
    static const struct {
        int image;
        const char *settings;
        double overlap;
    } cases[] = {{IMAGE_STAR, "image=star", 0.98},
                 {IMAGE_FLOWER, "image=flower contrast=1.3", 0.92},
                 {IMAGE_HORSESHOE, "image=horseshoe contrast=0.4", 0.98},
                 {IMAGE_ISLAND, "image=island model=gaussian", 0.97},
                 {IMAGE_ISLAND, "image=island noise=0.5", 0.97}};
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        g_autoptr(Engine) engine = start_snake("cpu", NULL, cases[i].settings);
        converge(engine);
        Node truth[OUTLINE_NODES];
        snake_shape(cases[i].image, 768, truth);
        assert_near(overlap_with(engine, truth, OUTLINE_NODES), 1, 1 - cases[i].overlap);
        assert_null(engine_take_warnings(engine));
        if (cases[i].image == IMAGE_STAR) {
            assert_in_range(engine_observables(engine)->values[NODES], 10, 20);
            assert_near(engine_observables(engine)->values[MEAN_INSIDE], 4000, 50);
            assert_near(engine_observables(engine)->values[MEAN_OUTSIDE], 2000, 20);
        }
    }
}

// Its rim lies about 58 pixels from (428, 374).
static void the_sample_cell_is_found(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_snake("cpu", NULL, "");
    converge(engine);
    g_autoptr(GArray) polygon = polygon_of(engine);
    assert_true(polygon->len >= 8);
    for (unsigned i = 0; i < polygon->len; i++) {
        const Node node = g_array_index(polygon, Node, i);
        assert_near(hypot(node.x - 428, node.y - 374), 62, 5);
    }
}

static InputFile *painted(const Node *nodes, size_t count, int inside, int outside, int scatter) {
    enum { WIDTH = 160, HEIGHT = 120 };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autofree uint8_t *mask = fill_by_pixels(nodes, count, WIDTH, HEIGHT);
    InputFile *image = greys_new(WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        greys_in(image)[i] =
            (uint16_t)((mask[i] ? inside : outside) + g_rand_int_range(random, 0, scatter + 1));
    return image;
}

static const Node kite[] = {{120, 10}, {150, 30}, {125, 60}, {100, 25}};

static void objects_are_found_wherever_and_whatever_they_are(G_GNUC_UNUSED void **state) {
    static const Node corner[] = {{0, 70}, {45, 85}, {60, 120}, {0, 120}};
    static const char *const models[] = {"model=gaussian", "model=gamma", "model=poisson"};
    static const struct {
        const Node *shape;
        int inside, outside, scatter;
    } cases[] = {{kite, 200, 20, 20},
                 {kite, 20, 200, 20},
                 {corner, 200, 20, 20},
                 {corner, 0, 255, 0},
                 {kite, 65535, 0, 0}};
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        g_autoptr(InputFile) image =
            painted(cases[i].shape, 4, cases[i].inside, cases[i].outside, cases[i].scatter);
        for (size_t model = 0; model < KS_COUNT(models); model++) {
            g_autoptr(Engine) engine = start_snake("cpu", image, models[model]);
            converge(engine);
            assert_near(overlap_with(engine, cases[i].shape, 4), 1, 0.07);
        }
    }
}

// In eight bits, both regions would be one grey.
static void the_lowest_bits_count(G_GNUC_UNUSED void **state) {
    g_autoptr(InputFile) image = painted(kite, 4, 40003, 40000, 2);
    g_autoptr(Engine) engine = start_snake("cpu", image, "model=gaussian");
    converge(engine);
    assert_near(overlap_with(engine, kite, 4), 1, 0.05);
}

// With one look, a hundredth more light would be nothing.
static void the_looks_suit_a_faint_object_on_a_bright_ground(G_GNUC_UNUSED void **state) {
    g_autoptr(InputFile) image = painted(kite, 4, 30300, 30000, 600);
    g_autoptr(Engine) engine = start_snake("cpu", image, "model=gamma");
    converge(engine);
    assert_near(overlap_with(engine, kite, 4), 1, 0.1);
    assert_in_range(((const Settings *)engine_scene(engine)->params)->looks, 22000, 31000);
}

static void images_without_an_object_end_cleanly(G_GNUC_UNUSED void **state) {
    static const int cases[][3] = {{1, 1, 0},     {1, 1, 9},   {1, 50, 9},   {50, 1, 0},
                                   {2, 2, 65535}, {64, 64, 0}, {64, 64, 128}};
    static const char *const models[] = {"model=gaussian", "model=gamma", "model=poisson"};
    for (size_t i = 0; i < KS_COUNT(cases) * KS_COUNT(models); i++) {
        const int *flat = cases[i / KS_COUNT(models)];
        g_autoptr(InputFile) image = greys_new(flat[0], flat[1]);
        for (int pixel = 0; pixel < flat[0] * flat[1]; pixel++)
            greys_in(image)[pixel] = (uint16_t)flat[2];
        g_autoptr(Engine) engine = start_snake("cpu", image, models[i % KS_COUNT(models)]);
        converge(engine);
        for (int observable = 0; observable < OBSERVABLES; observable++)
            assert_true(isfinite(engine_observables(engine)->values[observable]));
        assert_near(engine_observables(engine)->values[MEAN_INSIDE], flat[2], 0);
        assert_near(engine_observables(engine)->values[MEAN_OUTSIDE], flat[2], 0);
        g_autofree char *warnings = engine_take_warnings(engine);
        assert_non_null(strstr(warnings, "no object stands out"));
    }
}

static void added_noise_has_its_deviation(G_GNUC_UNUSED void **state) {
    g_autoptr(InputFile) image = painted(kite, 4, 31000, 30000, 0);
    g_autoptr(Engine) engine = start_snake("cpu", image, "noise=0.5 roi=0,0,100,120");
    const Tally whole = regions_of(engine).whole;
    const double mean = (double)whole.sum / (double)whole.count;
    assert_near(mean, 30000, 15);
    assert_near(sqrt((double)whole.squares / (double)whole.count - mean * mean), 500, 12);
}

static void drag(Engine *engine, KsPoint from, KsPoint to, bool shifted) {
    const KsStroke strokes[] = {
        {from.x, from.y, from.x, from.y, 3, .begins = true, shifted, .origin = from},
        {from.x, from.y, to.x, to.y, 3, .shifted = shifted, .origin = from},
        {to.x, to.y, to.x, to.y, 3, .shifted = shifted, .ends = true, from}};
    assert_works(engine_drag(engine, strokes, KS_COUNT(strokes), &error));
    assert_works(engine_reach_step_end(engine, &error));
}

static KsPoint place_of(Engine *engine, unsigned index) {
    g_autoptr(GArray) polygon = polygon_of(engine);
    const Node node = g_array_index(polygon, Node, index % polygon->len);
    return (KsPoint){node.x, node.y};
}

static void a_dragged_node_springs_back_and_never_crosses(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(InputFile) image = painted(kite, 4, 200, 20, 20);
    g_autoptr(Engine) engine = start_snake("cpu", image, "model=gamma"); // It leaves few nodes.
    converge(engine);
    unsigned pulled_far = 0;
    for (unsigned trial = 0; trial < 40; trial++) {
        const KsPoint to = {g_rand_double_range(random, -30, 190),
                            g_rand_double_range(random, -30, 150)};
        drag(engine, place_of(engine, trial), to, false);
        g_autoptr(GArray) polygon = polygon_of(engine);
        assert_false(crosses_itself((Node *)polygon->data, polygon->len));
        assert_tallies_are_exact(engine);
        assert_false(engine_has_ended(engine));
        pulled_far += overlap_with(engine, kite, 4) < 0.7;
        converge(engine);
        assert_near(overlap_with(engine, kite, 4), 1, 0.08);
    }
    assert_true(pulled_far >= 10);
}

static void a_dragged_box_starts_again(G_GNUC_UNUSED void **state) {
    g_autoptr(InputFile) image = painted(kite, 4, 200, 20, 20);
    g_autoptr(Engine) engine = start_snake("cpu", image, "");
    converge(engine);
    drag(engine, (KsPoint){20, 100}, (KsPoint){20.1, 100}, false);
    assert_true(engine_has_ended(engine));
    drag(engine, (KsPoint){130, 90}, (KsPoint){70, -5}, false);
    assert_int_equal(engine_steps(engine), 0);
    assert_int_equal(engine_observables(engine)->values[AREA], 60 * 90);
    drag(engine, (KsPoint){80, 0}, (KsPoint){999, 70}, true);
    assert_int_equal(regions_of(engine).whole.count, 80 * 70);
    converge(engine);
    assert_near(overlap_with(engine, kite, 4), 1, 0.07);
}

static void new_settings_wake_it_where_it_is(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_snake("cpu", NULL, "");
    converge(engine);
    const double area = engine_observables(engine)->values[AREA];
    const double nodes = engine_observables(engine)->values[NODES];
    change_settings(engine, "view=contour kernel=plain");
    assert_true(engine_has_ended(engine));
    change_settings(engine, "node_cost=200");
    assert_false(engine_has_ended(engine));
    assert_near(engine_observables(engine)->values[AREA], area, 0);
    converge(engine);
    assert_true(engine_observables(engine)->values[NODES] < nodes - 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_shapes_are_found),
        cmocka_unit_test(the_sample_cell_is_found),
        cmocka_unit_test(objects_are_found_wherever_and_whatever_they_are),
        cmocka_unit_test(the_lowest_bits_count),
        cmocka_unit_test(the_looks_suit_a_faint_object_on_a_bright_ground),
        cmocka_unit_test(images_without_an_object_end_cleanly),
        cmocka_unit_test(added_noise_has_its_deviation),
        cmocka_unit_test(a_dragged_node_springs_back_and_never_crosses),
        cmocka_unit_test(a_dragged_box_starts_again),
        cmocka_unit_test(new_settings_wake_it_where_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
