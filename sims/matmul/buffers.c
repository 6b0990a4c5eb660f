// Defines the buffers that the matmul sim's files share, and divides C into the tiles that the
// steps compute.
#include "matmul/matmul.h"

const KsBuffer matmul_a = {"a", "[m, k]", KS_F32, KS_STATE};
const KsBuffer matmul_b = {"b", "[k, n]", KS_F32, KS_STATE};
const KsBuffer matmul_c = {"c", "[m, n]", KS_F32, KS_STATE};
const KsBuffer matmul_exact = {"exact", "A sample of C in doubles, each as two floats.", KS_F32,
                               KS_INPUT};
const KsBuffer matmul_reference = {"reference", "See Reference.", KS_F64, KS_HOST_STATE};
const KsBuffer matmul_corners = {"corners", "C's corner, from shorter sums.", KS_F32, KS_INPUT};
const KsBuffer matmul_errors = {"errors", "How far C is from the sample.", KS_F32, KS_INPUT};
const KsBuffer matmul_worst = {"worst", "The bits of the largest of those.", KS_U32, KS_RESULT,
                               .holds_rounding_errors = true};
const KsBuffer matmul_a_panels = {"a_panels", "Rows of A, packed.", KS_F32, KS_SCRATCH};
const KsBuffer matmul_b_panels = {"b_panels", "Columns of B, packed.", KS_F32, KS_SCRATCH};
const KsBuffer matmul_partial_sums = {"partial_sums", "A copy of C for each part of a split sum.",
                                      KS_F32, KS_SCRATCH};

KsBox matmul_tile_at(const Matmul *matmul, uint64_t step) {
    const KsBox whole = {0, 0, matmul->n, matmul->m};
    const uint32_t side = matmul->tile > 0 ? (uint32_t)matmul->tile : MAX_MATRIX_SIDE;
    const uint64_t tiles_across = ks_divide_up((uint32_t)matmul->n, side);
    const uint64_t tiles_down = ks_divide_up((uint32_t)matmul->m, side);
    return ks_box_within((KsBox){(int32_t)(step % tiles_across * side),
                                 (int32_t)(step / tiles_across % tiles_down * side), (int32_t)side,
                                 (int32_t)side},
                         whole);
}

KsBox matmul_last_tile(const KsRun *run) {
    return matmul_tile_at(ks_params(run), ks_step(run) - (ks_step(run) > 0));
}
