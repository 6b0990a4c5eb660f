// A histogram at nearly the speed of a GPU's memory.
//
// Three things slow `groups` down. Its divisions go, by way of quick_bin.h. Its threads wait for
// one pixel at a time, so here they ask for sixteen before they look at any. And threads that run
// together collide in local memory, so here each of 32 neighbours has its own copy of every bin,
// in its own bank. A flat frame then costs just what a random one does.
#include "video/quick_bin.h"

enum { LOCAL_WORDS = 4096, BANKS = 32, LOADS = 4 };

static inline void count_quad(local uint *mine, uint copies, uint4 quad, QuickBinning quick) {
    atomic_inc(&mine[(ulong)(quick_bin_of(quad.x, quick) * copies)]);
    atomic_inc(&mine[(ulong)(quick_bin_of(quad.y, quick) * copies)]);
    atomic_inc(&mine[(ulong)(quick_bin_of(quad.z, quick) * copies)]);
    atomic_inc(&mine[(ulong)(quick_bin_of(quad.w, quick) * copies)]);
}

kernel void count_tuned(global uint *counts, global const uint *restrict pixels, uint pixel_count,
                        Binning binning) {
    local uint ours[LOCAL_WORDS]; // [bin][copy]
    const uint lane = get_local_id(0);
    const uint bins = bin_count(binning);
    uint copies = BANKS;
    while (bins * copies > LOCAL_WORDS)
        copies /= 2;
    for (uint i = lane; i < bins * copies; i += get_local_size(0))
        ours[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    local uint *mine = ours + (lane & (copies - 1));
    const QuickBinning quick = quick_binning(binning);
    global const uint4 *quads = (global const uint4 *)pixels;
    const uint quad_count = pixel_count / 4;
    const uint threads = get_global_size(0);
    uint next = get_global_id(0);
    for (; next + (LOADS - 1) * threads < quad_count; next += LOADS * threads) {
        uint4 loaded[LOADS];
#pragma unroll
        for (uint i = 0; i < LOADS; i++)
            loaded[i] = quads[next + i * threads];
#pragma unroll
        for (uint i = 0; i < LOADS; i++)
            count_quad(mine, copies, loaded[i], quick);
    }
    for (; next < quad_count; next += threads)
        count_quad(mine, copies, quads[next], quick);
    for (uint i = 4 * quad_count + (uint)get_global_id(0); i < pixel_count; i += threads)
        atomic_inc(&mine[(ulong)(quick_bin_of(pixels[i], quick) * copies)]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = lane; bin < bins; bin += get_local_size(0)) {
        uint sum = 0;
        for (uint i = 0; i < copies; i++) // Each thread starts in another bank.
            sum += ours[bin * copies + ((lane + i) & (copies - 1))];
        if (sum > 0)
            atomic_add(&counts[bin], sum);
    }
}
