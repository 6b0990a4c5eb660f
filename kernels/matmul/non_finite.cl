// Recomputes, without tensor cores, each entry of C that tensor.cl has left infinite or NaN.
//
// tensor.cl splits every number into a big and a small part. Infinity cannot be split: its small
// part is NaN, and so is its product with a small part of 0. Such entries are rare, so this pass
// costs little more than reading C, whereas a test inside tensor.cl would slow that by a twentieth.
#include "matmul/layout.h"

kernel void sum_non_finite_again(global float *c, global const float *a, global const float *b,
                                 Product product) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (row >= product.rows || column >= product.columns ||
        isfinite(c[entry_index(product.c, row, column)]))
        return;
    float sum = 0;
    for (uint k = 0; k < product.depth; k++)
        sum = fma(a[entry_index(product.a, row, k)], b[entry_index(product.b, k, column)], sum);
    c[entry_index(product.c, row, column)] = sum;
}
