// A colour histogram at nearly the bandwidth of a GPU's memory.
//
// This kernel removes three things that slow groups.cl down. It replaces the integer divisions,
// using fast_bin.h. It loads sixteen pixels before it uses any, so that a thread does not wait for
// them one at a time. And it gives each of a warp's 32 threads its own copy of every bin, in its
// own bank of shared memory, so that they do not conflict. (With many bins there is room for fewer
// copies.) A uniform frame then costs the same as a random one.
#include "video/fast_bin.h"

enum { SHARED_WORDS = 4096, BANKS = 32, LOADS_IN_FLIGHT = 4 };

static inline void count_quad(local uint *own_copy, uint copies, uint4 quad, FastBinning fast) {
    atomic_inc(&own_copy[(ulong)(fast_bin_of(quad.x, fast) * copies)]);
    atomic_inc(&own_copy[(ulong)(fast_bin_of(quad.y, fast) * copies)]);
    atomic_inc(&own_copy[(ulong)(fast_bin_of(quad.z, fast) * copies)]);
    atomic_inc(&own_copy[(ulong)(fast_bin_of(quad.w, fast) * copies)]);
}

kernel void count_tuned(global uint *counts, global const uint *restrict pixels, uint pixel_count,
                        Binning binning) {
    local uint shared_counts[SHARED_WORDS]; // [bin][copy]
    const uint thread = get_local_id(0);
    const uint bins = bin_count(binning);
    uint copies = BANKS;
    while (bins * copies > SHARED_WORDS)
        copies /= 2;
    for (uint i = thread; i < bins * copies; i += get_local_size(0))
        shared_counts[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    local uint *own_copy = shared_counts + (thread & (copies - 1));
    const FastBinning fast = fast_binning(binning);
    global const uint4 *quads = (global const uint4 *)pixels;
    const uint quad_count = pixel_count / 4;
    const uint threads = get_global_size(0);
    uint next = get_global_id(0);
    for (; next + (LOADS_IN_FLIGHT - 1) * threads < quad_count; next += LOADS_IN_FLIGHT * threads) {
        uint4 loaded[LOADS_IN_FLIGHT];
#pragma unroll
        for (uint i = 0; i < LOADS_IN_FLIGHT; i++)
            loaded[i] = quads[next + i * threads];
#pragma unroll
        for (uint i = 0; i < LOADS_IN_FLIGHT; i++)
            count_quad(own_copy, copies, loaded[i], fast);
    }
    for (; next < quad_count; next += threads)
        count_quad(own_copy, copies, quads[next], fast);
    for (uint i = 4 * quad_count + (uint)get_global_id(0); i < pixel_count; i += threads)
        atomic_inc(&own_copy[(ulong)(fast_bin_of(pixels[i], fast) * copies)]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = thread; bin < bins; bin += get_local_size(0)) {
        uint sum = 0;
        for (uint i = 0; i < copies; i++) // Each thread starts in a different bank.
            sum += shared_counts[bin * copies + ((thread + i) & (copies - 1))];
        if (sum > 0)
            atomic_add(&counts[bin], sum);
    }
}
