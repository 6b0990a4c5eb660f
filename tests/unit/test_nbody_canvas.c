// Where the N-body sim puts its points, trails and names.
#include "bodies.h"
#include "core/drawing.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_free)

static const double float_tolerance = 5e-6;

static Frame *draw(Engine *engine) {
    Frame *frame = frame_new();
    frame->viewport = (Viewport){CAMERA_HOME, 640, 360};
    frame->download_from = engine_buffer_set(engine)->device;
    assert_works(engine_draw(engine, frame, &error));
    assert_true(frame->has_picture && frame->has_pixels && frame->world.is_space);
    return frame;
}

static VertexLayer glow_of(const Frame *frame, unsigned layer) {
    assert_true(layer < frame->vertex_layers->len);
    const VertexLayer vertex_layer = g_array_index(frame->vertex_layers, VertexLayer, layer);
    assert_true(((size_t)vertex_layer.first + vertex_layer.count) * sizeof(KsVertex) <=
                frame->pixels->len);
    return vertex_layer;
}

static const KsVertex *vertices_of(const Frame *frame, VertexLayer vertex_layer) {
    return (const KsVertex *)frame->pixels->data + vertex_layer.first;
}

// The bodies as seen from the one that is followed, or else from their centre of mass.
static Body *bodies_seen(Engine *engine) {
    const size_t count = count_of(engine);
    const size_t follow = MIN((size_t)params_of(engine)->follow, count);
    Body *bodies = bodies_read(engine);
    const Body centre = follow ? bodies[follow - 1] : bodies_centre(bodies, count);
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            bodies[i].position[axis] -= centre.position[axis];
            bodies[i].velocity[axis] -= centre.velocity[axis];
        }
    }
    return bodies;
}

static const double *place_of(const Engine *engine, const Body *body) {
    return params_of(engine)->view == VIEW_VELOCITIES ? body->velocity : body->position;
}

static double miss_of(KsVertex vertex, const double place[3]) {
    return distance_between((double[]){vertex.x, vertex.y, vertex.z}, place);
}

static void check_points(Engine *engine) {
    g_autoptr(Frame) frame = draw(engine);
    g_autofree Body *bodies = bodies_seen(engine);
    const VertexLayer vertex_layer = glow_of(frame, 0);
    assert_false(vertex_layer.is_lines);
    assert_string_equal(vertex_layer.picks, "follow");
    assert_int_equal(vertex_layer.count, count_of(engine));
    for (size_t i = 0; i < vertex_layer.count; i++) {
        const KsVertex point = vertices_of(frame, vertex_layer)[i];
        assert_near(miss_of(point, place_of(engine, &bodies[i])), 0, float_tolerance);
        assert_true(isfinite(point.size + point.red + point.green + point.blue));
    }
}

static Engine *start_scattered(const char *device_id, size_t count, const char *settings) {
    g_autofree Body *bodies = bodies_scattered(count);
    return start_bodies(device_id, bodies, count, "dt=0.005 softening=0.25 %s", settings);
}

static void points_are_the_bodies_about_the_centre(void **state) {
    static const char *const views[] = {
        "follow=0",        "follow=1 colour=mass", "follow=77 colour=speed",
        "view=velocities", "follow=5000",          "follow=0",
    };
    device_or_skip(*state);
    g_autoptr(Engine) engine = start_scattered(*state, 77, "");
    for (size_t i = 0; i < KS_COUNT(views); i++) {
        change_settings(engine, views[i]);
        check_points(engine);
        take_steps(engine, 1);
        check_points(engine);
    }
}

// In floats, these two would be in one place.
static void doubles_keep_a_distant_pair_apart(void **state) {
    const Body bodies[] = {{1, {1e9}}, {1, {1e9 + 0.25, 1}}};
    doubles_or_skip(*state);
    g_autoptr(Engine) engine = start_bodies(*state, bodies, 2, "precision=fp64");
    check_points(engine);
    change_settings(engine, "follow=2");
    check_points(engine);
}

