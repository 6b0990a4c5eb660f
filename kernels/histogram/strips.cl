// A colour histogram for a CPU: a few threads, each with a long strip of pixels and private bins.
//
// Nothing is shared until the end, so counting needs no atomics. Computing the bins is a separate
// loop from counting them, so that it can be vectorised. And neighbouring pixels, which often fall
// in the same bin, go to different copies of it, so that one addition need not wait for the
// previous one.
#include "histogram/layout.h"
#include "video/fast_bin.h"

enum { BATCH = 256 }; // Pixels that are binned together.

kernel void count_strips(global uint *counts, global const uint *restrict pixels, uint pixel_count,
                         Binning binning, global uint *restrict partial_counts, uint strip_length) {
    const uint strip = get_global_id(0);
    uint first = strip * strip_length;
    if (first >= pixel_count)
        return;
    const uint end = min(first + strip_length, pixel_count);
    const uint bins = bin_count(binning);
    const FastBinning fast = fast_binning(binning);
    global uint *private_counts = partial_counts + (ulong)strip * bins * STRIP_COPIES;
    for (uint i = 0; i < bins * STRIP_COPIES; i++)
        private_counts[i] = 0;

    for (; first + BATCH <= end; first += BATCH) {
        global const uint *batch = pixels + first;
        uint slots[BATCH];
        KS_SIDE_BY_SIDE
        for (int i = 0; i < BATCH; i++)
            slots[i] = fast_bin_of(batch[i], fast) * STRIP_COPIES + (i & (STRIP_COPIES - 1));
#pragma unroll 8
        for (int i = 0; i < BATCH; i++)
            private_counts[slots[i]]++;
    }
    for (; first < end; first++)
        private_counts[(ulong)fast_bin_of(pixels[first], fast) * STRIP_COPIES]++;

    for (uint bin = 0; bin < bins; bin++) {
        uint sum = 0;
        for (uint copy = 0; copy < STRIP_COPIES; copy++)
            sum += private_counts[bin * STRIP_COPIES + copy];
        if (sum > 0)
            atomic_add(&counts[bin], sum);
    }
}
