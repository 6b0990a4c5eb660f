// Draws the lines, dots and rectangles (KsMark) over a 2D picture, with one instanced draw call.
// The shapes that kernels made come first, and then those that the sim's host code made.
#ifndef RENDER_SHAPES2D_H
#define RENDER_SHAPES2D_H

#include "core/frame.h"
#include "render/gl.h"

typedef struct {
    GLuint program, vertex_array, buffer;
    size_t count;
} Shapes2d;

// Builds the shader program. Call shapes2d_clear() whether or not this succeeds.
bool shapes2d_init(Shapes2d *shapes, GError **error);
void shapes2d_clear(Shapes2d *shapes);

// Copies the frame's shapes into the vertex buffer. `address` is as gl_interop_upload() gave it.
void shapes2d_upload(Shapes2d *shapes, const Frame *frame, uintptr_t address);

// Draws into a framebuffer of size `target`. `view` is the part of the world in the viewport.
void shapes2d_draw(const Shapes2d *shapes, Size target, Viewport viewport, KsRect view);

#endif
