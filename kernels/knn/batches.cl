// The k nearest neighbours for a CPU: a thread tests 8 points against 16 queries at a time.
//
// The queries lie side by side in a SIMD vector, so one coordinate of a point serves them all at
// once. Few points are near enough to matter, and only those are handled one by one.
//
// In rows that are in order of time, each point can be nearer than all before it. So two short
// passes over samples of the points first find how near a point must be to matter.
#include "knn/nearest.h"

enum { BATCH_POINTS = 8, SAMPLING = 32 };

// Adds up the squared distances of a batch. The buffer of points has spare rows, so a batch may
// reach past the last point.
static inline void batch_distances(float sums[BATCH_POINTS][BATCH_QUERIES],
                                   global const float *restrict panel,
                                   global const float *restrict points, size_t dimensions) {
    for (size_t axis = 0; axis < dimensions; axis++, panel += BATCH_QUERIES) {
#pragma unroll
        for (size_t i = 0; i < BATCH_POINTS; i++) {
            KS_SIDE_BY_SIDE
            for (size_t j = 0; j < BATCH_QUERIES; j++)
                sums[i][j] = add_square(sums[i][j], panel[j] - points[i * dimensions + axis]);
        }
    }
}

// Returns a bit for each query, which is set if one of the points is nearer than the query's
// threshold.
static inline uint find_hits(float sums[BATCH_POINTS][BATCH_QUERIES], const float *thresholds) {
    uint hits = 0;
    KS_SIDE_BY_SIDE
    for (uint j = 0; j < BATCH_QUERIES; j++) {
        uint is_hit = 0;
#pragma unroll
        for (uint i = 0; i < BATCH_POINTS; i++)
            is_hit |= sums[i][j] < thresholds[j];
        hits |= is_hit << j;
    }
    return hits;
}

static inline uint lowest_set_bit(uint bits) {
    return popcount(~bits & (bits - 1)); // Counts the zeros below that bit.
}

// Returns the least float above a distance, so that a point at just that distance is still a hit.
static inline float just_above(float distance) {
    return distance < float_infinity() ? as_float(as_uint(distance) + 1) : distance;
}

kernel void search_batches(global int *neighbours, global const float *points,
                           global const uint *orders, global const float *panels, Search search) {
    const uint first = (uint)get_global_id(0) * BATCH_QUERIES;
    if (first >= search.count)
        return;
    const uint count = min((uint)BATCH_QUERIES, search.count - first);
    const uint max_order = max_order_for(search, search.first + first + count - 1);
    global const float *panel = panels + first * round_up(search.dimensions, DEPTH_UNIT);
    TopK nearest[BATCH_QUERIES];
    float thresholds[BATCH_QUERIES];
    for (uint j = 0; j < BATCH_QUERIES; j++)
        thresholds[j] = j < count ? float_infinity() : 0;
    for (uint stride = SAMPLING * SAMPLING; stride > 0; stride /= SAMPLING) {
        for (uint j = 0; j < count; j++) {
            top_k_clear(&nearest[j], search.k);
            thresholds[j] = just_above(thresholds[j]);
        }
        for (uint point = 0; point < search.points;) {
            if (orders[point] > max_order) { // None of these queries may use the point.
                point += stride;
                continue;
            }
            float sums[BATCH_POINTS][BATCH_QUERIES] = {{0}};
            batch_distances(sums, panel, points + point * search.dimensions, search.dimensions);
            for (uint hits = find_hits(sums, thresholds); hits != 0; hits &= hits - 1) {
                const uint j = lowest_set_bit(hits);
                for (uint i = 0; i < BATCH_POINTS && point + i < search.points; i++)
                    if (orders[point + i] <= max_order_for(search, search.first + first + j))
                        thresholds[j] =
                            fmin(thresholds[j],
                                 top_k_insert(&nearest[j], search.k, sums[i][j], (int)(point + i)));
            }
            point += stride * BATCH_POINTS;
        }
    }
    for (uint j = 0; j < count; j++)
        for (uint i = 0; i < search.k; i++)
            neighbours[(search.first + first + j) * search.k + i] = nearest[j].points[i];
}
