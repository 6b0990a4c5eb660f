// What both rungs do with a pair of segments, and with a segment's nearest distance once it is
// known.
#ifndef SEGMENTS_PAIRS_H
#define SEGMENTS_PAIRS_H

#include "lab/rng.h"
#include "segments/geometry.h"
#include "wide.h"

// Returns the squared distance between segments i and j, and counts the pair if it is in contact.
// The threads of i and of j both test the pair. The lower index always goes first, so that both
// round alike, and only its thread counts the contact.
static inline float test_pair(global Tally *tally, global const Segment *segments, uint i, uint j,
                              float contact_distance) {
    const float squared = squared_distance(segments[min(i, j)], segments[max(i, j)]);
    if (i < j && squared < contact_distance * contact_distance) {
        const uint bin = (uint)(BINS * clamped_ratio(portable_sqrt(squared), contact_distance));
        add_wide(tally->bins[min(bin, (uint)BINS - 1)], 1);
    }
    return squared;
}

// Stores a segment's distance from its nearest neighbour, and adds it to the totals.
static inline void record_nearest(global Tally *tally, global float *nearest, float squared,
                                  float contact_distance) {
    *nearest = portable_sqrt(squared);
    add_wide(tally->nearest_sum, (ulong)(min(*nearest, 2.0F) * (1 / LENGTH_UNIT)));
    atomic_max(&tally->closest, ~as_uint(*nearest));
    if (squared < contact_distance * contact_distance)
        atomic_inc(&tally->touching);
}

#endif
