// A work group multiplies two panels into a tile of 128 by 128, which it keeps in registers.
//
// A thread holds 16 by 8 of the sums. For each k it reads 24 numbers from local memory and does 128
// multiplications with them, so it is the arithmetic that sets the pace, and not the memory.
#ifndef DENSE_TILE_H
#define DENSE_TILE_H

#include "dense/layout.h"

enum {
    SLAB = DEPTH_UNIT, // How much of the panels' depth is in local memory at a time.
    SLAB_QUADS = SLAB * TILE / 4,
    LOCAL_QUADS = 4 * SLAB_QUADS, // Of two panels, twice: one pair is filled while one is read.
    FETCHES = SLAB_QUADS / TILE_THREADS,
    THREADS_ACROSS = TILE / THREAD_COLUMNS,
    THREADS_DOWN = TILE / THREAD_ROWS,
};

// A thread's rows and columns come in fours, which are spread over the tile. So neighbouring
// threads read neighbouring quads, which lie in different banks of local memory.
static inline uint tile_row(uint i) {
    return ((uint)get_local_id(0) / THREADS_ACROSS + i / 4 * THREADS_DOWN) * 4 + i % 4;
}

static inline uint tile_column(uint j) {
    return ((uint)get_local_id(0) % THREADS_ACROSS + j / 4 * THREADS_ACROSS) * 4 + j % 4;
}

static inline void unpack(float *numbers, float4 quad) {
    numbers[0] = quad.x;
    numbers[1] = quad.y;
    numbers[2] = quad.z;
    numbers[3] = quad.w;
}

static inline void add_slab(float sums[THREAD_ROWS][THREAD_COLUMNS], local const float4 *left,
                            local const float4 *right) {
#pragma unroll
    for (uint k = 0; k < SLAB; k++) {
        float down[THREAD_ROWS];
        float across[THREAD_COLUMNS];
#pragma unroll
        for (uint i = 0; i < THREAD_ROWS; i += 4)
            unpack(down + i, left[k * (TILE / 4) + tile_row(i) / 4]);
#pragma unroll
        for (uint j = 0; j < THREAD_COLUMNS; j += 4)
            unpack(across + j, right[k * (TILE / 4) + tile_column(j) / 4]);
#pragma unroll
        for (uint i = 0; i < THREAD_ROWS; i++)
#pragma unroll
            for (uint j = 0; j < THREAD_COLUMNS; j++)
                sums[i][j] += down[i] * across[j];
    }
}

static inline void fetch(float4 *quads, global const float4 *panel, uint slab) {
#pragma unroll
    for (uint i = 0; i < FETCHES; i++)
        quads[i] = panel[slab * SLAB_QUADS + i * TILE_THREADS + (uint)get_local_id(0)];
}

// Each slab is fetched while the one before it is multiplied, which hides the wait for it.
static inline void add_panels(float sums[THREAD_ROWS][THREAD_COLUMNS], global const float4 *left,
                              global const float4 *right, uint depth, local float4 *room) {
    const uint slabs = depth / SLAB;
    float4 next_left[FETCHES];
    float4 next_right[FETCHES];
    fetch(next_left, left, 0);
    fetch(next_right, right, 0);
    for (uint slab = 0; slab < slabs; slab++) {
        local float4 *pair = room + slab % 2 * 2 * SLAB_QUADS;
#pragma unroll
        for (uint i = 0; i < FETCHES; i++) {
            pair[i * TILE_THREADS + get_local_id(0)] = next_left[i];
            pair[i * TILE_THREADS + get_local_id(0) + SLAB_QUADS] = next_right[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch(next_left, left, min(slab + 1, slabs - 1));
        fetch(next_right, right, min(slab + 1, slabs - 1));
        add_slab(sums, pair, pair + SLAB_QUADS);
    }
}

#endif
