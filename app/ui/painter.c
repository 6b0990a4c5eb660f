#include "ui/painter.h"
#include "host/cells.h"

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
    .faint = RGB(0xc2cadf),
    .accent = RGB(0xffc761),
    .theory = RGB(0x6cc4ff),
    .warning = RGB(0xff9d8a),
    .keyword = RGB(0xc9a7ff),
    .number = RGB(0x8fe0c0),
};

const Theme light_theme = {
    .background = RGB(0xeceef4),
    .panel = RGB(0xffffff),
    .raised = RGB(0xe6eaf5),
    .line = RGB(0xd0d6e6),
    .text = RGB(0x121830),
    .faint = RGB(0x3a4360),
    .accent = RGB(0xa84f00),
    .theory = RGB(0x0a62b5),
    .warning = RGB(0xb3261e),
    .keyword = RGB(0x6b32c9),
    .number = RGB(0x0a7355),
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

// Pango's time goes into choosing fonts and shaping text, which ASCII in one font does not need.
void painter_code(const Painter *painter, double x, double y, TextStyle style, const char *text) {
    const double size = style.size * painter->em;
    const double left = x - (double)g_utf8_strlen(text, -1) * CODE_ADVANCE * size * style.align / 2;
    if (!g_str_is_ascii(text)) {
        painter_text(painter, left, y - 0.58 * size,
                     (TextStyle){style.colour, style.size, .is_code = true}, text);
        return;
    }
    cairo_t *cairo = painter->cairo;
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);
    cairo_select_font_face(cairo, "DejaVu Sans Mono", CAIRO_FONT_SLANT_NORMAL,
                           style.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, size);
    painter_colour(painter, style.colour, 1);
    cairo_move_to(cairo, left, round(y + 0.35 * size));
    cairo_show_text(cairo, text);
    cairo_new_path(cairo);
}

Colour colour_mix(Colour from, Colour to, double share) {
    return (Colour){from.red + share * (to.red - from.red),
                    from.green + share * (to.green - from.green),
                    from.blue + share * (to.blue - from.blue)};
}

Colour colour_on_map(double position) {
    static const KsColour stops[] = MAP_STOPS;
    const size_t last = G_N_ELEMENTS(stops) - 1;
    const double scaled = (position > 0 ? fmin(position, 1) : 0) * (double)last;
    const size_t below = MIN((size_t)scaled, last - 1);
    return colour_mix(colour_of(stops[below]), colour_of(stops[below + 1]), scaled - (double)below);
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
    if (radius == 0) {
        cairo_rectangle(painter->cairo, left, top, right - left, bottom - top);
    } else {
        cairo_arc(painter->cairo, right, top, radius, -G_PI_2, 0);
        cairo_arc(painter->cairo, right, bottom, radius, 0, G_PI_2);
        cairo_arc(painter->cairo, left, bottom, radius, G_PI_2, G_PI);
        cairo_arc(painter->cairo, left, top, radius, G_PI, 3 * G_PI_2);
    }
    painter_colour(painter, colour, opacity);
    cairo_fill(painter->cairo);
}

void painter_frame(const Painter *painter, KsRect box, double thickness, Colour colour) {
    const double width = fmax(1, round(thickness));
    cairo_rectangle(painter->cairo, round(box.x) + width / 2, round(box.y) + width / 2,
                    round(box.x + box.width) - round(box.x) - width,
                    round(box.y + box.height) - round(box.y) - width);
    cairo_set_line_width(painter->cairo, width);
    painter_colour(painter, colour, 1);
    cairo_stroke(painter->cairo);
}
