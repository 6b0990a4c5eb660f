// The tensor-core rungs split every number into a big and a small part. Infinity cannot be split:
// its small part is NaN, and so is its product with a small part of 0. So they compute each entry
// that comes out infinite or NaN once more, in the ordinary way.
#ifndef MATMUL_NON_FINITE_H
#define MATMUL_NON_FINITE_H

#include "matmul/layout.h"

static inline void sum_again_if_non_finite(global float *c, global const float *a,
                                           global const float *b, Product product, uint row,
                                           uint column) {
    if (row >= product.rows || column >= product.columns ||
        isfinite(c[entry_index(product.c, row, column)]))
        return;
    float sum = 0;
    for (uint k = 0; k < product.depth; k++)
        sum = fma(a[entry_index(product.a, row, k)], b[entry_index(product.b, k, column)], sum);
    c[entry_index(product.c, row, column)] = sum;
}

#endif
