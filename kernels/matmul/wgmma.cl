// C = A·B as in tensor.cl, with each float split in two, but on Hopper's asynchronous instruction.
//
// In tensor.cl the tensor cores stand idle while their warp loads and splits numbers. Here the
// threads do that for the next slab while the tensor cores multiply this one. So there is also time
// to read A and B where they are, without packing. The group's two warpgroups have 64 rows of the
// tile each, and take turns at the tensor cores. parts.h explains `part_depth`.
#include "dense/tensor.h"
#include "dense/wgmma.h"
#include "matmul/parts.h"
#include "matmul/store.h"

enum {
    SLAB_DEPTH = 16,
    STAGES = 3, // Slabs of B in shared memory: the one being read, the next, and one being filled.
    BIG = 0,
    SMALL = 1,
};

// A slab of B. The order of a sum's terms is free, so quad q holds depths q, q + 4, q + 8 and q + 12.
// A thread's part of a row of A is then four consecutive numbers, which one load can read.
typedef struct {
    float4 quads[2][SLAB_DEPTH / 4][TILE]; // [BIG or SMALL][q][position]
} Slab;

// A thread's part of a slab: in A, a quad of each of two rows, and in B, two quads of one column.
typedef struct {
    float4 quad[2];
} Operand;

// Returns the column of the tile that has this position in a slab. The order gives each thread its
// sums in runs of four columns, which one store can write.
static inline uint column_at(uint position) {
    return position / 16 * 16 + position % 8 / 2 * 4 + position % 16 / 8 * 2 + position % 2;
}

static inline float round_to_tf32(float value) {
    const uint rounding = 1 << 12;
    const uint tf32_mask = ~0U << 13;
    return as_float((as_uint(value) + rounding) & tf32_mask);
}

static inline float4 part_of(float4 quad, uint part) {
    const float4 big = (float4)(round_to_tf32(quad.x), round_to_tf32(quad.y), round_to_tf32(quad.z),
                                round_to_tf32(quad.w));
    return part == BIG ? big : (float4)(quad.x - big.x, quad.y - big.y, quad.z - big.z, quad.w - big.w);
}

