// A colour histogram with privatised bins: each work group has its own copy.
//
// A group counts its part of the pixels in shared memory (OpenCL's `local`), where atomics are fast
// and only its own threads contend. Then it adds each of its bins to the global result, just once.
#include "video/bin.h"

kernel void count_in_groups(global uint *counts, global const uint *pixels, uint pixel_count,
                            Binning binning) {
    local uint shared_counts[MAX_BINS];
    const uint bins = bin_count(binning);
    for (uint bin = get_local_id(0); bin < bins; bin += get_local_size(0))
        shared_counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = get_global_id(0); i < pixel_count; i += get_global_size(0))
        atomic_inc(&shared_counts[bin_of(pixels[i], binning)]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = get_local_id(0); bin < bins; bin += get_local_size(0))
        if (shared_counts[bin] > 0)
            atomic_add(&counts[bin], shared_counts[bin]);
}
