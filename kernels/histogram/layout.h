// The constants that the histogram sim's host code and kernels share.
#ifndef HISTOGRAM_LAYOUT_H
#define HISTOGRAM_LAYOUT_H

#include "video/layout.h"

enum {
    // The `strips` rung keeps partial_counts[strip][bin][copy].
    MAX_STRIPS = 128,
    STRIP_COPIES = 4,

    // The scroll view keeps a ring buffer of the latest frames: scroll[frame][chart index]. Each
    // entry is a bin's fraction of the pixels, out of FULL_FRACTION.
    SCROLL_FRAMES = 300,
    FULL_FRACTION = 65535,

    WHEEL_CELLS = 8192, // The side of the wheel's image, fine enough for any useful zoom.
};

#define WHEEL_HUB 0.12F // The fraction of the wheel's radius at which saturation is 0.

#endif
