// C = A·B on tensor cores, with the accuracy of floats (3xTF32, after Ootomo and Yokota, 2022).
//
// A tensor core multiplies small matrices several times as fast as the ordinary cores can, but
// takes only 11 bits of each number. So each number is split into a big part and a small remainder,
// and three products stand for one: big·big + big·small + small·big. The fourth is too small to
// matter. dense/tensor.h explains fragments, `mma_group` and `mma_lane`.
#include "dense/tensor.h"
#include "matmul/store.h"

enum {
    SLAB_DEPTH = DEPTH_UNIT,
    PITCH = TILE + 8,   // The padding avoids bank conflicts.
    WARP_SIDE = 64,     // Each of the four warps computes a quarter of the tile.
    FRAGMENTS_DOWN = 4, // A warp's quarter is made of fragments of 16 by 8.
    FRAGMENTS_ACROSS = 8,
};

// A thread's part of a slab of A or B, split into big and small parts: eight of its warp's rows or
// columns, at every fourth depth.
typedef struct {
    uint big[SLAB_DEPTH / 4][8], small[SLAB_DEPTH / 4][8];
} SplitOperand;

// Maps a thread's index-th row or column to one of its warp's 64. Any rows may make up a fragment,
// so these are chosen in runs of four, which one vector load can read.
static inline uint warp_tile_index(uint mma_group, uint index) {
    return index / 4 * 32 + mma_group * 4 + index % 4;
}

static inline SplitOperand load_and_split(local const float *slab, uint mma_group, uint mma_lane) {
    const uint rounding = 1 << 12;
    const uint tf32_mask = ~0U << 13;
    SplitOperand operand;
#pragma unroll
    for (uint k = 0; k < SLAB_DEPTH / 4; k++) {
#pragma unroll
        for (uint i = 0; i < 8; i += 4) {
            const float4 loaded = *(local const float4 *)(slab + (4 * k + mma_lane) * PITCH +
                                                          warp_tile_index(mma_group, i));
            const float values[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
            for (uint j = 0; j < 4; j++) {
                const uint big = (as_uint(values[j]) + rounding) & tf32_mask;
                operand.big[k][i + j] = big;
                operand.small[k][i + j] = as_uint(values[j] - as_float(big));
            }
        }
    }
    return operand;
}

static inline void multiply_fragment(float sums[4], const uint a[][8], const uint b[][8], uint i,
                                     uint j) {
#pragma unroll
    for (uint k = 0; k < SLAB_DEPTH / 4; k += 2)
        mma_tf32(sums, (uint4)(a[k][2 * i], a[k][2 * i + 1], a[k + 1][2 * i], a[k + 1][2 * i + 1]),
                 (uint2)(b[k][j], b[k + 1][j]));
}

// A tensor core rounds its sums towards zero, and over a long row that bias would accumulate. So it
// sums only one slab, smallest terms first, and an ordinary addition does the rest.
static inline void multiply_slab(float sums[FRAGMENTS_DOWN][FRAGMENTS_ACROSS][4], SplitOperand a,
                                 SplitOperand b) {
#pragma unroll
    for (uint i = 0; i < FRAGMENTS_DOWN; i++) {
#pragma unroll
        for (uint j = 0; j < FRAGMENTS_ACROSS; j++) {
            float fragment[4] = {0};
            multiply_fragment(fragment, a.small, b.big, i, j);
            multiply_fragment(fragment, a.big, b.small, i, j);
            multiply_fragment(fragment, a.big, b.big, i, j);
#pragma unroll
            for (uint entry = 0; entry < 4; entry++)
                sums[i][j][entry] += fragment[entry];
        }
    }
}

static inline void begin_slab_copy(local float *slab, global const float *from) {
#pragma unroll
    for (uint offset = 0; offset < SLAB_DEPTH * TILE / 4; offset += TENSOR_THREADS) {
        const uint i = 4 * (offset + (uint)get_local_id(0));
        begin_copy(slab + i / TILE * PITCH + i % TILE, from + i);
    }
}

kernel __attribute__((reqd_work_group_size(TENSOR_THREADS, 1, 1))) void
multiply_tensor(global float *c, global const float *a_panels, global const float *b_panels,
                Product product) {
    local float a_slabs[2][SLAB_DEPTH * PITCH] __attribute__((aligned(16)));
    local float b_slabs[2][SLAB_DEPTH * PITCH] __attribute__((aligned(16)));
    const uint left = (uint)get_group_id(0) * TILE;
    const uint top = (uint)get_group_id(1) * TILE;
    const uint depth = round_up(product.depth, DEPTH_UNIT);
    const uint thread = true_local_id();
    const uint warp_top = thread / WARP / 2 * WARP_SIDE;
    const uint warp_left = thread / WARP % 2 * WARP_SIDE;
    const uint mma_group = thread % WARP / 4;
    const uint mma_lane = thread % 4;

    float sums[FRAGMENTS_DOWN][FRAGMENTS_ACROSS][4] = {{{0}}};
    begin_slab_copy(a_slabs[0], a_panels + top * depth);
    begin_slab_copy(b_slabs[0], b_panels + left * depth);
    for (uint k = 0, buffer = 0; k < depth; k += SLAB_DEPTH, buffer = 1 - buffer) {
        finish_copies();
        barrier(CLK_LOCAL_MEM_FENCE);
        if (k + SLAB_DEPTH < depth) {
            begin_slab_copy(a_slabs[1 - buffer], a_panels + top * depth + (k + SLAB_DEPTH) * TILE);
            begin_slab_copy(b_slabs[1 - buffer], b_panels + left * depth + (k + SLAB_DEPTH) * TILE);
        }
        multiply_slab(sums, load_and_split(a_slabs[buffer] + warp_top, mma_group, mma_lane),
                      load_and_split(b_slabs[buffer] + warp_left, mma_group, mma_lane));
    }
#pragma unroll
    for (uint i = 0; i < FRAGMENTS_DOWN; i++)
#pragma unroll
        for (uint j = 0; j < FRAGMENTS_ACROSS; j += 4)
#pragma unroll
            for (uint entry = 0; entry < 4; entry++)
                store_float4(c, product,
                             top + warp_top + warp_tile_index(mma_group, 2 * i + entry / 2),
                             left + warp_left + warp_tile_index(2 * mma_lane + entry % 2, j),
                             (float4)(sums[i][j][entry], sums[i][j + 1][entry],
                                      sums[i][j + 2][entry], sums[i][j + 3][entry]));
}
