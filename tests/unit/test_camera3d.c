// The camera of a space.
#include "render/camera3d.h"
#include "support.h"

enum { WIDTH = 800, HEIGHT = 600 };

static const double radius = 5;
static const double tolerance = 1e-3; // Of a pixel.

static World space(double tilt) {
    return (World){2 * radius, 2 * radius, true, tilt};
}

static Camera3d camera_at(double yaw, double pitch, double zoom) {
    return camera3d_of((Viewport){{0.5, 0.5, zoom, yaw, pitch}, WIDTH, HEIGHT}, space(0));
}

static Point pixel_of(Camera3d camera3d, double x, double y, double z) {
    Point pixel;
    assert_true(camera3d_project(&camera3d, (double[]){x, y, z}, &pixel));
    return pixel;
}

#define assert_pixel(pixel, across, down)          \
    do {                                           \
        assert_near((pixel).x, across, tolerance); \
        assert_near((pixel).y, down, tolerance);   \
    } while (0)

static void the_ball_just_fits_the_shorter_side(G_GNUC_UNUSED void **state) {
    const Camera3d wide = camera_at(0, 0, 1);
    assert_pixel(pixel_of(wide, 0, 0, 0), 400, 300);
    assert_pixel(pixel_of(wide, 0, 0, radius), 400, 0);
    assert_pixel(pixel_of(wide, radius, 0, 0), 700, 300);
    const Camera3d tall = camera3d_of((Viewport){CAMERA_HOME, 200, 1000}, space(0));
    assert_pixel(pixel_of(tall, radius, 0, -radius), 200, 600);
}

static void what_is_further_is_smaller(G_GNUC_UNUSED void **state) {
    const Camera3d camera3d = camera_at(0, 0, 1);
    const double near = pixel_of(camera3d, 1, -radius, 0).x - 400;
    const double middle = pixel_of(camera3d, 1, 0, 0).x - 400;
    const double far = pixel_of(camera3d, 1, radius, 0).x - 400;
    assert_true(near > middle && middle > far);
    assert_near(1 / near + 1 / far, 2 / middle, 1e-7); // Size goes as one over the depth.
    assert_pixel(pixel_of(camera_at(0, 0, 4), 1, 0, 0), 400 + 4 * middle, 300);
}

static void the_eye_goes_round_and_over(G_GNUC_UNUSED void **state) {
    assert_pixel(pixel_of(camera_at(90, 0, 1), 0, radius, 0), 700, 300);
    assert_pixel(pixel_of(camera_at(180, 0, 1), radius, 0, radius), 100, 0);
    assert_pixel(pixel_of(camera_at(0, 90, 1), radius, radius, 0), 700, 0);
    assert_pixel(pixel_of(camera_at(0, -90, 1), radius, radius, 0), 700, 600);
    assert_true(pixel_of(camera_at(0, 90, 1), radius, 0, 1).x > 700); // From above, z is nearer.

    // Turning the eye and the place alike changes nothing.
    const Point still = pixel_of(camera_at(0, 25, 1), 3, 0, 2);
    for (int yaw = -400; yaw <= 400; yaw += 50) {
        const double angle = yaw * G_PI / 180;
        assert_pixel(pixel_of(camera_at(yaw, 25, 1), 3 * cos(angle), 3 * sin(angle), 2), still.x,
                     still.y);
    }
    const Camera3d tilted =
        camera3d_of((Viewport){{0.5, 0.5, 1, 0, -15}, WIDTH, HEIGHT}, space(40));
    assert_pixel(pixel_of(tilted, 3, 0, 2), still.x, still.y);
}

static void panning_slides_the_picture(G_GNUC_UNUSED void **state) {
    const Camera3d camera3d =
        camera3d_of((Viewport){{0.6, 0.25, 2, 30, 20}, WIDTH, HEIGHT}, space(0));
    assert_pixel(pixel_of(camera3d, 0, 0, 0), 400 - 0.1 * 2 * WIDTH, 300 + 0.25 * 2 * HEIGHT);
}

static void what_is_behind_the_eye_has_no_pixel(G_GNUC_UNUSED void **state) {
    const Camera3d home = camera_at(0, 0, 1);
    const Camera3d close = camera_at(0, 0, 100);
    Point pixel;
    assert_true(camera3d_project(&home, (double[]){0, 100 * radius, 0}, &pixel));
    assert_false(camera3d_project(&home, (double[]){0, -100 * radius, 0}, &pixel));
    assert_true(camera3d_project(&home, (double[]){0, -radius, 0}, &pixel));
    assert_false(camera3d_project(&close, (double[]){0, -radius, 0}, &pixel));
    assert_false(camera3d_project(&home, (double[]){NAN, 0, 0}, &pixel));
    assert_false(camera3d_project(&home, (double[]){0, INFINITY, 0}, &pixel));
}

static void the_camera_stops_at_the_poles(G_GNUC_UNUSED void **state) {
    const Camera usual = {0.4, 0.7, 3, 500, -20};
    const Camera kept = camera3d_confine(usual, space(30));
    assert_memory_equal(&kept, &usual, sizeof usual);
    const Camera over = camera3d_confine((Camera){.zoom = INFINITY, .pitch = 75}, space(30));
    const Camera under = camera3d_confine((Camera){.zoom = 0, .pitch = -200}, space(30));
    assert_near(over.pitch, 60, 0);
    assert_near(under.pitch, -120, 0);
    assert_true(under.zoom > 0 && isfinite(over.zoom));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ball_just_fits_the_shorter_side),
        cmocka_unit_test(what_is_further_is_smaller),
        cmocka_unit_test(the_eye_goes_round_and_over),
        cmocka_unit_test(panning_slides_the_picture),
        cmocka_unit_test(what_is_behind_the_eye_has_no_pixel),
        cmocka_unit_test(the_camera_stops_at_the_poles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
