// The tree's forces agree with a plain sum in doubles, on every rung and for awkward bodies, and a
// run with the tree is as repeatable as one with all pairs.
#include "bodies.h"
#include "core/drawing.h"
#include "core/run.h"

static const size_t tree_rungs[] = {PLAIN, GROUPS, LISTS};

// NOLINTBEGIN(bugprone-macro-parentheses): `rung` is declared.
#define EACH_TREE_RUNG(rung, device_id)                                                      \
    for (const size_t *at = tree_rungs; at < tree_rungs + KS_COUNT(tree_rungs); at++)        \
        for (const KsRung *rung = &nbody_sim.rungs[*at]; rung && runs_rung(device_id, rung); \
             rung = NULL)
// NOLINTEND(bugprone-macro-parentheses)

// The relative errors of a sample of the bodies.
typedef struct {
    double median, percentile_99, worst, worst_depth;
} Errors;

static double relative(double error, double size) {
    assert_true(isfinite(error));
    return error == 0 ? 0 : error / size;
}

// Where pulls cancel, as among bodies in one place, `by_strength` judges by their sizes instead.
static Errors errors_of(Engine *engine, bool by_strength) {
    enum { SAMPLES = 500 };
    const Nbody *nbody = params_of(engine);
    const size_t count = count_of(engine);
    g_autofree Body *bodies = bodies_read(engine);
    g_autoptr(GBytes) bytes = read_buffer(engine, &nbody_field);
    const double(*field)[4] = g_bytes_get_data(bytes, NULL);
    double all[SAMPLES];
    Errors errors = {0};
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        const size_t i = sample * (count - 1) / (SAMPLES - 1);
        const Pull pull = pull_on(bodies, count, i, nbody->law, nbody->softening);
        const double size = distance_between(pull.acceleration, (double[3]){0});
        all[sample] = relative(distance_between(field[i], pull.acceleration),
                               by_strength ? fabs(pull.strength) : size);
        errors.worst_depth =
            fmax(errors.worst_depth, relative(fabs(field[i][3] - pull.depth), fabs(pull.depth)));
    }
    errors.median = ks_median(all, SAMPLES);
    errors.percentile_99 = all[SAMPLES * 99 / 100];
    errors.worst = all[SAMPLES - 1];
    return errors;
}

static void check_below(Engine *engine, const char *what, double error, double limit) {
    if (!(error <= limit))
        fail_msg("on %s with %zu bodies, the %s is %.3g, and may be %.3g",
                 engine_rung(engine)->name, count_of(engine), what, error, limit);
}

static void an_angle_of_zero_sums_all_pairs(void **state) {
    static const size_t counts[] = {1, 2, LEAF_BODIES + 1, GROUP_BODIES + 1, 700};
    const Device *device = device_or_skip(*state);
    EACH_TREE_RUNG(rung, *state) {
        for (size_t i = 0; i < KS_COUNT(counts); i++) {
            const int precision = (int)(i % (size_t)precisions_on(device));
            g_autofree Body *bodies = bodies_scattered(counts[i]);
            g_autoptr(Engine) engine =
                start_bodies(*state, bodies, counts[i],
                             "forces=tree opening_angle=0 softening=0 kernel=%s precision=%s",
                             rung->name, precision_names[precision]);
            assert_ptr_equal(engine_rung(engine), rung);
            const Errors errors = errors_of(engine, true);
            check_below(engine, "error", fmax(errors.worst, errors.worst_depth),
                        64 * precision_epsilons[precision]);
        }
    }
}

static Engine *start_plummer(const char *device_id, const KsRung *rung, int bodies,
                             const char *settings) {
    Engine *engine =
        start_nbody(device_id, "forces=tree shape=plummer softening=0.001 bodies=%d kernel=%s %s",
                    bodies, rung->name, settings);
    assert_works(engine_reach_step_end(engine, &error));
    assert_ptr_equal(engine_rung(engine), rung);
    return engine;
}

