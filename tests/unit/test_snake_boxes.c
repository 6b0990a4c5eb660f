// The snake finds the object that a box points at, and chooses its noise model from the greys.
#include "contours.h"

enum { WIDTH = 240, HEIGHT = 180, ROUND_NODES = 40 };

typedef enum { NO_NOISE, ADDED_NOISE, COUNTS, ONE_LOOK, EIGHT_LOOKS } Noise;

typedef struct {
    Node nodes[ROUND_NODES];
    size_t count;
} Shape;

static const Shape square = {{{40, 50}, {120, 50}, {120, 130}, {40, 130}}, 4};
static const Shape hollow = {
    {{40, 50}, {120, 50}, {120, 72}, {62, 72}, {62, 108}, {120, 108}, {120, 130}, {40, 130}}, 8};
static const Shape neighbour = {{{150, 0}, {WIDTH, 0}, {WIDTH, HEIGHT}, {150, HEIGHT}}, 4};

// A disc in the place of the square, whose radius rises and falls five times by `lobes`.
static Shape disc(double lobes) {
    Shape shape = {.count = ROUND_NODES};
    for (int i = 0; i < ROUND_NODES; i++) {
        const double angle = 2 * G_PI * i / ROUND_NODES;
        const double radius = 40 - lobes + lobes * cos(5 * angle);
        shape.nodes[i] = (Node){80 + (int32_t)lround(radius * cos(angle)),
                                90 + (int32_t)lround(radius * sin(angle))};
    }
    return shape;
}

