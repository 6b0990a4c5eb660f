// Something drawn with Cairo and laid over the picture. It is drawn again only when it changes.
#ifndef RENDER_OVERLAY_TEXTURE_H
#define RENDER_OVERLAY_TEXTURE_H

#include <cairo.h>

#include "render/gl.h"

typedef struct {
    GLuint texture;
    KsRect place; // In whole pixels. Empty if there is nothing on it.
} OverlayTexture;

// A clear surface for that part of the window, in the window's coordinates.
cairo_t *overlay_texture_begin(OverlayTexture *overlay, KsRect place);

// Takes the context, and uploads what was drawn.
void overlay_texture_end(OverlayTexture *overlay, cairo_t *cairo);

// `program` is made from shaders/sheet.frag.
void overlay_texture_draw(const OverlayTexture *overlay, GLuint program, Size target);
void overlay_texture_clear(OverlayTexture *overlay);

#endif