// `force_error` comes from another sample, so it agrees only roughly.
static void the_default_angle_is_accurate_on_a_plummer_sphere(void **state) {
    const bool is_gpu = device_info(device_or_skip(*state))->is_gpu;
    EACH_TREE_RUNG(rung, *state) {
        g_autoptr(Engine) engine = start_plummer(*state, rung, is_gpu ? 400000 : 40000, "");
        const Errors errors = errors_of(engine, false);
        check_below(engine, "median error", errors.median, 1e-3);
        check_below(engine, "99th percentile", errors.percentile_99, 5e-3);
        check_below(engine, "potential's error", errors.worst_depth, 1e-3);
        const double *observed = engine_observables(engine)->values;
        assert_near(observed[FORCE_ERROR] / errors.median, 1, 0.2);
        assert_near(log2(observed[FORCE_ERROR_99] / errors.percentile_99), 0, 1);
    }
}

// With a wrong term in the quadrupole or the series, the error would fall only as the square of the
// angle, or slower.
static void errors_fall_as_the_cube_of_the_angle(void **state) {
    static const char *const laws[] = {"", "softening=0.2", "law=exponential"};
    device_or_skip(*state);
    EACH_TREE_RUNG(rung, *state) {
        for (size_t i = 0; i < KS_COUNT(laws); i++) {
            g_autoptr(Engine) engine = start_plummer(*state, rung, 5000, laws[i]);
            const Errors wide = errors_of(engine, false);
            change_settings(engine, "opening_angle=0.15");
            assert_works(engine_reach_step_end(engine, &error));
            const Errors narrow = errors_of(engine, false);
            check_below(engine, "median error", wide.median, 2e-3);
            check_below(engine, "smaller error", narrow.median, wide.median / 40);
            check_below(engine, "smaller error of the potential", narrow.worst_depth,
                        wide.worst_depth / 25 + 5e-6); // Floats round that much.
        }
    }
}

// The words of a Cell in floats that say where it is in the tree.
typedef struct {
    float multipole[CELL_REALS];
    uint32_t first, count, children, level;
} Cell;

// Checks that each cell's children share out its bodies, and returns the size of the largest leaf.
static uint32_t largest_leaf(Engine *engine) {
    g_autoptr(GBytes) bytes = read_buffer(engine, &nbody_cells);
    const Cell *cells = g_bytes_get_data(bytes, NULL);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_ptr_array_add(found, (void *)cells);
    assert_int_equal(cells[0].count, count_of(engine));
    uint32_t largest = 0;
    for (unsigned i = 0; i < found->len; i++) {
        const Cell *cell = found->pdata[i];
        uint32_t next = cell->first;
        for (uint32_t k = 0; k < (cell->children & 15); k++) {
            const Cell *child = &cells[(cell->children >> 4) + k];
            assert_true(child->first == next && child->count > 0 && child->count < cell->count);
            next += child->count;
            g_ptr_array_add(found, (void *)child);
        }
        if (cell->children == 0)
            largest = MAX(largest, cell->count);
        else
            assert_int_equal(next, cell->first + cell->count);
    }
    return largest;
}

static size_t distinct_keys(Engine *engine) {
    g_autoptr(GBytes) bytes = read_buffer(engine, &nbody_keys);
    const uint64_t *keys = g_bytes_get_data(bytes, NULL);
    size_t distinct = 1;
    for (size_t i = 1; i < count_of(engine); i++)
        distinct += keys[i] != keys[i - 1];
    return distinct;
}

typedef enum {
    FAR_OUTLIER,
    FAR_FROM_ORIGIN,
    COINCIDENT,
    ONE_HAS_MASS,
    NEGATIVE_MASSES,
    ON_A_LINE,
    EVERY_SCALE,
    AWKWARD_KINDS
} Awkward;

