// An overlay texture holds something that was drawn with Cairo, to be laid over the picture.
// Keeping it in a texture means that Cairo has to draw it again only when it changes.
#ifndef RENDER_OVERLAY_TEXTURE_H
#define RENDER_OVERLAY_TEXTURE_H

#include <cairo.h>

#include "render/gl.h"

typedef struct {
    GLuint texture;
    KsRect place; // Its rectangle in the window, in whole pixels. Empty if it shows nothing.
} OverlayTexture;

// Returns a Cairo context on a transparent surface for that part of the window. The context uses
// the window's coordinates.
cairo_t *overlay_texture_begin(OverlayTexture *overlay, KsRect place);

// Uploads what was drawn, and destroys the context.
void overlay_texture_end(OverlayTexture *overlay, cairo_t *cairo);

// Draws into a framebuffer of size `target`. `program` is made from shaders/overlay.frag.
void overlay_texture_draw(const OverlayTexture *overlay, GLuint program, Size target);
void overlay_texture_clear(OverlayTexture *overlay);

#endif
