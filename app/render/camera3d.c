#include "render/camera3d.h"

static const double home_distance = 3; // In radii of the world.
static const double near_plane = 0.02; // As in shaders/hdr_points.vert.
static const double min_zoom = 1.0 / 1024;
static const double max_zoom = 4096;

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
    const double focal_length = home_distance * fmin(1, aspect);
    const double distance = home_distance * world.width / 2 / camera.zoom;
    Camera3d camera3d = {
        .right[3] = (float)((1 - 2 * camera.x) * camera.zoom * aspect / focal_length),
        .up[3] = (float)((2 * camera.y - 1) * camera.zoom / focal_length),
        .depth[3] = 1,
        .focal_length = (float)focal_length,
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

static double apply_row(const float row[4], const double position[3]) {
    return row[0] * position[0] + row[1] * position[1] + row[2] * position[2] + row[3];
}

bool camera3d_project(const Camera3d *camera3d, const double position[3], Point *pixel) {
    const double depth = apply_row(camera3d->depth, position);
    const double scale = camera3d->focal_length / depth * camera3d->height / 2;
    *pixel = (Point){camera3d->width / 2.0 + scale * apply_row(camera3d->right, position),
                     camera3d->height / 2.0 - scale * apply_row(camera3d->up, position)};
    return depth > near_plane && isfinite(pixel->x + pixel->y);
}

Camera camera3d_confine(Camera camera, World world) {
    camera.zoom = CLAMP(camera.zoom, min_zoom, max_zoom);
    camera.pitch = CLAMP(camera.pitch, -90 - world.tilt, 90 - world.tilt);
    return camera;
}