static void make_awkward(Awkward kind, Body *body, size_t i) {
    double *position = body->position;
    if (kind == FAR_OUTLIER && i == 0)
        *body = (Body){1, {1e12, -3e11, 5e11}};
    for (int axis = 0; axis < 3; axis++) {
        const double moved = kind == FAR_FROM_ORIGIN           ? position[axis] + 3e4
                             : kind == COINCIDENT && i % 3 > 0 ? (double)(i % 3)
                             : kind == ON_A_LINE && axis > 0   ? 0
                             : kind == EVERY_SCALE ? ldexp(position[axis], (int)(i % 50) - 25)
                                                   : position[axis];
        position[axis] = (float)moved;
    }
    if (kind == ONE_HAS_MASS)
        body->mass = i == 77;
    if (kind == NEGATIVE_MASSES && i % 9 == 0)
        body->mass = -body->mass;
}

static void awkward_bodies_get_a_sound_tree_and_the_right_forces(void **state) {
    enum { COUNT = 3000 };
    device_or_skip(*state);
    for (Awkward kind = 0; kind < AWKWARD_KINDS; kind++) {
        g_autofree Body *bodies = bodies_scattered(COUNT);
        for (size_t i = 0; i < COUNT; i++)
            make_awkward(kind, &bodies[i], i);
        EACH_TREE_RUNG(rung, *state) {
            g_autoptr(Engine) engine = start_bodies(
                *state, bodies, COUNT, "forces=tree precision=fp32 softening=%g kernel=%s",
                kind == EVERY_SCALE ? 1e-9 : 0.001, rung->name);
            assert_works(engine_reach_step_end(engine, &error));
            const Errors errors = errors_of(engine, true);
            check_below(engine, "median error", errors.median, 1e-3);
            check_below(engine, "worst error", fmax(errors.worst, errors.worst_depth), 5e-2);
            assert_in_range(largest_leaf(engine), 1, LEAF_BODIES);
            if (kind == FAR_OUTLIER || kind == FAR_FROM_ORIGIN)
                assert_int_equal(distinct_keys(engine), COUNT);
        }
    }
}

// The series would miss a star's pull by a part in a thousand, which spoils the orbits round it.
static void a_star_pulls_exactly_on_its_ring(void **state) {
    enum { COUNT = 3000 };
    device_or_skip(*state);
    g_autofree Body *bodies = g_new0(Body, COUNT);
    bodies[0].mass = 1;
    for (size_t i = 1; i < COUNT; i++) {
        const double radius = 1 + (double)i / COUNT;
        bodies[i] = (Body){0, {(float)(radius * cos((double)i)), (float)(radius * sin((double)i))}};
    }
    EACH_TREE_RUNG(rung, *state) {
        g_autoptr(Engine) engine = start_bodies(
            *state, bodies, COUNT, "forces=tree precision=fp32 softening=0 kernel=%s", rung->name);
        assert_works(engine_reach_step_end(engine, &error));
        check_below(engine, "worst error", errors_of(engine, true).worst, 1e-6);
    }
}

static void forces_that_are_nan_count_as_wholly_wrong(G_GNUC_UNUSED void **state) {
    const Body bodies[] = {{1, {1, 2, 3}}, {1, {1, 2, 3}}};
    g_autoptr(Engine) engine = start_bodies("cpu", bodies, 2, "forces=tree softening=0");
    assert_near(engine_observables(engine)->values[FORCE_ERROR], 1, 0);
}

static void a_tree_that_finds_no_room_leaves_the_run_as_it_was(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_nbody("cpu", "bodies=400");
    g_autoptr(Engine) reference = start_nbody("cpu", "bodies=400");
    g_autoptr(Scene) tree = scene_with(&nbody_sim, "bodies=400 forces=tree");
    DeviceInfo *device = (DeviceInfo *)engine_device(engine);
    const double memory = device->memory;
    device->memory = (double)device_memory_used(engine_buffer_set(engine)->device) + 20000;
    assert_refused(engine_change(engine, tree, false, &error), "has room for");
    device->memory = memory;
    take_steps(engine, 1);
    take_steps(reference, 1);
    assert_same_state(engine, reference);
}

