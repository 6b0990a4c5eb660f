// C = A·B for a CPU: a thread computes 8 rows by 16 columns, like a BLAS micro-kernel.
//
// Each row of those sums is a SIMD vector that stays in a register, and each number that is read
// serves 8 or 16 sums. Both matrices have been packed into narrow panels, which are read
// sequentially.
#include "matmul/layout.h"

kernel void multiply_strips(global float *restrict c, global const float *restrict a_panels,
                            global const float *restrict b_panels, Product product) {
    const uint top = (uint)get_global_id(0) * STRIP_ROWS;
    const uint left = (uint)get_global_id(1) * STRIP_COLUMNS;
    if (top >= product.rows || left >= product.columns)
        return;
    const size_t depth = round_up(product.depth, DEPTH_UNIT);
    global const float *a_values = a_panels + top * depth;
    global const float *b_values = b_panels + left * depth;

    float sums[STRIP_ROWS][STRIP_COLUMNS] = {{0}};
    for (size_t k = 0; k < depth; k++, a_values += STRIP_ROWS, b_values += STRIP_COLUMNS) {
#pragma unroll
        for (int i = 0; i < STRIP_ROWS; i++) {
            KS_SIDE_BY_SIDE
            for (int j = 0; j < STRIP_COLUMNS; j++)
                sums[i][j] += a_values[i] * b_values[j];
        }
    }
    for (uint i = 0; i < min((uint)STRIP_ROWS, product.rows - top); i++)
        for (uint j = 0; j < min((uint)STRIP_COLUMNS, product.columns - left); j++)
            c[entry_index(product.c, top + i, left + j)] = sums[i][j];
}
