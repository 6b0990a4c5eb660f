// The painter draws text and boxes with Cairo and Pango, for the panels, overlays and figures.
// Lengths are in pixels unless they are said to be in ems.
#ifndef UI_PAINTER_H
#define UI_PAINTER_H

#include <pango/pangocairo.h>

#include "render/gl.h"

typedef struct {
    Colour background, panel, raised, line;
    Colour text, faint, accent, theory, warning;
    Colour keyword, number; // In source code.
} Theme;

extern const Theme dark_theme, light_theme;

typedef struct {
    cairo_t *cairo; // May be NULL for painter_measure().
    PangoLayout *layout;
    const Theme *theme;
    double em; // The size of ordinary text, in pixels.
} Painter;

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Align;

typedef struct {
    Colour colour;
    double size; // In ems.
    bool bold;
    Align align;   // Which part of the text lies at x.
    double width;  // If not 0, the text wraps at this width, and is cut short after `lines`.
    int lines;     // 0 counts as 1.
    double height; // If not 0, the text is cut short at this height, and not after `lines`.
    bool is_code;  // The font is monospaced.
} TextStyle;

typedef struct {
    double width, height;
} Extent;

// Returns a layout for a Painter. The caller frees it with g_object_unref().
PangoLayout *painter_layout_new(void);

// Draws text with its top at `y`, and returns its size. The text is never read as markup.
Extent painter_text(const Painter *painter, double x, double y, TextStyle style, const char *text);

// Returns the size that painter_text() would, and draws nothing.
Extent painter_measure(const Painter *painter, TextStyle style, const char *text);

// The width of a character of the monospaced font, as a share of its size.
#define CODE_ADVANCE 0.602

// Draws one line in the monospaced font, centred on `y`, many times faster than painter_text().
void painter_code(const Painter *painter, double x, double y, TextStyle style, const char *text);

// Returns a colour between two others, `share` of the way to the second.
Colour colour_mix(Colour from, Colour to, double share);

// Returns the colour of a heat map at a position from 0 to 1.
Colour colour_on_map(double position);

// Converts a packed KsColour, and drops its alpha.
Colour colour_of(KsColour colour);

// Sets the colour for Cairo's next fill or stroke.
void painter_colour(const Painter *painter, Colour colour, double opacity);

// Fills a rectangle, snapped to whole pixels, with corners of that radius.
void painter_box(const Painter *painter, KsRect box, double radius, Colour colour, double opacity);

// Draws a line just inside a rectangle's edges.
void painter_frame(const Painter *painter, KsRect box, double thickness, Colour colour);

// Returns the rectangle with each edge moved inwards.
static inline KsRect rect_inset(KsRect box, double across, double down) {
    return (KsRect){box.x + across, box.y + down, box.width - 2 * across, box.height - 2 * down};
}

#endif
