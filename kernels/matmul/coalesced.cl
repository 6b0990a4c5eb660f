// C = A·B as in plain.cl, with the two indices of the grid exchanged.
//
// Neighbouring threads now read the same entry of A and neighbouring entries of B. A GPU serves
// them all with two requests to memory, in place of one each.
#include "matmul/layout.h"

kernel void multiply_coalesced(global float *c, global const float *a, global const float *b,
                               Product product) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (row >= product.rows || column >= product.columns)
        return;
    float sum = 0;
    for (uint k = 0; k < product.depth; k++)
        sum += a[at(product.a, row, k)] * b[at(product.b, k, column)];
    c[at(product.c, row, column)] = sum;
}
