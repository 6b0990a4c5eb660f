// What the host and the kernels of segments agree on.
#ifndef SEGMENTS_LAYOUT_H
#define SEGMENTS_LAYOUT_H

#include "lab/layout.h"

enum { BINS = 16, BUNDLE_SEGMENTS = 16, WORDS_TO_A_SEGMENT = 8, BOX_VERTICES = 36 };

#define LENGTH_UNIT 0x1p-30F // Lengths are summed as integers, so the order does not matter.

typedef struct {
    float start[3], end[3];
} Segment;

// The balls round some segments, with their centres brought into the box.
typedef struct __attribute__((aligned(16))) {
    float x[BUNDLE_SEGMENTS], y[BUNDLE_SEGMENTS], z[BUNDLE_SEGMENTS], radius[BUNDLE_SEGMENTS];
} Bundle;

// A counter of 64 bits is two words, for add_wide().
typedef struct {
    uint32_t lengths[2], nearests[2];
    uint32_t bins[BINS][2]; // The pairs in contact, by their distance.
    uint32_t touching;
    uint32_t closest; // The bits of the least distance, inverted, so that more is closer.
} Tally;

#endif
