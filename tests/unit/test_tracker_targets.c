// What the tracker holds with its defaults, and what it says when it does not.
#include "base/system.h"
#include "synthetic_video.h"
#include "tracker/tracker.h"

enum { ACROSS = 320, DOWN = 200, RADIUS = 7, FRAMES = 70 };

// Back and forth between two walls.
static double bounced(double way, int room) {
    return RADIUS + fabs(remainder(way, 2.0 * (room - 2 * RADIUS)));
}

// 15 pixels a frame.
static KsPoint ball_at(int frame) {
    return (KsPoint){bounced(100 + 12 * frame, ACROSS), bounced(60 + 9 * frame, DOWN)};
}

static Rgb lawn(int x, int y, int frame) {
    const Rgb noise = speckle(x, y, frame);
    return (Rgb){40 + noise.red / 8, (uint8_t)(90 + y / 4 + noise.green / 8),
                 (uint8_t)(40 + x / 4 + noise.blue / 8)};
}

static Rgb ball_on_a_lawn(int x, int y, int frame) {
    const KsPoint ball = ball_at(frame);
    const Rgb ground = lawn(x, y, frame);
    return hypot(x + 0.5 - ball.x, y + 0.5 - ball.y) < RADIUS ? (Rgb){230, 60, 30} : ground;
}

static Engine *start_on_ball(const char *name, const char *settings, unsigned seed) {
    Engine *engine =
        start_on_video("tracker", name, "cpu", "box=%d,%d,%d,%d %s", (int)ball_at(0).x - RADIUS,
                       (int)ball_at(0).y - RADIUS, 2 * RADIUS, 2 * RADIUS, settings);
    g_autoptr(Scene) scene = scene_copy(engine_scene(engine));
    scene->seed = seed;
    assert_works(engine_change(engine, scene, true, &error));
    return engine;
}

static double distance_from(const Engine *engine, KsPoint point) {
    return hypot(engine_observables(engine)->values[X] - point.x,
                 engine_observables(engine)->values[Y] - point.y);
}

static void the_defaults_hold_a_small_fast_ball(G_GNUC_UNUSED void **state) {
    write_synthetic_video("ball.ppm", (SyntheticVideo){ACROSS, DOWN, FRAMES, ball_on_a_lawn});
    for (unsigned seed = 1; seed <= 4; seed++) {
        g_autoptr(Engine) engine = start_on_ball("ball.ppm", "", seed);
        double mean = 0;
        for (int frame = 0; frame < FRAMES; frame++) {
            take_steps(engine, 1);
            assert_near(distance_from(engine, ball_at(frame)), 0, RADIUS);
            assert_near(engine_observables(engine)->values[LOST], 0, 0);
            mean += distance_from(engine, ball_at(frame)) / FRAMES;
        }
        assert_near(mean, 0, 2);
    }
}

static void too_little_noise_loses_it_and_says_so(G_GNUC_UNUSED void **state) {
    write_synthetic_video("ball.ppm", (SyntheticVideo){ACROSS, DOWN, 10, ball_on_a_lawn});
    g_autoptr(Engine) engine = start_on_ball("ball.ppm", "particles=100 noise_x=1 noise_y=0.5", 1);
    take_steps(engine, 10);
    assert_true(distance_from(engine, ball_at(9)) > 4 * RADIUS);
    assert_near(engine_observables(engine)->values[LOST], 1, 0);
}

static Rgb with_disc(Rgb ground, int x, int y, KsPoint centre, double radius) {
    return hypot(x + 0.5 - centre.x, y + 0.5 - centre.y) < radius ? (Rgb){230, 60, 30} : ground;
}

// Returns the estimate's greatest distance from a path, over several seeds.
static double worst_distance(const char *name, const char *settings, KsPoint (*path)(int frame),
                             int frames) {
    double worst = 0;
    for (unsigned seed = 1; seed <= 3; seed++) {
        g_autoptr(Engine) engine = start_on_ball(name, settings, seed);
        for (int frame = 0; frame < frames; frame++) {
            take_steps(engine, 1);
            worst = fmax(worst, distance_from(engine, path(frame)));
        }
    }
    return worst;
}

static KsPoint slow_ball_at(int frame) {
    return (KsPoint){ball_at(0).x + frame, ball_at(0).y};
}

// A larger ball of the same colour lies beside the path.
static Rgb slow_ball_and_decoy(int x, int y, int frame) {
    const Rgb ground = with_disc(lawn(x, y, frame), x, y, (KsPoint){135, ball_at(0).y + 45}, 10);
    return with_disc(ground, x, y, slow_ball_at(frame), RADIUS);
}

static void a_slow_target_is_not_left_for_a_like_coloured_one(G_GNUC_UNUSED void **state) {
    write_synthetic_video("decoy.ppm", (SyntheticVideo){ACROSS, DOWN, 40, slow_ball_and_decoy});
    assert_near(worst_distance("decoy.ppm", "", slow_ball_at, 40), 0, 2);
    assert_true(worst_distance("decoy.ppm", "adaptive_noise=0", slow_ball_at, 40) > 4 * RADIUS);
}

