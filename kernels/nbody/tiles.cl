// Gravity between all pairs, a tile at a time (after Nyland, Harris and Prins, 2007).
//
// Every thread of a group needs every source. So each fetches one into shared memory (OpenCL's
// `local`), and then all read the whole tile from there.
#include "real.h"

#include "nbody/gravity.h"

static inline Real4 add_tile(Real4 sum, ForceLaw law, Real4 body, local const Real4 *tile,
                             uint length, uint self) {
#pragma unroll 16
    for (uint j = 0; j < length; j++)
        sum = add_interaction(sum, law, body, tile[j], j == self);
    return sum;
}

kernel void forces_tiles(global Real4 *partial_sums, global const Real4 *sources, Gravity gravity) {
    local Real4 tile[MAX_GROUP_SIZE];
    const uint i = get_global_id(0);
    const uint thread = get_local_id(0);
    const uint last = gravity.bodies - 1;

    // A thread past the end still has to fetch its part, and to reach every barrier.
    const Real4 body = sources[min(i, last)];
    Real4 sum = {0, 0, 0, 0};
    for (uint first = 0; first <= last; first += get_local_size(0)) {
        const uint length = min((uint)get_local_size(0), gravity.bodies - first);
        // Wait until all threads are done with the previous tile. PoCL 5 crashes if this barrier is
        // at the end of the loop instead.
        barrier(CLK_LOCAL_MEM_FENCE);
        tile[thread] = sources[min(first + thread, last)];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (gravity.law == LAW_EXPONENTIAL)
            sum = add_tile(sum, force_law(gravity, LAW_EXPONENTIAL), body, tile, length, i - first);
        else if (first + thread == i) // Only the group's own tile tests for self-interaction.
            sum = add_tile(sum, force_law(gravity, LAW_NEWTON), body, tile, length, thread);
        else
            sum = add_tile(sum, force_law(gravity, LAW_NEWTON), body, tile, length, NO_SELF);
    }
    if (i <= last)
        partial_sums[i] = sum;
}
