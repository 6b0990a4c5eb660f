// Colours as four floats from 0 to 1, bicubic enlargement, and the conversion of the network's
// output planes to colours.
#ifndef WAIFU2X_COLOUR_H
#define WAIFU2X_COLOUR_H

#include "waifu2x/layout.h"

enum { RED, GREEN, BLUE, ALPHA, CHANNELS };

// A pixel is four channels packed into one integer, with red in the lowest bits. A kernel file that
// defines DEEP_PIXELS gets 16 bits in each channel, and any other gets 8.
#ifdef DEEP_PIXELS
typedef ulong Pixel;
enum { CHANNEL_BITS = 16, CHANNEL_MAX = 65535 };
#else
typedef KsColour Pixel;
enum { CHANNEL_BITS = 8, CHANNEL_MAX = 255 };
#endif

typedef struct {
    float channel[CHANNELS];
} Colour;

// Reads a source pixel. Coordinates are clamped, so the edge repeats.
static inline Colour read_source(global const Pixel *source, Picture picture, int x, int y) {
    const Pixel pixel =
        source[clamp(y, 0, picture.height - 1) * picture.width + clamp(x, 0, picture.width - 1)];
    Colour colour;
    for (int i = 0; i < CHANNELS; i++)
        colour.channel[i] =
            (float)(int)(pixel >> CHANNEL_BITS * i & CHANNEL_MAX) * (1.0F / CHANNEL_MAX);
    return colour;
}

static inline float luma_of(Colour colour) {
    return 0.299F * colour.channel[RED] + 0.587F * colour.channel[GREEN] +
           0.114F * colour.channel[BLUE];
}

static inline Pixel pack_rgba(Colour colour) {
    Pixel pixel = 0;
    for (int i = 0; i < CHANNELS; i++)
        pixel |= (Pixel)(CHANNEL_MAX * clamp(colour.channel[i], 0.0F, 1.0F) + 0.5F)
                 << CHANNEL_BITS * i;
    return pixel;
}

// Catmull-Rom interpolation. At a scale of 2, each pixel of the result lies a quarter of a source
// pixel from the nearest one, so one set of weights serves. The taps run towards that nearest
// pixel, and beyond it.
static inline Colour bicubic(global const Pixel *source, Picture picture, int x, int y) {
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

// Fills one entry of the network's input planes. The network takes the picture at its final size,
// enlarged by repeating each pixel (nearest neighbour).
static inline void cut_entry(global float *planes, global const Pixel *source, Picture picture,
                             Tile tile, uint entry) {
    const int x = tile.box.x - tile.margin + (int)(entry % tile.pitch);
    const int y = tile.box.y - tile.margin + (int)(entry / tile.pitch);
    const Colour colour = read_source(source, picture, x / picture.scale, y / picture.scale);
    if (picture.planes == 1) {
        planes[entry] = luma_of(colour);
        return;
    }
    for (int i = RED; i <= BLUE; i++)
        planes[i * tile.stride + entry] = colour.channel[i];
}

// Returns a pixel of the output picture: the network's result where it is done, and bicubic
// elsewhere.
static inline Pixel output_pixel(global const Pixel *source, global const float *result,
                                 Picture picture, KsBox last, int x, int y) {
    const Colour cubic = bicubic(source, picture, x, y);
    return pack_rgba(is_in_finished_tile(last, x, y) ? apply_network(cubic, result, picture, x, y)
                                                     : cubic);
}

#endif
