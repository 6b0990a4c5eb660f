// Each stage of the particle filter against its formula, and the same bits on every device.
#include "synthetic_video.h"
#include "tracker/tracker.h"

// Speckle that grows redder to the right and bluer downwards, so that no two boxes match alike.
static Rgb tinted(int x, int y, int frame) {
    const Rgb noise = speckle(x, y, frame);
    return (Rgb){(uint8_t)(noise.red / 4 + x), noise.green / 2, (uint8_t)(noise.blue / 4 + 2 * y)};
}

static const SyntheticVideo clip = {160, 90, 16, tinted};
static const KsBox first_box = {70, 35, 21, 16};
#define FIRST_BOX "box=70,35,21,16 "

static int prepare(void **state) {
    const int result = enter_scratch_directory(state);
    write_synthetic_video("clip.ppm", clip);
    return result;
}

static Engine *start_tracker(const char *device_id, const char *settings) {
    return start_on_video("tracker", "clip.ppm", device_id, FIRST_BOX "%s", settings);
}

static void *copy_of(Engine *engine, const KsBuffer *buffer) {
    size_t size = 0;
    return g_bytes_unref_to_data(read_buffer(engine, buffer), &size);
}

static KsBox box_at(Pose pose) {
    const double x = (double)pose.x / ONE_PIXEL, y = (double)pose.y / ONE_PIXEL;
    const double reach = 0.5 * pose.scale / ONE_SCALE;
    const double reach_x = floor(reach * first_box.width * ONE_PIXEL) / ONE_PIXEL;
    const double reach_y = floor(reach * first_box.height * ONE_PIXEL) / ONE_PIXEL;
    const int left = (int)floor(x - reach_x + 0.5), top = (int)floor(y - reach_y + 0.5);
    return (KsBox){left, top, (int)floor(x + reach_x + 0.5) - left,
                   (int)floor(y + reach_y + 0.5) - top};
}

static double expected_match(Pose pose, int frame, const uint32_t *q) {
    g_autofree uint32_t *p = expected_counts(clip, frame, box_at(pose), classic_levels);
    double sum = 0, area = 0;
    for (int bin = 0; bin < BINS; bin++) {
        sum += sqrt((double)p[bin] * q[bin]);
        area += p[bin];
    }
    return sum / sqrt(area * first_box.width * first_box.height);
}

static void check_weights(Engine *engine, size_t count, double lambda, bool is_discounted) {
    g_autofree uint32_t *target = expected_counts(clip, 0, first_box, classic_levels);
    g_autofree uint32_t *model = copy_of(engine, &tracker_model);
    const double *seen = engine_observables(engine)->values;
    g_autofree Particle *particles = copy_of(engine, &tracker_particles);
    g_autofree uint32_t *weights = copy_of(engine, &tracker_weights);
    g_autofree double *expected = g_new(double, count);
    double total = 0, heaviest = 0;
    for (size_t i = 0; i < count; i++) {
        const double match =
            expected_match(particles[i].current, (int)seen[FRAME], is_discounted ? model : target);
        expected[i] = exp(-lambda * (1 - match));
        total += expected[i];
        heaviest = fmax(heaviest, expected[i]);
    }
    double x = 0, y = 0, scale = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double share = expected[i] / total;
        assert_near((double)weights[i] / ONE_WEIGHT, expected[i] / heaviest, 1e-3);
        x += share * particles[i].current.x / ONE_PIXEL;
        y += share * particles[i].current.y / ONE_PIXEL;
        scale += share * particles[i].current.scale / ONE_SCALE;
        squares += share * share;
    }
    assert_near(seen[X], x, 0.02);
    assert_near(seen[Y], y, 0.02);
    assert_near(seen[WIDTH], scale * first_box.width, 0.01);
    assert_near(seen[HEIGHT], scale * first_box.height, 0.01);
    assert_near(seen[EFFECTIVE_PARTICLES] * squares, 1, 1e-3);
    const Pose estimate = {(int32_t)(seen[X] * ONE_PIXEL), (int32_t)(seen[Y] * ONE_PIXEL),
                           (int32_t)round(seen[WIDTH] / first_box.width * ONE_SCALE)};
    assert_near(seen[MATCH], expected_match(estimate, (int)seen[FRAME], target), 1e-12);
}

