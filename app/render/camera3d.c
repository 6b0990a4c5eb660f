#include "render/camera3d.h"

static const double home_distance = 3;    // In radii of the world.
static const double nearest_depth = 0.02; // As in shaders/glow.vert.
static const double widest_zoom = 1.0 / 1024;
static const double closest_zoom = 4096;

Camera3d camera3d_of(Viewport viewport, World world) {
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
    Camera3d camera3d = {
        .right[3] = (float)((1 - 2 * camera.x) * camera.zoom * aspect / focus),
        .up[3] = (float)((2 * camera.y - 1) * camera.zoom / focus),
        .depth[3] = 1,
        .focus = (float)focus,
        .zoom = (float)camera.zoom,
        .width = viewport.width,
        .height = viewport.height,
    };
    for (int axis = 0; axis < 3; axis++) {
        camera3d.right[axis] = (float)(axes[0][axis] / distance);
        camera3d.up[axis] = (float)(axes[1][axis] / distance);
        camera3d.depth[axis] = (float)(axes[2][axis] / distance);
    }
    return camera3d;
}

static double along(const float row[4], const double place[3]) {
    return row[0] * place[0] + row[1] * place[1] + row[2] * place[2] + row[3];
}

bool camera3d_project(const Camera3d *camera3d, const double place[3], Point *pixel) {
    const double depth = along(camera3d->depth, place);
    const double scale = camera3d->focus / depth * camera3d->height / 2;
    *pixel = (Point){camera3d->width / 2.0 + scale * along(camera3d->right, place),
                     camera3d->height / 2.0 - scale * along(camera3d->up, place)};
    return depth > nearest_depth && isfinite(pixel->x + pixel->y);
}

Camera camera3d_confine(Camera camera, World world) {
    camera.zoom = CLAMP(camera.zoom, widest_zoom, closest_zoom);
    camera.pitch = CLAMP(camera.pitch, -90 - world.tilt, 90 - world.tilt);
    return camera;
}