// Each clump is a chain of cells, of which each has a single body in one child.
static void a_tree_with_too_many_cells_is_still_right(void **state) {
    enum { CLUMPS = 1500, LINKS = 12, CLUMP_BODIES = LEAF_BODIES + 1 + 3 * LINKS };
    enum { COUNT = CLUMPS * CLUMP_BODIES };
    if (!device_info(device_or_skip(*state))->is_gpu && !g_str_equal(*state, "cpu"))
        skip();
    g_autofree Body *bodies = g_new0(Body, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        const size_t clump = i / CLUMP_BODIES, member = i % CLUMP_BODIES;
        const size_t place[] = {clump % 12, clump / 12 % 12, clump / 144};
        bodies[i].mass = 1.0 / COUNT;
        for (size_t axis = 0; axis < 3; axis++)
            bodies[i].position[axis] =
                (double)place[axis] - 6 + 0x1p-14 +
                (member / 3 < LINKS && member % 3 == axis ? ldexp(1, -1 - (int)(member / 3)) : 0);
    }
    EACH_TREE_RUNG(rung, *state) {
        g_autoptr(Engine) engine =
            start_bodies(*state, bodies, COUNT,
                         "forces=tree precision=fp32 softening=0.05 kernel=%s", rung->name);
        assert_works(engine_reach_step_end(engine, &error));
        assert_true(largest_leaf(engine) > GROUP_BODIES);
        check_below(engine, "worst error", errors_of(engine, true).worst, 1e-2);
    }
}

static void every_integrator_follows_all_pairs_in_the_same_order_of_bodies(void **state) {
    static const char *const integrators[] = {"euler", "symplectic-euler", "leapfrog", "heun",
                                              "rk4"};
    device_or_skip(*state);
    for (size_t i = 0; i < KS_COUNT(integrators); i++) {
        g_autoptr(Engine) pairs =
            start_nbody(*state, "bodies=900 G=2 integrator=%s", integrators[i]);
        g_autoptr(Engine) tree = start_nbody(*state, "bodies=900 G=2");
        g_autofree char *change = g_strconcat("forces=tree integrator=", integrators[i], NULL);
        change_settings(tree, change);
        take_steps(pairs, 5);
        take_steps(tree, 5);
        g_autofree Body *expected = bodies_read(pairs);
        g_autofree Body *found = bodies_read(tree);
        const double difference = largest_difference(found, expected, 900);
        assert_true(difference > 1e-6 && difference < 5e-3);
        const double *observed = engine_observables(tree)->values;
        assert_near(observed[ENERGY], engine_observables(pairs)->values[ENERGY], 1e-3);
        assert_true(observed[FORCE_ERROR] > 1e-6 && observed[FORCE_ERROR] < 1e-3);
        assert_true(isnan(engine_observables(pairs)->values[FORCE_ERROR]));
    }
}

static void the_bits_survive_slices_pictures_and_checkpoints(void **state) {
    device_or_skip(*state);
    EACH_TREE_RUNG(rung, *state) {
        const char *settings = "view=cells colour=density follow=9";
        g_autoptr(Engine) whole = start_plummer(*state, rung, 3000, settings);
        g_autoptr(Engine) sliced = start_plummer(*state, rung, 3000, settings);
        Frame *frame = frame_new();
        frame->viewport = (Viewport){CAMERA_HOME, 640, 480};
        take_steps(whole, 2);
        for (unsigned slices = 0; engine_steps(sliced) < 2; slices++) {
            take_slice(sliced, 1e5);
            if (slices < 4)
                assert_works(engine_draw(sliced, frame, &error));
        }
        frame_free(frame);
        assert_same_state(whole, sliced);
        g_autoptr(Engine) resumed = save_and_resume(whole, *state);
        take_steps(resumed, 1);
        take_steps(sliced, 1);
        assert_same_state(resumed, sliced);
    }
}

