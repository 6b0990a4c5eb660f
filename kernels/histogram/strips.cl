// A histogram for a CPU: a few threads, each with a long strip of pixels and bins of its own.
//
// Nothing is shared until the end, so counting needs no atomics. Binning is kept apart from
// counting, so that it can be done in vectors. And neighbouring pixels, which often share a bin,
// go to different tallies, so that one addition need not wait for the last.
#include "histogram/layout.h"
#include "video/quick_bin.h"

enum { RUN = 256 }; // Pixels that are binned together.

kernel void count_strips(global uint *counts, global const uint *restrict pixels, uint pixel_count,
                         Binning binning, global uint *restrict partial_counts, uint strip_length) {
    const uint strip = get_global_id(0);
    uint first = strip * strip_length;
    if (first >= pixel_count)
        return;
    const uint end = min(first + strip_length, pixel_count);
    const uint bins = bin_count(binning);
    const QuickBinning quick = quick_binning(binning);
    global uint *mine = partial_counts + (ulong)strip * bins * STRIP_TALLIES;
    for (uint i = 0; i < bins * STRIP_TALLIES; i++)
        mine[i] = 0;

    for (; first + RUN <= end; first += RUN) {
        global const uint *run = pixels + first;
        uint slots[RUN];
        KS_SIDE_BY_SIDE
        for (int i = 0; i < RUN; i++)
            slots[i] = quick_bin_of(run[i], quick) * STRIP_TALLIES + (i & (STRIP_TALLIES - 1));
#pragma unroll 8
        for (int i = 0; i < RUN; i++)
            mine[slots[i]]++;
    }
    for (; first < end; first++)
        mine[(ulong)quick_bin_of(pixels[first], quick) * STRIP_TALLIES]++;

    for (uint bin = 0; bin < bins; bin++) {
        uint sum = 0;
        for (uint tally = 0; tally < STRIP_TALLIES; tally++)
            sum += mine[bin * STRIP_TALLIES + tally];
        if (sum > 0)
            atomic_add(&counts[bin], sum);
    }
}
