// The same pairs as plain.cl, but first a cheap test. Two segments are no closer than the balls
// round them. So a pair needs its true distance only if the balls are within contact, or nearer
// than the nearest so far. After the first few pairs, that is seldom.
#include "segments/pairs.h"

// How far apart two places are along an axis of the box, either way round.
static inline float apart(float a, float b) {
    return 0.5F - fabs(fabs(a - b) - 0.5F);
}

// Negative if a ball of the bundle comes within `reach` of the centre.
static inline float clearance(global const Bundle *bundle, uint k, Vector centre, float reach) {
    const Vector gap = {apart(bundle->x[k], centre.x), apart(bundle->y[k], centre.y),
                        apart(bundle->z[k], centre.z)};
    const float both = reach + bundle->radius[k];
    return fma(-both, both, dot_of(gap, gap));
}

kernel void pairs_balls(global Tally *tally, global float *nearest, global const Segment *segments,
                        global const Bundle *bundles, Round round, uint count, float contact) {
    const float slack = 1e-5F; // Far more than rounding, so that no pair is wrongly passed over.
    const Share own = share_of(&round, get_global_id(0));
    for (uint i = (uint)own.first; i < own.first + own.count; i++) {
        global const Bundle *home = &bundles[i / BUNDLE_SEGMENTS];
        const uint place = i % BUNDLE_SEGMENTS;
        const Vector centre = {home->x[place], home->y[place], home->z[place]};
        float least = 4;
        float reach = 4;
        for (uint first = 0; first < count; first += BUNDLE_SEGMENTS) {
            global const Bundle *bundle = &bundles[first / BUNDLE_SEGMENTS];
            uint close = 0; // A bit for each ball, from the last down.
            KS_SIDE_BY_SIDE
            for (uint k = 0; k < BUNDLE_SEGMENTS; k++)
                close |= (as_uint(clearance(bundle, k, centre, reach)) & 0x80000000U) >> k;
            for (; close != 0; close &= ~(0x80000000U >> clz(close))) {
                const uint j = first + clz(close);
                if (j == i || j >= count)
                    continue;
                least = min(least, meet(tally, segments, i, j, contact));
                reach = home->radius[place] + max(root(least), contact) + slack;
            }
        }
        report(tally, &nearest[i], least, contact);
    }
}
