#include "ui/buffer_axes.h"

#include <math.h>
#include <string.h>

// In ems.
static const double label_size = 0.88;
static const double tick_length = 0.3;
static const double min_bordered_cell = 0.8;

typedef struct {
    const Painter *painter;
    const BufferAxes *axes;
    Viewport viewport;
    KsRect whole;     // The whole buffer, in pixels.
    KsRect shown;     // The part of that which is inside the margins.
    double pitch;     // Of the cells.
    double low, high; // For bars: the values at the bottom and the top.
} Plotter;

static Plotter plotter_for(const Painter *painter, const View *view, const Picture *picture) {
    const Viewport viewport = view_viewport(view);
    const KsRect visible = viewport_rect(viewport, picture->world);
    const KsRect inner = viewport_inner(viewport, picture->world);
    const double pitch = viewport.width / visible.width;
    const KsRect whole = {-visible.x * pitch, -visible.y * pitch, picture->world.width * pitch,
                          picture->world.height * pitch};
    const double left = round(fmax(whole.x, inner.x));
    const double top = round(fmax(whole.y, inner.y));
    const BufferAxes *axes = &picture->axes;
    Plotter plotter = {painter,
                       axes,
                       viewport,
                       whole,
                       {left, top, round(fmin(whole.x + whole.width, inner.x + inner.width)) - left,
                        round(fmin(whole.y + whole.height, inner.y + inner.height)) - top},
                       pitch,
                       axes->cells.is_log ? axes->low / 2 : fmin(axes->low, 0),
                       axes->cells.is_log ? axes->high : fmax(axes->high, 0)};
    plotter.high = plotter.high > plotter.low ? plotter.high : plotter.low + 1;
    return plotter;
}

// Returns where a value lies between two others, from 0 to 1.
static double position_of(double value, double low, double high, bool is_log) {
    const double position =
        is_log ? log(fabs(value) / low) / log(high / low) : (value - low) / (high - low);
    return position > 0 ? fmin(position, 1) : 0;
}

// The reverse of that. A value between the ends is rounded, for a label.
static double value_at(double position, double low, double high, bool is_log) {
    const double value = is_log ? low * pow(high / low, position) : low + position * (high - low);
    if (is_log || position == 0 || position == 1 || !(high > low))
        return value;
    const double unit = pow(10, floor(log10(high - low)) - 2); // Less than a pixel.
    return round(value / unit) * unit + 0.0;
}

// The top of the plot is kept for the numbers over the bars.
static double bar_y(const Plotter *plotter, double value) {
    const double headroom = 1.2 * plotter->painter->em;
    return plotter->shown.y + headroom +
           (plotter->shown.height - headroom) *
               (1 - position_of(value, plotter->low, plotter->high, plotter->axes->cells.is_log));
}

// One size suits all the numbers. If the full ones would be too small, they lose some digits.
static void draw_numbers(const Plotter *plotter, const GArray *values) {
    const Painter *painter = plotter->painter;
    const BufferAxes *axes = plotter->axes;
    const double min_size = 0.62;
    const size_t room = (size_t)(0.92 * plotter->pitch / (CODE_ADVANCE * min_size * painter->em));
    size_t longest = 1;
    for (unsigned i = 0; i < values->len; i++)
        longest = MAX(longest, MIN(strlen(g_array_index(values, CellValue, i).text), room));
    const double size =
        fmin(floor(0.86 * plotter->pitch / (CODE_ADVANCE * (double)MAX(longest, 2))) / painter->em,
             axes->has_bars ? 0.9 : 1.5);
    for (unsigned i = 0; room >= 2 && i < values->len; i++) {
        const CellValue *cell = &g_array_index(values, CellValue, i);
        const ShortString text = format_to_fit(cell->text, cell->value, room);
        const bool is_light = !isfinite(cell->value) ||
                              (!cell->is_dimmed && position_of(cell->value, axes->low, axes->high,
                                                               axes->cells.is_log) > 0.6);
        const double y = axes->has_bars ? fmin(bar_y(plotter, cell->value), bar_y(plotter, 0)) -
                                              0.6 * painter->em
                                        : plotter->whole.y + (cell->row + 0.5) * plotter->pitch;
        painter_code(painter, plotter->whole.x + (cell->column + 0.5) * plotter->pitch, y,
                     (TextStyle){axes->has_bars ? painter->theme->text
                                 : is_light     ? light_theme.text
                                                : dark_theme.text,
                                 fmax(size, min_size), .align = ALIGN_CENTRE},
                     text.text);
    }
}

