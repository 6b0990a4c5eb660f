// The distance between every pair of segments. A thread goes through all the others for each of
// its own, and keeps only the least, so the N^2 distances are never stored.
#include "segments/pairs.h"

kernel void pairs_plain(global Tally *tally, global float *nearest, global const Segment *segments,
                        Round round, uint count, float contact) {
    const Share own = share_of(&round, get_global_id(0));
    for (uint i = (uint)own.first; i < own.first + own.count; i++) {
        float least = 4;
        for (uint j = 0; j < count; j++)
            if (j != i)
                least = min(least, meet(tally, segments, i, j, contact));
        report(tally, &nearest[i], least, contact);
    }
}
