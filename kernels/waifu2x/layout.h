// The types and constants that waifu2x's host code and kernels share. A plane is one channel of a
// layer's input or output, also called a feature map.
//
// A plane of a tile is one long array, in which the picture's rows follow each other `pitch` apart.
// A 3 by 3 convolution then computes entry p from the entries p + dy·pitch + dx. Its results at the
// right edge are meaningless, but they lie in the margin (the halo), which is discarded anyway. So
// no layer needs to test for an edge.
//
// A layer reads `in_planes` and writes `out_planes`, which are the buffers named "given" and
// "made".
#ifndef WAIFU2X_LAYOUT_H
#define WAIFU2X_LAYOUT_H

#include "dense/layout.h"

enum {
    FILTER_SIDE = 3, // A convolution's filter is 3 by 3, and each of its weights is a tap.
    TAPS = FILTER_SIDE * FILTER_SIDE,
    GROUP_PLANES = 16,    // The weights of this many output planes are interleaved.
    PLANE_ALIGNMENT = 64, // A plane's length is a multiple of this.
    THREAD_PIXELS = 8,    // Pixels per thread on a GPU. The pitch is a multiple of this.
    LAYER_THREADS = 128,
    STRIP_PLANES = 8,
    STRIP_PIXELS = 16,
    CHUNK_PLANES = 32, // In FP16, this many planes are interleaved for each pixel.
    // The uint4s that hold one tap's weights between two chunks.
    TAP_QUADS = CHUNK_PLANES * CHUNK_PLANES / 8,
    PATCH_SIDE = 64, // The side of the patch whose planes the layer view shows.
    PATCH_GAP = 4,   // The space between two planes in that view.
};

typedef struct {
    int32_t width, height; // The source's size.
    int32_t scale;
    uint32_t planes; // The network's input and output: 1 for luma, or 3 for RGB.
} Picture;

// The part of the result that one step computes, and the layout of its planes.
typedef struct {
    KsBox box;      // In the result's pixels.
    int32_t margin; // The halo. Each layer uses up one pixel of it on every side.
    uint32_t pitch;
    uint32_t stride; // From one plane to the next.
} Tile;

// The arguments for running one layer on one tile.
typedef struct {
    uint32_t inputs, outputs; // Numbers of planes.
    uint32_t length;          // The entries to compute in each output plane.
    uint32_t pitch, stride;
    uint32_t first_weight, first_bias;
    float negative_slope; // Of the leaky ReLU. It is 1 in the last layer, which is linear.
} Pass;

// Returns a weight's index. The layout is [group of output planes][input plane][tap][plane in the
// group].
static inline uint32_t weight_at(Pass pass, uint32_t output, uint32_t input, uint32_t tap) {
    return pass.first_weight +
           ((output / GROUP_PLANES * pass.inputs + input) * TAPS + tap) * GROUP_PLANES +
           output % GROUP_PLANES;
}

static inline float leaky_relu(float sum, Pass pass) {
    return sum > 0 ? sum : pass.negative_slope * sum;
}

#endif
