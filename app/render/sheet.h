// Something drawn with Cairo and laid over the picture. It is drawn again only when it changes.
#ifndef RENDER_SHEET_H
#define RENDER_SHEET_H

#include <cairo.h>

#include "render/gl.h"

typedef struct {
    GLuint texture;
    KsRect place; // In whole pixels. Empty if there is nothing on it.
} Sheet;

// A clear surface for that part of the window, in the window's coordinates.
cairo_t *sheet_begin(Sheet *sheet, KsRect place);

// Takes the context, and uploads what was drawn.
void sheet_end(Sheet *sheet, cairo_t *cairo);

// `program` is made from shaders/sheet.frag.
void sheet_draw(const Sheet *sheet, GLuint program, Size target);
void sheet_clear(Sheet *sheet);

#endif