// The noise is wide enough to push boxes over the frame's edges.
static void weights_and_the_estimate_follow_the_formula(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) engine = start_tracker(*state, "particles=700 noise_y=30 noise_scale=0.1");
    take_steps(engine, 3);
    check_weights(engine, 700, 20, true);
    change_settings(engine, "lambda=3.5");
    check_weights(engine, 700, 3.5, true);
    change_settings(engine, "discount=0");
    check_weights(engine, 700, 3.5, false);
}

static void the_model_is_the_first_box_less_the_ring_around_it(void **state) {
    static const double discounts[] = {1, 0.5, 0};
    const double area = first_box.width * first_box.height;
    const KsBox surround = {60, 27, 42, 32};
    device_or_skip(*state);
    g_autofree uint32_t *inner = expected_counts(clip, 0, first_box, classic_levels);
    g_autofree uint32_t *outer = expected_counts(clip, 0, surround, classic_levels);
    g_autoptr(Engine) engine = start_tracker(*state, "particles=10");
    for (size_t i = 0; i < G_N_ELEMENTS(discounts); i++) {
        g_autofree char *change = g_strdup_printf("discount=%g", discounts[i]);
        if (i > 0) // The first is the default.
            change_settings(engine, change);
        take_steps(engine, 1);
        double expected[BINS], total = 0;
        for (int bin = 0; bin < BINS; bin++) {
            const double in_box = inner[bin] / area;
            const double in_ring = (outer[bin] - inner[bin]) / (3 * area);
            expected[bin] = fmax(in_box - discounts[i] * in_ring, 0) + in_box / 25;
            total += expected[bin];
        }
        g_autofree uint32_t *model = copy_of(engine, &tracker_model);
        for (int bin = 0; bin < BINS; bin++)
            assert_near(model[bin], expected[bin] / total * area, 0.51);
    }
}

static void each_round_begins_with_the_box_at_the_first_frame(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_tracker("cpu", "first_frame=5 particles=300");
    const double expected[OBSERVABLES] = {80.5, 43, 21, 16, 1, 300, 1, 0, 5, 0.2};
    engine_set_looping(engine, true);
    for (int round = 0; round < 2; round++) {
        take_steps(engine, 1);
        for (int i = 0; i < OBSERVABLES; i++)
            assert_near(engine_observables(engine)->values[i], expected[i], 1e-12);
        take_steps(engine, (unsigned)clip.frames - 6);
    }
}

static void particles_go_on_as_they_were_going(G_GNUC_UNUSED void **state) {
    enum { COUNT = 20000 };
    const double sigmas[3] = {3 * ONE_PIXEL, 0.5 * ONE_PIXEL, 0.01 * ONE_SCALE};
    g_autoptr(Engine) engine =
        start_tracker("cpu", "particles=20000 noise_x=3 noise_y=0.5 noise_scale=0.01");
    take_steps(engine, 3);
    g_autofree Particle *parents = copy_of(engine, &tracker_offspring);
    g_autofree Particle *moved = copy_of(engine, &tracker_particles);
    double moments[3][5] = {0}, product = 0;
    for (size_t i = 0; i < COUNT; i++) {
        const Pose now = parents[i].current, before = parents[i].previous;
        const double noise[3] = {(moved[i].current.x - 2.0 * now.x + before.x) / sigmas[0],
                                 (moved[i].current.y - 2.0 * now.y + before.y) / sigmas[1],
                                 (moved[i].current.scale - 2.0 * now.scale + before.scale) /
                                     sigmas[2]};
        assert_memory_equal(&moved[i].previous, &now, sizeof now);
        for (int axis = 0; axis < 3; axis++)
            for (int power = 1; power <= 4; power++)
                moments[axis][power] += pow(noise[axis], power) / COUNT;
        product += noise[0] * noise[1] / COUNT;
    }
    const double error = 4 / sqrt(COUNT); // Four standard errors, for a variance of 1.
    for (int axis = 0; axis < 3; axis++) {
        assert_near(moments[axis][1], 0, error);
        assert_near(moments[axis][2], 1, error * sqrt(2));
        assert_near(moments[axis][4], 3, error * sqrt(96));
    }
    assert_near(product, 0, error);
}

enum { MANY = 20000 };

