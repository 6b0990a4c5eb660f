// The perspective camera of a 3D view. It orbits the origin, and looks at it from a distance.
#ifndef RENDER_CAMERA3D_H
#define RENDER_CAMERA3D_H

#include "core/frame.h"

// `right`, `up` and `depth` are the rows of the view matrix. They take (x, y, z, 1) to eye space,
// in units of the eye's distance from the origin.
typedef struct {
    float right[4], up[4], depth[4];
    float focal_length; // Takes right / depth and up / depth to half heights of the picture.
    float zoom;
    int width, height; // Of the viewport, in pixels.
} Camera3d;

// Returns the projection for the viewport's camera and size.
Camera3d camera3d_of(Viewport viewport, World world);

// Projects a position in the world to a pixel, counted from the top left corner. Returns false if
// the position is behind the near plane, or the result is not finite.
bool camera3d_project(const Camera3d *camera3d, const double position[3], Point *pixel);

// Returns the camera with its zoom clamped to the allowed range, and its pitch to the poles.
Camera camera3d_confine(Camera camera, World world);

#endif
