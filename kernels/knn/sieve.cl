// The k nearest neighbours through a sieve that runs at the speed of a matrix product.
//
// |q − p|² is |q|² + |p|² − 2 q·p, and a tile of those dot products is what dense/tile.h works out.
// Rounding spoils that formula, so it only throws out the points that are surely farther than a
// query's kth nearest so far. The few survivors are then measured as in plain.cl.
//
// The points are shuffled, and tried in stages that each end four times as far on as the last. Then
// about 3k of a stage survive, however long it is, and no table of distances is ever stored.
#include "dense/tile.h"
#include "knn/nearest.h"

enum { ROWS_TO_A_WORD = 32 / THREAD_COLUMNS };

// A query's bar is half of |q|² less its kth squared distance so far. So a pair survives unless
// q·p − half_norm(p) − bar(q) is negative.
kernel __attribute__((reqd_work_group_size(TILE_THREADS, 1, 1))) void
sift(global int *survivors, global uint *counts, global const float4 *restrict query_panels,
     global const float4 *restrict point_panels, global const Slot *restrict slots,
     global const float *restrict bars, Search search, Stage stage) {
    local float4 room[LOCAL_QUADS];
    const uint top = (uint)get_group_id(0) * TILE;
    const uint left = stage.first + (uint)get_group_id(1) * TILE;
    const uint depth = rounded_up(search.dimensions, DEPTH_UNIT);

    float sums[THREAD_ROWS][THREAD_COLUMNS];
#pragma unroll
    for (uint i = 0; i < THREAD_ROWS; i++) {
        const float bar = bars[top + tile_row(i)];
#pragma unroll
        for (uint j = 0; j < THREAD_COLUMNS; j++)
            sums[i][j] = -bar - slots[left + tile_column(j)].half_norm;
    }
    add_panels(sums, query_panels + top / 4 * depth, point_panels + left / 4 * depth, depth, room);

    // The signs are gathered into words, so that finding no survivor takes next to no time.
#pragma unroll
    for (uint first = 0; first < THREAD_ROWS; first += ROWS_TO_A_WORD) {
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
            if (slot.turn > last_turn_for(search, search.first + query))
                continue;
            const uint place = atomic_inc(&counts[query]);
            if (place < stage.room)
                survivors[place * search.count + query] = slot.point;
        }
    }
}

// At first all points pass, but none for the rows that only fill up the last tile.
kernel void open_sieve(global float *bars, global uint *counts, Search search) {
    const uint own = get_global_id(0);
    bars[own] = own < search.count ? -endless() : endless();
    counts[own] = 0;
}

// If a query has more survivors than there was room for, as among many equal points, it tries the
// whole stage.
kernel void measure_survivors(global int *neighbours, global float *distances, global float *bars,
                              global uint *counts, global const int *survivors,
                              global const float4 *points, global const Slot *query_slots,
                              global const Slot *slots, Search search, Stage stage) {
    const uint own = get_global_id(0);
    if (own >= search.count)
        return;
    const uint query = search.first + own;
    const Slot self = query_slots[own];
    Nearest nearest;
    forget_all(&nearest, search.k);
    for (uint i = 0; stage.first > 0 && i < search.k; i++) {
        nearest.distances[i] = distances[i * search.count + own];
        nearest.points[i] = neighbours[query * search.k + i];
    }
    const bool overflowed = counts[own] > stage.room;
    const uint count = overflowed ? stage.end - stage.first : counts[own];
    for (uint i = 0; i < count; i++) {
        if (overflowed && slots[stage.first + i].turn > last_turn_for(search, query))
            continue;
        const int point =
            overflowed ? slots[stage.first + i].point : survivors[i * search.count + own];
        offer(&nearest, search.k, distance_between(points, search, (uint)self.point, (uint)point),
              point);
    }
    for (uint i = 0; i < search.k; i++) {
        distances[i * search.count + own] = nearest.distances[i];
        neighbours[query * search.k + i] = nearest.points[i];
    }
    bars[own] = self.half_norm - 0.5F * nearest.distances[search.k - 1];
    counts[own] = 0;
}
