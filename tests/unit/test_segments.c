// The distances between segments against a search in doubles, and their contacts against theory.
#include "lab.h"

typedef struct {
    float ends[2][3];
} Rod;

static double from_point(const double point[3], const Rod *rod) {
    double along = 0;
    double length = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double span = (double)rod->ends[1][axis] - rod->ends[0][axis];
        along += (point[axis] - rod->ends[0][axis]) * span;
        length += span * span;
    }
    const double t = length > 0 ? CLAMP(along / length, 0, 1) : 0;
    double square = 0;
    for (int axis = 0; axis < 3; axis++)
        square += pow(point[axis] - (1 - t) * rod->ends[0][axis] - t * rod->ends[1][axis], 2);
    return sqrt(square);
}

// The distance is convex along the first segment, so thirds close in on its least.
static double distance_of(const Rod *a, const Rod *b) {
    double low = 0;
    double high = 1;
    double found[2] = {0};
    for (int turn = 0; turn < 50; turn++) {
        const double tried[] = {(2 * low + high) / 3, (low + 2 * high) / 3};
        for (int i = 0; i < 2; i++) {
            double point[3];
            for (int axis = 0; axis < 3; axis++)
                point[axis] = (1 - tried[i]) * a->ends[0][axis] + tried[i] * a->ends[1][axis] -
                              round((a->ends[0][axis] + a->ends[1][axis] - b->ends[0][axis] -
                                     b->ends[1][axis]) /
                                    2.0);
            found[i] = from_point(point, b);
        }
        *(found[0] < found[1] ? &high : &low) = tried[found[0] < found[1]];
    }
    return found[0];
}

static Engine *start_with(const char *device_id, const Rod *rods, size_t count,
                          const char *settings) {
    const KsSim *sim = built_in_sim("segments");
    g_autofree char *all = g_strdup_printf("count=%zu %s", count, settings);
    g_autoptr(Scene) scene = scene_with(sim, all);
    scene->loads = contents_new(sim);
    scene->loads->pdata[0] = g_bytes_new(rods, count * sizeof(Rod));
    return start_scene(scene, device_id);
}

static void awkward_pairs_have_their_known_distances(void **state) {
    device_or_skip(*state);
    static const Rod rod = {{{0.25F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}}};
    static const Rod dot = {{{0.01F, 0.5F, 0.5F}, {0.01F, 0.5F, 0.5F}}};
    const struct {
        Rod pair[2];
        double distance;
    } cases[] = {
        {{rod, {{{0.3F, 0.4F, 0.5F}, {0.3F, 0.6F, 0.5F}}}}, 0},        // Crossing,
        {{rod, {{{0.3F, 0.4F, 0.53F}, {0.4F, 0.6F, 0.53F}}}}, 0.03},   // skew,
        {{rod, {{{0.6F, 0.53F, 0.5F}, {0.4F, 0.53F, 0.5F}}}}, 0.03},   // side by side,
        {{rod, {{{0.54F, 0.53F, 0.5F}, {0.7F, 0.53F, 0.5F}}}}, 0.05},  // parallel and past the end,
        {{rod, {{{0.7F, 0.5F, 0.5F}, {0.52F, 0.5F, 0.5F}}}}, 0.02},    // in line,
        {{rod, {{{0.2F, 0.4999F, 0.5F}, {0.55F, 0.5001F, 0.5F}}}}, 0}, // all but parallel,
        {{rod, rod}, 0},                                               // the same,
        {{rod, {{{0.4F, 0.5F, 0.57F}, {0.4F, 0.5F, 0.57F}}}}, 0.07},   // a point,
        {{dot, dot}, 0},                                               // two points,
        {{dot, {{{0.98F, 0.54F, 0.5F}, {0.98F, 0.54F, 0.5F}}}}, 0.05}, // and round the box.
    };
    for (size_t i = 0; i < 4 * G_N_ELEMENTS(cases); i++) {
        const Rod pair[] = {cases[i / 4].pair[i % 2], cases[i / 4].pair[1 - i % 2]};
        g_autoptr(Engine) engine =
            start_with(*state, pair, 2, i % 4 < 2 ? "kernel=plain distance=0.04" : "distance=0.04");
        assert_near(observed(engine, "min_distance"), cases[i / 4].distance, 2e-7);
        assert_near(observed(engine, "mean_nearest"), cases[i / 4].distance, 2e-7);
        assert_int_equal(observed(engine, "contacts"), cases[i / 4].distance < 0.04);
    }
}

