// Every rung's forces and potential energy agree with a plain sum in doubles.
#include "bodies.h"

typedef struct {
    int law;
    double softening;
} Law;

static const Law newton = {LAW_NEWTON, 0};
static const Law softened = {LAW_NEWTON, 0.125};
static const Law exponential = {LAW_EXPONENTIAL, 0.125}; // Which must ignore its softening.

// Some bodies, and the true pulls on every `stride`th of them.
typedef struct {
    const Body *bodies;
    size_t count, stride;
    Law law;
    const char *settings;
    double roundings[2]; // Allowed in each precision, beside those that a long sum brings.
    Pull *pulls;
} Problem;

static Pull *true_pulls(const Problem *problem) {
    Pull *pulls = g_new0(Pull, problem->count);
    for (size_t i = 0; i < problem->count; i += problem->stride)
        pulls[i] =
            pull_on(problem->bodies, problem->count, i, problem->law.law, problem->law.softening);
    return pulls;
}

static Engine *start_problem(const char *device_id, const Problem *problem, size_t rung,
                             int precision) {
    Engine *engine = start_bodies(
        device_id, problem->bodies, problem->count, "kernel=%s precision=%s law=%s softening=%g %s",
        nbody_sim.rungs[rung].name, precision_names[precision],
        problem->law.law == LAW_NEWTON ? "newton" : "exponential", problem->law.softening,
        problem->settings ? problem->settings : "");
    assert_ptr_equal(engine_rung(engine), &nbody_sim.rungs[rung]);
    return engine;
}

static double tolerance_of(const Problem *problem, int precision) {
    return precision_epsilons[precision] *
           (16 + problem->roundings[precision] + 2 * sqrt((double)problem->count));
}

static void check_error(Engine *engine, const char *what, size_t body, double error, double scale,
                        double tolerance) {
    if (!(fabs(error) <= tolerance * scale))
        fail_msg("on %s in %s, the %s of body %zu of %zu is off by %.3g, and may be by %.3g",
                 engine_rung(engine)->name, precision_names[params_of(engine)->precision], what,
                 body, count_of(engine), error, tolerance * scale);
}

static void check_field(Engine *engine, const Problem *problem) {
    const double tolerance = tolerance_of(problem, params_of(engine)->precision);
    g_autoptr(GBytes) bytes = read_buffer(engine, &nbody_field);
    const double(*field)[4] = g_bytes_get_data(bytes, NULL);
    double potential = 0;
    for (size_t i = 0; i < problem->count; i += problem->stride) {
        const Pull pull = problem->pulls[i];
        check_error(engine, "acceleration", i, distance_between(field[i], pull.acceleration),
                    pull.strength, tolerance);
        if (engine_rung(engine) <
            &nbody_sim.rungs[BLOCKS]) // From there on, one body takes a pair's whole depth.
            check_error(engine, "depth", i, field[i][3] - pull.depth, pull.depth, tolerance);
        potential -= problem->bodies[i].mass * pull.depth / 2;
    }
    if (problem->stride == 1)
        assert_near(engine_observables(engine)->values[POTENTIAL], potential,
                    tolerance * -potential);
}

static bool can_run(const Device *device, size_t rung) {
    return rung <= PAIRS && rung_runs_on(&nbody_sim.rungs[rung], device_info(device));
}

static void check_every_rung(const char *device_id, Problem problem) {
    const Device *device = device_or_skip(device_id);
    g_autofree Pull *pulls = true_pulls(&problem);
    problem.pulls = pulls;
    for (size_t rung = 0; rung < nbody_sim.rungs_count; rung++) {
        for (int precision = 0; can_run(device, rung) && precision < precisions_on(device);
             precision++) {
            g_autoptr(Engine) engine = start_problem(device_id, &problem, rung, precision);
            check_field(engine, &problem);
        }
    }
}

