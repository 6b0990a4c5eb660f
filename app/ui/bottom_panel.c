#include "ui/bottom_panel.h"

#include "host/cells.h"
#include "ui/timing_panel.h"

static const double small = 0.88; // The size of text, in ems.

// Draws a colour and its name, ending at `right`. Returns where the next item to the left may end.
static double draw_swatch(const Painter *painter, double right, double y, KsColour colour,
                          const char *name) {
    const double em = painter->em;
    right -= painter_text(painter, right, y,
                          (TextStyle){painter->theme->faint, small, .align = ALIGN_RIGHT}, name)
                 .width +
             0.3 * em;
    painter_box(painter, (KsRect){right - 0.9 * em, y + 0.05 * em, 0.9 * em, 0.9 * em}, 0,
                painter->theme->line, 1);
    painter_box(painter, (KsRect){right - 0.83 * em, y + 0.12 * em, 0.76 * em, 0.76 * em}, 0,
                colour_of(colour), 1);
    return right - 1.6 * em;
}

// Draws the colour map with its lowest and highest value, ending at `right`. Returns its left edge.
static double draw_colour_bar(const Painter *painter, double right, double y, double width,
                              const Inspection *inspection) {
    static const KsColour stops[] = MAP_STOPS;
    const double em = painter->em;
    const TextStyle end = {painter->theme->text, small, .align = ALIGN_RIGHT};
    g_autofree char *high = g_strconcat(format_four_digits(inspection->high).text,
                                        inspection->is_log ? ", log" : "", NULL);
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
    return right -
           painter_text(painter, right, y, end, format_four_digits(inspection->low).text).width;
}

static void draw_inspection(const Painter *painter, KsRect box, const Inspection *inspection) {
    const Theme *theme = painter->theme;
    const double em = painter->em;
    double right = box.x + box.width;
    if (inspection->is_compared && box.width > 36 * em)
        right = draw_swatch(painter, right, box.y + 0.1 * em, NAN_COLOUR,
                            inspection->has_floats ? "differs, or NaN" : "differs");
    else if (inspection->has_floats && box.width > 36 * em)
        right = draw_swatch(painter,
                            draw_swatch(painter, right, box.y + 0.1 * em, INFINITY_COLOUR, "∞"),
                            box.y + 0.1 * em, NAN_COLOUR, "NaN");
    right = draw_colour_bar(painter, right, box.y + 0.1 * em, box.width / 7, inspection);
    painter_text(painter, box.x, box.y,
                 (TextStyle){theme->text, 1, true, .width = fmax(em, right - box.x - em)},
                 inspection->title);
    painter_text(painter, box.x, box.y + 1.45 * em,
                 (TextStyle){theme->accent, 1, .width = box.width}, inspection->probe);
    g_auto(GStrv) lines = g_strsplit(inspection->launch, "\n", 2);
    for (int i = 0; lines[i]; i++)
        painter_text(painter, box.x, box.y + (2.9 + 1.1 * i) * em,
                     (TextStyle){lines[1] ? theme->faint : theme->text, 0.88, .width = box.width,
                                 .lines = lines[1] ? 1 : 2},
                     lines[i]);
}

// Takes a panel `ems` high off the top of `remaining`, and draws the rule above it. Returns the
// area within the panel's margins.
static KsRect begin_panel(const Painter *painter, KsRect *remaining, double ems) {
    const double em = painter->em;
    const KsRect panel = {remaining->x, remaining->y, remaining->width, ems * em};
    painter_box(painter, (KsRect){panel.x, panel.y, panel.width, fmax(1, round(em / 16))}, 0,
                painter->theme->line, 1);
    remaining->y += panel.height;
    return (KsRect){panel.x + em, panel.y + 0.55 * em, panel.width - 1.6 * em,
                    panel.height - 1.1 * em};
}

void bottom_panels_draw(const Painter *painter, KsRect box, const View *view) {
    const Report *report = view->report;
    Painter scaled = *painter;
    scaled.em = box.height / view_bottom_panel_ems(view);
    painter_box(painter, box, 0, painter->theme->panel, 1);
    if (report->inspection.is_open)
        draw_inspection(&scaled, begin_panel(&scaled, &box, INSPECTION_EMS), &report->inspection);
    if (report->timings.is_open)
        timing_panel_draw(&scaled, begin_panel(&scaled, &box, TIMING_EMS), report);
}
