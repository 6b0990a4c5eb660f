// C = A·B with register tiling. The inner loops are in dense/tile.h.
//
// In shared.cl every multiplication waits for two reads of shared memory. Here a thread computes 16
// by 8 entries at once, and uses each number that it reads 8 or 16 times.
#include "dense/tile.h"
#include "matmul/store.h"

kernel __attribute__((reqd_work_group_size(TILE_THREADS, 1, 1))) void
multiply_registers(global float *c, global const float4 *restrict a_panels,
                   global const float4 *restrict b_panels, Product product) {
    local float4 shared_slabs[SHARED_QUADS];
    const uint left = (uint)get_group_id(0) * TILE;
    const uint top = (uint)get_group_id(1) * TILE;
    const uint depth = round_up(product.depth, DEPTH_UNIT);

    float sums[THREAD_ROWS][THREAD_COLUMNS] = {{0}};
    multiply_panels(sums, a_panels + top / 4 * depth, b_panels + left / 4 * depth, depth,
                    shared_slabs);
#pragma unroll
    for (uint i = 0; i < THREAD_ROWS; i++)
#pragma unroll
        for (uint j = 0; j < THREAD_COLUMNS; j += 4)
            store_float4(c, product, top + tile_row(i), left + tile_column(j),
                         (float4)(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]));
}
