// C = A·B by tiles in shared memory, which OpenCL calls `local`.
//
// All the threads of a group need the same few rows of A and columns of B. So each fetches a small
// part of them, and then all read the whole tiles from shared memory.
#include "matmul/layout.h"

enum { TILE_DEPTH = 4 * SHARED_TILE };

kernel __attribute__((reqd_work_group_size(SHARED_TILE, SHARED_TILE, 1))) void
multiply_shared(global float *c, global const float *a, global const float *b, Product product) {
    local float a_tile[SHARED_TILE][TILE_DEPTH + 4]; // The padding avoids bank conflicts.
    local float b_tile[TILE_DEPTH][SHARED_TILE];
    const uint x = get_local_id(0);
    const uint y = get_local_id(1);
    // A thread past the edge still has to fetch its part, and to reach every barrier.
    const uint column = min((uint)get_global_id(0), product.columns - 1);
    const uint row = min((uint)get_global_id(1), product.rows - 1);

    float sum = 0;
    for (uint first = 0; first < product.depth; first += TILE_DEPTH) {
        barrier(CLK_LOCAL_MEM_FENCE); // Wait until all are done with the previous tiles.
#pragma unroll
        for (uint i = 0; i < TILE_DEPTH; i += SHARED_TILE) {
            const uint k = first + i;
            a_tile[y][i + x] = k + x < product.depth ? a[entry_index(product.a, row, k + x)] : 0;
            b_tile[i + y][x] = k + y < product.depth ? b[entry_index(product.b, k + y, column)] : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (uint k = 0; k < TILE_DEPTH; k++)
            sum += a_tile[y][k] * b_tile[k][x];
    }
    if (get_global_id(0) == column && get_global_id(1) == row)
        c[entry_index(product.c, row, column)] = sum;
}
