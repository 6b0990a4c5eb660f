// The k nearest neighbours through a sieve that runs at the speed of a matrix product.
//
// |q − p|² is |q|² + |p|² − 2 q·p, and a tile of those dot products is what dense/tile.h computes.
// Rounding spoils that formula, so it only rejects the points that are surely farther than a
// query's k-th nearest so far. The few survivors are then measured as in plain.cl.
//
// The points are shuffled, and tested in stages that each end four times as far on as the last.
// About 3k points of a stage then survive, however long it is, and no table of distances is ever
// stored.
#include "dense/tile.h"
#include "knn/nearest.h"

enum { ROWS_PER_WORD = 32 / THREAD_COLUMNS };

// A query's threshold (in the buffer named "bars") is (|q|² − d²) / 2, where d is its k-th distance
// so far. So a pair survives unless q·p − half_norm(p) − threshold(q) is negative.
kernel __attribute__((reqd_work_group_size(TILE_THREADS, 1, 1))) void
sift(global int *survivors, global uint *counts, global const float4 *restrict query_panels,
     global const float4 *restrict point_panels, global const Slot *restrict slots,
     global const float *restrict thresholds, Search search, Stage stage) {
    local float4 shared_slabs[SHARED_QUADS];
    const uint top = (uint)get_group_id(0) * TILE;
    const uint left = stage.first + (uint)get_group_id(1) * TILE;
    const uint depth = round_up(search.dimensions, DEPTH_UNIT);

    float sums[THREAD_ROWS][THREAD_COLUMNS];
#pragma unroll
    for (uint i = 0; i < THREAD_ROWS; i++) {
        const float threshold = thresholds[top + tile_row(i)];
#pragma unroll
        for (uint j = 0; j < THREAD_COLUMNS; j++)
            sums[i][j] = -threshold - slots[left + tile_column(j)].half_norm;
    }
    multiply_panels(sums, query_panels + top / 4 * depth, point_panels + left / 4 * depth, depth,
                    shared_slabs);

    // The sign bits are gathered into words, so that finding no survivor takes next to no time.
#pragma unroll
    for (uint first = 0; first < THREAD_ROWS; first += ROWS_PER_WORD) {
        uint signs = 0;
#pragma unroll
        for (uint i = 0; i < 32; i++)
            signs =
                signs << 1 | as_uint(sums[first + i / THREAD_COLUMNS][i % THREAD_COLUMNS]) >> 31;
        while (signs != ~0U) {
            const uint i = clz(~signs);
            signs |= 0x80000000U >> i;
            const uint query = top + tile_row(first + i / THREAD_COLUMNS);
            const Slot slot = slots[left + tile_column(i % THREAD_COLUMNS)];
            if (slot.order > max_order_for(search, search.first + query))
                continue;
            const uint index = atomic_inc(&counts[query]);
            if (index < stage.capacity)
                survivors[index * search.count + query] = slot.point;
        }
    }
}

// Sets the thresholds so that every point survives at first, except in the rows that only pad the
// last tile, where none does.
kernel void open_sieve(global float *thresholds, global uint *counts, Search search) {
    const uint index = get_global_id(0);
    thresholds[index] = index < search.count ? -float_infinity() : float_infinity();
    counts[index] = 0;
}

// Merges a stage's survivors into each query's k nearest, and tightens its threshold. If a query's
// survivors overflowed their capacity, as among many equal points, it tests the whole stage
// instead.
kernel void measure_survivors(global int *neighbours, global float *distances,
                              global float *thresholds, global uint *counts,
                              global const int *survivors, global const float4 *points,
                              global const Slot *query_slots, global const Slot *slots,
                              Search search, Stage stage) {
    const uint index = get_global_id(0);
    if (index >= search.count)
        return;
    const uint query = search.first + index;
    const Slot self = query_slots[index];
    TopK nearest;
    top_k_clear(&nearest, search.k);
    for (uint i = 0; stage.first > 0 && i < search.k; i++) {
        nearest.distances[i] = distances[i * search.count + index];
        nearest.points[i] = neighbours[query * search.k + i];
    }
    const bool overflowed = counts[index] > stage.capacity;
    const uint count = overflowed ? stage.end - stage.first : counts[index];
    for (uint i = 0; i < count; i++) {
        if (overflowed && slots[stage.first + i].order > max_order_for(search, query))
            continue;
        const int point =
            overflowed ? slots[stage.first + i].point : survivors[i * search.count + index];
        top_k_insert(&nearest, search.k,
                     squared_distance(points, search, (uint)self.point, (uint)point), point);
    }
    for (uint i = 0; i < search.k; i++) {
        distances[i * search.count + index] = nearest.distances[i];
        neighbours[query * search.k + i] = nearest.points[i];
    }
    thresholds[index] = self.half_norm - 0.5F * nearest.distances[search.k - 1];
    counts[index] = 0;
}
