// Computes the same bin as bin.h for every colour, without a branch, a division or a type
// conversion.
//
// Integer division takes a GPU about twenty instructions, and a CPU's SIMD unit cannot do it at
// all. A float's reciprocal takes one. The reciprocal is inexact, but each quotient here is small,
// and its numerator is a multiple of 1/6. So adding half of that, FLOOR_BIAS, to the numerator
// makes rounding down exact.
#ifndef VIDEO_FAST_BIN_H
#define VIDEO_FAST_BIN_H

#include "video/layout.h"

// The magic-number trick. From 2^23 to 2^24 the floats are exactly the integers, and their bit
// patterns count up with them. So adding MAGIC (1.5 * 2^23) rounds a small float to an integer, and
// an OR with MAGIC_BITS turns a byte into the float MAGIC + byte.
#define MAGIC 12582912.0F
#define MAGIC_BITS 0x4B400000U
#define FLOOR_BIAS (1.0F / 12)

// A Binning, converted once into the constants that fast_bin_of() needs for each pixel.
typedef struct {
    float hues_per_side, saturations, greys_per_value;
    float min_saturation, min_value;
    uint last_saturation, last_grey;
    uint stride, row_stride, first_colour, first_grey; // These turn levels into a bin's place.
} FastBinning;

// With these constants, fast_bin_of() returns first + bin * stride. That spares a kernel the
// instructions for the bin's address. The levels come with MAGIC_BITS added, which this takes off.
static inline FastBinning fast_binning_spaced(Binning binning, uint first, uint stride) {
    const FastBinning fast = {(float)binning.hues / 6,
                              (float)binning.saturations,
                              ((float)binning.greys + FLOOR_BIAS / FULL_VALUE) / FULL_VALUE,
                              (float)binning.min_saturation / FULL_SATURATION,
                              (float)binning.min_value,
                              binning.saturations - 1,
                              binning.greys - 1,
                              stride,
                              binning.hues * stride,
                              first - MAGIC_BITS * (binning.hues + 1) * stride,
                              first + (first_grey(binning) - MAGIC_BITS) * stride};
    return fast;
}

static inline FastBinning fast_binning(Binning binning) {
    return fast_binning_spaced(binning, 0, 1);
}

// channel() returns one byte of a pixel, and floor_of() returns a product that is rounded down.
// Both add MAGIC_BITS. CUDA has one instruction for each.
#ifdef __CUDACC_RTC__
static inline uint channel(uint pixel, uint byte) {
    return __byte_perm(pixel, MAGIC_BITS, 0x7650 + byte);
}

static inline uint floor_of(float numerator, float reciprocal) {
    return as_uint(__fmaf_rd(numerator, reciprocal, MAGIC));
}
#else
static inline uint channel(uint pixel, uint byte) {
    return MAGIC_BITS | (pixel >> 8 * byte & 0xFF);
}

static inline uint floor_of(float numerator, float reciprocal) {
    return as_uint(numerator * reciprocal - 0.5F + MAGIC);
}
#endif

static inline uint fast_bin_of(uint pixel, FastBinning fast) {
    // As floats, these are the channels plus MAGIC, which cancels in a difference.
    const uint red = channel(pixel, 0);
    const uint green = channel(pixel, 1);
    const uint blue = channel(pixel, 2);
    const float highest = as_float(max(max(red, green), blue));
    const float lowest = as_float(min(min(red, green), blue));
    const float value = highest - MAGIC;
    const float chroma = highest - lowest;

    // One sum gives the distance from red on all six sides of the hue hexagon. From red to yellow,
    // blue is lowest and chroma is red - blue, which leaves green - blue. From yellow to green the
    // sum is 2 * chroma + blue - red, and so on. Where blue exceeds green, it measures the distance
    // in the opposite direction.
    const float from_red = (as_float(green - red + blue) - lowest) + chroma;
    const float hue_distance = green >= blue ? from_red : 6 * chroma - from_red;

    // For a grey, `hue` and `saturation` may be meaningless, but they are not used then.
    const uint hue = floor_of(hue_distance * fast.hues_per_side + FLOOR_BIAS, native_recip(chroma));
    const uint saturation =
        min(floor_of(chroma * fast.saturations + FLOOR_BIAS, native_recip(value)),
            MAGIC_BITS + fast.last_saturation);
    const uint grey = min(floor_of(value, fast.greys_per_value), MAGIC_BITS + fast.last_grey);

    const bool is_grey = (int)(chroma < fast.min_saturation * value - 0.5F / FULL_SATURATION) |
                         (int)(value < fast.min_value);
    const uint as_colour = saturation * fast.row_stride + (hue * fast.stride + fast.first_colour);
    return is_grey ? grey * fast.stride + fast.first_grey : as_colour;
}

#endif