static void draw_bars(const Plotter *plotter, const GArray *values) {
    const Painter *painter = plotter->painter;
    const double gap = plotter->pitch > 5 ? 0.08 * plotter->pitch : 0;
    const double base = bar_y(plotter, 0);
    for (unsigned i = 0; i < values->len; i++) {
        const CellValue *cell = &g_array_index(values, CellValue, i);
        const double end = bar_y(plotter, isnan(cell->value) ? plotter->high : cell->value);
        const Colour colour = isnan(cell->value)   ? colour_of(NAN_COLOUR)
                              : isinf(cell->value) ? painter->theme->text
                              : cell->is_dimmed    ? painter->theme->line
                                                   : painter->theme->accent;
        painter_box(painter,
                    (KsRect){plotter->whole.x + cell->column * plotter->pitch + gap,
                             fmin(end, base - 1), plotter->pitch - 2 * gap,
                             fmax(fabs(end - base), 1)},
                    0, colour, 1);
    }
    painter_box(painter, (KsRect){plotter->shown.x, base - 1, plotter->shown.width, 1}, 0,
                painter->theme->faint, 1);
}

static void draw_borders(const Plotter *plotter) {
    const Painter *painter = plotter->painter;
    const KsRect shown = plotter->shown;
    const double width = fmax(1, round(fmin(plotter->pitch / 24, painter->em / 8)));
    const int first_column = (int)ceil((shown.x - plotter->whole.x) / plotter->pitch);
    const int first_row = (int)ceil((shown.y - plotter->whole.y) / plotter->pitch);
    for (int i = 0; i <= shown.width / plotter->pitch; i++)
        painter_box(painter,
                    (KsRect){plotter->whole.x + (first_column + i) * plotter->pitch - width / 2,
                             shown.y, width, shown.height},
                    0, painter->theme->background, 0.7);
    for (int i = 0; i <= shown.height / plotter->pitch; i++)
        painter_box(painter,
                    (KsRect){shown.x,
                             plotter->whole.y + (first_row + i) * plotter->pitch - width / 2,
                             shown.width, width},
                    0, painter->theme->background, 0.7);
}

void buffer_cells_draw(OverlayTexture *overlay, Painter painter, const View *view,
                       const Picture *picture) {
    overlay->place = (KsRect){0};
    const Plotter plotter = plotter_for(&painter, view, picture);
    if (!picture->axes.is_shown || plotter.shown.width < 1 || plotter.shown.height < 1 ||
        (!picture->axes.has_bars && plotter.pitch < min_bordered_cell * painter.em))
        return;
    painter.cairo = overlay_texture_begin(overlay, plotter.shown);
    if (picture->axes.has_bars)
        draw_bars(&plotter, picture->cell_values);
    else
        draw_borders(&plotter);
    draw_numbers(&plotter, picture->cell_values);
    overlay_texture_end(overlay, painter.cairo);
}

// Indices are labelled at powers of two, as warps and tiles come in those. Where planes lie side by
// side, each has its own.
static void draw_indices(const Plotter *plotter, bool is_across) {
    const Painter *painter = plotter->painter;
    const double em = painter->em;
    const Cells *cells = &plotter->axes->cells;
    const KsRect shown = plotter->shown;
    const uint64_t length = is_across ? cells->plane_columns : cells->plane_rows;
    const double room =
        is_across ? 0.6 * em * (double)strlen(format_count(length - 1).text) + 0.5 * em : 1.4 * em;
    uint64_t step = 1;
    while ((double)step * plotter->pitch < (step == 1 ? room : 1.6 * room))
        step *= 2;
    const double start = is_across ? plotter->whole.x : plotter->whole.y;
    const double from = is_across ? shown.x : shown.y;
    const double to = from + (is_across ? shown.width : shown.height);
    for (uint64_t cell = (uint64_t)fmax(ceil((from - start) / plotter->pitch - 0.5), 0);
         start + ((double)cell + 0.5) * plotter->pitch < to;) {
        const uint64_t index = cell % length;
        const double at = start + ((double)cell + 0.5) * plotter->pitch;
        cell += MIN(step - index % step, length - index);
        const bool is_crowded = index > 0 && length - index < step &&
                                (is_across ? cells->columns : cells->rows) > length;
        if (index % step != 0 || is_crowded)
            continue;
        const ShortString label = format_count(
            !is_across && plotter->axes->is_folded ? index * cells->plane_columns : index);
        painter_box(painter,
                    is_across ? (KsRect){at, shown.y + shown.height, 1, tick_length * em}
                              : (KsRect){shown.x - tick_length * em, at, tick_length * em, 1},
                    0, painter->theme->faint, 1);
        painter_text(painter, is_across ? at : shown.x - 0.5 * em,
                     is_across ? shown.y + shown.height + 0.35 * em : at - 0.5 * em,
                     (TextStyle){painter->theme->faint, label_size,
                                 .align = is_across ? ALIGN_CENTRE : ALIGN_RIGHT},
                     label.text);
    }
}

