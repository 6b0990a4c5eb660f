// Stores four consecutive entries of a row of C, leaving out any that lie past its edge. If all
// four fit and are aligned, one vector store writes them.
#ifndef MATMUL_STORE_H
#define MATMUL_STORE_H

#include "matmul/layout.h"

static inline void store_float4(global float *c, Product product, uint row, uint column,
                                float4 quad) {
    if (row >= product.rows || column >= product.columns)
        return;
    const uint index = entry_index(product.c, row, column);
    const uint remaining = product.columns - column;
    if (remaining >= 4 && index % 4 == 0) {
        *(global float4 *)(c + index) = quad;
        return;
    }
    c[index] = quad.x;
    if (remaining > 1)
        c[index + 1] = quad.y;
    if (remaining > 2)
        c[index + 2] = quad.z;
    if (remaining > 3)
        c[index + 3] = quad.w;
}

#endif
