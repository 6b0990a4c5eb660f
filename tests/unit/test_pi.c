// Pi's darts against code of the tests' own, and how the lab shares out its work.
#include "core/settings.h"
#include "lab.h"
#include "lab/lab.h"
#include "pi/layout.h"

static const double standard_error = 1.6421834;

static bool lands_inside(const char *type, uint32_t x_word, uint32_t y_word) {
    if (g_str_equal(type, "int32"))
        return hypot(x_word >> 17, y_word >> 17) < 32768;
    return hypot((int32_t)x_word, (int32_t)y_word) < 0x1p31;
}

// 20,011 darts are a prime number, and more than one thread takes in a launch.
static void every_dart_is_thrown_once_in_any_shape(void **state) {
    const bool has_doubles = device_info(device_or_skip(*state))->capabilities & KS_NEEDS_DOUBLES;
    enum { DARTS = 20011 };
    static const char *const types[] = {"int32", "int64", "fp32", "fp64"};
    static const char *const shapes[] = {"groups=1 group_size=1", "groups=7 group_size=1",
                                         "groups=5", "groups=4096"};
    for (size_t i = 0; i < G_N_ELEMENTS(types) - !has_doubles; i++) {
        g_autoptr(Engine) engine = start_lab("pi", *state, "samples=%d type=%s", DARTS, types[i]);
        for (size_t turn = 0; turn < 2 * G_N_ELEMENTS(shapes); turn++) {
            change_settings(engine, turn % 2 ? "kernel=batches group_size=64"
                                             : "kernel=plain group_size=64");
            change_settings(engine, shapes[turn / 2]);
            take_steps(engine, 1);
            int hits = 0;
            for (uint64_t dart = 0; dart < DARTS; dart++)
                hits += lands_inside(types[i], philox_word(turn, 2 * dart),
                                     philox_word(turn, 2 * dart + 1));
            assert_int_equal(observed(engine, "hits"), hits);
            assert_int_equal(observed(engine, "samples"), DARTS);
        }
    }
}

typedef struct {
    uint32_t cong, shr3, z, w;
} Marsaglia;

static uint32_t next_of(const char *generator, Marsaglia *m) {
    m->cong = 69069 * m->cong + 1234567;
    m->shr3 ^= m->shr3 << 17;
    m->shr3 ^= m->shr3 >> 13;
    m->shr3 ^= m->shr3 << 5;
    m->z = 36969 * (m->z % 65536) + m->z / 65536;
    m->w = 18000 * (m->w % 65536) + m->w / 65536;
    const uint32_t mwc = m->z * 65536 + m->w % 65536;
    return *generator == 'c'   ? m->cong
           : *generator == 's' ? m->shr3
           : *generator == 'm' ? mwc
                               : (mwc ^ m->cong) + m->shr3;
}

static const char *const generators[] = {"cong", "shr3", "mwc", "kiss"};

static void marsaglias_generators_follow_their_recipes(void **state) {
    device_or_skip(*state);
    enum { THREADS = 128, EACH = 50 };
    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++) {
        g_autoptr(Engine) engine =
            start_lab("pi", *state, "samples=%d groups=2 type=int64 generator=%s seeding=naive",
                      THREADS * EACH, generators[i]);
        take_steps(engine, 2);
        int hits = 0;
        for (uint32_t seed = 1; seed <= 2 * THREADS; seed++) {
            Marsaglia rng = {seed, seed, seed, seed};
            for (int dart = 0; dart < EACH; dart++) {
                const uint32_t x = next_of(generators[i], &rng);
                hits += lands_inside("int64", x, next_of(generators[i], &rng));
            }
        }
        assert_int_equal(observed(engine, "hits"), hits);
    }
}

static void careful_seeds_give_pi_and_naive_ones_do_not(G_GNUC_UNUSED void **state) {
    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++) {
        g_autoptr(Engine) engine =
            start_lab("pi", "cpu", "samples=65536 generator=%s", generators[i]);
        take_steps(engine, 16);
        assert_near(observed(engine, "error_bar"), standard_error / 1024, 1e-5);
        assert_near(observed(engine, "estimate"), G_PI, 4 * standard_error / 1024);
    }
    g_autoptr(Engine) naive = start_lab("pi", "cpu", "samples=8192 generator=cong seeding=naive");
    take_steps(naive, 1);
    assert_true(observed(naive, "error") > 10 * observed(naive, "error_bar"));
}

// The count of hits passes 2^32 in one step, and the bias stands out by about six errors.
static void int32_settles_on_its_bias(void **state) {
    const bool is_gpu = device_info(device_or_skip(*state))->is_gpu;
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
    if (!is_gpu && !g_str_equal(*state, "cpu"))
        skip();
    g_autoptr(Engine) engine = start_lab("pi", *state, "samples=6e9 type=int32");
    take_steps(engine, 1);
    assert_near(observed(engine, "samples"), 6e9, 0);
    assert_near(observed(engine, "estimate"), 3.1417138, 3 * observed(engine, "error_bar"));
    assert_true(observed(engine, "error") > 3 * observed(engine, "error_bar"));
}

