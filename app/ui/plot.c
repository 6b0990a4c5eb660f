#include "ui/plot.h"

static const double small = 0.8; // The size of a plot's text, in ems.

typedef struct {
    double min, max;
    double tick;     // The distance between ticks: 1, 2 or 5 times a power of ten.
    double from, to; // Where min and max are on screen.
} Scale;

static Scale scale_for(KsAxis axis, double low, double high, double margin, int most_ticks) {
    if (axis.min != axis.max) {
        low = axis.min;
        high = axis.max;
    } else if (low > high) { // No data.
        low = 0;
        high = 1;
    } else if (high - low <= 1e-9 * fabs(high)) {
        high += 1;
        low -= margin > 0;
    } else {
        const double room = margin * (high - low);
        low -= room;
        high += room;
    }
    const double least = (high - low) / most_ticks;
    const double power = pow(10, floor(log10(least)));
    const double multiple = least > 5 * power ? 10 : least > 2 * power ? 5 : least > power ? 2 : 1;
    return (Scale){low, high, multiple * power};
}

static double place(const Scale *scale, double value) {
    return scale->from +
           (value - scale->min) / (scale->max - scale->min) * (scale->to - scale->from);
}

// "15e-7", or "0.9998" where that is shorter.
static Word in_powers(double value, double tick) {
    int power = (int)floor(log10(tick) + 1e-6);
    double digits = round(value / pow(10, power));
    if (fabs(digits) < 100 && fmod(digits, 10) == 0) {
        digits /= 10;
        power++;
    }
    Word word;
    if (fabs(digits) < 1000 || power > 0 || power < -9)
        g_snprintf(word.text, sizeof word.text, "%.0fe%d", digits, power);
    else
        g_snprintf(word.text, sizeof word.text, "%.*f", -power, value);
    return word;
}

// Tick number i, counted from the lowest. False past the highest.
static bool tick_at(const Scale *scale, int i, double *value, Word *label) {
    const double slack = 1e-6;
    *value = (ceil(scale->min / scale->tick - slack) + i) * scale->tick + 0.0;
    const int decimals = (int)fmax(0, -floor(log10(scale->tick) + slack));
    if (*value == 0 && (decimals > 3 || scale->tick > 1))
        *label = (Word){"0"};
    else if (decimals > 3 || scale->tick >= 1e6)
        *label = in_powers(*value, scale->tick);
    else if (decimals == 0)
        *label = format_rounded(*value);
    else
        g_snprintf(label->text, sizeof label->text, "%.*f", decimals, *value);
    return *value <= scale->max + slack * scale->tick;
}

static const Series *series_at(const Report *report, const Plot *plot, size_t i) {
    return &g_array_index(report->series, Series, plot->first + i);
}

static void find_scales(const Report *report, const Plot *plot, Scale *x, Scale *y) {
    Point low = {INFINITY, INFINITY};
    Point high = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < plot->count; i++) {
        const Series *series = series_at(report, plot, i);
        for (size_t j = 0; j < series->count; j++) {
            const Point point = g_array_index(report->points, Point, series->first + j);
            low = (Point){fmin(low.x, point.x), fmin(low.y, point.y)};
            high = (Point){fmax(high.x, point.x), fmax(high.y, point.y)};
        }
    }
    *x = scale_for(plot->x, low.x, high.x, 0, 5);
    *y = scale_for(plot->y, low.y, high.y, 0.1, 4);
}

// Named lines and areas take a colour each, in turn.
static Colour colour_of(const Theme *theme, const Report *report, const Plot *plot, size_t place) {
    const Colour in_turn[] = {theme->accent, theme->theory, theme->text};
    place -= place > 0 && series_at(report, plot, place)->style == KS_FIT;
    const Series *series = series_at(report, plot, place);
    if (series->style == KS_THEORY)
        return theme->theory;
    size_t turn = 0;
    for (size_t i = 0; i < place; i++)
        turn += series_at(report, plot, i)->style != KS_FIT;
    return in_turn[series->name && series->style != KS_DOTS ? turn % G_N_ELEMENTS(in_turn) : 0];
}