// Takes a step, and checks the standard deviation of its noise, in pixels.
static void check_noise_of_step(Engine *engine, double sigma_x, double sigma_y) {
    take_steps(engine, 1);
    g_autofree Particle *parents = copy_of(engine, &tracker_offspring);
    g_autofree Particle *moved = copy_of(engine, &tracker_particles);
    double squares_x = 0, squares_y = 0;
    for (size_t i = 0; i < MANY; i++) {
        const Pose now = parents[i].current, before = parents[i].previous;
        squares_x += pow(moved[i].current.x - 2.0 * now.x + before.x, 2);
        squares_y += pow(moved[i].current.y - 2.0 * now.y + before.y, 2);
    }
    assert_near(sqrt(squares_x / MANY) / ONE_PIXEL, sigma_x, 0.02 * sigma_x);
    assert_near(sqrt(squares_y / MANY) / ONE_PIXEL, sigma_y, 0.02 * sigma_y);
}

// Takes a step, and returns how far the estimate moved.
static double speed_of_step(Engine *engine) {
    const double x = engine_observables(engine)->values[X],
                 y = engine_observables(engine)->values[Y];
    take_steps(engine, 1);
    return hypot(engine_observables(engine)->values[X] - x,
                 engine_observables(engine)->values[Y] - y);
}

// A red square of 32 pixels, which moves 8 to the right and 6 down in each frame.
static Rgb sliding_square(int x, int y, int frame) {
    const bool is_inside =
        (unsigned)(x - 184 - 8 * frame) < 32 && (unsigned)(y - 184 - 6 * frame) < 32;
    return is_inside ? (Rgb){230, 30, 30} : (Rgb){30, 160, 30};
}

static void the_noise_follows_the_size_and_the_speed(G_GNUC_UNUSED void **state) {
    write_synthetic_video("square.ppm", (SyntheticVideo){480, 480, 8, sliding_square});
    g_autoptr(Engine) engine = start_on_video("tracker", "square.ppm", "cpu",
                                              "box=184,184,32,32 particles=%d noise_scale=0", MANY);
    const double at_rest = 3 + 32.0 / 16;
    take_steps(engine, 1);
    check_noise_of_step(engine, at_rest + 8, at_rest + 8); // The speed is guessed to be 16.
    const double adapted = at_rest + speed_of_step(engine) / 2;
    assert_near(adapted, at_rest + 5, 0.5);
    check_noise_of_step(engine, adapted, adapted);
    change_settings(engine, "noise_x=2"); // Asking for pixels turns the adaptation off.
    check_noise_of_step(engine, 2, 14);
    change_settings(engine, "adaptive_noise=0.5");
    const double half = (at_rest + speed_of_step(engine) / 2) / 2;
    check_noise_of_step(engine, half + 1, half + 7);
}

enum { PARENTS = 600 };

typedef struct {
    Particle particle;
    double weight; // They add up to 1.
} Parent;

// Takes a step that breeds `children`, and returns the offspring.
static Particle *breed(const char *device_id, const char *settings, int children,
                       Parent parents[PARENTS]) {
    g_autofree char *all = g_strdup_printf("particles=%d %s", PARENTS, settings);
    g_autofree char *change = g_strdup_printf("particles=%d", children);
    g_autoptr(Engine) engine = start_tracker(device_id, all);
    take_steps(engine, 2);
    g_autofree Particle *particles = copy_of(engine, &tracker_particles);
    g_autofree uint32_t *weights = copy_of(engine, &tracker_weights);
    double total = 0;
    for (int i = 0; i < PARENTS; i++)
        total += weights[i];
    for (int i = 0; i < PARENTS; i++)
        parents[i] = (Parent){particles[i], weights[i] / total};
    change_settings(engine, change);
    take_steps(engine, 1);
    return copy_of(engine, &tracker_offspring);
}

static const int broods[] = {1, 77, PARENTS, 5000};

static void systematic_resampling_keeps_within_one_of_every_running_share(void **state) {
    device_or_skip(*state);
    for (size_t i = 0; i < G_N_ELEMENTS(broods); i++) {
        Parent parents[PARENTS];
        g_autofree Particle *offspring = breed(*state, "", broods[i], parents);
        int child = 0;
        double due = 0;
        for (const Parent *parent = parents; parent < parents + PARENTS; parent++) {
            const int first = child;
            while (child < broods[i] &&
                   memcmp(&offspring[child], &parent->particle, sizeof(Particle)) == 0)
                child++;
            due += parent->weight * broods[i];
            assert_near(child - first, parent->weight * broods[i], 1 - 1e-9);
            assert_near(child, due, 1 - 1e-9);
        }
        assert_int_equal(child, broods[i]);
    }
}