static void check_counts(const char *device_id, Law law, const size_t *counts, size_t length) {
    device_or_skip(device_id);
    for (size_t i = 0; i < length; i++) {
        g_autofree Body *bodies = bodies_scattered(counts[i]);
        const double roundings = law.law == LAW_NEWTON ? 0 : 50;
        check_every_rung(device_id,
                         (Problem){bodies, counts[i], 1, law, .roundings = {roundings, roundings}});
    }
}

static void newton_is_right_for_any_count(void **state) {
    static const size_t counts[] = {
        1, 2, 7, 9, 129, MAX_TILE_BODIES - 1, MAX_TILE_BODIES, MAX_TILE_BODIES + 1};
    check_counts(*state, newton, counts, KS_COUNT(counts));
}

// An even ring has tiles straight across from one another, and an odd one has not.
static void softened_newton_is_right_on_odd_and_even_rings(void **state) {
    static const size_t counts[] = {1, 9, 2 * MAX_TILE_BODIES + 5, 3 * MAX_TILE_BODIES + 1};
    check_counts(*state, softened, counts, KS_COUNT(counts));
}

// Some pairs of tiles have one mass on each side, one of those 0, and some have a tile of both.
static void runs_of_equal_masses_are_right(void **state) {
    device_or_skip(*state);
    const size_t count = 4 * (size_t)MAX_TILE_BODIES;
    g_autofree Body *bodies = bodies_scattered(count);
    for (size_t i = 0; i < count; i++)
        bodies[i].mass = i < MAX_TILE_BODIES ? 0.25 : i < 2 * MAX_TILE_BODIES + 700 ? 0 : 3;
    check_every_rung(*state, (Problem){bodies, count, 1, newton});
}

static void the_exponential_law_is_right(void **state) {
    static const size_t counts[] = {1, 7, 129, MAX_TILE_BODIES + 1};
    check_counts(*state, exponential, counts, KS_COUNT(counts));
}

// One heavy body, and a massless one at each distance from it.
static void check_distances(const char *device_id, const double *distances, size_t count,
                            double fp32_roundings, double fp64_roundings) {
    device_or_skip(device_id);
    g_autofree Body *bodies = g_new0(Body, count + 1);
    bodies[0].mass = 3;
    for (size_t i = 0; i < count; i++)
        bodies[i + 1].position[i % 3] = (float)distances[i];
    check_every_rung(device_id, (Problem){bodies, count + 1, 1, exponential,
                                          .roundings = {fp32_roundings, fp64_roundings}});
}

// Just outside the range of the series, 0.05 or 0.001, the closed form loses a factor of 2 / r.
static void the_exponential_law_is_right_close_in(void **state) {
    static const double distances[] = {0,    1e-15, 1e-9,  1e-6,   1e-4,   0.00099, 0.00101,
                                       0.01, 0.03,  0.049, 0.0499, 0.0501, 0.051,   0.3};
    check_distances(*state, distances, KS_COUNT(distances), 200, 10000);
}

static void the_exponential_law_is_right_far_out(void **state) {
    static const double distances[] = {3, 20, 110, 1300, 1.7e4, 1.9e6, 2.3e8};
    check_distances(*state, distances, KS_COUNT(distances), 50, 50);
}

static void softened_bodies_may_share_a_place(void **state) {
    const Body bodies[] = {{1, {1, 2, 3}}, {2, {1, 2, 3}}, {4, {1, 2, 4}}};
    check_every_rung(*state, (Problem){bodies, KS_COUNT(bodies), 1, softened});
}

static void any_group_size_will_do(void **state) {
    static const char *const settings[] = {"group_size=37", "group_size=1", "group_size=1024"};
    const DeviceInfo *info = device_info(device_or_skip(*state));
    const bool compiles_each_shape = !info->is_gpu && g_str_equal(*state, "opencl");
    g_autofree Body *bodies = bodies_scattered(333);
    Problem problem = {bodies, 333, 1, newton};
    g_autofree Pull *pulls = true_pulls(&problem);
    problem.pulls = pulls;
    for (size_t i = 0; i < (compiles_each_shape ? 1 : KS_COUNT(settings)); i++) {
        problem.settings = settings[i];
        for (size_t rung = compiles_each_shape ? TILES : PLAIN; rung < BLOCKS; rung++) {
            if (!rung_runs_on(&nbody_sim.rungs[rung], info))
                continue;
            g_autoptr(Engine) engine = start_problem(*state, &problem, rung, FP32);
            check_field(engine, &problem);
        }
    }
}