// Returns what was seen at each step, the last included.
static GPtrArray *watch(Engine *engine, unsigned steps) {
    GPtrArray *past = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(past, bodies_seen(engine));
    for (unsigned i = 0; i < steps; i++) {
        take_steps(engine, 1);
        g_ptr_array_add(past, bodies_seen(engine));
    }
    return past;
}

static size_t body_at(const Engine *engine, const Body *bodies, KsVertex vertex) {
    size_t body = 0;
    while (body < count_of(engine) &&
           miss_of(vertex, place_of(engine, &bodies[body])) > float_tolerance)
        body++;
    assert_true(body < count_of(engine));
    return body;
}

static KsShape ring_of(Engine *engine) {
    return buffer_set_find(engine_buffer_set(engine), &nbody_trails)->shape;
}

// Each trail is a body, its `samples` from every so many steps back, and a gap.
static void check_trails(Engine *engine, const GPtrArray *past, size_t samples, size_t every) {
    g_autoptr(Frame) frame = draw(engine);
    const VertexLayer vertex_layer = glow_of(frame, 1);
    const size_t trails = ring_of(engine).size[0];
    const size_t present = past->len - 1;
    assert_true(vertex_layer.is_lines);
    assert_int_equal(vertex_layer.count, trails * (samples + 2));
    size_t min_body = 0;
    for (size_t trail = 0; trail < trails; trail++) {
        const KsVertex *corners = vertices_of(frame, vertex_layer) + trail * (samples + 2);
        const size_t body = body_at(engine, past->pdata[present], corners[0]);
        assert_true(body >= min_body);
        min_body = body + 1;
        for (size_t age = 0; age < samples; age++) {
            const Body *then = past->pdata[((present - 1) / every - age) * every];
            assert_near(miss_of(corners[1 + age], place_of(engine, &then[body])), 0,
                        float_tolerance);
        }
        assert_near(corners[samples + 1].size, 0, 0);
    }
}

static unsigned layers_drawn(Engine *engine) {
    g_autoptr(Frame) frame = draw(engine);
    return frame->vertex_layers->len;
}

static void trails_hold_the_past(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) engine = start_scattered(*state, 600, "trails=10");
    assert_int_equal(layers_drawn(engine), 1);
    g_autoptr(GPtrArray) growing = watch(engine, 4);
    check_trails(engine, growing, 4, 1);
    g_autoptr(GPtrArray) full = watch(engine, 12);
    check_trails(engine, full, 10, 1);
    change_settings(engine, "view=velocities");
    check_trails(engine, full, 10, 1);

    // The old samples were taken about another centre.
    change_settings(engine, "view=positions follow=3");
    assert_int_equal(layers_drawn(engine), 1);
    g_autoptr(GPtrArray) following = watch(engine, 3);
    check_trails(engine, following, 3, 1);
    change_settings(engine, "trails=0");
    assert_int_equal(layers_drawn(engine), 1);
}

static void long_trails_skip_steps_and_go_round_their_ring(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_scattered("cpu", 256, "");
    const size_t length = ring_of(engine).size[1];
    g_autofree char *setting = g_strdup_printf("trails=%zu", 2 * length);
    change_settings(engine, setting);
    g_autoptr(GPtrArray) past = watch(engine, 2 * (unsigned)length + 20);
    check_trails(engine, past, length, 2);
}

static void names_stand_at_their_planets(void **state) {
    static const char *const views[] = {"follow=0", "follow=4", "view=velocities"};
    device_or_skip(*state);
    g_autoptr(Engine) engine = start_nbody(*state, "shape=solar-system");
    take_steps(engine, 5);
    for (size_t i = 0; i < KS_COUNT(views); i++) {
        change_settings(engine, views[i]);
        g_autoptr(Frame) frame = draw(engine);
        g_autofree Body *bodies = bodies_seen(engine);
        for (size_t planet = 1; planet < PLANETS_AND_SUN; planet++) {
            double miss = INFINITY;
            for (unsigned j = 0; j < frame->labels->len; j++) {
                const Label *label = &g_array_index(frame->labels, Label, j);
                if (g_str_equal(label->text, nbody_planet_name(planet)))
                    miss = distance_between(label->place, place_of(engine, &bodies[planet]));
            }
            assert_near(miss, 0, float_tolerance);
        }
    }
}

