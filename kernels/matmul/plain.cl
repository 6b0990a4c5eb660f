// C = A·B as the textbook has it: a thread for each entry of C.
//
// The first index of the grid is the row, as in the mathematics. But it is the first index that
// differs between neighbouring threads, so they read A and write C a whole row apart.
#include "matmul/layout.h"

kernel void multiply_plain(global float *c, global const float *a, global const float *b,
                           Product product) {
    const uint row = get_global_id(0);
    const uint column = get_global_id(1);
    if (row >= product.rows || column >= product.columns)
        return;
    float sum = 0;
    for (uint k = 0; k < product.depth; k++)
        sum += a[at(product.a, row, k)] * b[at(product.b, k, column)];
    c[at(product.c, row, column)] = sum;
}
