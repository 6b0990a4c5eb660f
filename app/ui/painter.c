#include "ui/painter.h"

#include <math.h>

// clang-format off
#define RGB(hex) {((hex) >> 16) / 255.0, ((hex) >> 8 & 0xff) / 255.0, ((hex) & 0xff) / 255.0}
// clang-format on

const Theme dark_theme = {
    .background = RGB(0x090c17),
    .panel = RGB(0x111627),
    .raised = RGB(0x232b47),
    .line = RGB(0x2c3553),
    .text = RGB(0xeef1f8),
    .faint = RGB(0xa3adc8),
    .accent = RGB(0xffc761),
    .theory = RGB(0x6cc4ff),
    .warning = RGB(0xff9d8a),
};

const Theme light_theme = {
    .background = RGB(0xeceef4),
    .panel = RGB(0xffffff),
    .raised = RGB(0xe6eaf5),
    .line = RGB(0xd0d6e6),
    .text = RGB(0x121830),
    .faint = RGB(0x4d5775),
    .accent = RGB(0xa84f00),
    .theory = RGB(0x0a62b5),
    .warning = RGB(0xb3261e),
};

PangoLayout *painter_layout_new(void) {
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    // Projectors have no subpixels.
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);

    PangoLayout *layout = pango_layout_new(context);
    g_object_unref(context);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    // All digits get one width, so that a changing number does not jitter.
    pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum, calt 0"));
    pango_layout_set_attributes(layout, attributes);
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    return layout;
}

Extent painter_measure(const Painter *painter, TextStyle style, const char *text) {
    g_autoptr(PangoFontDescription) font = pango_font_description_new();
    pango_font_description_set_family_static(font, style.is_code ? "DejaVu Sans Mono,monospace"
                                                                 : "Inter,DejaVu Sans,sans-serif");
    pango_font_description_set_weight(font,
                                      style.bold ? PANGO_WEIGHT_SEMIBOLD : PANGO_WEIGHT_NORMAL);
    pango_font_description_set_absolute_size(font, round(style.size * painter->em) * PANGO_SCALE);
    pango_layout_set_font_description(painter->layout, font);
    pango_layout_set_width(painter->layout,
                           style.width > 0 ? (int)(style.width * PANGO_SCALE) : -1);
    pango_layout_set_height(painter->layout, style.height > 0 ? (int)(style.height * PANGO_SCALE)
                                                              : -MAX(style.lines, 1));
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    pango_layout_set_text(painter->layout, valid, -1);
    int width = 0;
    int height = 0;
    pango_layout_get_pixel_size(painter->layout, &width, &height);
    return (Extent){width, height};
}

Extent painter_text(const Painter *painter, double x, double y, TextStyle style, const char *text) {
    const Extent extent = painter_measure(painter, style, text);
    painter_colour(painter, style.colour, 1);
    cairo_move_to(painter->cairo, round(x - extent.width * style.align / 2), round(y));
    pango_cairo_show_layout(painter->cairo, painter->layout);
    cairo_new_path(painter->cairo);
    return extent;
}

Colour colour_of(KsColour colour) {
    return (Colour){(colour & 0xFF) / 255.0, (colour >> 8 & 0xFF) / 255.0,
                    (colour >> 16 & 0xFF) / 255.0};
}

void painter_colour(const Painter *painter, Colour colour, double opacity) {
    cairo_set_source_rgba(painter->cairo, colour.red, colour.green, colour.blue, opacity);
}

void painter_box(const Painter *painter, KsRect box, double radius, Colour colour, double opacity) {
    const double left = round(box.x) + radius;
    const double top = round(box.y) + radius;
    const double right = round(box.x + box.width) - radius;
    const double bottom = round(box.y + box.height) - radius;
    cairo_new_path(painter->cairo);
    cairo_arc(painter->cairo, right, top, radius, -G_PI_2, 0);
    cairo_arc(painter->cairo, right, bottom, radius, 0, G_PI_2);
    cairo_arc(painter->cairo, left, bottom, radius, G_PI_2, G_PI);
    cairo_arc(painter->cairo, left, top, radius, G_PI, 3 * G_PI_2);
    painter_colour(painter, colour, opacity);
    cairo_fill(painter->cairo);
}
