// The types and constants that the tracker's host code and kernels share.
//
// All arithmetic is in fixed point. A single rounding difference would change which particles are
// resampled, and everything after that, so with floats no two devices would follow the same path.
#ifndef TRACKER_LAYOUT_H
#define TRACKER_LAYOUT_H

#include "video/layout.h"

enum {
    BINS = 110,
    MAX_PARTICLES = 65536,
    MAX_FRAME_SIDE = 32768, // Keeps a weighted sum of positions within 64 bits.

    // The fixed-point value of 1, for each kind of number.
    ONE_PIXEL = 1 << 8,
    ONE_SCALE = 1 << 16,
    ONE_MATCH = 1 << 22,
    ONE_WEIGHT = 1 << 20, // The weight of the best particle.
    ONE_SIGMA = 1 << 12,

    MAX_SCALE = ONE_SCALE * 8,

    PIXELS_PER_THREAD = 32, // In `bin_frame`. 32 bytes fill a CPU's SIMD vector.
    BOX_THREADS = 128,
    PARTICLES_PER_THREAD = 128, // In `match_sliding`.

    WEIGHT_BITS = 21,
    SERPENTINE_BITS = 16, // Of the sort key in sliding.cl.

    QUANTILES = 4096,
    HALF_MATCH_BITS = 11,
    DECAY_BITS = 31,
};

// The centre of a box, and its size as a multiple of the first box's.
typedef struct {
    int32_t x, y, scale;
} Pose;

typedef struct {
    Pose current, previous;
} Particle;

// The sizes of the frame and of the first box, in whole pixels.
typedef struct {
    int32_t frame_width, frame_height;
    int32_t box_width, box_height;
} Sizes;

// Look-up tables that the host computes in doubles, so that no kernel needs exp() or log().
typedef struct {
    int32_t normal[QUANTILES]; // The standard normal distribution's quantiles, out of ONE_SIGMA.
    // exp(-lambda * deficit) out of 2^DECAY_BITS, where the deficit is how far a match is below the
    // best. Table 0 takes the deficit's high bits and table 1 its low bits, and their entries are
    // multiplied.
    uint32_t decay[2][1 << HALF_MATCH_BITS];
} Tables;

// One particle's terms of the estimate, or the sums of all. x, y and scale are weighted.
typedef struct {
    uint64_t weight, squared_weight;
    uint64_t x, y, scale;
} Sums;

typedef struct {
    // It comes first so that a kernel can read an Estimate as a Pose, as it can a Particle.
    Pose mean;
    uint32_t padding;
    uint64_t weight, squared_weight;
} Estimate;

#endif
