#include "ui/drawer.h"

#include "host/cells.h"

static const double small = 0.82; // The size of text, in ems.

// These go from right to left, and return their left edge.
static double draw_swatch(const Pen *pen, double right, double y, KsColour colour,
                          const char *name) {
    const double em = pen->em;
    right -= pen_text(pen, right, y, (Type){pen->theme->faint, small, .align = ALIGN_RIGHT}, name)
                 .width +
             0.3 * em;
    pen_box(pen, (KsRect){right - 0.9 * em, y + 0.05 * em, 0.9 * em, 0.9 * em}, 0, pen->theme->line,
            1);
    pen_box(pen, (KsRect){right - 0.83 * em, y + 0.12 * em, 0.76 * em, 0.76 * em}, 0,
            colour_of(colour), 1);
    return right - 1.6 * em;
}

static double draw_scale(const Pen *pen, double right, double y, double width,
                         const Inspection *shown) {
    static const KsColour stops[] = MAP_STOPS;
    const double em = pen->em;
    const Type end = {pen->theme->text, small, .align = ALIGN_RIGHT};
    g_autofree char *high =
        g_strconcat(format_four_digits(shown->high).text, shown->is_log ? ", log" : "", NULL);
    right -= pen_text(pen, right, y, end, high).width + 0.4 * em;
    cairo_pattern_t *map = cairo_pattern_create_linear(right - width, 0, right, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++) {
        const Colour stop = colour_of(stops[i]);
        cairo_pattern_add_color_stop_rgb(map, (double)i / 3, stop.red, stop.green, stop.blue);
    }
    cairo_set_source(pen->cairo, map);
    cairo_rectangle(pen->cairo, round(right - width), round(y + 0.1 * em), round(width),
                    round(0.8 * em));
    cairo_fill(pen->cairo);
    cairo_pattern_destroy(map);
    right -= width + 0.4 * em;
    return right - pen_text(pen, right, y, end, format_four_digits(shown->low).text).width;
}

static void draw_inspection(const Pen *pen, KsRect box, const Inspection *shown) {
    const Theme *theme = pen->theme;
    const double em = pen->em;
    double right = box.x + box.width;
    if (shown->is_compared && box.width > 36 * em)
        right = draw_swatch(pen, right, box.y + 0.1 * em, NAN_COLOUR,
                            shown->has_floats ? "differs, or NaN" : "differs");
    else if (shown->has_floats && box.width > 36 * em)
        right = draw_swatch(pen, draw_swatch(pen, right, box.y + 0.1 * em, INFINITY_COLOUR, "∞"),
                            box.y + 0.1 * em, NAN_COLOUR, "NaN");
    right = draw_scale(pen, right, box.y + 0.1 * em, box.width / 7, shown);
    pen_text(pen, box.x, box.y, (Type){theme->text, 1, true, .width = fmax(em, right - box.x - em)},
             shown->title);
    pen_text(pen, box.x, box.y + 1.45 * em, (Type){theme->accent, 1, .width = box.width},
             shown->probe);
    g_auto(GStrv) lines = g_strsplit(shown->launch, "\n", 2);
    for (int i = 0; lines[i]; i++)
        pen_text(pen, box.x, box.y + (2.9 + 1.1 * i) * em,
                 (Type){lines[1] ? theme->faint : theme->text, 0.88, .width = box.width,
                        .lines = lines[1] ? 1 : 2},
                 lines[i]);
}

// Returns what lies within its margins.
static KsRect open_drawer(const Pen *pen, KsRect *room, double ems) {
    const double em = pen->em;
    const KsRect drawer = {room->x, room->y, room->width, ems * em};
    pen_box(pen, (KsRect){drawer.x, drawer.y, drawer.width, fmax(1, round(em / 16))}, 0,
            pen->theme->line, 1);
    room->y += drawer.height;
    return (KsRect){drawer.x + em, drawer.y + 0.55 * em, drawer.width - 1.6 * em,
                    drawer.height - 1.1 * em};
}

void drawers_draw(const Pen *pen, KsRect box, const View *view) {
    const Report *report = view->report;
    Pen own = *pen;
    own.em = box.height / view_drawer_ems(view);
    pen_box(pen, box, 0, pen->theme->panel, 1);
    if (report->inspection.is_open)
        draw_inspection(&own, open_drawer(&own, &box, INSPECTION_EMS), &report->inspection);
    if (report->timings.is_open)
        timings_draw(&own, open_drawer(&own, &box, TIMING_EMS), report);
}
