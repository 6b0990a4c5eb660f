// A colour histogram at nearly the bandwidth of a GPU's memory.
//
// This kernel removes three things that slow groups.cl down. It replaces the integer divisions,
// using fast_bin.h. It loads pixels long before it uses them, so that a thread does not wait for
// them. And it gives each of a warp's 32 threads its own copy of every bin, in its
// own bank of shared memory, so that they do not conflict. (With many bins there is room for fewer
// copies.) A uniform frame then costs the same as a random one.
#include "video/fast_bin.h"

enum { SHARED_WORDS = 4096, BANKS = 32, LOADS_IN_FLIGHT = 2 };

// `fast` gives the offset in bytes of this thread's own copy of a bin.
static inline void count_pixel(local uint *shared_counts, uint pixel, FastBinning fast) {
    atomic_inc((local uint *)((local uchar *)shared_counts + fast_bin_of(pixel, fast)));
}

static inline void count_quad(local uint *shared_counts, uint4 quad, FastBinning fast) {
    count_pixel(shared_counts, quad.x, fast);
    count_pixel(shared_counts, quad.y, fast);
    count_pixel(shared_counts, quad.z, fast);
    count_pixel(shared_counts, quad.w, fast);
}

kernel void count_tuned(global uint *counts, global const uint *restrict pixels, uint pixel_count,
                        Binning binning) {
    local uint shared_counts[SHARED_WORDS]; // [bin][copy]
    global const uint4 *quads = (global const uint4 *)pixels;
    const uint quad_count = pixel_count / 4;
    const uint threads = get_global_size(0);
    uint next = get_global_id(0);
    uint4 loaded[LOADS_IN_FLIGHT];
#pragma unroll
    for (uint i = 0; i < LOADS_IN_FLIGHT; i++)
        loaded[i] =
            next + i * threads < quad_count ? quads[next + i * threads] : (uint4)(0, 0, 0, 0);

    const uint thread = get_local_id(0);
    const uint bins = bin_count(binning);
    uint copies = BANKS;
    while (bins * copies > SHARED_WORDS)
        copies /= 2;
    for (uint i = thread; i < bins * copies; i += get_local_size(0))
        shared_counts[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const FastBinning fast =
        fast_binning_spaced(binning, (thread & (copies - 1)) * sizeof(uint), copies * sizeof(uint));
    // As each quad is counted, the load of a later one takes its place. Only the last rounds need
    // to check that those exist.
    for (; next + (2 * LOADS_IN_FLIGHT - 1) * threads < quad_count;
         next += LOADS_IN_FLIGHT * threads) {
#pragma unroll
        for (uint i = 0; i < LOADS_IN_FLIGHT; i++) {
            const uint4 quad = loaded[i];
            loaded[i] = quads[next + (i + LOADS_IN_FLIGHT) * threads];
            count_quad(shared_counts, quad, fast);
        }
    }
    while (next < quad_count) {
#pragma unroll
        for (uint i = 0; i < LOADS_IN_FLIGHT; i++, next += threads) {
            if (next < quad_count)
                count_quad(shared_counts, loaded[i], fast);
            if (next + LOADS_IN_FLIGHT * threads < quad_count)
                loaded[i] = quads[next + LOADS_IN_FLIGHT * threads];
        }
    }
    for (uint i = 4 * quad_count + (uint)get_global_id(0); i < pixel_count; i += threads)
        count_pixel(shared_counts, pixels[i], fast);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = thread; bin < bins; bin += get_local_size(0)) {
        uint sum = 0;
        for (uint i = 0; i < copies; i++) // Each thread starts in a different bank.
            sum += shared_counts[bin * copies + ((thread + i) & (copies - 1))];
        if (sum > 0)
            atomic_add(&counts[bin], sum);
    }
}