static void a_change_of_view_in_mid_step_shows_at_once(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_scattered("cpu", 600, "kernel=plain");
    g_autoptr(Engine) undisturbed = start_scattered("cpu", 600, "kernel=plain");
    take_slice(engine, 1);
    change_settings(engine, "view=velocities follow=9 trails=5");
    assert_true(engine_is_mid_step(engine));
    check_points(engine);
    take_steps(engine, 1);
    g_autoptr(GPtrArray) past = watch(engine, 3);
    check_trails(engine, past, 3, 1);

    take_steps(undisturbed, 4);
    g_autofree Body *bodies = bodies_read(engine);
    g_autofree Body *expected = bodies_read(undisturbed);
    assert_memory_equal(bodies, expected, 600 * sizeof *bodies);
}

// The followed body is at the origin. The dots of the cells taken whole grow with their bodies.
static void the_followed_body_is_in_an_opened_cell_and_far_ones_are_whole(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) engine =
        start_nbody(*state, "forces=tree view=cells shape=box bodies=8000 follow=500");
    take_steps(engine, 1);
    g_autoptr(Frame) frame = draw(engine);
    const KsVertex *square = vertices_of(frame, glow_of(frame, 1));
    unsigned opened = 0, whole = 0, round_body = 0;
    for (; square->size > 0; square += OUTLINE_VERTICES) {
        const double side = (square[2].x - square[0].x) / 0.94;
        const double x = (square[0].x + square[2].x) / 2, y = (square[0].y + square[2].y) / 2;
        const bool is_opened = square->red > square->green;
        assert_near(log2(side), round(log2(side)), 1e-3);
        assert_true(!is_opened || hypot(x, y) < 3.5 * side);
        if (fabs(x) < side / 2 && fabs(y) < side / 2) {
            assert_true(is_opened);
            round_body++;
        }
        *(is_opened ? &opened : &whole) += 1;
    }
    assert_int_equal(round_body, 1);
    assert_true(whole > 4 * opened);
    assert_true(vertices_of(frame, glow_of(frame, 2))[whole].size > 0);
}

// A tenth of the bodies are a hundred times closer together than the others.
static void dense_bodies_are_gold_and_thin_ones_blue(void **state) {
    enum { COUNT = 2000 };
    device_or_skip(*state);
    g_autofree Body *bodies = bodies_scattered(COUNT);
    for (size_t i = 0; i < COUNT; i += 10)
        for (int axis = 0; axis < 3; axis++)
            bodies[i].position[axis] = 0.3 + bodies[i].position[axis] / 200;
    g_autoptr(Engine) engine = start_bodies(*state, bodies, COUNT, "forces=tree colour=density");
    assert_works(engine_reach_step_end(engine, &error));
    g_autoptr(Frame) frame = draw(engine);
    const KsVertex *points = vertices_of(frame, glow_of(frame, 0));
    unsigned wrong = 0;
    for (size_t i = 0; i < COUNT; i++)
        wrong += (points[i].red > points[i].blue) != (i % 10 == 0);
    assert_in_range(wrong, 0, 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(the_followed_body_is_in_an_opened_cell_and_far_ones_are_whole),
        ON_EVERY_BACKEND(dense_bodies_are_gold_and_thin_ones_blue),
        ON_EVERY_BACKEND(points_are_the_bodies_about_the_centre),
        ON_EVERY_BACKEND(doubles_keep_a_distant_pair_apart),
        ON_EVERY_BACKEND(trails_hold_the_past),
        cmocka_unit_test(long_trails_skip_steps_and_go_round_their_ring),
        ON_EVERY_BACKEND(names_stand_at_their_planets),
        cmocka_unit_test(a_change_of_view_in_mid_step_shows_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
