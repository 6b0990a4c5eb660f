// Text, boxes and colours, as the panel and the overlays draw them. Lengths are in pixels.
#ifndef UI_PAINTER_H
#define UI_PAINTER_H

#include <pango/pangocairo.h>

#include "render/gl.h"

typedef struct {
    Colour background, panel, raised, line;
    Colour text, faint, accent, theory, warning;
} Theme;

extern const Theme dark_theme, light_theme;

typedef struct {
    cairo_t *cairo; // May be NULL for painter_measure().
    PangoLayout *layout;
    const Theme *theme;
    double em; // The size of ordinary text.
} Painter;

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Align;

typedef struct {
    Colour colour;
    double size; // In ems.
    bool bold;
    Align align;  // Which part of the text lies at x.
    double width; // If not 0, the text wraps at this, and is cut short after `lines`.
    int lines;
    double height; // If not 0, it is cut short at this instead.
    bool is_code;  // All its letters have one width.
} Type;

typedef struct {
    double width, height;
} Extent;

PangoLayout *painter_layout_new(void);

// `y` is the top. The text is never read as markup.
Extent painter_text(const Painter *painter, double x, double y, Type type, const char *text);
Extent painter_measure(const Painter *painter, Type type, const char *text);

Colour colour_of(KsColour colour);
void painter_colour(const Painter *painter, Colour colour, double opacity);
void painter_box(const Painter *painter, KsRect box, double radius, Colour colour, double opacity);

#endif
