// A histogram with bins private to each work group.
//
// A group counts its share of the pixels in local memory, where atomics are quick and only its own
// threads compete. Then it adds each of its bins to the result, just once.
#include "video/bin.h"

kernel void count_in_groups(global uint *counts, global const uint *pixels, uint pixel_count,
                            Binning binning) {
    local uint ours[MOST_BINS];
    const uint bins = bin_count(binning);
    for (uint bin = get_local_id(0); bin < bins; bin += get_local_size(0))
        ours[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = get_global_id(0); i < pixel_count; i += get_global_size(0))
        atomic_inc(&ours[bin_of(pixels[i], binning)]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = get_local_id(0); bin < bins; bin += get_local_size(0))
        if (ours[bin] > 0)
            atomic_add(&counts[bin], ours[bin]);
}
