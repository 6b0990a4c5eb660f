// The constants and types that the segments sim's host code and kernels share.
#ifndef SEGMENTS_LAYOUT_H
#define SEGMENTS_LAYOUT_H

#include "lab/layout.h"

enum { BINS = 16, BUNDLE_SEGMENTS = 16, WORDS_PER_SEGMENT = 8, BOX_VERTICES = 36 };

#define LENGTH_UNIT 0x1p-30F // Lengths are summed in fixed point, so the order does not matter.

typedef struct {
    float start[3], end[3];
} Segment;

// The bounding spheres of BUNDLE_SEGMENTS segments, as a structure of arrays. Their centres are
// wrapped into the box.
typedef struct __attribute__((aligned(16))) {
    float x[BUNDLE_SEGMENTS], y[BUNDLE_SEGMENTS], z[BUNDLE_SEGMENTS], radius[BUNDLE_SEGMENTS];
} Bundle;

// The totals of one step. Each pair of words is a 64-bit counter for add_wide().
typedef struct {
    uint32_t length_sum[2], nearest_sum[2]; // Sums over the segments, in LENGTH_UNIT.
    uint32_t bins[BINS][2];                 // A histogram of the distances of the pairs in contact.
    uint32_t touching;                      // Segments with at least one contact.
    uint32_t closest; // The minimum distance, with its bits inverted so that atomic_max() finds it.
} Tally;

#endif
