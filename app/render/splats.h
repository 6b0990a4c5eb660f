// Draws very many points with compute shaders, which add each point's light to its pixels.
//
// A rasteriser is slow at millions of points of a pixel or two, and a GPU that is made for
// computing has very few rasterisers. Compute shaders run on all of its cores. They need
// OpenGL 4.3.
#ifndef RENDER_SPLATS_H
#define RENDER_SPLATS_H

#include "render/camera3d.h"
#include "render/gl.h"

// All zeros is a valid state. The shaders are built when they are first needed.
typedef struct {
    bool is_tried;
    GLuint add, convert; // Shader programs, or 0.
    GLuint sums;         // Three fixed-point numbers for each pixel, which are 0 between pictures.
    size_t sums_size;
} Splats;

void splats_clear(Splats *splats);

// Replaces the contents of `texture`, which has four floats a pixel and the camera's size, with the
// light of a layer in the buffer `vertices`. Returns false, and does nothing, if the layer is
// better left to the rasteriser, or this OpenGL cannot do it.
bool splats_draw(Splats *splats, GLuint texture, GLuint vertices, VertexLayer layer,
                 const Camera3d *camera3d);

// Sets the uniforms of the camera that hdr_points.vert and splat.comp have, and uses the program.
void use_with_camera(GLuint program, const Camera3d *camera3d);

#endif
