// Matching every particle against the target, with a work group for each particle.
//
// A thousand particles cannot fill a GPU, but their pixels can. Neighbouring threads read
// neighbouring pixels, and count them in local memory. Then each takes a bin's part of the match.
#include "tracker/match.h"

// Its rung runs only where a group has room for a whole row of the grid, [particle][lane].
kernel void match_in_groups(global uint *matches, global const Particle *particles,
                            global const uchar *bins, global const uint *target, Sizes sizes) {
    local uint counts[BINS + 1];
    local uint *match = &counts[BINS];
    const uint i = get_group_id(1);
    const int lane = (int)get_local_id(0);
    const int lanes = (int)get_local_size(0);
    const KsBox box = box_of(particles[i].now, sizes);
    for (int bin = lane; bin <= BINS; bin += lanes)
        counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    // The group reads the box like a page, `lanes` pixels at a time.
    global const uchar *corner = bins + (long)box.y * sizes.frame_width + box.x;
    const int across = lanes % box.width;
    const int down = lanes / box.width;
    for (int x = lane % box.width, y = lane / box.width; y < box.height;) {
        atomic_inc(&counts[corner[y * sizes.frame_width + x]]);
        const bool wraps = x + across >= box.width;
        x += wraps ? across - box.width : across;
        y += wraps ? down + 1 : down;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int bin = lane; bin < BINS; bin += lanes)
        atomic_add(match, bin_match(counts[bin], box, target[bin], sizes));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0)
        matches[i] = *match;
}