// Returns four terms of a sum, which are `stride` apart in `matrix`. Those from `count` on are 0.
static inline float4 load_terms(global const float *matrix, uint index, uint stride, int count) {
    float terms[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
        terms[i] = i < count ? matrix[index + (uint)i * stride] : 0;
    return (float4)(terms[0], terms[1], terms[2], terms[3]);
}

// Rows and columns past the edge repeat the last one. Their sums are not stored.
static inline Operand load_a(global const float *a, Product product, uint row, uint first) {
    const uint k = first + true_local_id() % 4 * 4;
    const uint upper = entry_index(product.a, min(row, product.rows - 1), k);
    const uint lower = entry_index(product.a, min(row + 8, product.rows - 1), k);
    if ((product.a.first | product.a.pitch) % 4 == 0 && first + SLAB_DEPTH <= product.depth) {
        const Operand whole = {{*(global const float4 *)&a[upper], *(global const float4 *)&a[lower]}};
        return whole;
    }
    const int count = (int)(product.depth - k);
    const Operand checked = {{load_terms(a, upper, 1, count), load_terms(a, lower, 1, count)}};
    return checked;
}

static inline Operand load_b(global const float *b, Product product, uint first) {
    const uint column = (uint)get_group_id(0) * TILE + column_at(true_local_id() % TILE);
    const uint k = first + true_local_id() / TILE * 2;
    const uint index = entry_index(product.b, k, min(column, product.columns - 1));
    const uint pitch = product.b.pitch;
    if (first + SLAB_DEPTH <= product.depth) {
        const Operand whole = {{load_terms(b, index, 4 * pitch, 4), load_terms(b, index + pitch, 4 * pitch, 4)}};
        return whole;
    }
    const int left = (int)(product.depth - k);
    const Operand checked = {{load_terms(b, index, 4 * pitch, (left + 3) / 4),
                              load_terms(b, index + pitch, 4 * pitch, (left + 2) / 4)}};
    return checked;
}

static inline void store_b(local Slab *slab, Operand b) {
#pragma unroll
    for (uint i = 0; i < 2; i++)
#pragma unroll
        for (uint part = BIG; part <= SMALL; part++)
            slab->quads[part][true_local_id() / TILE * 2 + i][true_local_id() % TILE] =
                part_of(b.quad[i], part);
    wgmma_publish_stores();
}

// A thread's part of a slab of A, as the instruction takes it.
typedef struct {
    uint4 words[2][2]; // [BIG or SMALL][half of the slab]
} Fragments;

static inline Fragments split_a(Operand a) {
    Fragments fragments;
#pragma unroll
    for (uint part = BIG; part <= SMALL; part++) {
        const float4 upper = part_of(a.quad[0], part);
        const float4 lower = part_of(a.quad[1], part);
        fragments.words[part][0] =
            (uint4)(as_uint(upper.x), as_uint(lower.x), as_uint(upper.y), as_uint(lower.y));
        fragments.words[part][1] =
            (uint4)(as_uint(upper.z), as_uint(lower.z), as_uint(upper.w), as_uint(lower.w));
    }
    return fragments;
}

// Starts the three products of a slab, smallest first, each as two instructions of depth 8.
static inline void begin_products(float slab_sums[WGMMA_SUMS], Fragments a, local const Slab *slab) {
    const uint parts[3][2] = {{SMALL, BIG}, {BIG, SMALL}, {BIG, BIG}}; // Of A, and of B.
    wgmma_begin();
#pragma unroll
    for (uint i = 0; i < 6; i++)
        wgmma_tf32(slab_sums, a.words[parts[i / 2][0]][i % 2],
                   wgmma_descriptor(slab->quads[parts[i / 2][1]][i % 2 * 2]), i > 0);
    wgmma_commit();
}

kernel __attribute__((reqd_work_group_size(WGMMA_THREADS, 1, 1))) void
multiply_wgmma(global float *c, global const float *restrict a, global const float *restrict b,
               Product whole, uint part_depth) {
    local Slab slabs[STAGES];
    const Product product = own_part(whole, part_depth);
    const uint thread = true_local_id();
    const uint row = (uint)get_group_id(1) * TILE + thread / WARP * 16 + thread % WARP / 4;

    float sums[WGMMA_SUMS] = {0};
    float slab_sums[WGMMA_SUMS] = {0}; // tensor.cl says why each slab is summed apart.
    Fragments fragments = split_a(load_a(a, product, row, 0));
    Operand next_a = load_a(a, product, row, SLAB_DEPTH);
    Operand next_b = load_b(b, product, 2 * SLAB_DEPTH);
    store_b(&slabs[0], load_b(b, product, 0));
    store_b(&slabs[1], load_b(b, product, SLAB_DEPTH));

    // The second warpgroup stays one barrier behind the first, so one multiplies as the other loads.
    if (thread >= WARPGROUP)
        meet_other_warpgroup();
    for (uint k = 0, stage = 0; k < product.depth; k += SLAB_DEPTH) {
        meet_other_warpgroup();
        begin_products(slab_sums, fragments, &slabs[stage]);
        meet_other_warpgroup();
        store_b(&slabs[stage == 0 ? STAGES - 1 : stage - 1], next_b);
        next_b = load_b(b, product, k + 3 * SLAB_DEPTH);
        wgmma_wait(slab_sums);
        fragments = split_a(next_a);
        next_a = load_a(a, product, row, k + 2 * SLAB_DEPTH);
#pragma unroll
        for (uint i = 0; i < WGMMA_SUMS; i++)
            sums[i] += slab_sums[i];
        stage = stage == STAGES - 1 ? 0 : stage + 1;
    }
    if (thread < WARPGROUP)
        meet_other_warpgroup();
#pragma unroll
    for (uint i = 0; i < WGMMA_SUMS; i += 8)
#pragma unroll
        for (uint j = 0; j < 4; j += 2)
            store_float4(c, product, row + 4 * j,
                         (uint)get_group_id(0) * TILE + 2 * i + thread % 4 * 4,
                         (float4)(sums[i + j], sums[i + j + 1], sums[i + j + 4], sums[i + j + 5]));
}
