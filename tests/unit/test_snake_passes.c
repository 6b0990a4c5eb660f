// What holds after every pass, on images made to tempt the snake, and on every device and rung.
#include "contours.h"

// Noise alone pulls every node its own way. A spiral and a chessboard reward crossing over.
static InputFile *tempting_image(unsigned seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const int width = g_rand_int_range(random, 4, 80);
    const int height = g_rand_int_range(random, 4, 80);
    InputFile *image = greys_new(width, height);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const double across = x - width / 2.0;
            const double down = y - height / 2.0;
            const bool patterns[] = {false, sin(atan2(down, across) + hypot(across, down) / 2) > 0,
                                     (x / 9 + y / 9) % 2, across * down > 0};
            greys_in(image)[y * width + x] =
                (uint16_t)g_rand_int_range(random, 0, patterns[seed % 4] ? 60000 : 9000);
        }
    }
    return image;
}

static Engine *start_tempted(const char *where, unsigned seed) {
    static const char *const models[] = {"gaussian", "gamma", "poisson"};
    g_autoptr(InputFile) image = tempting_image(seed);
    g_autofree char *local = g_strdup_printf("background=local margin=0.5 prior=%u", seed % 9);
    g_autofree char *settings = g_strdup_printf(
        "model=%s node_cost=%u first_stride=%u box=1,1,%u,%u %s %s", models[seed % 3],
        seed % 5 / 2 * 2, 5 + seed * 7 % 40, 2 + seed % 23, 2 + seed % 31,
        seed % 7 == 0 ? "roi=1,1,50,40" : "", seed % 11 % 2 ? local : "background=whole");
    return start_snake(where, image, settings);
}

static void assert_every_pass_is_sound(Engine *engine) {
    const double *values = engine_observables(engine)->values;
    while (!engine_has_ended(engine)) {
        const double criterion = values[CRITERION];
        const double stride = values[STRIDE];
        assert_true(engine_steps(engine) < 3000);
        take_steps(engine, 1);
        g_autoptr(GArray) polygon = polygon_of(engine);
        assert_false(crosses_itself((Node *)polygon->data, polygon->len));
        assert_tallies_are_exact(engine);
        if (values[STRIDE] != stride)
            assert_int_equal(values[STRIDE], floor(stride / 2));
        else
            assert_true(values[MOVES] > 0 ? values[CRITERION] < criterion
                                          : values[CRITERION] == criterion);
    }
    assert_int_equal(values[STRIDE], 1);
}

static void no_run_crosses_itself_or_goes_uphill(G_GNUC_UNUSED void **state) {
    for (unsigned seed = 0; seed < 120; seed++) {
        g_autoptr(Engine) engine = start_tempted("cpu plain", seed);
        assert_every_pass_is_sound(engine);
    }
}

static void assert_runs_alike(Engine *engine, Engine *reference) {
    assert_same_state(engine, reference);
    while (!engine_has_ended(reference)) {
        take_steps(reference, 1);
        take_steps(engine, 1);
        assert_same_state(engine, reference);
    }
    assert_true(engine_has_ended(engine));
}

static void every_pass_is_the_same_everywhere(void **state) {
    rung_or_skip(*state);
    for (unsigned seed = 0; seed < 24; seed++) {
        g_autoptr(Engine) reference = start_tempted("cpu plain", seed);
        g_autoptr(Engine) engine = start_tempted(*state, seed);
        assert_runs_alike(engine, reference);
    }
    const char *generated = "image=island size=301 noise=0.2 roi=11,3,280,290";
    g_autoptr(Engine) reference = start_snake("cpu plain", NULL, generated);
    g_autoptr(Engine) engine = start_snake(*state, NULL, generated);
    assert_runs_alike(engine, reference);
}

// A long band whose edges are all due to be split twice, which there is no room for.
static Engine *start_crowded(const char *where) {
    enum { SIDE = MAX_NODES / 4 - 2, STEP = 10 };
    g_autoptr(InputFile) image = greys_new(SIDE * STEP, 8);
    for (int i = 0; i < SIDE * STEP * 8; i++)
        greys_in(image)[i] = i / (SIDE * STEP) % 7 ? 200 : 10;
    Engine *engine =
        start_snake(where, image, "box=0,0,1,1 first_stride=2 shortest_edge=2 node_cost=0");
    g_autofree Node *nodes = g_new(Node, 2 * SIDE + 2);
    for (int i = 0; i <= SIDE; i++) {
        nodes[i] = (Node){i * STEP, 1};
        nodes[2 * SIDE + 1 - i] = (Node){i * STEP, 7};
    }
    put_polygon(engine, nodes, 2 * SIDE + 2);
    return engine;
}

static void the_nodes_stop_at_their_limit(void **state) {
    rung_or_skip(*state);
    g_autoptr(Engine) reference = start_crowded("cpu lazy");
    g_autoptr(Engine) engine = start_crowded(*state);
    assert_runs_alike(engine, reference);
    assert_in_range(engine_observables(engine)->values[NODES], MAX_NODES - 1, MAX_NODES);
    assert_tallies_are_exact(engine);
}

static void switches_and_checkpoints_change_nothing(void **state) {
    device_or_skip(*state);
    const char *settings = "image=flower size=200 noise=0.3";
    g_autoptr(Engine) reference = start_snake("cpu", NULL, settings);
    g_autoptr(Engine) engine = start_snake("cpu", NULL, settings);
    take_steps(reference, 20);
    take_steps(engine, 9);
    move_to(engine, *state);
    take_steps(engine, 6);
    take_slice(engine, 1);
    assert_true(engine_is_mid_step(engine));
    move_to(engine, "cpu");
    take_steps(engine, 20 - (unsigned)engine_steps(engine));
    g_autoptr(Engine) resumed = save_and_resume(engine, *state);
    assert_runs_alike(resumed, reference);
}

static void a_checkpoint_holds_its_image_and_its_end(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_tempted("cpu", 1);
    converge(engine);
    g_autoptr(Engine) resumed = save_and_resume(engine, "cpu");
    assert_same_state(engine, resumed);
    assert_true(engine_has_ended(resumed));
    assert_true(
        g_bytes_equal(engine_scene(engine)->input->values, engine_scene(resumed)->input->values));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_run_crosses_itself_or_goes_uphill),
        ON_EVERY_RUNG(every_pass_is_the_same_everywhere),
        ON(every_pass_is_the_same_everywhere, "opencl plain"),
        ON(every_pass_is_the_same_everywhere, "opencl lazy"),
        ON(the_nodes_stop_at_their_limit, "opencl groups"),
        ON(the_nodes_stop_at_their_limit, "opencl ahead"),
        ON(the_nodes_stop_at_their_limit, "cuda groups"),
        ON(the_nodes_stop_at_their_limit, "cuda ahead"),
        ON_COMPILING_BACKENDS(switches_and_checkpoints_change_nothing),
        cmocka_unit_test(a_checkpoint_holds_its_image_and_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