// The half-sorted keys are in the host's scratch memory, which must move with the sim's buffers.
static void a_step_moves_to_another_device_in_the_middle_of_its_sort(void **state) {
    device_or_skip(*state);
    const KsRung *rung = &nbody_sim.rungs[GROUPS];
    g_autoptr(Engine) stayed = start_plummer("cpu", rung, 3000, "");
    g_autoptr(Engine) moved = start_plummer("cpu", rung, 3000, "");
    take_steps(stayed, 1);
    extern const KsProgram lib_sort_plain_program;
    const KsKernel scatter = {&lib_sort_plain_program, "scatter_keys"};
    device_kernel(engine_buffer_set(moved)->device, &scatter, NULL)->seconds_per_item = 1;
    take_slice(moved, 1e9);
    assert_string_equal(job_buffer(queue_job(engine_step_queue(moved), 0), 1)->name, "spare_keys");
    move_to(moved, *state);
    assert_true(engine_is_mid_step(moved));
    assert_works(engine_reach_step_end(moved, &error));
    g_autofree Body *expected = bodies_read(stayed);
    g_autofree Body *found = bodies_read(moved);
    assert_near(largest_difference(found, expected, 3000), 0, 1e-4);
}

// The picture in between must not look for cells in buffers that are still empty.
static void a_switch_to_the_tree_does_not_block_in_a_slow_step(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) early = start_nbody("cpu", "bodies=2000 kernel=plain view=cells");
    g_autoptr(Engine) late = start_nbody("cpu", "bodies=2000 kernel=plain view=cells");
    take_slice(early, 1);
    change_settings(early, "forces=tree");
    assert_true(engine_is_mid_step(early) && engine_steps(early) == 0);
    Frame *frame = frame_new();
    frame->viewport = (Viewport){CAMERA_HOME, 640, 480};
    assert_works(engine_draw(early, frame, &error));
    assert_int_equal(frame->vertex_layers->len, 1);
    take_steps(early, 2);
    assert_works(engine_draw(early, frame, &error));
    assert_int_equal(frame->vertex_layers->len, 3);
    frame_free(frame);
    take_steps(late, 1);
    change_settings(late, "forces=tree");
    take_steps(late, 1);
    assert_same_state(early, late);
}

// Beside the sim's buffers are the sort's spare keys and values, rounded up to a power of two.
static void the_most_bodies_take_400_bytes_each(G_GNUC_UNUSED void **state) {
    static const char *const forces[] = {"tree", "all-pairs"};
    for (size_t i = 0; i < KS_COUNT(forces); i++) {
        g_autofree char *settings =
            g_strdup_printf("bodies=16777216 precision=fp64 integrator=rk4 forces=%s", forces[i]);
        g_autoptr(Scene) scene = scene_with(&nbody_sim, settings);
        g_autofree KsShape *shapes = NULL;
        assert_works(shapes = scene_layout(scene, &error));
        double bytes = 0;
        for (size_t k = 0; k < nbody_sim.buffers_count; k++)
            bytes += shape_bytes(nbody_sim.buffers[k]->type, shapes[k]) / MAX_BODIES;
        assert_true(bytes > 200 && bytes + 2 * 12 + 1 <= 400);
    }
}

static double rms_radius(Engine *engine) {
    g_autofree Body *bodies = bodies_read(engine);
    double sum = 0;
    for (size_t i = 0; i < count_of(engine); i++)
        sum += pow(distance_between(bodies[i].position, (double[3]){0}), 2);
    return sqrt(sum / (double)count_of(engine));
}

