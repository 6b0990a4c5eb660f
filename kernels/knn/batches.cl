// The k nearest neighbours for a CPU: a thread tries 8 points on 16 queries at a time.
//
// The queries lie side by side in a vector, so a coordinate of a point serves them all at once.
// Few points are near enough to matter, and only those are looked at one by one.
#include "knn/nearest.h"

enum { BATCH_POINTS = 8 };

// The points' buffer has spare rows, so a batch may reach past the last.
static inline void measure_batch(float sums[BATCH_POINTS][BATCH_QUERIES],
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

// A bit for each query to which one of the points is nearer than its limit.
static inline uint find_hits(float sums[BATCH_POINTS][BATCH_QUERIES], const float *limits) {
    uint hits = 0;
    KS_SIDE_BY_SIDE
    for (uint j = 0; j < BATCH_QUERIES; j++) {
        uint is_hit = 0;
#pragma unroll
        for (uint i = 0; i < BATCH_POINTS; i++)
            is_hit |= sums[i][j] < limits[j];
        hits |= is_hit << j;
    }
    return hits;
}

static inline uint lowest_bit(uint bits) {
    return popcount(~bits & (bits - 1)); // It counts the zeros below that bit.
}

kernel void search_batches(global int *neighbours, global const float *points,
                           global const uint *turns, global const float *panels, Search search) {
    const uint first = (uint)get_global_id(0) * BATCH_QUERIES;
    if (first >= search.count)
        return;
    const uint count = min((uint)BATCH_QUERIES, search.count - first);
    const uint last_turn = last_turn_for(search, search.first + first + count - 1);
    global const float *panel = panels + first * rounded_up(search.dimensions, DEPTH_UNIT);
    Nearest nearest[BATCH_QUERIES];
    float limits[BATCH_QUERIES];
    for (uint j = 0; j < BATCH_QUERIES; j++) {
        forget_all(&nearest[j], search.k);
        limits[j] = j < count ? endless() : 0;
    }
    for (uint point = 0; point < search.points;) {
        if (turns[point] > last_turn) { // It is too late for all of the queries.
            point++;
            continue;
        }
        float sums[BATCH_POINTS][BATCH_QUERIES] = {{0}};
        measure_batch(sums, panel, points + point * search.dimensions, search.dimensions);
        for (uint hits = find_hits(sums, limits); hits != 0; hits &= hits - 1) {
            const uint j = lowest_bit(hits);
            for (uint i = 0; i < BATCH_POINTS && point + i < search.points; i++)
                if (turns[point + i] <= last_turn_for(search, search.first + first + j))
                    limits[j] = offer(&nearest[j], search.k, sums[i][j], (int)(point + i));
        }
        point += BATCH_POINTS;
    }
    for (uint j = 0; j < count; j++)
        for (uint i = 0; i < search.k; i++)
            neighbours[(search.first + first + j) * search.k + i] = nearest[j].points[i];
}
