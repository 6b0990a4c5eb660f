// The same bin as bin.h gives, for every colour, without a branch, a division or a conversion.
//
// Integer division takes a GPU about twenty instructions, and a CPU's vectors cannot do it at all.
// A float's reciprocal takes one. It is inexact, but each quotient here is small, and is either
// whole or at least 1/1530 short of it. So a nudge of half that makes rounding down exact.
#ifndef VIDEO_QUICK_BIN_H
#define VIDEO_QUICK_BIN_H

#include "video/layout.h"

// From 2^23 to 2^24, floats are the whole numbers, and their bits count along with them. So adding
// ANCHOR rounds a small float to an integer, and setting its bits turns a byte into a float.
#define ANCHOR 12582912.0F
#define ANCHOR_BITS 0x4B400000U
#define NUDGE (1.0F / 3060)

// A Binning, in the form that each pixel wants.
typedef struct {
    float hues_per_side, saturations, greys_per_value;
    float least_saturation, least_value;
    uint hues, last_saturation, last_grey, first_grey;
} QuickBinning;

static inline QuickBinning quick_binning(Binning binning) {
    const QuickBinning quick = {(float)binning.hues / 6,
                                (float)binning.saturations,
                                (float)binning.greys / FULL_VALUE,
                                (float)binning.least_saturation,
                                (float)binning.least_value,
                                binning.hues,
                                binning.saturations - 1,
                                binning.greys - 1,
                                first_grey(binning)};
    return quick;
}

// Rounds down, and returns ANCHOR_BITS more than the result.
static inline uint anchored_floor(float quotient) {
    return as_uint(quotient + (NUDGE - 0.5F) + ANCHOR);
}

static inline uint quick_bin_of(uint pixel, QuickBinning quick) {
    // Each is ANCHOR more than its name says, which cancels in a difference.
    const uint red = ANCHOR_BITS | (pixel & 0xFF);
    const uint green = ANCHOR_BITS | (pixel >> 8 & 0xFF);
    const uint blue = ANCHOR_BITS | (pixel >> 16 & 0xFF);
    const float highest = as_float(max(max(red, green), blue));
    const float lowest = as_float(min(min(red, green), blue));
    const float value = highest - ANCHOR;
    const float chroma = highest - lowest;

    // One sum gives the distance from red on all six sides of the hexagon. From red to yellow,
    // blue is lowest and chroma is red - blue, which leaves green - blue. From yellow to green it
    // is 2 * chroma + blue - red, and so on. Where blue exceeds green, it is the way back.
    const float from_red = (as_float(green) - as_float(red)) + (as_float(blue) - lowest) + chroma;
    const float way = green >= blue ? from_red : 6 * chroma - from_red;

    // For a grey, these two may be nonsense. They are not used then.
    const uint hue = anchored_floor(way * quick.hues_per_side * native_recip(chroma));
    const uint saturation = min(anchored_floor(chroma * quick.saturations * native_recip(value)),
                                ANCHOR_BITS + quick.last_saturation);
    const uint grey =
        min(anchored_floor(value * quick.greys_per_value), ANCHOR_BITS + quick.last_grey);

    const bool is_grey = (int)(FULL_SATURATION * chroma < quick.least_saturation * value) |
                         (int)(value < quick.least_value);
    const uint as_colour = (saturation - ANCHOR_BITS) * quick.hues + hue;
    return (is_grey ? quick.first_grey + grey : as_colour) - ANCHOR_BITS;
}

#endif
