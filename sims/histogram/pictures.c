// The histogram's views. Each has the video above and a chart below.
#include <math.h>

#include "histogram/histogram.h"

static const KsKernel wheel_kernel = {&histogram_views_program, "draw_wheel"};
static const KsKernel scroll_kernel = {&histogram_views_program, "draw_scroll"};

enum { SMALL_STAGE_HEIGHT = 420 };
static const KsRect bars_place = {80, 728, 1150, 228};
static const KsRect wheel_place = {220, 440, 545, 545};
static const KsRect greys_place = {900, 600, 290, 260};
static const KsRect scroll_place = {100, 445, 1112, 505};
static const double turn = 6.283185307179586;

static int view_of(const KsRun *run) {
    return ((const Histogram *)ks_params(run))->view;
}

static Stage stage_of(const KsRun *run) {
    const bool is_small = view_of(run) == VIEW_WHEEL || view_of(run) == VIEW_SCROLL;
    return stage_above(run, is_small ? SMALL_STAGE_HEIGHT : WIDESCREEN_HEIGHT);
}

// Each of the next three draws a chart, and returns the bin under the pointer.

static uint32_t draw_bars(KsRun *run, Counted counted, double top) {
    const Chart chart = {bars_place, 0, bin_count(counted.binning), top};
    const uint32_t lit = chart_bin_at(chart, counted.binning, ks_pointer(run));
    chart_draw(run, chart, counted, lit);
    chart_caption(run, bars_place, 1, "greys");
    chart_caption(run, bars_place, 0, "hues, each from pale to vivid");
    return lit;
}

static uint32_t wheel_bin_at(Binning binning, KsPoint point) {
    const double x = 2 * (point.x - wheel_place.x) / wheel_place.width - 1;
    const double y = 2 * (point.y - wheel_place.y) / wheel_place.height - 1;
    const double saturation = (hypot(x, y) - WHEEL_HUB) / (1 - WHEEL_HUB);
    if (!(saturation >= 0 && saturation < 1))
        return NO_BIN;
    const uint32_t hue = (uint32_t)((atan2(-x, y) / turn + 0.5) * binning.hues) % binning.hues;
    return (uint32_t)(saturation * binning.saturations) * binning.hues + hue;
}

static uint32_t draw_wheel(KsRun *run, Counted counted, double top) {
    const Binning binning = counted.binning;
    const Chart greys = {greys_place, first_grey(binning), bin_count(binning), top};
    const uint32_t lit = ks_least(chart_bin_at(greys, binning, ks_pointer(run)),
                                  wheel_bin_at(binning, ks_pointer(run)));
    const KsTexels texels =
        ks_image(run, (KsImage){wheel_place, WHEEL_CELLS, WHEEL_CELLS, .in_colour = true});
    const KsGrid grid = {{texels.width, texels.height}, {32, 4}};
    const float full = (float)(top * fmax(total_of(counted), 1));
    KS_LAUNCH(run, &wheel_kernel, grid, &ks_canvas, texels, &histogram_counts, &bin_palette,
              binning, full, lit);
    chart_draw(run, greys, counted, lit);
    chart_caption(run, greys_place, 0.5, "greys");
    return lit;
}

static uint32_t draw_scroll(KsRun *run, Counted counted, double top) {
    const Binning binning = counted.binning;
    const uint32_t bins = bin_count(binning);
    const KsRect at = scroll_place;
    const KsTexels texels = ks_image(run, (KsImage){at, SCROLL_FRAMES, bins, .in_colour = true});
    const KsGrid grid = {{texels.width, texels.height}, {32, 4}};
    KS_LAUNCH(run, &scroll_kernel, grid, &ks_canvas, texels, &histogram_scroll,
              (uint32_t)(ks_step(run) % SCROLL_FRAMES), &bin_palette, binning,
              (float)(top / 2 * FULL_SHARE));

    const double pitch = at.height / bins;
    const double bottom = at.y + at.height;
    const KsPoint pointer = ks_pointer(run);
    uint32_t lit = NO_BIN;
    for (uint32_t place = 0; place < bins; place++) {
        const double y = bottom - (place + 1) * pitch;
        const uint32_t bin = bin_at_place(binning, place);
        ks_fill(run, (KsRect){at.x + at.width + 4, y, 14, pitch}, bin_colour(binning, bin));
        if (pointer.y >= y && pointer.y < y + pitch && pointer.x >= at.x &&
            pointer.x < at.x + at.width + 18) {
            ks_outline(run, (KsRect){at.x, y, at.width, pitch}, 1.5, CHART_RULE);
            lit = bin;
        }
    }
    const double hues_height = first_grey(binning) * pitch;
    ks_text(run, (KsPoint){at.x, at.y + binning.greys * pitch / 2}, 1, KS_NOTE, "greys");
    for (int degrees = 0; degrees < 360; degrees += 60)
        ks_text(run, (KsPoint){at.x, bottom - hues_height * degrees / 360}, 1, KS_NOTE, "%d°",
                degrees);
    chart_caption(run, at, 0, "earlier");
    chart_caption(run, at, 1, "now");
    return lit;
}

void histogram_draw(KsRun *run) {
    const double headroom = 1.1;
    const Counted counted = histogram_counted(run);
    const Past *past = ks_host(run, &histogram_past);
    const double top = fmin(1, headroom * fmax(fmax(past->tallest, largest_share(counted)), 0.01));
    ks_world(run, WORLD_WIDTH, WORLD_HEIGHT);
    const uint32_t lit = view_of(run) == VIEW_WHEEL    ? draw_wheel(run, counted, top)
                         : view_of(run) == VIEW_SCROLL ? draw_scroll(run, counted, top)
                                                       : draw_bars(run, counted, top);

    const Stage stage = stage_of(run);
    const KsBox box = histogram_box(run);
    const Look look = {box, .dimmed = 90, .lit = lit, .repainted = view_of(run) == VIEW_REPAINT};
    stage_draw(run, stage, &histogram_views_program, counted.binning, look);
    if (((const Histogram *)ks_params(run))->box.width > 0)
        stage_outline(run, stage, box, BOX_COLOUR);
    if (lit != NO_BIN)
        bin_tag(run, stage, counted, lit);
}

void histogram_plot(KsRun *run) {
    ks_plot(run, (KsAxis){"step"}, (KsAxis){"distance from the frame before", 0, 1});
    ks_history(run, KS_STEP_NUMBER, DISTANCE, NULL);
}

// The counts follow the box while it is being dragged.
void histogram_drag(KsRun *run, const KsStroke *stroke) {
    const Stage stage = stage_of(run);
    const KsBox box = dragged_box(run, stage, stroke);
    if (box.width > 0)
        ks_set(run, "box=%d,%d,%d,%d", box.x, box.y, box.width, box.height);
    else if (stroke->ends && !begins_on_a_chart(stage, stroke))
        ks_set(run, "box=none");
}
