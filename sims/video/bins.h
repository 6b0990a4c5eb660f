// What the sims that bin a video's colours know about bins: their colours, and charts of them.
#ifndef VIDEO_BINS_H
#define VIDEO_BINS_H

#include "kernelscope/sim.h"

#include "video/layout.h"
#include "video/stage.h"

// The 110 bins of Pérez, Hue, Vermaak and Gangnet (2002), with the thresholds that Hess chose.
enum { CLASSIC_LEVELS = 10 };
#define CLASSIC_SATURATION 0.1
#define CLASSIC_VALUE 0.2

// The thresholds are from 0 to 1.
Binning binning_of(int hues, int saturations, int greys, double least_saturation,
                   double least_value);

// The colour in the middle of a bin.
KsColour bin_colour(Binning binning, uint32_t bin);

// Each bin's colour, on the device. The sim lists it, with MOST_BINS entries.
extern const KsBuffer bin_palette;
void write_palette(KsRun *run, Binning binning);

typedef struct {
    Binning binning;
    const uint32_t *counts;
} Counted;

double total_of(Counted counted);
double largest_share(Counted counted);

// The Bhattacharyya coefficient: 1 for the same shares, and 0 if no bin is in both.
double likeness(Counted a, Counted b);

// A bar chart of the places from `first` up to `end`. See bin_at_place(). A bar's height goes with
// the square root of its share, so that small bins show beside large ones.
typedef struct {
    KsRect place;
    uint32_t first, end;
    double top; // The share that fills it.
} Chart;

uint32_t chart_bin_at(Chart chart, Binning binning, KsPoint point); // Or NO_BIN.
void chart_draw(KsRun *run, Chart chart, Counted counted, uint32_t lit);

// Text under a chart, from its left (0) to its right (1).
void chart_caption(KsRun *run, KsRect chart, double across, const char *text);

// Names the bin and its share, on a card at the foot of the video.
void bin_tag(KsRun *run, Stage stage, Counted counted, uint32_t bin);

#define CHART_GROUND KS_RGBA(128, 136, 168, 34) // Shows on a dark theme and on a light one.
#define CHART_RULE KS_RGBA(128, 136, 168, 90)

#endif
