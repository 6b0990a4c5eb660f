// Gravity between all pairs, as the textbook has it: a thread for each body, which walks through
// global memory and adds up the pull of every other.
#include "real.h"

#include "nbody/gravity.h"

static inline Real4 pull_on(uint i, global const Real4 *sources, uint bodies, Law law) {
    const Real4 body = sources[i];
    Real4 sum = {0, 0, 0, 0};
    for (uint j = 0; j < bodies; j++)
        if (j != i)
            sum = add_pull(sum, law, body, sources[j], false);
    return sum;
}

kernel void forces_plain(global Real4 *shares, global const Real4 *sources, Gravity gravity) {
    const uint i = get_global_id(0);
    if (i >= gravity.bodies)
        return;
    shares[i] = gravity.law == LAW_NEWTON
                    ? pull_on(i, sources, gravity.bodies, law_of(gravity, LAW_NEWTON))
                    : pull_on(i, sources, gravity.bodies, law_of(gravity, LAW_EXPONENTIAL));
}
