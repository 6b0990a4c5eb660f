// How the tracker lays out its data. The host code and the kernels both compile this file.
//
// All is in fixed point. One rounding that differed would change who is resampled, and from there
// on everything, so with floats no two devices would follow the same path.
#ifndef TRACKER_LAYOUT_H
#define TRACKER_LAYOUT_H

#include "video/layout.h"

enum {
    BINS = 110,
    MOST_PARTICLES = 65536,
    LONGEST_SIDE = 32768, // Of a frame. A weighted sum of positions then fits 64 bits.

    // What 1 is, for each kind of number.
    ONE_PIXEL = 1 << 8,
    ONE_SCALE = 1 << 16,
    ONE_MATCH = 1 << 22,
    ONE_WEIGHT = 1 << 20, // The best particle's.
    ONE_SIGMA = 1 << 12,

    MOST_SCALE = ONE_SCALE * 8,

    // Sums over all particles are taken in two stages, a chunk at a time and then over the chunks.
    CHUNK = 256,
    MOST_CHUNKS = MOST_PARTICLES / CHUNK,

    BINNED_TOGETHER = 32, // By one thread. It fills a CPU's vector with bytes.
    BOX_THREADS = 128,
    SLIDE_LENGTH = 128, // Particles that one thread of `sliding` matches.

    QUANTILES = 4096,
    HALF_MATCH_BITS = 11,
    DECAY_BITS = 31,
};

// The centre of a box, and its size as a multiple of the first box's.
typedef struct {
    int32_t x, y, scale;
} Pose;

typedef struct {
    Pose now, before;
} Particle;

// The frame, and the first box's size. In whole pixels.
typedef struct {
    int32_t frame_width, frame_height;
    int32_t box_width, box_height;
} Sizes;

// What the host works out in doubles, so that no kernel needs exp() or log().
typedef struct {
    int32_t normal[QUANTILES]; // The normal law's quantiles.
    // exp(-lambda * shortfall) out of 2^DECAY_BITS, for the high half of a shortfall's bits and the
    // low.
    uint32_t decay[2][1 << HALF_MATCH_BITS];
} Tables;

// Sums over a chunk of particles, or over all. The last three are weighted.
typedef struct {
    uint64_t weight, squared_weight;
    uint64_t x, y, scale;
} Sums;

typedef struct {
    Pose mean; // First, so that a kernel can take an Estimate for a Pose, as it can a Particle.
    uint32_t padding;
    uint64_t weight, squared_weight;
} Estimate;

#endif