static void every_pair_is_found_in_any_shape(void **state) {
    device_or_skip(*state);
    enum { COUNT = 203 };
    g_autoptr(Engine) engine =
        start_lab("segments", *state, "count=%d length=0.3 distance=0.02 lifetime=1", COUNT);
    static const char *const shapes[] = {"kernel=plain", "kernel=balls", "groups=3 group_size=1"};
    for (size_t turn = 0; turn < G_N_ELEMENTS(shapes); turn++) {
        change_settings(engine, shapes[turn]);
        take_steps(engine, 1);
        g_autoptr(GBytes) stored = read_named(engine, "segments");
        g_autoptr(GBytes) found = read_named(engine, "nearest");
        const Rod *rods = g_bytes_get_data(stored, NULL);
        int contacts = 0;
        int touching = 0;
        for (int i = 0; i < COUNT; i++) {
            double least = INFINITY;
            for (int j = 0; j < COUNT; j++) {
                const double distance = i == j ? INFINITY : distance_of(&rods[i], &rods[j]);
                least = fmin(least, distance);
                contacts += i < j && distance < 0.02;
            }
            touching += least < 0.02;
            assert_near(((const float *)g_bytes_get_data(found, NULL))[i], least, 3e-7);
        }
        assert_true(contacts > 40);
        assert_int_equal(observed(engine, "contacts"), contacts);
        assert_int_equal(observed(engine, "touching"), touching);
        assert_near(observed(engine, "mean_length"), 0.3, 1e-7);
    }
}

// On a sphere, each coordinate is uniform from -1 to 1.
static void directions_are_uniform_and_lengths_are_measured(G_GNUC_UNUSED void **state) {
    enum { COUNT = 4000, PARTS = 8 };
    g_autoptr(Engine) engine = start_lab("segments", "cpu", "count=%d length=0.02", COUNT);
    g_autoptr(GBytes) stored = read_named(engine, "segments");
    const Rod *rods = g_bytes_get_data(stored, NULL);
    int counts[2][3][PARTS] = {0};
    for (const Rod *rod = rods; rod < rods + COUNT; rod++) {
        double square = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double span = (rod->ends[1][axis] - rod->ends[0][axis]) / 0.02;
            counts[0][axis][(int)(rod->ends[0][axis] * PARTS)]++;
            counts[1][axis][(int)CLAMP((span + 1) * PARTS / 2, 0, PARTS - 1)]++;
            square += span * span;
        }
        assert_near(square, 1, 2e-5);
    }
    for (int i = 0; i < 2 * 3 * PARTS; i++) {
        const int count = counts[i % 2][i / 2 % 3][i / 6];
        assert_near(count, (double)COUNT / PARTS, 4 * sqrt((double)COUNT / PARTS));
    }
    const Rod own[] = {{{{0, 0, 0}, {0.3F, 0.4F, 0}}}, {{{0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}}}};
    g_autoptr(Engine) loaded = start_with("cpu", own, 2, "");
    assert_near(observed(loaded, "mean_length"), 0.25, 1e-7);
}

static void contacts_follow_the_theory(G_GNUC_UNUSED void **state) {
    static const double cases[][2] = {{0.4, 0.1}, {0.2, 0.005}, {0, 0.08}};
    enum { COUNT = 100, STEPS = 200 };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const double l = cases[i][0];
        const double d = cases[i][1];
        g_autoptr(Engine) engine =
            start_lab("segments", "cpu", "count=%d length=%g distance=%g lifetime=1", COUNT, l, d);
        const double expected =
            COUNT * (COUNT - 1) / 2.0 *
            (G_PI * l * l * d / 2 + 2 * G_PI * l * d * d + 4 * G_PI * pow(d, 3) / 3);
        double sum = 0;
        for (int step = 0; step < STEPS; step++) {
            take_steps(engine, 1);
            sum += observed(engine, "contacts");
        }
        assert_near(observed(engine, "expected_contacts"), expected, 1e-9);
        assert_near(sum / STEPS, expected, 4 * sqrt(expected / STEPS));
    }
}

static void no_step_repeats_the_start_and_no_nan_is_loaded(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine =
        start_lab("segments", "cpu", "count=2 generator=kiss seeding=naive lifetime=1");
    const double first = observed(engine, "min_distance");
    take_steps(engine, 1);
    assert_true(observed(engine, "min_distance") != first);
    g_autoptr(Scene) scene = scene_copy(engine_scene(engine));
    scene->loads = contents_new(scene->sim);
    scene->loads->pdata[0] = g_bytes_new((float[12]){[7] = NAN}, sizeof(float[12]));
    assert_refused(engine_new(shared_context(), scene, NULL, "cpu", &error), "segment 1 has");
}

static void every_device_and_rung_gives_the_same_bits(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) steady = start_lab("segments", "cpu", "count=700 lifetime=3 kernel=plain");
    g_autoptr(Engine) other = start_lab("segments", *state, "count=700 lifetime=3");
    take_steps(steady, 4);
    take_steps(other, 2);
    g_autoptr(Engine) resumed = save_and_resume(other, *state);
    take_steps(resumed, 2);
    assert_same_state(resumed, steady);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(awkward_pairs_have_their_known_distances),
        ON_EVERY_BACKEND(every_pair_is_found_in_any_shape),
        cmocka_unit_test(directions_are_uniform_and_lengths_are_measured),
        cmocka_unit_test(contacts_follow_the_theory),
        cmocka_unit_test(no_step_repeats_the_start_and_no_nan_is_loaded),
        ON_EVERY_BACKEND(every_device_and_rung_gives_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