static KsPoint rolling_ball_at(int frame) {
    return (KsPoint){ball_at(0).x + 4 * frame, ball_at(0).y};
}

// The ball rolls off the lawn, onto a blue floor.
static Rgb ball_leaving_the_lawn(int x, int y, int frame) {
    const Rgb ground = x < 140 ? (Rgb){50, 140, 50} : (Rgb){40, 60, 200};
    return with_disc(ground, x, y, rolling_ball_at(frame), RADIUS);
}

// Four fifths of the box are lawn. It matches alike wherever the ball is within it.
static void a_loose_box_follows_the_target_and_not_its_background(G_GNUC_UNUSED void **state) {
    write_synthetic_video("floor.ppm", (SyntheticVideo){ACROSS, DOWN, 30, ball_leaving_the_lawn});
    assert_near(worst_distance("floor.ppm", "box=93,53,28,28", rolling_ball_at, 30), 0, 2 * RADIUS);
    assert_true(worst_distance("floor.ppm", "box=93,53,28,28 discount=0", rolling_ball_at, 30) >
                4 * RADIUS);
}

static KsPoint kicked_ball_at(int frame) {
    return (KsPoint){ball_at(0).x + 18 * MAX(frame - 10, 0), ball_at(0).y};
}

static Rgb kicked_ball(int x, int y, int frame) {
    return with_disc(lawn(x, y, frame), x, y, kicked_ball_at(frame), RADIUS);
}

// The noise is at its least just before the kick.
static void a_ball_at_rest_is_held_when_it_is_kicked(G_GNUC_UNUSED void **state) {
    write_synthetic_video("kick.ppm", (SyntheticVideo){ACROSS, DOWN, 20, kicked_ball});
    assert_near(worst_distance("kick.ppm", "", kicked_ball_at, 20), 0, 2 * RADIUS);
}

static Rgb large_ball(int x, int y, int frame) {
    return with_disc(lawn(x, y, frame), x, y, slow_ball_at(frame), 40);
}

// The ring around the box has the same colour as the box, so the discount takes all the excess.
static void a_box_inside_a_plain_object_stays_on_it(G_GNUC_UNUSED void **state) {
    write_synthetic_video("large.ppm", (SyntheticVideo){ACROSS, DOWN, FRAMES, large_ball});
    assert_near(worst_distance("large.ppm", "", slow_ball_at, FRAMES), 0, 40 - RADIUS);
}

enum { VANISHES = 5 };

static Rgb vanishing_ball(int x, int y, int frame) {
    return frame < VANISHES ? ball_on_a_lawn(x, y, frame) : lawn(x, y, frame);
}

// The box is so loose that the lawn alone matches it well.
static void a_target_that_vanishes_is_lost_until_the_video_loops(G_GNUC_UNUSED void **state) {
    write_synthetic_video("gone.ppm", (SyntheticVideo){ACROSS, DOWN, 2 * VANISHES, vanishing_ball});
    g_autoptr(Engine) engine = start_on_ball("gone.ppm", "box=93,53,28,28", 1);
    engine_set_looping(engine, true);
    for (int step = 0; step < 3 * VANISHES; step++) {
        take_steps(engine, 1);
        assert_near(engine_observables(engine)->values[LOST], step % (2 * VANISHES) >= VANISHES, 0);
        assert_true(engine_observables(engine)->values[MATCH] > 0.5);
    }
}

static void the_samples_ball_is_followed_across_the_cuts(G_GNUC_UNUSED void **state) {
    g_autoptr(GBytes) path = embedded_bytes("truth/sample_path.csv");
    g_auto(GStrv) rows = g_strsplit(g_bytes_get_data(path, NULL), "\n", -1);
    g_autoptr(Engine) engine = start_sim(built_in_sim("tracker"), "cpu", "particles=512");
    for (char **row = rows + 1; **row; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, ",", -1);
        const KsPoint ball = {g_ascii_strtod(cells[1], NULL), g_ascii_strtod(cells[2], NULL)};
        take_steps(engine, 1);
        assert_near(distance_from(engine, ball), 0, g_ascii_strtod(cells[3], NULL));
        assert_near(engine_observables(engine)->values[LOST], 0, 0);
    }
    assert_true(engine_has_ended(engine));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_defaults_hold_a_small_fast_ball),
        cmocka_unit_test(too_little_noise_loses_it_and_says_so),
        cmocka_unit_test(a_slow_target_is_not_left_for_a_like_coloured_one),
        cmocka_unit_test(a_loose_box_follows_the_target_and_not_its_background),
        cmocka_unit_test(a_ball_at_rest_is_held_when_it_is_kicked),
        cmocka_unit_test(a_box_inside_a_plain_object_stays_on_it),
        cmocka_unit_test(a_target_that_vanishes_is_lost_until_the_video_loops),
        cmocka_unit_test(the_samples_ball_is_followed_across_the_cuts),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, close_registry_and_leave);
}
