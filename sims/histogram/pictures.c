// Draws the histogram sim's views. Each has the video above and a chart below.
#include <math.h>

#include "histogram/histogram.h"

static const KsKernel wheel_kernel = {&histogram_views_program, "draw_wheel"};
static const KsKernel scroll_kernel = {&histogram_views_program, "draw_scroll"};

enum { SMALL_VIEWPORT_HEIGHT = 420 };
static const KsRect bars_rect = {80, 728, 1150, 228};
static const KsRect wheel_rect = {220, 440, 545, 545};
static const KsRect greys_rect = {900, 600, 290, 260};
static const KsRect scroll_rect = {100, 445, 1112, 505};
static const double two_pi = 6.283185307179586;

static int view_of(const KsRun *run) {
    return ((const Histogram *)ks_params(run))->view;
}

static VideoViewport viewport_of(const KsRun *run) {
    const bool is_small = view_of(run) == VIEW_WHEEL || view_of(run) == VIEW_SCROLL;
    return viewport_at_top(run, is_small ? SMALL_VIEWPORT_HEIGHT : WIDESCREEN_HEIGHT);
}

// draw_bars(), draw_wheel() and draw_scroll() each draw a chart, and return the bin under the
// pointer.

static uint32_t draw_bars(KsRun *run, BinCounts histogram, double max_fraction) {
    const Chart chart = {bars_rect, 0, bin_count(histogram.binning), max_fraction};
    const uint32_t highlighted = chart_bin_at(chart, histogram.binning, ks_pointer(run));
    chart_draw(run, chart, histogram, highlighted);
    chart_caption(run, bars_rect, 1, "greys");
    chart_caption(run, bars_rect, 0, "hues, each from pale to vivid");
    return highlighted;
}

static uint32_t wheel_bin_at(Binning binning, KsPoint point) {
    const double x = 2 * (point.x - wheel_rect.x) / wheel_rect.width - 1;
    const double y = 2 * (point.y - wheel_rect.y) / wheel_rect.height - 1;
    const double saturation = (hypot(x, y) - WHEEL_HUB) / (1 - WHEEL_HUB);
    if (!(saturation >= 0 && saturation < 1))
        return NO_BIN;
    const uint32_t hue = (uint32_t)((atan2(-x, y) / two_pi + 0.5) * binning.hues) % binning.hues;
    return (uint32_t)(saturation * binning.saturations) * binning.hues + hue;
}

static uint32_t draw_wheel(KsRun *run, BinCounts histogram, double max_fraction) {
    const Binning binning = histogram.binning;
    const Chart greys = {greys_rect, first_grey(binning), bin_count(binning), max_fraction};
    const uint32_t highlighted = ks_least(chart_bin_at(greys, binning, ks_pointer(run)),
                                          wheel_bin_at(binning, ks_pointer(run)));
    const KsTexels texels =
        ks_image(run, (KsImage){wheel_rect, WHEEL_CELLS, WHEEL_CELLS, .in_colour = true});
    const KsGrid grid = {{texels.width, texels.height}, {32, 4}};
    const float full = (float)(max_fraction * fmax(total_count(histogram), 1));
    KS_LAUNCH(run, &wheel_kernel, grid, &ks_canvas, texels, &histogram_counts, &bin_palette,
              binning, full, highlighted);
    chart_draw(run, greys, histogram, highlighted);
    chart_caption(run, greys_rect, 0.5, "greys");
    return highlighted;
}

static uint32_t draw_scroll(KsRun *run, BinCounts histogram, double max_fraction) {
    const Binning binning = histogram.binning;
    const uint32_t bins = bin_count(binning);
    const KsRect rect = scroll_rect;
    const KsTexels texels = ks_image(run, (KsImage){rect, SCROLL_FRAMES, bins, .in_colour = true});
    const KsGrid grid = {{texels.width, texels.height}, {32, 4}};
    KS_LAUNCH(run, &scroll_kernel, grid, &ks_canvas, texels, &histogram_scroll,
              (uint32_t)(ks_step(run) % SCROLL_FRAMES), &bin_palette, binning,
              (float)(max_fraction / 2 * FULL_FRACTION));

    const double pitch = rect.height / bins;
    const double bottom = rect.y + rect.height;
    const KsPoint pointer = ks_pointer(run);
    uint32_t highlighted = NO_BIN;
    for (uint32_t index = 0; index < bins; index++) {
        const double y = bottom - (index + 1) * pitch;
        const uint32_t bin = bin_at_chart_index(binning, index);
        ks_fill(run, (KsRect){rect.x + rect.width + 4, y, 14, pitch}, bin_colour(binning, bin));
        if (pointer.y >= y && pointer.y < y + pitch && pointer.x >= rect.x &&
            pointer.x < rect.x + rect.width + 18) {
            ks_outline(run, (KsRect){rect.x, y, rect.width, pitch}, 1.5, CHART_GRIDLINE);
            highlighted = bin;
        }
    }
    const double hues_height = first_grey(binning) * pitch;
    ks_text(run, (KsPoint){rect.x, rect.y + binning.greys * pitch / 2}, 1, KS_NOTE, "greys");
    for (int degrees = 0; degrees < 360; degrees += 60)
        ks_text(run, (KsPoint){rect.x, bottom - hues_height * degrees / 360}, 1, KS_NOTE, "%d°",
                degrees);
    chart_caption(run, rect, 0, "earlier");
    chart_caption(run, rect, 1, "now");
    return highlighted;
}

void histogram_draw(KsRun *run) {
    const double headroom = 1.1;
    const BinCounts histogram = histogram_bin_counts(run);
    const Past *past = ks_host(run, &histogram_past);
    const double max_fraction =
        fmin(1, headroom * fmax(fmax(past->peak_fraction, max_bin_fraction(histogram)), 0.01));
    ks_world(run, WORLD_WIDTH, WORLD_HEIGHT);
    const uint32_t highlighted =
        view_of(run) == VIEW_WHEEL    ? draw_wheel(run, histogram, max_fraction)
        : view_of(run) == VIEW_SCROLL ? draw_scroll(run, histogram, max_fraction)
                                      : draw_bars(run, histogram, max_fraction);

    const VideoViewport viewport = viewport_of(run);
    const KsBox box = histogram_box(run);
    const Look style = {box, .dim_gain = 90, .highlighted = highlighted,
                        .repainted = view_of(run) == VIEW_REPAINT};
    viewport_draw_frame(run, viewport, &histogram_views_program, histogram.binning, style);
    if (((const Histogram *)ks_params(run))->box.width > 0)
        viewport_outline_box(run, viewport, box, BOX_COLOUR);
    if (highlighted != NO_BIN)
        draw_bin_label(run, viewport, histogram, highlighted);
}

void histogram_plot(KsRun *run) {
    ks_plot(run, (KsAxis){"step"}, (KsAxis){"distance from the frame before", 0, 1});
    ks_history(run, KS_STEP_NUMBER, DISTANCE, NULL);
}

// The counts follow the box while it is being dragged.
void histogram_drag(KsRun *run, const KsStroke *stroke) {
    const VideoViewport viewport = viewport_of(run);
    const KsBox box = dragged_box(run, viewport, stroke);
    if (box.width > 0)
        ks_set(run, "box=%d,%d,%d,%d", box.x, box.y, box.width, box.height);
    else if (stroke->ends && !drag_began_on_chart(viewport, stroke))
        ks_set(run, "box=none");
}
