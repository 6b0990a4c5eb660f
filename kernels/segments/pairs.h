// What a thread does with each pair that it looks at, and with what it has found in the end.
#ifndef SEGMENTS_PAIRS_H
#define SEGMENTS_PAIRS_H

#include "lab/dice.h"
#include "segments/geometry.h"
#include "wide.h"

// Returns the square of the distance. The earlier segment always goes first, so that the threads of
// both round alike, and only its thread counts the contact.
static inline float meet(global Tally *tally, global const Segment *segments, uint i, uint j,
                         float contact) {
    const float square = squared_distance(segments[min(i, j)], segments[max(i, j)]);
    if (i < j && square < contact * contact) {
        const uint bin = (uint)(BINS * share(root(square), contact));
        add_wide(tally->bins[min(bin, (uint)BINS - 1)], 1);
    }
    return square;
}

static inline void report(global Tally *tally, global float *nearest, float square, float contact) {
    *nearest = root(square);
    add_wide(tally->nearests, (ulong)(min(*nearest, 2.0F) * (1 / LENGTH_UNIT)));
    atomic_max(&tally->closest, ~as_uint(*nearest));
    if (square < contact * contact)
        atomic_inc(&tally->touching);
}

#endif