// Returns the variance of the counts in small cubes near the middle, relative to their mean
// squared.
static double clumpiness(Engine *engine, double expansion) {
    enum { SIDE = 6, CUBES = SIDE * SIDE * SIDE };
    g_autofree Body *bodies = bodies_read(engine);
    double counts[CUBES] = {0};
    for (size_t i = 0; i < count_of(engine); i++) {
        int cube = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double place = (bodies[i].position[axis] / expansion + 0.5) * SIDE;
            cube = cube < 0 || place < 0 || place >= SIDE ? -1 : cube * SIDE + (int)place;
        }
        if (cube >= 0)
            counts[cube]++;
    }
    double sum = 0, squares = 0;
    for (size_t i = 0; i < CUBES; i++) {
        sum += counts[i];
        squares += counts[i] * counts[i];
    }
    return squares * CUBES / (sum * sum) - 1;
}

// While they are small, ripples grow in proportion to the expansion.
static void
the_cosmic_web_expands_as_friedmann_says_and_its_ripples_grow(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine =
        start_nbody("cpu", "forces=tree shape=cosmic-web bodies=12000 dt=0.04 softening=0.03");
    assert_works(engine_reach_step_end(engine, &error));
    assert_near(nbody_expansion(0), 1, 1e-9);
    const double radius = rms_radius(engine);
    const double before = clumpiness(engine, 1);
    assert_near(radius, sqrt(0.6), 0.02);
    assert_true(before < 0.25);
    take_steps(engine, 20);
    const double expansion = nbody_expansion(0.8);
    assert_near(rms_radius(engine) / radius / expansion, 1, 0.03);
    assert_near(sqrt(clumpiness(engine, expansion) / before) / expansion, 1, 0.3);
}

static void check_advice(const char *settings, const char *words) {
    g_autoptr(Engine) engine = start_nbody("cpu", "%s", settings);
    ((StepTimer *)engine_timer(engine))->last_step.timers[0] = count_of(engine) > 5000 ? 1 : 0.001;
    Report *report = engine_report(engine);
    assert_true(*words ? strstr(report->advice, words) != NULL : *report->advice == '\0');
    report_unref(report);
}

static void the_panel_suggests_the_tree_where_it_would_help(G_GNUC_UNUSED void **state) {
    check_advice("bodies=9000", "Set forces to tree");
    check_advice("bodies=100", "");
    check_advice("bodies=100 view=cells", "to see the cells");
    check_advice("bodies=9000 forces=tree", "what all pairs would need");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(an_angle_of_zero_sums_all_pairs),
        ON_EVERY_BACKEND(the_default_angle_is_accurate_on_a_plummer_sphere),
        ON_EVERY_BACKEND(errors_fall_as_the_cube_of_the_angle),
        ON_EVERY_BACKEND(awkward_bodies_get_a_sound_tree_and_the_right_forces),
        ON_EVERY_BACKEND(a_star_pulls_exactly_on_its_ring),
        cmocka_unit_test(forces_that_are_nan_count_as_wholly_wrong),
        cmocka_unit_test(a_tree_that_finds_no_room_leaves_the_run_as_it_was),
        ON_EVERY_BACKEND(a_tree_with_too_many_cells_is_still_right),
        ON_EVERY_BACKEND(every_integrator_follows_all_pairs_in_the_same_order_of_bodies),
        ON_EVERY_BACKEND(the_bits_survive_slices_pictures_and_checkpoints),
        ON_COMPILING_BACKENDS(a_step_moves_to_another_device_in_the_middle_of_its_sort),
        cmocka_unit_test(a_switch_to_the_tree_does_not_block_in_a_slow_step),
        cmocka_unit_test(the_most_bodies_take_400_bytes_each),
        cmocka_unit_test(the_cosmic_web_expands_as_friedmann_says_and_its_ripples_grow),
        cmocka_unit_test(the_panel_suggests_the_tree_where_it_would_help),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
