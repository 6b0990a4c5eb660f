// Colours the HSV bins, compares histograms, and draws bar charts. See bins.h.
#include "video/bins.h"

#include <math.h>

const KsBuffer bin_palette = {"palette", "Each bin's colour.", KS_U32, KS_INPUT};

Binning binning_of(int hues, int saturations, int greys, double min_saturation, double min_value) {
    const double epsilon = 1e-9; // 0.2 is a little more than a fifth in binary.
    return (Binning){(uint32_t)hues, (uint32_t)saturations, (uint32_t)greys,
                     (uint32_t)fmax(1, round(FULL_SATURATION * min_saturation)),
                     (uint32_t)fmax(1, ceil(FULL_VALUE * min_value - epsilon))};
}

// Returns the red, green or blue channel of a colour. The channel is strongest at `own_hue`. Hues
// run from 0 to 1.
static uint32_t primary(double own_hue, double hue, double saturation) {
    const double brightest = 245;
    const double sides_away = 6 * fabs(remainder(hue - own_hue, 1));
    return (uint32_t)round(brightest * (1 - saturation * fmax(0, fmin(sides_away - 1, 1))));
}

KsColour bin_colour(Binning binning, uint32_t bin) {
    if (bin >= first_grey(binning)) {
        const uint32_t grey =
            (2 * (bin - first_grey(binning)) + 1) * FULL_VALUE / (2 * binning.greys);
        return KS_RGBA(grey, grey, grey, 255);
    }
    const uint32_t level = bin / binning.hues;
    const double hue = (bin % binning.hues + 0.5) / binning.hues;
    const double saturation = (level + 0.5) / binning.saturations;
    return KS_RGBA(primary(0, hue, saturation), primary(1.0 / 3, hue, saturation),
                   primary(2.0 / 3, hue, saturation), 255);
}

void write_palette(KsRun *run, Binning binning) {
    KsColour *palette = ks_write(run, &bin_palette);
    for (uint32_t bin = 0; bin < bin_count(binning); bin++)
        palette[bin] = bin_colour(binning, bin);
}

double total_count(BinCounts histogram) {
    double total = 0;
    for (uint32_t bin = 0; bin < bin_count(histogram.binning); bin++)
        total += histogram.counts[bin];
    return total;
}

double max_bin_fraction(BinCounts histogram) {
    double largest = 0;
    for (uint32_t bin = 0; bin < bin_count(histogram.binning); bin++)
        largest = fmax(largest, histogram.counts[bin]);
    return largest / fmax(total_count(histogram), 1);
}

double bhattacharyya_coefficient(BinCounts a, BinCounts b) {
    double sum = 0;
    for (uint32_t bin = 0; bin < bin_count(a.binning); bin++)
        sum += sqrt((double)a.counts[bin] * b.counts[bin]);
    return sum / sqrt(fmax(total_count(a) * total_count(b), 1));
}

static const double swatch_height = 12; // A swatch under each bar shows an empty bin's colour too.

uint32_t chart_bin_at(Chart chart, Binning binning, KsPoint point) {
    const double across = (point.x - chart.rect.x) / chart.rect.width;
    const double down = (point.y - chart.rect.y) / chart.rect.height;
    if (!(across >= 0 && across < 1 && down >= 0 && down < 1))
        return NO_BIN;
    return bin_at_chart_index(binning,
                              chart.first + (uint32_t)(across * (chart.end - chart.first)));
}

// Draws gridlines at round percentages, as many as fit, with their labels to the left of the chart.
static void draw_gridlines(KsRun *run, KsRect bars, double max_fraction) {
    static const double percents[] = {100, 50, 20, 10, 5, 2, 1, 0.5, 0.2, 0.1};
    const double min_gap = 42;
    double last = INFINITY;
    for (size_t i = 0; i < KS_COUNT(percents); i++) {
        const double height = bars.height * sqrt(percents[i] / 100 / max_fraction);
        if (height > bars.height || height > last - min_gap || height < min_gap / 2)
            continue;
        const KsPoint left = {bars.x, bars.y + bars.height - height};
        ks_line(run, left, (KsPoint){bars.x + bars.width, left.y}, 1, CHART_GRIDLINE);
        ks_text(run, left, 1, KS_NOTE, "%g%%", percents[i]);
        last = height;
    }
}

void chart_draw(KsRun *run, Chart chart, BinCounts histogram, uint32_t highlighted) {
    const KsRect bars = {chart.rect.x, chart.rect.y, chart.rect.width,
                         chart.rect.height - 1.3 * swatch_height};
    const double floor_y = bars.y + bars.height;
    const double pitch = bars.width / (chart.end - chart.first);
    const double width = pitch > 6 ? pitch - 1.5 : pitch;
    const double full = chart.max_fraction * fmax(total_count(histogram), 1);
    ks_fill(run, bars, CHART_BACKGROUND);
    draw_gridlines(run, bars, chart.max_fraction);
    for (uint32_t index = chart.first; index < chart.end; index++) {
        const uint32_t bin = bin_at_chart_index(histogram.binning, index);
        const KsColour colour = bin_colour(histogram.binning, bin);
        const double x = bars.x + (index - chart.first) * pitch;
        const double height = bars.height * sqrt(fmin(histogram.counts[bin] / full, 1));
        const KsRect bar = {x + (pitch - width) / 2, floor_y - height, width, height};
        if (bin == highlighted)
            ks_fill(run, (KsRect){x, bars.y, pitch, bars.height}, CHART_GRIDLINE);
        ks_fill(run, (KsRect){x, floor_y + 0.3 * swatch_height, pitch, swatch_height}, colour);
        ks_fill(run, bar, colour);
        if (bin >= first_grey(histogram.binning) && height > 0) // The bar may match the background.
            ks_outline(run, bar, 1, CHART_GRIDLINE);
    }
}

void chart_caption(KsRun *run, KsRect chart, double anchor, const char *text) {
    const KsPoint at = {chart.x + anchor * chart.width, chart.y + chart.height + 22};
    ks_text(run, at, anchor, KS_NOTE, "%s", text);
}

void draw_bin_label(KsRun *run, VideoViewport viewport, BinCounts histogram, uint32_t bin) {
    const KsPoint at = {WORLD_WIDTH / 2.0, viewport.rect.y + viewport.rect.height - 30};
    const Binning binning = histogram.binning;
    const double percent = 100 * histogram.counts[bin] / fmax(total_count(histogram), 1);
    if (bin >= first_grey(binning)) {
        const double level = bin - first_grey(binning);
        ks_text(run, at, 0.5, KS_TAG, "bin %u · grey %.3g–%.3g · %.2f%%", bin,
                level / binning.greys, (level + 1) / binning.greys, percent);
        return;
    }
    const double hue = bin % binning.hues;
    const double level = (bin - hue) / binning.hues;
    ks_text(run, at, 0.5, KS_TAG, "bin %u · hue %.0f–%.0f° · saturation %.2g–%.2g · %.2f%%", bin,
            360 * hue / binning.hues, 360 * (hue + 1) / binning.hues, level / binning.saturations,
            (level + 1) / binning.saturations, percent);
}
