// What the host and the kernels of waifu2x both know.
//
// A plane of a tile is one long row, in which the picture's rows follow each other `pitch` apart.
// A layer then makes entry p from the entries p + dy·pitch + dx. What it makes at the right edge is
// nonsense, but the margin that holds it is thrown away anyway. So no layer tests for an edge.
#ifndef WAIFU2X_LAYOUT_H
#define WAIFU2X_LAYOUT_H

#include "dense/layout.h"

enum {
    SIDE = 3, // Of a layer's window.
    TAPS = SIDE * SIDE,
    GROUP_PLANES = 16, // The weights of so many output planes lie side by side.
    RUN = 64,          // A plane's length is a multiple of this.
    THREAD_PIXELS = 8, // On a GPU. The pitch is a multiple of it.
    LAYER_THREADS = 128,
    STRIP_PLANES = 8,
    STRIP_PIXELS = 16,
    CHUNK = 32,                    // In halves, so many planes of a pixel lie side by side.
    TAP_QUADS = CHUNK * CHUNK / 8, // The uint4s of one tap, from a chunk to a chunk.
    PATCH = 64,                    // The side of the part of the picture whose planes are shown.
    GAP = 4,                       // Between them.
};

typedef struct {
    int32_t width, height; // Of the source.
    int32_t scale;
    uint32_t planes; // That the network takes and gives: luma, or red, green and blue.
} Picture;

typedef struct {
    KsBox box;      // In the result.
    int32_t margin; // Each layer uses up a pixel of it on every side.
    uint32_t pitch;
    uint32_t stride; // From one plane to the next.
} Tile;

// A layer at work on a tile.
typedef struct {
    uint32_t inputs, outputs; // Planes.
    uint32_t length;          // Of each plane that it makes.
    uint32_t pitch, stride;
    uint32_t first_weight, first_bias;
    float leak; // What is left of a sum below zero. All of it, in the last layer.
} Pass;

// The weights lie as [group of output planes][input plane][tap][plane in the group].
static inline uint32_t weight_at(Pass pass, uint32_t output, uint32_t input, uint32_t tap) {
    return pass.first_weight +
           ((output / GROUP_PLANES * pass.inputs + input) * TAPS + tap) * GROUP_PLANES +
           output % GROUP_PLANES;
}

static inline float rectified(float sum, Pass pass) {
    return sum > 0 ? sum : pass.leak * sum;
}

#endif
