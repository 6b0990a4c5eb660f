// Matches every particle against the target, with a work group for each particle.
//
// A thousand particles cannot fill a GPU, but their pixels can. Neighbouring threads read
// neighbouring pixels, and count them in shared memory (OpenCL's `local`). Then each thread
// computes one bin's term of the match.
#include "tracker/match.h"

// The grid is [particle][thread]. The rung runs only on devices where one group can hold a whole
// row of it.
kernel void match_in_groups(global uint *matches, global const Particle *particles,
                            global const uchar *bins, global const uint *target, Sizes sizes) {
    local uint counts[BINS + 1];
    local uint *match = &counts[BINS];
    const uint i = get_group_id(1);
    const int thread = (int)get_local_id(0);
    const int threads = (int)get_local_size(0);
    const KsBox box = box_of(particles[i].current, sizes);
    for (int bin = thread; bin <= BINS; bin += threads)
        counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    // The group reads the box in row-major order, `threads` pixels at a time.
    global const uchar *corner = bins + (long)box.y * sizes.frame_width + box.x;
    const int step_x = threads % box.width;
    const int step_y = threads / box.width;
    for (int x = thread % box.width, y = thread / box.width; y < box.height;) {
        atomic_inc(&counts[corner[y * sizes.frame_width + x]]);
        const bool wraps = x + step_x >= box.width;
        x += wraps ? step_x - box.width : step_x;
        y += wraps ? step_y + 1 : step_y;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int bin = thread; bin < BINS; bin += threads)
        atomic_add(match, bin_match(counts[bin], box, target[bin], sizes));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (thread == 0)
        matches[i] = *match;
}
