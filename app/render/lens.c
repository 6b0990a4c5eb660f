#include "render/lens.h"

static const double home_distance = 3;    // In radii of the world.
static const double nearest_depth = 0.02; // As in shaders/glow.vert.
static const double widest_zoom = 1.0 / 1024;
static const double closest_zoom = 4096;

Lens lens_of(Viewport viewport, World world) {
    const Camera camera = viewport.camera;
    const double yaw = (world.turn + camera.yaw) * G_PI / 180;
    const double pitch = (world.tilt + camera.pitch) * G_PI / 180;
    const double axes[3][3] = {
        {cos(yaw), sin(yaw), 0},
        {-sin(yaw) * sin(pitch), cos(yaw) * sin(pitch), cos(pitch)},
        {-sin(yaw) * cos(pitch), cos(yaw) * cos(pitch), -sin(pitch)},
    };
    const double aspect = (double)viewport.width / viewport.height;
    const double focus = home_distance * fmin(1, aspect);
    const double distance = home_distance * world.width / 2 / camera.zoom;
    Lens lens = {
        .right[3] = (float)((1 - 2 * camera.x) * camera.zoom * aspect / focus),
        .up[3] = (float)((2 * camera.y - 1) * camera.zoom / focus),
        .depth[3] = 1,
        .focus = (float)focus,
        .zoom = (float)camera.zoom,
        .width = viewport.width,
        .height = viewport.height,
    };
    for (int axis = 0; axis < 3; axis++) {
        lens.right[axis] = (float)(axes[0][axis] / distance);
        lens.up[axis] = (float)(axes[1][axis] / distance);
        lens.depth[axis] = (float)(axes[2][axis] / distance);
    }
    return lens;
}

static double along(const float row[4], const double place[3]) {
    return row[0] * place[0] + row[1] * place[1] + row[2] * place[2] + row[3];
}

bool lens_project(const Lens *lens, const double place[3], Point *pixel) {
    const double depth = along(lens->depth, place);
    const double scale = lens->focus / depth * lens->height / 2;
    *pixel = (Point){lens->width / 2.0 + scale * along(lens->right, place),
                     lens->height / 2.0 - scale * along(lens->up, place)};
    return depth > nearest_depth && isfinite(pixel->x + pixel->y);
}

Camera lens_confine(Camera camera, World world) {
    camera.zoom = CLAMP(camera.zoom, widest_zoom, closest_zoom);
    camera.pitch = CLAMP(camera.pitch, -90 - world.tilt, 90 - world.tilt);
    return camera;
}
