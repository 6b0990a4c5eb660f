// Register tiling, the core of a fast matrix product: a work group multiplies two panels into a
// tile of 128 by 128 entries, which stays in its threads' registers.
//
// Each thread holds 16 by 8 of the sums. For each k it reads 24 numbers from shared memory and does
// 128 multiplications with them, so arithmetic limits the speed, and not memory.
//
// The panels pass through shared memory one slab at a time. A slab is SLAB_DEPTH consecutive values
// of k, and a quad is a float4.
#ifndef DENSE_TILE_H
#define DENSE_TILE_H

#include "dense/layout.h"

enum {
    SLAB_DEPTH = DEPTH_UNIT,
    SLAB_QUADS = SLAB_DEPTH * TILE / 4,
    // Two panels, double-buffered: one pair of slabs fills while the other is read.
    SHARED_QUADS = 4 * SLAB_QUADS,
    LOADS_PER_THREAD = SLAB_QUADS / TILE_THREADS,
    THREADS_ACROSS = TILE / THREAD_COLUMNS,
    THREADS_DOWN = TILE / THREAD_ROWS,
};

// tile_row() and tile_column() map a thread's i-th row and j-th column to the tile's. They come in
// runs of four, spread over the tile, so that neighbouring threads read neighbouring quads, which
// lie in different banks of shared memory.
static inline uint tile_row(uint i) {
    return ((uint)get_local_id(0) / THREADS_ACROSS + i / 4 * THREADS_DOWN) * 4 + i % 4;
}

static inline uint tile_column(uint j) {
    return ((uint)get_local_id(0) % THREADS_ACROSS + j / 4 * THREADS_ACROSS) * 4 + j % 4;
}

static inline void unpack_quad(float *values, float4 quad) {
    values[0] = quad.x;
    values[1] = quad.y;
    values[2] = quad.z;
    values[3] = quad.w;
}

static inline void multiply_slab(float sums[THREAD_ROWS][THREAD_COLUMNS], local const float4 *left,
                                 local const float4 *right) {
#pragma unroll
    for (uint k = 0; k < SLAB_DEPTH; k++) {
        float left_values[THREAD_ROWS];
        float right_values[THREAD_COLUMNS];
#pragma unroll
        for (uint i = 0; i < THREAD_ROWS; i += 4)
            unpack_quad(left_values + i, left[k * (TILE / 4) + tile_row(i) / 4]);
#pragma unroll
        for (uint j = 0; j < THREAD_COLUMNS; j += 4)
            unpack_quad(right_values + j, right[k * (TILE / 4) + tile_column(j) / 4]);
#pragma unroll
        for (uint i = 0; i < THREAD_ROWS; i++)
#pragma unroll
            for (uint j = 0; j < THREAD_COLUMNS; j++)
                sums[i][j] += left_values[i] * right_values[j];
    }
}

static inline void load_slab(float4 *quads, global const float4 *panel, uint slab) {
#pragma unroll
    for (uint i = 0; i < LOADS_PER_THREAD; i++)
        quads[i] = panel[slab * SLAB_QUADS + i * TILE_THREADS + (uint)get_local_id(0)];
}

// Adds the product of two panels to this thread's `sums`. Every thread of the group must call it,
// and `shared_slabs` must hold SHARED_QUADS. Each slab is prefetched into registers while the
// previous one is multiplied, which hides the latency of global memory.
static inline void multiply_panels(float sums[THREAD_ROWS][THREAD_COLUMNS],
                                   global const float4 *left, global const float4 *right,
                                   uint depth, local float4 *shared_slabs) {
    const uint slabs = depth / SLAB_DEPTH;
    float4 next_left[LOADS_PER_THREAD];
    float4 next_right[LOADS_PER_THREAD];
    load_slab(next_left, left, 0);
    load_slab(next_right, right, 0);
    for (uint slab = 0; slab < slabs; slab++) {
        local float4 *buffer = shared_slabs + slab % 2 * 2 * SLAB_QUADS;
#pragma unroll
        for (uint i = 0; i < LOADS_PER_THREAD; i++) {
            buffer[i * TILE_THREADS + get_local_id(0)] = next_left[i];
            buffer[i * TILE_THREADS + get_local_id(0) + SLAB_QUADS] = next_right[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        load_slab(next_left, left, min(slab + 1, slabs - 1));
        load_slab(next_right, right, min(slab + 1, slabs - 1));
        multiply_slab(sums, buffer, buffer + SLAB_QUADS);
    }
}

#endif
