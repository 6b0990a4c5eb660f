// Computes the model: the histogram that the particles are matched against.
//
// A box round a target also holds some background. Those colours match just as well beside the
// target, and draw the particles off it. So each bin's fraction of the ring around the first box is
// subtracted from its fraction of the box, which leaves the colours that set the target apart.
#include "tracker/model.h"

// Returns count / total, out of ONE_MATCH.
static inline ulong fraction_of(uint count, ulong total) {
    return (ulong)count * ONE_MATCH / max(total, 1UL);
}

// `target` holds the counts of the first box, and then those of a larger box that contains it.
static inline uint ring_count(global const uint *target, int bin) {
    return max(target[BINS + bin], target[bin]) - target[bin];
}

// `discount` is the part of the ring's fraction to subtract, out of ONE_DISCOUNT. The model is
// scaled to the first box's area, so the matching kernels read it as they would that box's counts.
// It is small and seldom computed, so one thread does it.
kernel void discount_background(global uint *model, global const uint *target, uint discount) {
    ulong box_area = 0, ring_area = 0;
    for (int bin = 0; bin < BINS; bin++) {
        box_area += target[bin];
        ring_area += ring_count(target, bin);
    }
    ulong total = 0;
    for (int bin = 0; bin < BINS; bin++) {
        const ulong in_box = fraction_of(target[bin], box_area);
        const ulong in_ring = fraction_of(ring_count(target, bin), ring_area);
        const ulong excess = in_box - min(in_ring * discount / ONE_DISCOUNT, in_box);
        model[bin] = (uint)(excess + in_box / BASE_WEIGHT_DIVISOR);
        total += model[bin];
    }
    for (int bin = 0; bin < BINS; bin++)
        model[bin] = (uint)((model[bin] * box_area + total / 2) / max(total, 1UL));
}
