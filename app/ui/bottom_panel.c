#include "ui/bottom_panel.h"

#include "host/cells.h"
#include "ui/timing_panel.h"

static const double small = 0.82; // The size of text, in ems.

// These go from right to left, and return their left edge.
static double draw_swatch(const Painter *painter, double right, double y, KsColour colour,
                          const char *name) {
    const double em = painter->em;
    right -= painter_text(painter, right, y,
                          (Type){painter->theme->faint, small, .align = ALIGN_RIGHT}, name)
                 .width +
             0.3 * em;
    painter_box(painter, (KsRect){right - 0.9 * em, y + 0.05 * em, 0.9 * em, 0.9 * em}, 0,
                painter->theme->line, 1);
    painter_box(painter, (KsRect){right - 0.83 * em, y + 0.12 * em, 0.76 * em, 0.76 * em}, 0,
                colour_of(colour), 1);
    return right - 1.6 * em;
}

static double draw_scale(const Painter *painter, double right, double y, double width,
                         const Inspection *shown) {
    static const KsColour stops[] = MAP_STOPS;
    const double em = painter->em;
    const Type end = {painter->theme->text, small, .align = ALIGN_RIGHT};
    g_autofree char *high =
        g_strconcat(format_four_digits(shown->high).text, shown->is_log ? ", log" : "", NULL);
    right -= painter_text(painter, right, y, end, high).width + 0.4 * em;
    cairo_pattern_t *map = cairo_pattern_create_linear(right - width, 0, right, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++) {
        const Colour stop = colour_of(stops[i]);
        cairo_pattern_add_color_stop_rgb(map, (double)i / 3, stop.red, stop.green, stop.blue);
    }
    cairo_set_source(painter->cairo, map);
    cairo_rectangle(painter->cairo, round(right - width), round(y + 0.1 * em), round(width),
                    round(0.8 * em));
    cairo_fill(painter->cairo);
    cairo_pattern_destroy(map);
    right -= width + 0.4 * em;
    return right - painter_text(painter, right, y, end, format_four_digits(shown->low).text).width;
}

static void draw_inspection(const Painter *painter, KsRect box, const Inspection *shown) {
    const Theme *theme = painter->theme;
    const double em = painter->em;
    double right = box.x + box.width;
    if (shown->is_compared && box.width > 36 * em)
        right = draw_swatch(painter, right, box.y + 0.1 * em, NAN_COLOUR,
                            shown->has_floats ? "differs, or NaN" : "differs");
    else if (shown->has_floats && box.width > 36 * em)
        right = draw_swatch(painter,
                            draw_swatch(painter, right, box.y + 0.1 * em, INFINITY_COLOUR, "∞"),
                            box.y + 0.1 * em, NAN_COLOUR, "NaN");
    right = draw_scale(painter, right, box.y + 0.1 * em, box.width / 7, shown);
    painter_text(painter, box.x, box.y,
                 (Type){theme->text, 1, true, .width = fmax(em, right - box.x - em)}, shown->title);
    painter_text(painter, box.x, box.y + 1.45 * em, (Type){theme->accent, 1, .width = box.width},
                 shown->probe);
    g_auto(GStrv) lines = g_strsplit(shown->launch, "\n", 2);
    for (int i = 0; lines[i]; i++)
        painter_text(painter, box.x, box.y + (2.9 + 1.1 * i) * em,
                     (Type){lines[1] ? theme->faint : theme->text, 0.88, .width = box.width,
                            .lines = lines[1] ? 1 : 2},
                     lines[i]);
}

// Returns what lies within its margins.
static KsRect open_bottom_panel(const Painter *painter, KsRect *room, double ems) {
    const double em = painter->em;
    const KsRect bottom_panel = {room->x, room->y, room->width, ems * em};
    painter_box(
        painter,
        (KsRect){bottom_panel.x, bottom_panel.y, bottom_panel.width, fmax(1, round(em / 16))}, 0,
        painter->theme->line, 1);
    room->y += bottom_panel.height;
    return (KsRect){bottom_panel.x + em, bottom_panel.y + 0.55 * em, bottom_panel.width - 1.6 * em,
                    bottom_panel.height - 1.1 * em};
}

void bottom_panels_draw(const Painter *painter, KsRect box, const View *view) {
    const Report *report = view->report;
    Painter own = *painter;
    own.em = box.height / view_bottom_panel_ems(view);
    painter_box(painter, box, 0, painter->theme->panel, 1);
    if (report->inspection.is_open)
        draw_inspection(&own, open_bottom_panel(&own, &box, INSPECTION_EMS), &report->inspection);
    if (report->timings.is_open)
        timings_draw(&own, open_bottom_panel(&own, &box, TIMING_EMS), report);
}
