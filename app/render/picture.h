// The picture is the sim's latest frame as OpenGL holds it: image layers, 2D shapes, and 3D points
// and lines. These remember their place in the world, so a moved view can be drawn at once, before
// the engine has a frame to match.
#ifndef RENDER_PICTURE_H
#define RENDER_PICTURE_H

#include "render/gl_interop.h"
#include "render/hdr_points.h"
#include "render/shapes2d.h"

typedef struct {
    GlInterop interop;
    HdrPoints hdr_points;
    Shapes2d shapes;
    GLuint program;   // Draws an image layer.
    GArray *textures; // Of GLuint: the texture of each image layer.
    World world;
    GArray *layers, *labels; // Of Layer, and of Label.
    BufferAxes axes;
    GArray *cell_values; // Of CellValue.
    uint64_t uploads;    // How many pictures it has had.
} Picture;

// Builds the shader programs. Call picture_clear() whether or not this succeeds.
bool picture_init(Picture *picture, bool may_share, GError **error);
void picture_clear(Picture *picture);

// Replaces the picture with the frame's. Returns false if the frame has to be sent to the engine
// again: see gl_interop_upload().
bool picture_upload(Picture *picture, Frame *frame);

// Draws into the top left corner of the bound framebuffer, whose size is `target`.
void picture_draw(Picture *picture, Size target, Viewport viewport, Colour background);

#endif
