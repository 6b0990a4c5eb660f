// Finds the same nearest distances and contacts as plain.cl, but culls pairs by bounding spheres.
//
// Two segments are no closer than their bounding spheres. So a pair needs its exact distance only
// if the spheres are within contact distance, or nearer than the nearest segment so far. After the
// first few pairs, that is rare.
#include "segments/pairs.h"

// Returns the distance between two coordinates along one axis of the periodic box.
static inline float periodic_distance(float a, float b) {
    return 0.5F - fabs(fabs(a - b) - 0.5F);
}

// Returns a negative number if sphere k of the bundle comes within `search_radius` of `centre`.
static inline float clearance(global const Bundle *bundle, uint k, Vector centre,
                              float search_radius) {
    const Vector gap = {periodic_distance(bundle->x[k], centre.x),
                        periodic_distance(bundle->y[k], centre.y),
                        periodic_distance(bundle->z[k], centre.z)};
    const float radius_sum = search_radius + bundle->radius[k];
    return fma(-radius_sum, radius_sum, dot_product(gap, gap));
}

kernel void pairs_balls(global Tally *tally, global float *nearest, global const Segment *segments,
                        global const Bundle *bundles, Round round, uint count,
                        float contact_distance) {
    const float margin = 1e-5F; // Far above rounding error, so that no pair is wrongly culled.
    const WorkRange range = thread_range(&round, get_global_id(0));
    for (uint i = (uint)range.first; i < range.first + range.count; i++) {
        global const Bundle *own_bundle = &bundles[i / BUNDLE_SEGMENTS];
        const uint slot = i % BUNDLE_SEGMENTS;
        const Vector centre = {own_bundle->x[slot], own_bundle->y[slot], own_bundle->z[slot]};
        float min_squared = 4;
        float search_radius = 4;
        for (uint first = 0; first < count; first += BUNDLE_SEGMENTS) {
            global const Bundle *bundle = &bundles[first / BUNDLE_SEGMENTS];
            uint candidates = 0; // A bit for each sphere, starting from the highest bit.
            KS_SIDE_BY_SIDE
            for (uint k = 0; k < BUNDLE_SEGMENTS; k++)
                candidates |=
                    (as_uint(clearance(bundle, k, centre, search_radius)) & 0x80000000U) >> k;
            for (; candidates != 0; candidates &= ~(0x80000000U >> clz(candidates))) {
                const uint j = first + clz(candidates);
                if (j == i || j >= count)
                    continue;
                min_squared = min(min_squared, test_pair(tally, segments, i, j, contact_distance));
                search_radius = own_bundle->radius[slot] +
                                max(portable_sqrt(min_squared), contact_distance) + margin;
            }
        }
        record_nearest(tally, &nearest[i], min_squared, contact_distance);
    }
}