static void draw_series(const Pen *pen, const Report *report, const Series *series, Colour colour,
                        const Scale *x, const Scale *y) {
    cairo_t *cairo = pen->cairo;
    const bool is_area = series->style == KS_AREA;
    const double radius = pen->em * (series->count > 32 ? 0.12 : 0.19);
    for (size_t i = 0; i < series->count; i++) {
        const Point point = g_array_index(report->points, Point, series->first + i);
        const double across = place(x, CLAMP(point.x, x->min, x->max));
        const double down = place(y, CLAMP(point.y, y->min, y->max));
        if (series->style == KS_DOTS) {
            cairo_new_sub_path(cairo);
            cairo_arc(cairo, across, down, radius, 0, 2 * G_PI);
            continue;
        }
        if (is_area && i == 0)
            cairo_move_to(cairo, across, y->from);
        cairo_line_to(cairo, across, down);
        if (is_area && i + 1 == series->count)
            cairo_line_to(cairo, across, y->from);
    }
    pen_colour(pen, colour, is_area ? 0.4 : 1);
    cairo_set_line_width(cairo, 0.11 * pen->em);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_BEVEL);
    if (series->style == KS_DOTS || is_area)
        cairo_fill(cairo);
    else
        cairo_stroke(cairo);
}

// The gridlines and their labels. Labels that would collide or stick out are left out.
static void draw_ticks(const Pen *pen, const Scale *x, const Scale *y) {
    const Theme *theme = pen->theme;
    const double thin = fmax(1, round(pen->em / 16));
    double value = 0;
    Word label;
    for (int i = 0; tick_at(y, i, &value, &label); i++) {
        const double down = place(y, value);
        pen_box(pen, (KsRect){x->from, down, x->to - x->from, thin}, 0, theme->line, 1);
        pen_text(pen, x->from - 0.4 * pen->em, down - 0.5 * pen->em,
                 (Type){theme->faint, small, .align = ALIGN_RIGHT}, label.text);
    }
    const Type type = {theme->faint, small, .align = ALIGN_CENTRE};
    double taken = -INFINITY;
    for (int i = 0; tick_at(x, i, &value, &label); i++) {
        const double across = place(x, value);
        const double half = pen_measure(pen, type, label.text).width / 2;
        pen_box(pen, (KsRect){across, y->to, thin, y->from - y->to}, 0, theme->line, 0.6);
        if (across - half > taken && across + half < x->to + 0.8 * pen->em) {
            pen_text(pen, across, y->from + 0.3 * pen->em, type, label.text);
            taken = across + half + 0.6 * pen->em;
        }
    }
}

void plot_draw(const Pen *pen, KsRect box, const Report *report, const Plot *plot) {
    const Theme *theme = pen->theme;
    const double em = pen->em;
    Scale x;
    Scale y;
    find_scales(report, plot, &x, &y);

    double labels = 2.3 * em;
    double value = 0;
    Word label;
    for (int i = 0; tick_at(&y, i, &value, &label); i++)
        labels = fmax(labels, pen_measure(pen, (Type){.size = small}, label.text).width);
    x.from = box.x + labels + 0.4 * em;
    x.to = box.x + box.width;
    y.from = box.y + box.height - 1.6 * em;
    y.to = box.y + 1.6 * em;
    draw_ticks(pen, &x, &y);

    double legend = x.to;
    for (size_t i = 0; i < plot->count; i++) {
        const Series *series = series_at(report, plot, i);
        const Colour colour = colour_of(theme, report, plot, i);
        draw_series(pen, report, series, colour, &x, &y);
        if (series->name) {
            const Type type = {colour, small, .align = ALIGN_RIGHT};
            legend -= pen_text(pen, legend, box.y, type, series->name).width + 1.2 * em;
            pen_box(pen, (KsRect){legend, box.y + 0.45 * em, 0.9 * em, 0.13 * em}, 0, colour, 1);
            legend -= 0.5 * em;
        }
    }
    g_autofree char *title = g_strdup_printf("%s against %s", plot->y.label, plot->x.label);
    pen_text(pen, box.x, box.y, (Type){theme->text, small, .width = legend - box.x}, title);
}
