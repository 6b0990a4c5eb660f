#include "video/bins.h"

#include <math.h>

const KsBuffer bin_palette = {"palette", "Each bin's colour.", KS_U32, KS_INPUT};

Binning binning_of(int hues, int saturations, int greys, double least_saturation,
                   double least_value) {
    const double slack = 1e-9; // 0.2 is a little more than a fifth in binary.
    return (Binning){(uint32_t)hues, (uint32_t)saturations, (uint32_t)greys,
                     (uint32_t)fmax(1, round(FULL_SATURATION * least_saturation)),
                     (uint32_t)fmax(1, ceil(FULL_VALUE * least_value - slack))};
}

// One of red, green and blue, which is strongest at its own hue. Hues are in turns.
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

double total_of(Counted counted) {
    double total = 0;
    for (uint32_t bin = 0; bin < bin_count(counted.binning); bin++)
        total += counted.counts[bin];
    return total;
}

double largest_share(Counted counted) {
    double largest = 0;
    for (uint32_t bin = 0; bin < bin_count(counted.binning); bin++)
        largest = fmax(largest, counted.counts[bin]);
    return largest / fmax(total_of(counted), 1);
}

double likeness(Counted a, Counted b) {
    double sum = 0;
    for (uint32_t bin = 0; bin < bin_count(a.binning); bin++)
        sum += sqrt((double)a.counts[bin] * b.counts[bin]);
    return sum / sqrt(fmax(total_of(a) * total_of(b), 1));
}

static const double swatch_height = 12; // Under each bar, so that an empty bin shows its colour.

uint32_t chart_bin_at(Chart chart, Binning binning, KsPoint point) {
    const double across = (point.x - chart.place.x) / chart.place.width;
    const double down = (point.y - chart.place.y) / chart.place.height;
    if (!(across >= 0 && across < 1 && down >= 0 && down < 1))
        return NO_BIN;
    return bin_at_place(binning, chart.first + (uint32_t)(across * (chart.end - chart.first)));
}

// Rules at round shares, as many as have room. Their labels go to the left of the chart.
static void draw_rules(KsRun *run, KsRect bars, double top) {
    static const double percents[] = {100, 50, 20, 10, 5, 2, 1, 0.5, 0.2, 0.1};
    const double least_gap = 42;
    double last = INFINITY;
    for (size_t i = 0; i < KS_COUNT(percents); i++) {
        const double height = bars.height * sqrt(percents[i] / 100 / top);
        if (height > bars.height || height > last - least_gap || height < least_gap / 2)
            continue;
        const KsPoint left = {bars.x, bars.y + bars.height - height};
        ks_line(run, left, (KsPoint){bars.x + bars.width, left.y}, 1, CHART_RULE);
        ks_text(run, left, 1, KS_NOTE, "%g%%", percents[i]);
        last = height;
    }
}

void chart_draw(KsRun *run, Chart chart, Counted counted, uint32_t lit) {
    const KsRect bars = {chart.place.x, chart.place.y, chart.place.width,
                         chart.place.height - 1.3 * swatch_height};
    const double floor_y = bars.y + bars.height;
    const double pitch = bars.width / (chart.end - chart.first);
    const double width = pitch > 6 ? pitch - 1.5 : pitch;
    const double full = chart.top * fmax(total_of(counted), 1);
    ks_fill(run, bars, CHART_GROUND);
    draw_rules(run, bars, chart.top);
    for (uint32_t place = chart.first; place < chart.end; place++) {
        const uint32_t bin = bin_at_place(counted.binning, place);
        const KsColour colour = bin_colour(counted.binning, bin);
        const double x = bars.x + (place - chart.first) * pitch;
        const double height = bars.height * sqrt(fmin(counted.counts[bin] / full, 1));
        const KsRect bar = {x + (pitch - width) / 2, floor_y - height, width, height};
        if (bin == lit)
            ks_fill(run, (KsRect){x, bars.y, pitch, bars.height}, CHART_RULE);
        ks_fill(run, (KsRect){x, floor_y + 0.3 * swatch_height, pitch, swatch_height}, colour);
        ks_fill(run, bar, colour);
        if (bin >= first_grey(counted.binning) && height > 0) // It may be the ground's own grey.
            ks_outline(run, bar, 1, CHART_RULE);
    }
}

void chart_caption(KsRun *run, KsRect chart, double across, const char *text) {
    const KsPoint at = {chart.x + across * chart.width, chart.y + chart.height + 22};
    ks_text(run, at, across, KS_NOTE, "%s", text);
}

void bin_tag(KsRun *run, Stage stage, Counted counted, uint32_t bin) {
    const KsPoint at = {WORLD_WIDTH / 2.0, stage.place.y + stage.place.height - 30};
    const Binning binning = counted.binning;
    const double percent = 100 * counted.counts[bin] / fmax(total_of(counted), 1);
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
