// Computes the same bin as bin.h for every colour, without a branch, a division or a type
// conversion.
//
// Integer division takes a GPU about twenty instructions, and a CPU's SIMD unit cannot do it at
// all. A float's reciprocal takes one. The reciprocal is inexact, but each quotient here is small,
// and is either an integer or at least 1/1530 short of one. So adding half of that, FLOOR_BIAS,
// makes rounding down exact.
#ifndef VIDEO_FAST_BIN_H
#define VIDEO_FAST_BIN_H

#include "video/layout.h"

// The magic-number trick. From 2^23 to 2^24 the floats are exactly the integers, and their bit
// patterns count up with them. So adding MAGIC (1.5 * 2^23) rounds a small float to an integer, and
// an OR with MAGIC_BITS turns a byte into the float MAGIC + byte.
#define MAGIC 12582912.0F
#define MAGIC_BITS 0x4B400000U
#define FLOOR_BIAS (1.0F / 3060)

// A Binning, converted once into the constants that fast_bin_of() needs for each pixel.
typedef struct {
    float hues_per_side, saturations, greys_per_value;
    float min_saturation, min_value;
    uint hues, last_saturation, last_grey, first_grey;
} FastBinning;

static inline FastBinning fast_binning(Binning binning) {
    const FastBinning fast = {(float)binning.hues / 6,
                              (float)binning.saturations,
                              (float)binning.greys / FULL_VALUE,
                              (float)binning.min_saturation,
                              (float)binning.min_value,
                              binning.hues,
                              binning.saturations - 1,
                              binning.greys - 1,
                              first_grey(binning)};
    return fast;
}

// Returns floor(quotient) + MAGIC_BITS.
static inline uint magic_floor(float quotient) {
    return as_uint(quotient + (FLOOR_BIAS - 0.5F) + MAGIC);
}

static inline uint fast_bin_of(uint pixel, FastBinning fast) {
    // As floats, these are the channels plus MAGIC, which cancels in a difference.
    const uint red = MAGIC_BITS | (pixel & 0xFF);
    const uint green = MAGIC_BITS | (pixel >> 8 & 0xFF);
    const uint blue = MAGIC_BITS | (pixel >> 16 & 0xFF);
    const float highest = as_float(max(max(red, green), blue));
    const float lowest = as_float(min(min(red, green), blue));
    const float value = highest - MAGIC;
    const float chroma = highest - lowest;

    // One sum gives the distance from red on all six sides of the hue hexagon. From red to yellow,
    // blue is lowest and chroma is red - blue, which leaves green - blue. From yellow to green the
    // sum is 2 * chroma + blue - red, and so on. Where blue exceeds green, it measures the distance
    // in the opposite direction.
    const float from_red = (as_float(green) - as_float(red)) + (as_float(blue) - lowest) + chroma;
    const float hue_distance = green >= blue ? from_red : 6 * chroma - from_red;

    // For a grey, `hue` and `saturation` may be meaningless, but they are not used then.
    const uint hue = magic_floor(hue_distance * fast.hues_per_side * native_recip(chroma));
    const uint saturation = min(magic_floor(chroma * fast.saturations * native_recip(value)),
                                MAGIC_BITS + fast.last_saturation);
    const uint grey = min(magic_floor(value * fast.greys_per_value), MAGIC_BITS + fast.last_grey);

    const bool is_grey = (int)(FULL_SATURATION * chroma < fast.min_saturation * value) |
                         (int)(value < fast.min_value);
    const uint as_colour = (saturation - MAGIC_BITS) * fast.hues + hue;
    return (is_grey ? fast.first_grey + grey : as_colour) - MAGIC_BITS;
}

#endif
