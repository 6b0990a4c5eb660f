// Where the N-body sim's screenshots have light. Most are of the binary, which is seen from above:
// body 1 starts on the left, and both go anticlockwise. Lengths are in radii of its orbit, as
// measured in a picture, so the tests hold however the view is framed.
#include <math.h>

#include "bodies.h"

#define SHOTS "nbody --headless --window 320x240 --at 0:panel"
#define BINARY SHOTS " -s shape=binary -s dt=0.01"
#define QUARTER_TURN "111" // In steps.

static const Box view = {0, 0, 320, 240};
static const Spot middle = {160, 120};

static Stars stars_of(const char *png_path) {
    g_autofree Picture *picture = picture_read(png_path);
    assert_true(has_light(picture, view));
    return stars_in(picture, view);
}

// From a picture of the stars side by side.
static double radius_in(const char *png_path) {
    const Stars stars = stars_of(png_path);
    const double radius = (stars.spots[1].x - stars.spots[0].x) / 2;
    assert_true(radius > 20);
    return radius;
}

static Spot spot_at(double right, double up) {
    return (Spot){middle.x + right, middle.y - up};
}

static void assert_stars(const char *png_path, Spot one, Spot other) {
    const Stars stars = stars_of(png_path);
    if (!stars_are_at(stars, one, other))
        fail_msg("%s has stars at (%.1f, %.1f) and (%.1f, %.1f), not (%.1f, %.1f) and (%.1f, %.1f)",
                 png_path, stars.spots[0].x, stars.spots[0].y, stars.spots[1].x, stars.spots[1].y,
                 one.x, one.y, other.x, other.y);
}

static void assert_opposite_stars(const char *png_path, double radius, double degrees) {
    const double right = radius * cos(degrees * G_PI / 180);
    const double up = radius * sin(degrees * G_PI / 180);
    assert_stars(png_path, spot_at(right, up), spot_at(-right, -up));
}

static bool shots_match(const char *one_path, const char *other_path) {
    g_autofree Picture *one = picture_read(one_path);
    g_autofree Picture *other = picture_read(other_path);
    return pictures_match(one, other, view);
}

static void every_preset_runs_and_shines(G_GNUC_UNUSED void **state) {
    g_autoptr(Process) listed = kernelscope("", "list nbody --json");
    const json_t *presets = json_at(listed, "presets");
    assert_true(json_array_size(presets) >= 6);
    for (size_t i = 0; i < json_array_size(presets); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(presets, i), "name"));
        process_free(kernelscope("",
                                 SHOTS " -p %s -s bodies=500 -n 20 "
                                       "--at '0:screenshot first.png' --screenshot last.png",
                                 name));
        g_autofree Picture *picture = picture_read("last.png");
        if (!has_light(picture, view) || shots_match("first.png", "last.png"))
            fail_msg("the picture of %s is blank, or stands still", name);
    }
}

static void the_stars_go_round_the_middle(G_GNUC_UNUSED void **state) {
    process_free(kernelscope("", BINARY " -n " QUARTER_TURN " --at '0:screenshot first.png' "
                                        "--at '37:screenshot later.png' --screenshot last.png"));
    const double radius = radius_in("first.png");
    assert_opposite_stars("first.png", radius, 0);
    assert_opposite_stars("later.png", radius, 30);
    assert_opposite_stars("last.png", radius, 90);
}

static void the_camera_orbits_zooms_pans_and_goes_home(G_GNUC_UNUSED void **state) {
    process_free(kernelscope("", BINARY " -n 0 --at '0:screenshot first.png' "
                                        "--at '0:orbit 30 0' --at '0:screenshot turned.png' "
                                        "--at '0:zoom 0.6' --at '0:screenshot far.png' "
                                        "--at 0:home --at '0:screenshot home.png' "
                                        "--at '0:pan 0.1 0.2' --screenshot panned.png"));
    const double radius = radius_in("first.png");
    assert_opposite_stars("turned.png", radius, -30);
    assert_opposite_stars("far.png", 0.6 * radius, -30);
    assert_true(shots_match("home.png", "first.png"));
    const double left = 0.1 * view.width;
    const double up = 0.2 * view.height;
    assert_stars("panned.png", spot_at(-left - radius, up), spot_at(-left + radius, up));
}

static void a_slanted_view_has_perspective(G_GNUC_UNUSED void **state) {
    process_free(kernelscope("", BINARY " -n 0 --at '0:screenshot first.png' "
                                        "--at '0:orbit 90 -45' --screenshot slanted.png"));
    const Stars stars = stars_of("slanted.png");
    const double near = fmax(stars.spots[0].y, stars.spots[1].y) - middle.y;
    const double far = middle.y - fmin(stars.spots[0].y, stars.spots[1].y);
    assert_stars("slanted.png", spot_at(0, far), spot_at(0, -near));
    assert_true(near > far + 1);
    // Whatever the camera's distance, their harmonic mean is what a view without perspective shows.
    assert_true(fabs(2 / (1 / near + 1 / far) - radius_in("first.png") / G_SQRT2) < 1);
}

static void a_followed_star_stays_in_the_middle(G_GNUC_UNUSED void **state) {
    process_free(kernelscope("", BINARY " -n " QUARTER_TURN " --at '0:screenshot first.png' "
                                        "--at '0:set follow=2' --at '0:screenshot following.png' "
                                        "--screenshot last.png"));
    const double radius = radius_in("first.png");
    assert_stars("following.png", middle, spot_at(-2 * radius, 0));
    assert_stars("last.png", middle, spot_at(0, -2 * radius));
}

