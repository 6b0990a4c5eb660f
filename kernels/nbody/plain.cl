// Gravity between all pairs, as the textbook has it: a thread for each body, which reads every
// other body from global memory and adds up the accelerations.
#include "real.h"

#include "nbody/gravity.h"

static inline Real4 field_at_body(uint i, global const Real4 *sources, uint bodies, ForceLaw law) {
    const Real4 body = sources[i];
    Real4 sum = {0, 0, 0, 0};
    for (uint j = 0; j < bodies; j++)
        if (j != i)
            sum = add_interaction(sum, law, body, sources[j], false);
    return sum;
}

kernel void forces_plain(global Real4 *partial_sums, global const Real4 *sources, Gravity gravity) {
    const uint i = get_global_id(0);
    if (i >= gravity.bodies)
        return;
    partial_sums[i] =
        gravity.law == LAW_NEWTON
            ? field_at_body(i, sources, gravity.bodies, force_law(gravity, LAW_NEWTON))
            : field_at_body(i, sources, gravity.bodies, force_law(gravity, LAW_EXPONENTIAL));
}