static void draw_bar_scale(const Plotter *plotter) {
    const Painter *painter = plotter->painter;
    for (int i = 0; i <= 2; i++) {
        const double value =
            value_at(i / 2.0, plotter->low, plotter->high, plotter->axes->cells.is_log);
        const double y = bar_y(plotter, value);
        painter_box(painter,
                    (KsRect){plotter->shown.x - tick_length * painter->em, y - 1,
                             tick_length * painter->em, 1},
                    0, painter->theme->faint, 1);
        painter_text(painter, plotter->shown.x - 0.5 * painter->em, y - 0.55 * painter->em,
                     (TextStyle){painter->theme->faint, label_size, .align = ALIGN_RIGHT},
                     format_four_digits(value).text);
    }
}

static void draw_key(const Plotter *plotter) {
    enum { BANDS = 64 };
    const Painter *painter = plotter->painter;
    const BufferAxes *axes = plotter->axes;
    const double em = painter->em;
    const double height = fmin(fmax(plotter->shown.height, 6 * em), 16 * em);
    const KsRect bar = {plotter->shown.x + plotter->shown.width + 0.6 * em,
                        plotter->shown.y + (plotter->shown.height - height) / 2, 0.7 * em, height};
    for (int i = 0; i < BANDS; i++)
        painter_box(painter, (KsRect){bar.x, bar.y + i * height / BANDS, bar.width, height / BANDS},
                    0, colour_on_map(1 - i / (BANDS - 1.0)), 1);
    for (int i = 0; i <= 2; i++)
        painter_text(
            painter, bar.x + bar.width + 0.3 * em, bar.y + (height - em) * (1 - i / 2.0),
            (TextStyle){painter->theme->faint, label_size},
            format_four_digits(value_at(i / 2.0, axes->low, axes->high, axes->cells.is_log)).text);
}

void buffer_margin_draw(OverlayTexture *overlay, Painter painter, const View *view,
                        const Picture *picture, Margin margin) {
    const Plotter plotter = plotter_for(&painter, view, picture);
    const KsRect shown = plotter.shown;
    const KsRect inner = viewport_inner(plotter.viewport, picture->world);
    const double height = plotter.viewport.height;
    const KsRect boxes[MARGINS] = {
        {shown.x - inner.x, shown.y - inner.y, shown.width + 2 * inner.x, inner.y},
        {shown.x - inner.x, shown.y + shown.height, shown.width + 2 * inner.x, inner.y},
        {shown.x - inner.x, 0, inner.x, height},
        {shown.x + shown.width, 0, inner.x, height}};
    overlay->place = (KsRect){0};
    if (!picture->axes.is_shown || inner.x < 1 || inner.y < 1 || shown.width < 1)
        return;
    painter.cairo = overlay_texture_begin(overlay, boxes[margin]);
    painter_box(&painter,
                margin < MARGIN_LEFT ? boxes[margin]
                                     : (KsRect){boxes[margin].x, shown.y, inner.x, shown.height},
                0, painter.theme->background, 1);
    painter.em = fmin(painter.em, fmin(inner.x / 4.5, inner.y / 1.6));
    if (margin == MARGIN_TOP)
        painter_text(&painter, shown.x + shown.width / 2, shown.y - 1.5 * painter.em,
                     (TextStyle){painter.theme->text, 1, true, ALIGN_CENTRE, boxes[margin].width},
                     picture->axes.title);
    else if (margin == MARGIN_LEFT && picture->axes.has_bars)
        draw_bar_scale(&plotter);
    else if (margin != MARGIN_RIGHT)
        draw_indices(&plotter, margin == MARGIN_BOTTOM);
    else if (picture->axes.has_key && !picture->axes.has_bars)
        draw_key(&plotter);
    overlay_texture_end(overlay, painter.cairo);
}
