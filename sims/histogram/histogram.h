// The histogram of a video's hues, saturations and greys, frame by frame.
// Start with histogram.c. This is what it shares with pictures.c.
#ifndef HISTOGRAM_H
#define HISTOGRAM_H

#include "kernelscope/sim.h"

#include "histogram/layout.h"
#include "video/bins.h"
#include "video/stage.h"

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
    double distance; // Of the last step's frame from the one before it.
    double tallest;  // A share that the charts make room for. It sinks slowly, to keep them calm.
    Binning binning; // Of the scroll.
    uint32_t counts[MOST_BINS];
} Past;

extern const KsBuffer histogram_counts, histogram_scroll, histogram_past;
extern const KsProgram histogram_views_program, histogram_plain_program, histogram_groups_program,
    histogram_strips_program, histogram_tuned_program;

// histogram.c
Counted histogram_counted(KsRun *run);
KsBox histogram_box(const KsRun *run);

// pictures.c
void histogram_draw(KsRun *run);
void histogram_plot(KsRun *run);
void histogram_drag(KsRun *run, const KsStroke *stroke);

#endif
