#include "ui/plot.h"

#include "ui/axis_scale.h"

static const double small = 0.86; // The size of a plot's text, in ems.

static const Series *series_at(const Report *report, const Plot *plot, size_t i) {
    return &g_array_index(report->series, Series, plot->first + i);
}

static bool can_show(const Plot *plot, Point point) {
    return !(plot->x.is_log && point.x <= 0) && !(plot->y.is_log && point.y <= 0);
}

static void find_scales(const Report *report, const Plot *plot, Scale *x, Scale *y) {
    Point low = {INFINITY, INFINITY};
    Point high = {-INFINITY, -INFINITY};
    bool is_log2 = plot->x.is_log && plot->is_figure;
    bool has_bars = false;
    for (size_t i = 0; i < plot->count; i++) {
        const Series *series = series_at(report, plot, i);
        has_bars |= series->style == KS_BARS;
        for (size_t j = 0; j < series->count; j++) {
            const Point point = g_array_index(report->points, Point, series->first + j);
            if (!can_show(plot, point))
                continue;
            low = (Point){fmin(low.x, point.x), fmin(low.y, point.y)};
            high = (Point){fmax(high.x, point.x), fmax(high.y, point.y)};
            is_log2 &= series->style != KS_DOTS || point.x == exp2(ilogb(point.x));
        }
    }
    const int tick_factor = plot->is_figure ? 2 : 1;
    const double margin = plot->is_figure ? 0.03 : 0;
    *x = plot->names ? scale_categorical(plot->names)
         : is_log2   ? scale_log2(low.x, high.x, margin, 6 * tick_factor)
                     : scale_for(plot->x, low.x, high.x, margin, 5 * tick_factor);
    if (has_bars && !plot->y.is_log && low.y <= high.y)
        *y = scale_for(plot->y, 1.1 * fmin(low.y, 0), 1.1 * fmax(high.y, 0), 0, 4 * tick_factor);
    else
        *y = scale_for(plot->y, low.y, high.y, 0.1 / tick_factor, 4 * tick_factor);
}

static bool inherits_colour(KsStyle style) {
    return style == KS_FIT || style == KS_SPANS;
}

// Named lines and areas take the palette's colours in turn. Fits and error bars take the colour of
// the series before them.
Colour plot_colour(const Theme *theme, const Report *report, const Plot *plot, size_t index) {
    const Colour palette[] = {theme->accent, theme->theory, theme->text};
    while (index > 0 && inherits_colour(series_at(report, plot, index)->style))
        index--;
    const Series *series = series_at(report, plot, index);
    if (series->colour != 0)
        return colour_of(series->colour);
    if (series->style == KS_THEORY)
        return theme->theory;
    size_t ordinal = 0;
    for (size_t i = 0; i < index; i++)
        ordinal += !inherits_colour(series_at(report, plot, i)->style);
    // A theory curve that comes first has the palette's second colour already.
    ordinal += ordinal == 1 && series_at(report, plot, 0)->style == KS_THEORY;
    return palette[series->name && series->style != KS_DOTS ? ordinal % G_N_ELEMENTS(palette) : 0];
}

static void add_to_path(const Painter *painter, const Series *series, size_t i, Point at,
                        const Scale *x, const Scale *y) {
    cairo_t *cairo = painter->cairo;
    const double radius = painter->em * (series->count > 32 ? 0.12 : 0.19);
    if (series->style == KS_DOTS) {
        cairo_new_sub_path(cairo);
        cairo_arc(cairo, at.x, at.y, radius, 0, 2 * G_PI);
    } else if (series->style == KS_BARS) {
        const double width =
            fmin(4 * painter->em, series->width * (x->to - x->from) / (x->max - x->min));
        cairo_rectangle(cairo, at.x - width / 2, at.y, width, scale_position(y, 0) - at.y);
    } else if (series->style == KS_SPANS) {
        if (i % 2 == 1)
            cairo_line_to(cairo, at.x, at.y);
        cairo_move_to(cairo, at.x - 1.3 * radius, at.y);
        cairo_rel_line_to(cairo, 2.6 * radius, 0);
        cairo_move_to(cairo, at.x, at.y);
    } else {
        if (series->style == KS_AREA && i == 0)
            cairo_move_to(cairo, at.x, scale_position(y, 0));
        cairo_line_to(cairo, at.x, at.y);
        if (series->style == KS_AREA && i + 1 == series->count)
            cairo_line_to(cairo, at.x, scale_position(y, 0));
    }
}

