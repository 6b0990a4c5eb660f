// Computes a pixel's HSV bin directly from the definition. The arithmetic is all in integers, so
// that every device agrees.
#ifndef VIDEO_BIN_H
#define VIDEO_BIN_H

#include "video/layout.h"

static inline uint bin_of(uint pixel, Binning binning) {
    const uint red = pixel & 0xFF;
    const uint green = pixel >> 8 & 0xFF;
    const uint blue = pixel >> 16 & 0xFF;
    const uint value = max(max(red, green), blue);
    const uint lowest = min(min(red, green), blue);
    const uint chroma = value - lowest; // The saturation is chroma / value.

    if (FULL_SATURATION * chroma < binning.min_saturation * value || value < binning.min_value)
        return first_grey(binning) + min(binning.greys * value / FULL_VALUE, binning.greys - 1);

    // The hue is the distance around a hexagon with sides of `chroma`, from red through green and
    // blue.
    const uint perimeter = 6 * chroma;
    uint hue_distance = 4 * chroma + red - green;
    if (value == red)
        hue_distance = green >= blue ? green - blue : perimeter + green - blue;
    else if (value == green)
        hue_distance = 2 * chroma + blue - red;

    const uint saturation = min(binning.saturations * chroma / value, binning.saturations - 1);
    return saturation * binning.hues + binning.hues * hue_distance / perimeter;
}

#endif
