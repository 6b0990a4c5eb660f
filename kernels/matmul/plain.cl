// C = A·B as the textbook has it: a thread for each entry of C.
//
// The grid's first index is the row, as in the mathematics. But the first index is the one that
// differs between neighbouring threads, so they read A and write C a whole row apart, and their
// memory accesses do not coalesce.
#include "matmul/layout.h"

kernel void multiply_plain(global float *c, global const float *a, global const float *b,
                           Product product) {
    const uint row = get_global_id(0);
    const uint column = get_global_id(1);
    if (row >= product.rows || column >= product.columns)
        return;
    float sum = 0;
    for (uint k = 0; k < product.depth; k++)
        sum += a[entry_index(product.a, row, k)] * b[entry_index(product.b, k, column)];
    c[entry_index(product.c, row, column)] = sum;
}
