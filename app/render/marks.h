// The lines, dots and rectangles over a flat picture: first the kernels' layers, then the host's.
#ifndef RENDER_MARKS_H
#define RENDER_MARKS_H

#include "core/frame.h"
#include "render/gl.h"

typedef struct {
    GLuint program, vertex_array, buffer;
    size_t count;
} Marks;

bool marks_init(Marks *marks, GError **error);
void marks_clear(Marks *marks);

// `address` is the canvas, as bridge_cross() gives it.
void marks_take(Marks *marks, const Frame *frame, uintptr_t address);

// `view` is the part of the world that fills the viewport.
void marks_draw(const Marks *marks, Size target, Viewport viewport, KsRect view);

#endif
