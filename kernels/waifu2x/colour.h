// Colours as four floats from 0 to 1, bicubic enlargement, and the conversion of the network's
// output planes to colours.
#ifndef WAIFU2X_COLOUR_H
#define WAIFU2X_COLOUR_H

#include "waifu2x/layout.h"

enum { RED, GREEN, BLUE, ALPHA, CHANNELS };

typedef struct {
    float channel[CHANNELS];
} Colour;

// Reads a source pixel. Coordinates are clamped, so the edge repeats.
static inline Colour read_source(global const KsColour *source, Picture picture, int x, int y) {
    const KsColour bytes =
        source[clamp(y, 0, picture.height - 1) * picture.width + clamp(x, 0, picture.width - 1)];
    Colour colour;
    for (int i = 0; i < CHANNELS; i++)
        colour.channel[i] = (float)(int)(bytes >> 8 * i & 255) * (1.0F / 255);
    return colour;
}

static inline float luma_of(Colour colour) {
    return 0.299F * colour.channel[RED] + 0.587F * colour.channel[GREEN] +
           0.114F * colour.channel[BLUE];
}

static inline KsColour pack_rgba(Colour colour) {
    KsColour bytes = 0;
    for (int i = 0; i < CHANNELS; i++)
        bytes |= (KsColour)(255 * clamp(colour.channel[i], 0.0F, 1.0F) + 0.5F) << 8 * i;
    return bytes;
}

// Catmull-Rom interpolation. At a scale of 2, each pixel of the result lies a quarter of a source
// pixel from the nearest one, so one set of weights serves. The taps run towards that nearest
// pixel, and beyond it.
static inline Colour bicubic(global const KsColour *source, Picture picture, int x, int y) {
    if (picture.scale == 1)
        return read_source(source, picture, x, y);
    const float weights[] = {-3.0F / 128, 29.0F / 128, 111.0F / 128, -9.0F / 128};
    const int right = x % 2 ? -1 : 1;
    const int down = y % 2 ? -1 : 1;
    Colour sum = {{0}};
    for (int j = 0; j < 4; j++) {
        for (int i = 0; i < 4; i++) {
            const Colour sample =
                read_source(source, picture, x / 2 + (i - 2) * right, y / 2 + (j - 2) * down);
            for (int c = 0; c < CHANNELS; c++)
                sum.channel[c] += weights[i] * weights[j] * sample.channel[c];
        }
    }
    return sum;
}

// Replaces a bicubic colour with the network's output. If the network gives only luma, the same
// amount is added to red, green and blue, which changes the luma but not the chroma.
static inline Colour apply_network(Colour cubic, global const float *result, Picture picture, int x,
                                   int y) {
    const int width = picture.width * picture.scale;
    const int plane = width * picture.height * picture.scale;
    global const float *network = result + y * width + x;
    const float change = network[0] - luma_of(cubic);
    for (int i = RED; i <= BLUE; i++)
        cubic.channel[i] = picture.planes == 1 ? cubic.channel[i] + change : network[i * plane];
    return cubic;
}

#endif
