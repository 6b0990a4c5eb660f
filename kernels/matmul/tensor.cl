// C = A·B on tensor cores, with the accuracy of floats (after Ootomo and Yokota, 2022).
//
// A tensor core multiplies small matrices several times as fast as the other cores can, but takes
// only 11 bits of each number. So each is split into a big part and the small rest, and three
// products stand for one: big·big + big·small + small·big. The fourth is too small to matter.
#include "dense/tensor.h"
#include "matmul/store.h"

enum {
    SLAB = DEPTH_UNIT,
    PITCH = TILE + 8, // The spare floats put a warp's reads in different banks.
    WARP_SIDE = 64,   // Each of the four warps has a quarter of the tile,
    PIECES_DOWN = 4,  // in pieces of 16 by 8, as the tensor cores take them.
    PIECES_ACROSS = 8,
};

// A thread's share of a slab: at every fourth depth, eight of its warp's rows or columns.
typedef struct {
    uint big[SLAB / 4][8], small[SLAB / 4][8];
} Share;

// Which rows make up a piece is ours to choose. These come in fours, so that they are read in
// fours.
static inline uint place_of(uint slot, uint index) {
    return index / 4 * 32 + slot * 4 + index % 4;
}

static inline Share split(local const float *slab, uint slot, uint lane) {
    const uint half_a_unit = 1 << 12;
    const uint kept_bits = ~0U << 13;
    Share share;
#pragma unroll
    for (uint k = 0; k < SLAB / 4; k++) {
#pragma unroll
        for (uint i = 0; i < 8; i += 4) {
            const float4 four =
                *(local const float4 *)(slab + (4 * k + lane) * PITCH + place_of(slot, i));
            const float numbers[] = {four.x, four.y, four.z, four.w};
#pragma unroll
            for (uint j = 0; j < 4; j++) {
                const uint big = (as_uint(numbers[j]) + half_a_unit) & kept_bits;
                share.big[k][i + j] = big;
                share.small[k][i + j] = as_uint(numbers[j] - as_float(big));
            }
        }
    }
    return share;
}

static inline void add_piece(float sums[4], const uint a[][8], const uint b[][8], uint i, uint j) {
#pragma unroll
    for (uint k = 0; k < SLAB / 4; k += 2)
        mma_tf32(sums, (uint4)(a[k][2 * i], a[k][2 * i + 1], a[k + 1][2 * i], a[k + 1][2 * i + 1]),
                 (uint2)(b[k][j], b[k + 1][j]));
}

// A tensor core rounds its sums towards zero, which over a long row would add up. So it sums only
// one slab, smallest terms first, and an ordinary addition does the rest.
static inline void add_slab(float sums[PIECES_DOWN][PIECES_ACROSS][4], Share a, Share b) {
#pragma unroll
    for (uint i = 0; i < PIECES_DOWN; i++) {
#pragma unroll
        for (uint j = 0; j < PIECES_ACROSS; j++) {
            float piece[4] = {0};
            add_piece(piece, a.small, b.big, i, j);
            add_piece(piece, a.big, b.small, i, j);
            add_piece(piece, a.big, b.big, i, j);
#pragma unroll
            for (uint entry = 0; entry < 4; entry++)
                sums[i][j][entry] += piece[entry];
        }
    }
}

static inline void begin_fetching(local float *slab, global const float *from) {
#pragma unroll
    for (uint turn = 0; turn < SLAB * TILE / 4; turn += TENSOR_THREADS) {
        const uint i = 4 * (turn + (uint)get_local_id(0));
        begin_copy(slab + i / TILE * PITCH + i % TILE, from + i);
    }
}

kernel __attribute__((reqd_work_group_size(TENSOR_THREADS, 1, 1))) void
multiply_tensor(global float *c, global const float *a_panels, global const float *b_panels,
                Product product) {
    local float a_slabs[2][SLAB * PITCH] __attribute__((aligned(16)));
    local float b_slabs[2][SLAB * PITCH] __attribute__((aligned(16)));
    const uint left = (uint)get_group_id(0) * TILE;
    const uint top = (uint)get_group_id(1) * TILE;
    const uint depth = rounded_up(product.depth, DEPTH_UNIT);
    const uint thread = true_local_id();
    const uint down = thread / WARP / 2 * WARP_SIDE;
    const uint across = thread / WARP % 2 * WARP_SIDE;
    const uint slot = thread % WARP / 4;
    const uint lane = thread % 4;

    float sums[PIECES_DOWN][PIECES_ACROSS][4] = {{{0}}};
    begin_fetching(a_slabs[0], a_panels + top * depth);
    begin_fetching(b_slabs[0], b_panels + left * depth);
    for (uint k = 0, now = 0; k < depth; k += SLAB, now = 1 - now) {
        finish_copies();
        barrier(CLK_LOCAL_MEM_FENCE);
        if (k + SLAB < depth) {
            begin_fetching(a_slabs[1 - now], a_panels + top * depth + (k + SLAB) * TILE);
            begin_fetching(b_slabs[1 - now], b_panels + left * depth + (k + SLAB) * TILE);
        }
        add_slab(sums, split(a_slabs[now] + down, slot, lane),
                 split(b_slabs[now] + across, slot, lane));
    }
#pragma unroll
    for (uint i = 0; i < PIECES_DOWN; i++)
#pragma unroll
        for (uint j = 0; j < PIECES_ACROSS; j += 4)
#pragma unroll
            for (uint entry = 0; entry < 4; entry++)
                store_four(c, product, top + down + place_of(slot, 2 * i + entry / 2),
                           left + across + place_of(2 * lane + entry % 2, j),
                           (float4)(sums[i][j][entry], sums[i][j + 1][entry], sums[i][j + 2][entry],
                                    sums[i][j + 3][entry]));
}
