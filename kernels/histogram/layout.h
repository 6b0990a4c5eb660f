// How the histogram sim lays out its data. The host code and the kernels both compile this file.
#ifndef HISTOGRAM_LAYOUT_H
#define HISTOGRAM_LAYOUT_H

#include "video/layout.h"

enum {
    // For `strips`, which keeps partial_counts[strip][bin][tally].
    MOST_STRIPS = 128,
    STRIP_TALLIES = 4,

    // The scroll is a ring of the latest frames: scroll[frame][place in the chart]. Each entry is
    // a bin's share of the pixels, out of FULL_SHARE.
    SCROLL_FRAMES = 300,
    FULL_SHARE = 65535,

    WHEEL_CELLS = 8192, // On a side of the wheel's image. Enough for any zoom that shows something.
};

#define WHEEL_HUB 0.12F // Where saturation is 0, as a share of the wheel's radius.

#endif
