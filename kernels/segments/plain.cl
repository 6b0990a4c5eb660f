// Finds each segment's nearest neighbour, and counts contacts, by brute force. For each of its own
// segments, a thread loops over all the others and keeps only the minimum, so the N^2 distances are
// never stored.
#include "segments/pairs.h"

kernel void pairs_plain(global Tally *tally, global float *nearest, global const Segment *segments,
                        Round round, uint count, float contact_distance) {
    const WorkRange range = thread_range(&round, get_global_id(0));
    for (uint i = (uint)range.first; i < range.first + range.count; i++) {
        float min_squared = 4;
        for (uint j = 0; j < count; j++)
            if (j != i)
                min_squared = min(min_squared, test_pair(tally, segments, i, j, contact_distance));
        record_nearest(tally, &nearest[i], min_squared, contact_distance);
    }
}
