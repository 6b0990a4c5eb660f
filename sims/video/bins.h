// Host-side helpers for HSV histograms, which the histogram and tracker sims share: the bins'
// colours, comparisons of histograms, and bar charts.
#ifndef VIDEO_BINS_H
#define VIDEO_BINS_H

#include "kernelscope/sim.h"

#include "video/layout.h"
#include "video/viewport.h"

// The 110 bins of Pérez, Hue, Vermaak and Gangnet (2002), with the thresholds that Hess chose.
enum { CLASSIC_LEVELS = 10 };
#define CLASSIC_SATURATION 0.1
#define CLASSIC_VALUE 0.2

// Returns a Binning with these numbers of levels. The thresholds run from 0 to 1.
Binning binning_of(int hues, int saturations, int greys, double min_saturation, double min_value);

// Returns the colour at the centre of a bin.
KsColour bin_colour(Binning binning, uint32_t bin);

// A device buffer with each bin's colour, which write_palette() fills. The sim must list it among
// its buffers, and give it an entry for every bin.
extern const KsBuffer bin_palette;
void write_palette(KsRun *run, Binning binning);

// A histogram: a count for each bin of `binning`.
typedef struct {
    Binning binning;
    const uint32_t *counts;
} BinCounts;

double total_count(BinCounts histogram);
double max_bin_fraction(BinCounts histogram);

// Returns 1 if the two histograms have the same proportions, and 0 if no bin is occupied in both.
double bhattacharyya_coefficient(BinCounts a, BinCounts b);

// A bar chart of the positions from `first` up to `end`. See bin_at_chart_index(). A bar's height
// is proportional to the square root of its fraction of the pixels, so that small bins show beside
// large ones.
typedef struct {
    KsRect rect;
    uint32_t first, end;
    double max_fraction; // The fraction at which a bar reaches the top.
} Chart;

// Returns the bin whose bar is under `point`, or NO_BIN.
uint32_t chart_bin_at(Chart chart, Binning binning, KsPoint point);
void chart_draw(KsRun *run, Chart chart, BinCounts histogram, uint32_t highlighted);

// Draws text under a chart. `anchor` runs from 0 at the chart's left to 1 at its right.
void chart_caption(KsRun *run, KsRect chart, double anchor, const char *text);

// Draws a label with the bin's range and its fraction of the pixels, at the bottom of the video.
void draw_bin_label(KsRun *run, VideoViewport viewport, BinCounts histogram, uint32_t bin);

#define CHART_BACKGROUND KS_RGBA(128, 136, 168, 34) // Visible on dark and light themes.
#define CHART_GRIDLINE KS_RGBA(128, 136, 168, 90)

#endif
