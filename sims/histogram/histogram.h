// The histogram sim: counts a video's hues, saturations and greys, frame by frame. This header
// declares what the sim's files share. Start reading at histogram.c.
#ifndef HISTOGRAM_H
#define HISTOGRAM_H

#include "kernelscope/sim.h"

#include "histogram/layout.h"
#include "video/bins.h"
#include "video/viewport.h"

enum { VIEW_BARS, VIEW_WHEEL, VIEW_SCROLL, VIEW_REPAINT };

typedef struct {
    int hue_bins, saturation_bins, value_bins;
    double saturation_threshold, value_threshold;
    KsBox box;
    int view;
    int group_size;
} Histogram;

enum { DISTANCE, ENTROPY, GREY_SHARE, PIXELS, FULLEST_BIN, FRAME, TIME, OBSERVABLES };

// What the host remembers of earlier frames.
typedef struct {
    double distance;      // Between the last two frames' histograms.
    double peak_fraction; // Scales the charts. It decays slowly, to keep them steady.
    Binning binning;      // The bins that the scroll was recorded with.
    uint32_t counts[MAX_BINS];
} Past;

extern const KsProgram histogram_views_program, histogram_plain_program, histogram_groups_program,
    histogram_strips_program, histogram_tuned_program;

// The sim's files follow from the bottom up: each uses only those before it. histogram.c, which
// defines the KsSim, comes last, and no other file uses it.

// buffers.c: the buffers, the current bins and their counts, and the box of pixels that they cover.
extern const KsBuffer histogram_counts, histogram_scroll, histogram_past;
Binning histogram_binning(const KsRun *run);
BinCounts histogram_bin_counts(KsRun *run);
KsBox histogram_box(const KsRun *run);

// pictures.c: the views, the plot and the mouse.
void histogram_draw(KsRun *run);
void histogram_plot(KsRun *run);
void histogram_drag(KsRun *run, const KsStroke *stroke);

#endif
