// Adds up the partial sums of a product whose depth has been split: see parts.h. The order is
// fixed, so every run gives the same bits, which atomic additions would not.
#include "matmul/layout.h"

kernel void add_parts(global float *c, global const float *restrict partial_sums, Product product,
                      uint parts) {
    const uint column = get_global_id(0);
    const uint row = get_global_id(1);
    if (row >= product.rows || column >= product.columns)
        return;
    float sum = 0;
#pragma unroll 8
    for (uint part = 0; part < parts; part++)
        sum += partial_sums[(part * product.rows + row) * product.columns + column];
    c[entry_index(product.c, row, column)] = sum;
}