static int followed_after_pick(const char *arguments, Spot spot) {
    g_autoptr(Process) run = kernelscope("", BINARY " -n 0 %s --at '0:pick %g %g' --json",
                                         arguments, spot.x / view.width, spot.y / view.height);
    return (int)number_at(run, "params.follow");
}

static void pick_follows_the_star_under_it(G_GNUC_UNUSED void **state) {
    process_free(kernelscope("", BINARY " -n 0 --screenshot first.png"));
    const double radius = radius_in("first.png");
    assert_int_equal(followed_after_pick("", spot_at(radius, 0)), 2);
    assert_int_equal(followed_after_pick("--at '0:orbit 90 0'", spot_at(0, radius)), 1);
    assert_int_equal(followed_after_pick("-s follow=1", spot_at(-radius, radius)), 0);
}

static void velocity_space_is_a_quarter_turn_ahead(G_GNUC_UNUSED void **state) {
    process_free(kernelscope("", BINARY " -n 37 --at '37:screenshot places.png' --at 37:view "
                                        "--at '37:screenshot speeds.png' --at 37:view "
                                        "--screenshot back.png"));
    const Spot left = stars_of("speeds.png").spots[0];
    const double radius = hypot(left.x - middle.x, left.y - middle.y);
    assert_true(radius > 20);
    assert_opposite_stars("speeds.png", radius, 30 + 90);
    assert_true(shots_match("back.png", "places.png"));
}

static void trails_lie_where_the_stars_have_been(G_GNUC_UNUSED void **state) {
    enum { CLEARLY = 30 };
    process_free(kernelscope("", BINARY
                             " -s trails=400 -n " QUARTER_TURN " --at '0:screenshot first.png' "
                             "--at '" QUARTER_TURN ":screenshot trails.png' "
                             "--at '" QUARTER_TURN ":set trails=0' --screenshot bare.png"));
    g_autofree Picture *trails = picture_read("trails.png");
    g_autofree Picture *bare = picture_read("bare.png");
    const double reach = radius_in("first.png") / G_SQRT2;
    for (int right = -1; right <= 1; right += 2) {
        for (int up = -1; up <= 1; up += 2) {
            const Spot spot = spot_at(right * reach, up * reach);
            const bool was_passed = right == up;
            assert_int_equal(light_at(trails, spot) > light_at(bare, spot) + CLEARLY, was_passed);
        }
    }
    assert_true(light_at(trails, middle) < light_at(bare, middle) + CLEARLY);
}

static void looks_change_the_picture_and_not_the_bodies(G_GNUC_UNUSED void **state) {
    static const char scene[] = SHOTS " -s shape=ball -s masses=unequal -s bodies=200 -n 4";
    process_free(kernelscope("", "%s -o expected.csv --screenshot origin.png", scene));
    g_autofree Bodies *expected = bodies_read("expected.csv");
    process_free(kernelscope("",
                             "%s -o out.csv --at '1:set trails=50 follow=7 view=velocities' "
                             "--at '3:set trails=0 follow=0 view=positions' "
                             "--at '4:screenshot again.png' "
                             "--at '4:set colour=speed' --at '4:screenshot speed.png' "
                             "--at '4:set colour=mass' --screenshot mass.png",
                             scene));
    assert_bodies("out.csv", expected, 0);
    assert_true(shots_match("again.png", "origin.png"));
    assert_false(shots_match("speed.png", "origin.png"));
    assert_false(shots_match("mass.png", "origin.png"));
    assert_false(shots_match("mass.png", "speed.png"));
}

// From 200,000 points on, compute shaders draw them in place of the rasteriser.
static void many_bodies_look_the_same_whichever_way_they_are_drawn(G_GNUC_UNUSED void **state) {
    enum { TILE = 40 };
    for (int bodies = 199999; bodies <= 200000; bodies++)
        process_free(kernelscope("",
                                 SHOTS " -s forces=tree -s opening_angle=1.5 -s bodies=%d -n 0 "
                                       "--at '0:orbit 30 -20' --screenshot %d.png",
                                 bodies, bodies));
    g_autofree Picture *rasterised = picture_read("199999.png");
    g_autofree Picture *computed = picture_read("200000.png");
    assert_true(has_light(computed, view));
    for (int top = 0; top < view.height; top += TILE) {
        for (int left = 0; left < view.width; left += TILE) {
            int one = 0, other = 0;
            for (int i = 0; i < TILE * TILE; i++) {
                const int x = left + i % TILE, y = top + i / TILE;
                one += light_at(rasterised, (Spot){x, y});
                other += light_at(computed, (Spot){x, y});
            }
            assert_in_range(other, one - one / 12, one + one / 12);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(many_bodies_look_the_same_whichever_way_they_are_drawn),
        TEST(every_preset_runs_and_shines),
        TEST(the_stars_go_round_the_middle),
        TEST(the_camera_orbits_zooms_pans_and_goes_home),
        TEST(a_slanted_view_has_perspective),
        TEST(a_followed_star_stays_in_the_middle),
        TEST(pick_follows_the_star_under_it),
        TEST(velocity_space_is_a_quarter_turn_ahead),
        TEST(trails_lie_where_the_stars_have_been),
        TEST(looks_change_the_picture_and_not_the_bodies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
