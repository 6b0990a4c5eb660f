// Writes four entries of a row of C, as far as they are inside it. In one piece, where they can be.
#ifndef MATMUL_STORE_H
#define MATMUL_STORE_H

#include "matmul/layout.h"

static inline void store_four(global float *c, Product product, uint row, uint column,
                              float4 four) {
    if (row >= product.rows || column >= product.columns)
        return;
    const uint index = at(product.c, row, column);
    const uint room = product.columns - column;
    if (room >= 4 && index % 4 == 0) {
        *(global float4 *)(c + index) = four;
        return;
    }
    c[index] = four.x;
    if (room > 1)
        c[index + 1] = four.y;
    if (room > 2)
        c[index + 2] = four.z;
    if (room > 3)
        c[index + 3] = four.w;
}

#endif
