// C = A·B as in plain.cl, but with the grid's two indices swapped so that memory accesses coalesce.
//
// Neighbouring threads now read the same entry of A and neighbouring entries of B. A GPU serves a
// whole warp with two memory transactions, instead of one for each thread.
#include "matmul/layout.h"

kernel void multiply_coalesced(global float *c, global const float *a, global const float *b,
                               Product product) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (row >= product.rows || column >= product.columns)
        return;
    float sum = 0;
    for (uint k = 0; k < product.depth; k++)
        sum += a[entry_index(product.a, row, k)] * b[entry_index(product.b, k, column)];
    c[entry_index(product.c, row, column)] = sum;
}