static void draw_series(const Painter *painter, const Report *report, const Plot *plot,
                        size_t index, const Scale *x, const Scale *y) {
    const Series *series = series_at(report, plot, index);
    const KsStyle style = series->style;
    for (size_t i = 0; i < series->count; i++) {
        const Point point = g_array_index(report->points, Point, series->first + i);
        if (style == KS_SPANS || can_show(plot, point))
            add_to_path(painter, series, i,
                        (Point){scale_position(x, point.x), scale_position(y, point.y)}, x, y);
    }
    painter_colour(painter, plot_colour(painter->theme, report, plot, index),
                   style == KS_AREA   ? 0.4
                   : style == KS_BARS ? 0.75
                                      : 1);
    cairo_set_line_width(painter->cairo, (style == KS_SPANS ? 0.07 : 0.11) * painter->em);
    cairo_set_line_join(painter->cairo, CAIRO_LINE_JOIN_BEVEL);
    if (style == KS_DOTS || style == KS_AREA || style == KS_BARS)
        cairo_fill(painter->cairo);
    else
        cairo_stroke(painter->cairo);
}

// Draws the gridlines and their labels. Labels that would collide or stick out are left out.
static void draw_ticks(const Painter *painter, const Scale *x, const Scale *y) {
    const Theme *theme = painter->theme;
    const double thin = fmax(1, round(painter->em / 16));
    double value = 0;
    ShortString label;
    for (int i = 0; scale_tick(y, i, &value, &label); i++) {
        const double down = scale_position(y, value);
        painter_box(painter, (KsRect){x->from, down, x->to - x->from, thin}, 0, theme->line, 1);
        painter_text(painter, x->from - 0.4 * painter->em, down - 0.5 * painter->em,
                     (TextStyle){theme->faint, small, .align = ALIGN_RIGHT}, label.text);
    }
    const TextStyle style = {theme->faint, small, .align = ALIGN_CENTRE};
    double taken = -INFINITY;
    for (int i = 0; scale_tick(x, i, &value, &label); i++) {
        const double across = scale_position(x, value);
        const double half = painter_measure(painter, style, label.text).width / 2;
        painter_box(painter, (KsRect){across, y->to, thin, y->from - y->to}, 0, theme->line, 0.6);
        if (across - half > taken && across + half < x->to + 0.8 * painter->em) {
            painter_text(painter, across, y->from + 0.3 * painter->em, style, label.text);
            taken = across + half + 0.6 * painter->em;
        }
    }
}

// Draws the legend from the right of `box` leftwards, and returns its left edge.
static double draw_legend(const Painter *painter, KsRect box, const Report *report,
                          const Plot *plot) {
    const double em = painter->em;
    double left = box.x + box.width;
    for (size_t i = 0; i < plot->count; i++) {
        const Series *series = series_at(report, plot, i);
        if (!series->name)
            continue;
        const Colour colour = plot_colour(painter->theme, report, plot, i);
        const TextStyle style = {colour, small, .align = ALIGN_RIGHT};
        left -= painter_text(painter, left, box.y, style, series->name).width + 1.2 * em;
        painter_box(painter, (KsRect){left, box.y + 0.45 * em, 0.9 * em, 0.13 * em}, 0, colour, 1);
        left -= 0.5 * em;
    }
    return left;
}

void plot_draw(const Painter *painter, KsRect box, const Report *report, const Plot *plot) {
    const Theme *theme = painter->theme;
    const double em = painter->em;
    Scale x;
    Scale y;
    find_scales(report, plot, &x, &y);

    double labels = 2.3 * em;
    double value = 0;
    ShortString label;
    for (int i = 0; scale_tick(&y, i, &value, &label); i++)
        labels =
            fmax(labels, painter_measure(painter, (TextStyle){.size = small}, label.text).width);
    x.from = box.x + labels + 0.4 * em;
    x.to = box.x + box.width;
    y.from = box.y + box.height - (plot->is_figure ? 3 : 1.6) * em;
    y.to = box.y + 1.6 * em;
    draw_ticks(painter, &x, &y);
    for (size_t i = 0; i < plot->count; i++)
        draw_series(painter, report, plot, i, &x, &y);

    const double legend = !plot->is_figure || plot->keeps_legend
                              ? draw_legend(painter, box, report, plot)
                              : box.x + box.width;
    if (plot->is_figure) {
        painter_text(painter, box.x, box.y - 0.2 * em,
                     (TextStyle){theme->text, 0.95, .width = legend - box.x}, plot->y.label);
        painter_text(painter, (x.from + x.to) / 2, y.from + 1.6 * em,
                     (TextStyle){theme->text, 0.95, .align = ALIGN_CENTRE}, plot->x.label);
        return;
    }
    g_autofree char *title = g_strdup_printf("%s against %s", plot->y.label, plot->x.label);
    painter_text(painter, box.x, box.y, (TextStyle){theme->text, small, .width = legend - box.x},
                 title);
}
