// The camera of a space: it looks at the origin from a distance, and goes round it.
#ifndef RENDER_CAMERA3D_H
#define RENDER_CAMERA3D_H

#include "core/frame.h"

// Rows that take (x, y, z, 1) to the eye's frame, in units of the eye's distance from the origin.
typedef struct {
    float right[4], up[4], depth[4];
    float focus; // Half heights of the picture to a unit of right / depth or up / depth.
    float zoom;
    int width, height;
} Camera3d;

Camera3d camera3d_of(Viewport viewport, World world);

// In pixels from the top left corner. False if the place is behind the eye.
bool camera3d_project(const Camera3d *camera3d, const double place[3], Point *pixel);

// The nearest camera that neither passes a pole nor zooms out of all sense.
Camera camera3d_confine(Camera camera, World world);

#endif
