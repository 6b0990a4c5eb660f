// Recomputes each entry of C that tensor.cl has left infinite or NaN. Such entries are rare, so
// this pass costs little more than reading C, whereas a test inside tensor.cl would slow that by a
// twentieth.
#include "matmul/non_finite.h"

kernel void sum_non_finite_again(global float *c, global const float *a, global const float *b,
                                 Product product) {
    sum_again_if_non_finite(c, a, b, product, get_global_id(1), get_global_id(0));
}