// Rounding moves about one dart in ten million across the line.
static void only_floats_round_darts_across_the_line(void **state) {
    if (!(device_info(device_or_skip(*state))->capabilities & KS_NEEDS_DOUBLES))
        skip();
    double hits[3];
    for (int i = 0; i < 3; i++) {
        g_autoptr(Engine) engine = start_lab("pi", *state, "samples=5e7 generator=cong type=%s",
                                             (const char *[]){"int64", "fp64", "fp32"}[i]);
        take_steps(engine, 1);
        hits[i] = observed(engine, "hits");
    }
    assert_int_equal(hits[1], hits[0]);
    assert_in_range(fabs(hits[2] - hits[0]), 1, 20);
}

static void the_picture_shows_the_darts_that_were_counted(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) engine = start_lab("pi", *state, "samples=50 generator=kiss");
    take_steps(engine, 7);
    g_autoptr(GBytes) bytes = read_named(engine, "darts");
    const Dart *darts = g_bytes_get_data(bytes, NULL);
    int hits = 0;
    for (int i = 0; i < KEPT_DARTS; i++) {
        const bool is_inside = hypotf(darts[i].x, darts[i].y) < 1;
        assert_int_equal(darts[i].outcome, i >= 350 ? NOT_THROWN : is_inside ? HIT : MISSED);
        hits += darts[i].outcome == HIT;
    }
    assert_int_equal(observed(engine, "hits"), hits);
}

static void rounds_cover_the_work_exactly(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    g_autoptr(Scene) scene = scene_with(built_in_sim("pi"), "");
    Lab *lab = scene->params;
    for (int i = 0; i < 300; i++) {
        lab->groups = (int)exp2(g_rand_double_range(rng, 0, 20));
        lab->group_size = (int)exp2(g_rand_double_range(rng, 0, 10));
        const Work work = {
            (uint64_t)(exp2(g_rand_double_range(rng, 0, 20)) * sqrt(lab->groups) * lab->group_size),
            1};
        KsRun run = {.scene = scene};
        uint64_t done = 0;
        for (Round round = lab_begin_rounds(&run); lab_next_round(&run, work, &round);) {
            assert_int_equal(round.first, done);
            assert_in_range(round.threads, MAX(round.leftover, 1),
                            (uint64_t)lab->groups * lab->group_size);
            assert_in_range(round.per_thread + (round.leftover > 0), 1, 1 << 14);
            done += (uint64_t)round.per_thread * round.threads + round.leftover;
        }
        assert_int_equal(done, work.units);
    }
}

static void a_shape_that_cannot_run_is_refused_and_changes_nothing(void **state) {
    const uint32_t limit = device_info(device_or_skip(*state))->max_group_size;
    g_autoptr(Engine) engine = start_lab("pi", *state, "samples=100");
    take_steps(engine, 1);
    g_autofree char *too_large = g_strdup_printf("group_size=%u", limit + 1);
    const char *const cases[][2] = {{too_large, "groups of at most "},
                                    {"groups=1 group_size=1 samples=1e12", "lower samples"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Scene) scene = scene_copy(engine_scene(engine));
        assert_works(scene_assign(scene, cases[i][0], &error));
        assert_refused(engine_change(engine, scene, false, &error), cases[i][1]);
    }
    change_settings(engine, "groups=1");
    take_steps(engine, 1);
    assert_int_equal(observed(engine, "samples"), 200);
}

static void a_switch_or_a_checkpoint_keeps_every_bit(void **state) {
    device_or_skip(*state);
    const char *settings = "samples=70001 generator=kiss";
    g_autoptr(Engine) steady = start_lab("pi", "cpu", "%s", settings);
    g_autoptr(Engine) moved = start_lab("pi", "cpu", "%s", settings);
    take_steps(steady, 6);
    take_steps(moved, 2);
    move_to(moved, *state);
    take_steps(moved, 2);
    g_autoptr(Engine) resumed = save_and_resume(moved, *state);
    take_steps(resumed, 2);
    assert_same_state(resumed, steady);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(every_dart_is_thrown_once_in_any_shape),
        ON_EVERY_BACKEND(marsaglias_generators_follow_their_recipes),
        cmocka_unit_test(careful_seeds_give_pi_and_naive_ones_do_not),
        ON_EVERY_BACKEND(int32_settles_on_its_bias),
        ON_EVERY_BACKEND(only_floats_round_darts_across_the_line),
        ON_EVERY_BACKEND(the_picture_shows_the_darts_that_were_counted),
        cmocka_unit_test(rounds_cover_the_work_exactly),
        ON_EVERY_BACKEND(a_shape_that_cannot_run_is_refused_and_changes_nothing),
        ON_EVERY_BACKEND(a_switch_or_a_checkpoint_keeps_every_bit),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
