// Matches every particle against the target, as the textbook has it: a thread for each particle,
// which reads every pixel of its box into a private histogram.
#include "tracker/match.h"

kernel void match_plain(global uint *matches, global const Particle *particles, uint count,
                        global const uchar *bins, global const uint *target, Sizes sizes) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    const KsBox box = box_of(particles[i].current, sizes);

    uint counts[BINS];
    for (int bin = 0; bin < BINS; bin++)
        counts[bin] = 0;
    for (int y = box.y; y < box.y + box.height; y++) {
        global const uchar *row = bins + (long)y * sizes.frame_width + box.x;
#pragma unroll 4
        for (int x = 0; x < box.width; x++)
            counts[row[x]]++;
    }

    uint match = 0;
    for (int bin = 0; bin < BINS; bin++)
        match += bin_match(counts[bin], box, target[bin], sizes);
    matches[i] = match;
}