static double *ground_of(double grey) {
    double *means = g_new(double, (size_t)WIDTH *HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        means[i] = grey;
    return means;
}

static void paint(double *means, const Shape *shape, double grey) {
    g_autofree uint8_t *mask = fill_by_pixels(shape->nodes, shape->count, WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        means[i] = mask[i] ? grey : means[i];
}

static double exponential(GRand *random) {
    return -log(1 - g_rand_double(random));
}

static double draw(GRand *random, double mean, Noise noise) {
    double sum = 0;
    if (noise == NO_NOISE)
        return mean;
    if (noise == ADDED_NOISE)
        return mean + 12 * sqrt(2 * exponential(random)) * cos(2 * G_PI * g_rand_double(random));
    if (noise == COUNTS) {
        int count = -1;
        for (; sum < mean; count++)
            sum += exponential(random);
        return count;
    }
    const int looks = noise == ONE_LOOK ? 1 : 8;
    for (int look = 0; look < looks; look++)
        sum += exponential(random);
    return mean * sum / looks;
}

static InputFile *image_of(const double *means, Noise noise, double gain) {
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    InputFile *image = greys_new(WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        greys_in(image)[i] = (uint16_t)lround(gain * fmax(draw(random, means[i], noise), 0));
    return image;
}

static const Settings *settings_of(Engine *engine) {
    return engine_scene(engine)->params;
}

static double final_overlap(InputFile *image, const char *settings, const Shape *truth) {
    g_autoptr(Engine) engine = start_snake("cpu", image, settings);
    converge(engine);
    return overlap_with(engine, truth->nodes, truth->count);
}

// The neighbour is larger and stands out more, so against the whole image, it decides everything.
static void a_box_finds_its_own_object_beside_a_stronger_one(G_GNUC_UNUSED void **state) {
    static const char *const boxes[] = {"box=28,38,104,104", "box=36,46,88,88", "box=5,42,125,125"};
    const Shape shapes[] = {disc(0), square, hollow};
    static const Noise noises[] = {NO_NOISE, ADDED_NOISE, EIGHT_LOOKS};
    for (size_t i = 0; i < 2 * KS_COUNT(shapes) * KS_COUNT(noises); i++) {
        const Shape *shape = &shapes[i / 2 % KS_COUNT(shapes)];
        g_autofree double *means = ground_of(i % 2 ? 60 : 150);
        paint(means, shape, i % 2 ? 150 : 60);
        paint(means, &neighbour, 400);
        g_autoptr(InputFile) image = image_of(means, noises[i / 2 / KS_COUNT(shapes)], 1);
        for (size_t box = 0; box < KS_COUNT(boxes); box++)
            assert_near(final_overlap(image, boxes[box], shape), 1, 0.05);
        assert_true(final_overlap(image, "box=28,38,104,104 background=whole", shape) < 0.5);
    }
}

static void a_small_box_grows_to_fill_its_object(G_GNUC_UNUSED void **state) {
    static const char *const boxes[] = {"box=48,84,10,10", "box=44,80,16,24", "box=50,88,2,2"};
    const Shape shapes[] = {disc(0), square, hollow};
    for (size_t i = 0; i < KS_COUNT(shapes); i++) {
        for (Noise noise = NO_NOISE; noise <= COUNTS; noise++) {
            g_autofree double *means = ground_of(60);
            paint(means, &shapes[i], 150);
            g_autoptr(InputFile) image = image_of(means, noise, 1);
            for (size_t box = 0; box < KS_COUNT(boxes); box++)
                assert_near(final_overlap(image, boxes[box], &shapes[i]), 1, 0.05);
        }
    }
}

// The object is faint beside the black that surrounds its ground, as in a CT scan.
static void a_small_box_fills_the_innermost_object(G_GNUC_UNUSED void **state) {
    static const Shape body = {{{8, 8}, {232, 8}, {232, 172}, {8, 172}}, 4};
    static const Shape lesion = {{{100, 70}, {140, 70}, {140, 110}, {100, 110}}, 4};
    g_autofree double *means = ground_of(40);
    paint(means, &body, 2040);
    paint(means, &lesion, 1920);
    g_autoptr(InputFile) image = image_of(means, ADDED_NOISE, 1);
    assert_near(final_overlap(image, "box=114,84,12,12", &lesion), 1, 0.05);
}

static void gentle_shading_does_not_round_off_an_object(G_GNUC_UNUSED void **state) {
    g_autofree double *means = ground_of(60);
    paint(means, &hollow, 150);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        means[i] += 0.3 * (i % WIDTH);
    g_autoptr(InputFile) image = image_of(means, ADDED_NOISE, 1);
    assert_near(final_overlap(image, "box=5,20,150,140", &hollow), 1, 0.05);
}

// An outlier elsewhere, such as a mark for missing data, leaves the rest of an image like this.
static void a_faint_object_among_high_greys_is_found(G_GNUC_UNUSED void **state) {
    const Shape shape = disc(10);
    g_autofree double *means = ground_of(260000);
    paint(means, &shape, 260064);
    g_autoptr(InputFile) image = image_of(means, ADDED_NOISE, 0.25);
    assert_near(final_overlap(image, "box=28,38,104,104", &shape), 1, 0.05);
}

static void a_box_across_an_edge_grows_too(G_GNUC_UNUSED void **state) {
    g_autofree double *means = ground_of(60);
    paint(means, &square, 150);
    g_autoptr(InputFile) image = image_of(means, ADDED_NOISE, 1);
    assert_near(final_overlap(image, "box=30,75,40,30", &square), 1, 0.05);
}

static void boxes_work_on_generated_shapes(G_GNUC_UNUSED void **state) {
    Node truth[OUTLINE_NODES];
    snake_shape(IMAGE_STAR, 256, truth);
    g_autoptr(Engine) loose = start_snake("cpu", NULL, "image=star size=256 box=8,8,240,240");
    converge(loose);
    assert_near(overlap_with(loose, truth, OUTLINE_NODES), 1, 0.08);
    g_autoptr(Engine) small = start_snake("cpu", NULL, "image=star size=256 box=120,120,16,16");
    converge(small);
    assert_near(overlap_with(small, truth, OUTLINE_NODES), 1, 0.08);
}

// A dark lesion with a shadow below it, in layers of tissue, as in an ultrasound scan.
static InputFile *scan_of(const Shape *lesion, double gain) {
    static const Shape shadow = {{{55, 100}, {105, 100}, {105, HEIGHT}, {55, HEIGHT}}, 4};
    g_autofree double *means = ground_of(0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            means[y * WIDTH + x] = 130 + 45 * sin(y / 5.0 + x / 23.0);
    paint(means, &shadow, 55);
    paint(means, lesion, 45);
    return image_of(means, COUNTS, gain);
}

static void the_prior_keeps_the_polygon_out_of_clutter(G_GNUC_UNUSED void **state) {
    const Shape lesion = disc(3);
    for (int gain = 1; gain <= 200; gain *= 200) {
        g_autoptr(InputFile) image = scan_of(&lesion, gain);
        const double with = final_overlap(image, "box=28,38,104,104", &lesion);
        assert_near(with, 1, 0.1);
        assert_true(final_overlap(image, "box=28,38,104,104 prior=0", &lesion) < with - 0.05);
    }
}

// With nothing else to go by, the polygon becomes the prior's ellipse. The integral of r^2 - R^2
// over that is -pi R^4 / 2, in a box of area 4.
static void the_prior_has_its_stated_cost(G_GNUC_UNUSED void **state) {
    g_autofree double *means = ground_of(100);
    g_autoptr(InputFile) image = image_of(means, NO_NOISE, 1);
    g_autoptr(Engine) engine = start_snake(
        "cpu", image, "box=20,30,200,120 background=local prior=50 model=gaussian node_cost=1");
    converge(engine);
    const double *values = engine_observables(engine)->values;
    const double no_polygon = (double)regions_of(engine).one_region_misfit / ONE_NAT;
    const double cost = values[CRITERION] + values[GAIN] - no_polygon;
    assert_near(cost / (-50 * G_PI * pow(0.77, 4) / 2 * 100 * 60), 1, 0.005);
    assert_near(values[AREA] / (G_PI * 77 * 46.2), 1, 0.01);
}

static void a_search_with_a_prior_resumes_and_is_the_same_everywhere(void **state) {
    rung_or_skip(*state);
    const Shape lesion = disc(3);
    g_autoptr(InputFile) image = scan_of(&lesion, 1);
    g_autoptr(Engine) reference = start_snake("cpu plain", image, "box=28,38,104,104");
    g_autoptr(Engine) engine = start_snake(*state, image, "box=28,38,104,104");
    assert_true(settings_of(engine)->prior > 1);
    take_steps(engine, 9);
    g_autoptr(Engine) resumed = save_and_resume(engine, "cpu");
    converge(reference);
    converge(engine);
    converge(resumed);
    assert_same_state(engine, reference);
    assert_same_state(resumed, reference);
}

static void the_model_follows_the_noise(G_GNUC_UNUSED void **state) {
    static const struct {
        Noise noise;
        int model;
        double gain;
    } cases[] = {{ADDED_NOISE, GAUSSIAN, 1},
                 {COUNTS, POISSON, 1},
                 {COUNTS, POISSON, 100},
                 {ONE_LOOK, GAMMA, 10},
                 {EIGHT_LOOKS, GAMMA, 10}};
    const Shape shape = disc(8);
    for (size_t i = 0; i < 2 * KS_COUNT(cases); i++) {
        g_autofree double *means = ground_of(i % 2 ? 50 : 150);
        paint(means, &shape, i % 2 ? 150 : 50);
        g_autoptr(InputFile) image = image_of(means, cases[i / 2].noise, cases[i / 2].gain);
        g_autoptr(Engine) engine = start_snake("cpu", image, "");
        assert_int_equal(settings_of(engine)->model, cases[i / 2].model);
        converge(engine);
        assert_near(overlap_with(engine, shape.nodes, shape.count), 1, 0.07);
        assert_in_range(engine_observables(engine)->values[NODES], 10, 2 * ROUND_NODES);
        g_autoptr(Engine) told = start_snake("cpu", image, "model=gamma");
        assert_int_equal(settings_of(told)->model, GAMMA);
    }
}

// Like a fluorescent nucleus. Its outline is where the grey is half way up.
static void a_blurred_edge_is_found_near_half_way(G_GNUC_UNUSED void **state) {
    const Shape shape = disc(0);
    g_autofree double *means = ground_of(0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            means[y * WIDTH + x] = 20 + (400 + 60 * sin(x / 4.0) * sin(y / 4.0)) /
                                            (1 + exp((hypot(x - 79.5, y - 89.5) - 40) / 2));
    g_autoptr(InputFile) image = image_of(means, COUNTS, 1);
    const double chosen = final_overlap(image, "", &shape);
    assert_near(chosen, 1, 0.15);
    assert_true(chosen > final_overlap(image, "model=gamma", &shape) + 0.03);
}

static void boxes_of_any_size_and_place_end_cleanly(G_GNUC_UNUSED void **state) {
    static const char *const cases[] = {"box=0,0,1,1",
                                        "box=239,179,50,50",
                                        "box=0,0,240,180",
                                        "box=0,90,240,1",
                                        "box=80,0,1,180",
                                        "roi=70,80,3,2 box=60,60,11,21",
                                        "box=80,90,1,1 background=local margin=0.5 prior=100",
                                        "box=80,90,1,1 background=local margin=65536"};
    const Shape lesion = disc(3);
    g_autoptr(InputFile) image = scan_of(&lesion, 300);
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        g_autoptr(Engine) engine = start_snake("cpu", image, cases[i]);
        converge(engine);
        assert_tallies_are_exact(engine);
        for (int observable = 0; observable < OBSERVABLES; observable++)
            assert_true(isfinite(engine_observables(engine)->values[observable]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_finds_its_own_object_beside_a_stronger_one),
        cmocka_unit_test(a_small_box_grows_to_fill_its_object),
        cmocka_unit_test(a_small_box_fills_the_innermost_object),
        cmocka_unit_test(gentle_shading_does_not_round_off_an_object),
        cmocka_unit_test(a_faint_object_among_high_greys_is_found),
        cmocka_unit_test(a_box_across_an_edge_grows_too),
        cmocka_unit_test(boxes_work_on_generated_shapes),
        cmocka_unit_test(the_prior_keeps_the_polygon_out_of_clutter),
        cmocka_unit_test(the_prior_has_its_stated_cost),
        ON_EVERY_RUNG(a_search_with_a_prior_resumes_and_is_the_same_everywhere),
        cmocka_unit_test(the_model_follows_the_noise),
        cmocka_unit_test(a_blurred_edge_is_found_near_half_way),
        cmocka_unit_test(boxes_of_any_size_and_place_end_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