// `plain` has its depths checked on the sample, so its potential energy stands in for the true one.
static void check_many_bodies(const char *device_id, size_t count, int precision) {
    g_autofree Body *bodies = bodies_scattered(count);
    Problem problem = {bodies, count, MAX_TILE_BODIES / 2 - 3, newton};
    g_autofree Pull *pulls = true_pulls(&problem);
    problem.pulls = pulls;
    double potential = 0;
    for (size_t rung = PLAIN; rung <= PAIRS; rung++) {
        if (rung == BLOCKS) // It is for CPUs.
            continue;
        g_autoptr(Engine) engine = start_problem(device_id, &problem, rung, precision);
        check_field(engine, &problem);
        if (rung == PLAIN)
            potential = engine_observables(engine)->values[POTENTIAL];
        assert_near(engine_observables(engine)->values[POTENTIAL], potential,
                    tolerance_of(&problem, precision) * -potential);

        // One launch would need a row of shares for each tile. If it has them, raise the count.
        const size_t rows =
            buffer_set_find(engine_buffer_set(engine), &nbody_shares)->shape.size[0];
        assert_true(rows / (precision == FP64 ? 2 : 1) < count / MAX_TILE_BODIES);

        g_autoptr(Engine) again = start_problem(device_id, &problem, rung, precision);
        take_steps(engine, 2);
        take_steps(again, 2);
        assert_same_state(engine, again);
    }
}

// Both counts leave the last launch of `pairs` shorter than the others.
static void many_bodies_take_several_launches(void **state) {
    const Device *device = device_or_skip(*state);
    if (!device_info(device)->is_gpu || !can_run(device, PAIRS))
        skip();
    check_many_bodies(*state, 192000, FP32);
    if (precisions_on(device) > FP64)
        check_many_bodies(*state, 102000, FP64);
}

static void same_bits_however_launches_are_sliced(void **state) {
    const Device *device = device_or_skip(*state);
    const size_t count = 2 * MAX_TILE_BODIES + 5;
    g_autofree Body *bodies = bodies_scattered(count);
    const Problem problem = {bodies, count, 1, softened};
    for (size_t rung = 0; rung < nbody_sim.rungs_count; rung++) {
        if (!can_run(device, rung))
            continue;
        g_autoptr(Engine) whole = start_problem(*state, &problem, rung, FP32);
        g_autoptr(Engine) sliced = start_problem(*state, &problem, rung, FP32);
        assert_same_state(whole, sliced);
        take_steps(whole, 2);
        unsigned slices = 0;
        for (; engine_steps(sliced) < 2; slices++)
            take_slice(sliced, 1);
        assert_true(slices >= 6);
        assert_same_state(whole, sliced);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(newton_is_right_for_any_count),
        ON_EVERY_BACKEND(softened_newton_is_right_on_odd_and_even_rings),
        ON_EVERY_BACKEND(runs_of_equal_masses_are_right),
        ON_EVERY_BACKEND(the_exponential_law_is_right),
        ON_EVERY_BACKEND(the_exponential_law_is_right_close_in),
        ON_EVERY_BACKEND(the_exponential_law_is_right_far_out),
        ON_EVERY_BACKEND(softened_bodies_may_share_a_place),
        ON_EVERY_BACKEND(any_group_size_will_do),
        ON_COMPILING_BACKENDS(many_bodies_take_several_launches),
        ON_EVERY_BACKEND(same_bits_however_launches_are_sliced),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