static int heavier_first(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    const double difference = ((const Parent *)b)->weight - ((const Parent *)a)->weight;
    return (difference > 0) - (difference < 0);
}

// With lambda = 0 all weights tie.
static void copies_go_to_the_heaviest_first(void **state) {
    static const char *const settings[] = {"resampling=copies", "resampling=copies lambda=0"};
    device_or_skip(*state);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(broods); i++) {
        const int children = broods[i / 2];
        g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(Parent));
        Parent *parents = (Parent *)g_array_set_size(sorted, PARENTS)->data;
        g_autofree Particle *offspring = breed(*state, settings[i % 2], children, parents);
        g_array_sort_with_data(sorted, heavier_first, NULL); // It is stable.
        int child = 0;
        for (const Parent *parent = parents; parent < parents + PARENTS; parent++)
            for (long n = lround(parent->weight * children); n > 0 && child < children; n--)
                assert_memory_equal(&offspring[child++], &parent->particle, sizeof(Particle));
        while (child < children)
            assert_memory_equal(&offspring[child++], &parents[0].particle, sizeof(Particle));
    }
}

static void every_rung_takes_the_same_path(void **state) {
    static const char *const cases[] = {
        "particles=1",
        "particles=200 adaptive_noise=0 discount=0",
        "particles=1000 noise_x=4 noise_y=4 noise_scale=0.05 box=60,20,45,50",
        "particles=257 resampling=copies noise_scale=0.05",
        "particles=300 box=0,0,1,1 lambda=1000",
        "particles=33 box=0,0,160,90 noise_x=1000 noise_y=1000 noise_scale=1 least_scale=0.01",
    };
    device_or_skip(*state);
    const KsSim *sim = built_in_sim("tracker");
    for (const KsRung *rung = sim->rungs; rung < sim->rungs + sim->rungs_count; rung++) {
        if (!rung_runs_on(rung, registry_find(shared_registry(), *state, NULL)))
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
            g_autofree char *settings = g_strdup_printf("%s kernel=%s", cases[i], rung->name);
            g_autofree char *plain = g_strconcat(cases[i], " kernel=plain", NULL);
            g_autoptr(Engine) engine = start_tracker(*state, settings);
            g_autoptr(Engine) reference = start_tracker("cpu", plain);
            take_steps(engine, 8);
            take_steps(reference, 8);
            assert_ptr_equal(engine_rung(engine), rung);
            assert_same_state(engine, reference);
            for (int j = 0; j < OBSERVABLES; j++)
                assert_true(isfinite(engine_observables(engine)->values[j]));
        }
    }
}

static void a_switch_of_device_or_a_checkpoint_keeps_the_path(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) steady = start_tracker("cpu", "first_frame=2");
    g_autoptr(Engine) moved = start_tracker("cpu", "first_frame=2");
    take_steps(steady, 6);
    change_settings(steady, "particles=500");
    take_steps(steady, 3);

    take_steps(moved, 3);
    move_to(moved, *state);
    take_steps(moved, 3);
    change_settings(moved, "particles=500"); // The checkpoint holds the old cloud.
    g_autoptr(Engine) resumed = save_and_resume(moved, "cpu");
    take_steps(resumed, 3);
    assert_same_state(resumed, steady);
    assert_near(engine_observables(resumed)->values[FRAME], 10, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(weights_and_the_estimate_follow_the_formula),
        ON_EVERY_BACKEND(the_model_is_the_first_box_less_the_ring_around_it),
        cmocka_unit_test(each_round_begins_with_the_box_at_the_first_frame),
        cmocka_unit_test(particles_go_on_as_they_were_going),
        cmocka_unit_test(the_noise_follows_the_size_and_the_speed),
        ON_EVERY_BACKEND(systematic_resampling_keeps_within_one_of_every_running_share),
        ON_EVERY_BACKEND(copies_go_to_the_heaviest_first),
        ON_EVERY_BACKEND(every_rung_takes_the_same_path),
        ON_EVERY_BACKEND(a_switch_of_device_or_a_checkpoint_keeps_the_path),
    };
    return cmocka_run_group_tests(tests, prepare, close_registry_and_leave);
}
