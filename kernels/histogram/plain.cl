// A colour histogram as the textbook has it: a thread for each pixel, which adds 1 to its bin.
//
// The addition must be atomic, and atomic additions to one bin are serialised. So the more uniform
// the picture, the more the threads contend, and the slower this runs.
#include "video/bin.h"

kernel void count_plain(global uint *counts, global const uint *pixels, uint pixel_count,
                        Binning binning) {
    const uint i = get_global_id(0);
    if (i < pixel_count)
        atomic_inc(&counts[bin_of(pixels[i], binning)]);
}
