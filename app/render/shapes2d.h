// The lines, dots and rectangles over a flat picture: first the kernels' layers, then the host's.
#ifndef RENDER_SHAPES2D_H
#define RENDER_SHAPES2D_H

#include "core/frame.h"
#include "render/gl.h"

typedef struct {
    GLuint program, vertex_array, buffer;
    size_t count;
} Shapes2d;

bool shapes2d_init(Shapes2d *marks, GError **error);
void shapes2d_clear(Shapes2d *marks);

// `address` is the canvas, as gl_interop_upload() gives it.
void shapes2d_take(Shapes2d *marks, const Frame *frame, uintptr_t address);

// `view` is the part of the world that fills the viewport.
void shapes2d_draw(const Shapes2d *marks, Size target, Viewport viewport, KsRect view);

#endif
