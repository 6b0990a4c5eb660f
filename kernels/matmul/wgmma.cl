// C = A·B as in tensor.cl, with each float split in two, but on Hopper's asynchronous instructions.
//
// In tensor.cl the tensor cores stand idle while their warp loads and splits numbers. Here B is
// split beforehand, the copy engine brings it into shared memory, and the tensor cores read it
// there. The group's two warpgroups have 64 rows of the tile each. They take turns, so that one
// loads and splits its rows of A while the other multiplies. parts.h explains `part_depth`.
#include "dense/bulk_copy.h"
#include "dense/tensor.h"
#include "dense/wgmma.h"
#include "matmul/non_finite.h"
#include "matmul/parts.h"
#include "matmul/store.h"

enum { SLAB_DEPTH = DEPTH_UNIT, BIG = 0, SMALL = 1, SLABS_PREFETCHED = 6, BAND_TILES = 16 };

// A slab of B. The order of a sum's terms is free, so quad q holds every fourth depth from q.
// A thread's part of a row of A is then four consecutive numbers, which one load can read.
typedef struct {
    float4 quads[2][SLAB_DEPTH / 4][TILE]; // [BIG or SMALL][q][position]
} Slab;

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
    return part == BIG ? big
                       : (float4)(quad.x - big.x, quad.y - big.y, quad.z - big.z, quad.w - big.w);
}

// Returns four terms of a sum, which are `stride` apart in `matrix`. Those from `count` on are 0.
static inline float4 load_terms(global const float *matrix, uint index, uint stride, int count) {
    float terms[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
        terms[i] = i < count ? matrix[index + (uint)i * stride] : 0;
    return (float4)(terms[0], terms[1], terms[2], terms[3]);
}

// Splits B into slabs, as [tile][slab], with a thread for each quad. Past its edges they hold 0.
kernel void split_into_slabs(global float4 *b_panels, global const float *restrict b,
                             Product product) {
    const uint position = get_global_id(0) % TILE;
    const uint tile = get_global_id(0) / TILE;
    const uint q = get_global_id(1) % 4;
    const uint slab = get_global_id(1) / 4;
    const uint slabs = round_up(product.depth, SLAB_DEPTH) / SLAB_DEPTH;
    if (tile * TILE >= product.columns || slab >= slabs)
        return;
    const uint column = tile * TILE + column_at(position);
    const uint k = slab * SLAB_DEPTH + q;
    const int count = column < product.columns ? ((int)(product.depth - k) + 3) / 4 : 0;
    const float4 quad =
        load_terms(b, entry_index(product.b, k, column), 4 * product.b.pitch, count);
    global Slab *to = (global Slab *)b_panels + tile * slabs + slab;
    to->quads[BIG][q][position] = part_of(quad, BIG);
    to->quads[SMALL][q][position] = part_of(quad, SMALL);
}

// A thread's part of a slab of A: a quad of its own row, and one of the row that is 8 further down.
typedef struct {
    float4 upper, lower;
} RowQuads;

// Rows past the edge repeat the last one. Their sums are not stored.
static inline RowQuads load_a(global const float *a, Product product, uint row, uint slab) {
    const uint k = slab * SLAB_DEPTH + true_local_id() % 4 * 4;
    const uint upper = entry_index(product.a, min(row, product.rows - 1), k);
    const uint lower = entry_index(product.a, min(row + 8, product.rows - 1), k);
    if (slab % 2 == 0 && k + (SLABS_PREFETCHED + 1) * SLAB_DEPTH < product.depth)
        prefetch_to_l2(
            &a[(k % 8 == 0 ? upper : lower) + (SLABS_PREFETCHED + k % 16 / 8) * SLAB_DEPTH]);
    if ((product.a.first | product.a.pitch) % 4 == 0 && (slab + 1) * SLAB_DEPTH <= product.depth) {
        const RowQuads whole = {*(global const float4 *)&a[upper],
                                *(global const float4 *)&a[lower]};
        return whole;
    }
    const int count = (int)(product.depth - k);
    const RowQuads checked = {load_terms(a, upper, 1, count), load_terms(a, lower, 1, count)};
    return checked;
}

// The same numbers, split and ordered as the instruction takes them.
typedef struct {
    uint4 words[2][2]; // [BIG or SMALL][half of the slab]
} Fragments;

static inline Fragments split_a(RowQuads a) {
    Fragments fragments;
#pragma unroll
    for (uint part = BIG; part <= SMALL; part++) {
        const float4 upper = part_of(a.upper, part);
        const float4 lower = part_of(a.lower, part);
        fragments.words[part][0] =
            (uint4)(as_uint(upper.x), as_uint(lower.x), as_uint(upper.y), as_uint(lower.y));
        fragments.words[part][1] =
            (uint4)(as_uint(upper.z), as_uint(lower.z), as_uint(upper.w), as_uint(lower.w));
    }
    return fragments;
}

// Shared memory holds a ring of WGMMA_STAGES slabs, and after those an mbarrier for each.
static inline uint stage_of(uint slab) {
    return dynamic_shared_memory() + slab % WGMMA_STAGES * (uint)sizeof(Slab);
}

static inline uint mbarrier_of(uint slab) {
    return dynamic_shared_memory() + WGMMA_STAGES * (uint)sizeof(Slab) + slab % WGMMA_STAGES * 8;
}

static inline void fetch_slab(global const Slab *slabs, uint slab, uint count) {
    if (slab < count)
        begin_bulk_copy(stage_of(slab), &slabs[slab], sizeof(Slab), mbarrier_of(slab));
}

// Starts the three products of a slab, smallest first, each as two instructions of depth 8.
static inline void begin_products(float slab_sums[WGMMA_SUMS], Fragments a, uint slab) {
    const uint parts[3][2] = {{SMALL, BIG}, {BIG, SMALL}, {BIG, BIG}}; // Of A, and of B.
    const uint bytes = sizeof(Slab) / 4;                               // Of B for one instruction.
    wgmma_begin();
#pragma unroll
    for (uint i = 0; i < 6; i++)
        wgmma_tf32(slab_sums, a.words[parts[i / 2][0]][i % 2],
                   wgmma_descriptor(stage_of(slab) + (2 * parts[i / 2][1] + i % 2) * bytes), i > 0);
    wgmma_commit();
}

// Returns this group's tile. Groups start in order, and go down a band of rows before they go
// across. Those that run together then share more of A and B in the cache than a whole row of tiles
// would.
static inline uint2 own_tile(Product product) {
    const uint across = round_up(product.columns, TILE) / TILE;
    const uint top = (uint)get_group_id(1) / BAND_TILES * BAND_TILES;
    const uint height = min((uint)BAND_TILES, round_up(product.rows, TILE) / TILE - top);
    const uint index = ((uint)get_group_id(1) - top) * across + (uint)get_group_id(0);
    return (uint2)(index / height, top + index % height);
}

// A thread has two rows that are 8 apart, and in those, four columns of every 16.
static inline void store_sums(global float *c, global const float *a, global const float *b,
                              Product product, uint row, uint column,
                              const float sums[WGMMA_SUMS]) {
    bool are_finite = true;
#pragma unroll
    for (uint i = 0; i < WGMMA_SUMS; i++)
        are_finite &= isfinite(sums[i]);
#pragma unroll
    for (uint i = 0; i < WGMMA_SUMS; i += 8)
#pragma unroll
        for (uint j = 0; j < 4; j += 2)
            store_float4(c, product, row + 4 * j, column + 2 * i,
                         (float4)(sums[i + j], sums[i + j + 1], sums[i + j + 4], sums[i + j + 5]));
#pragma unroll 1
    for (uint i = 0; !are_finite && i < WGMMA_SUMS; i++)
        sum_again_if_non_finite(c, a, b, product, row + i / 4 % 2 * 8, column + i / 8 * 16 + i % 4);
}

kernel __attribute__((reqd_work_group_size(WGMMA_THREADS, 1, 1))) void
multiply_wgmma(global float *c, global const float *restrict a, global const float *restrict b,
               Product whole, uint part_depth, global const float4 *b_panels) {
    const Product product = own_part(whole, part_depth);
    const uint thread = true_local_id();
    const uint2 tile = own_tile(product);
    const uint row = tile.y * TILE + thread / WARP * 16 + thread % WARP / 4;
    const uint count = round_up(product.depth, SLAB_DEPTH) / SLAB_DEPTH;
    global const Slab *slabs =
        (global const Slab *)b_panels +
        (tile.x * round_up(whole.depth, SLAB_DEPTH) + get_group_id(2) * part_depth) / SLAB_DEPTH;

    // The second warpgroup stays one barrier behind the first, so it knows when a stage is free.
    const bool is_second = thread >= WARPGROUP;
    const bool fetches = thread == WARPGROUP;
    for (uint slab = 0; fetches && slab < WGMMA_STAGES; slab++) {
        mbarrier_init(mbarrier_of(slab));
        fetch_slab(slabs, slab, count);
    }
    RowQuads next_a = load_a(a, product, row, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_second)
        meet_other_warpgroup();

    float sums[WGMMA_SUMS] = {0};
    float slab_sums[WGMMA_SUMS] = {0}; // tensor.cl says why each slab is summed apart.
#pragma unroll 1
    for (uint slab = 0; slab < count; slab++) {
        const Fragments fragments = split_a(next_a);
        next_a = load_a(a, product, row, slab + 1);
        await_bulk_copy(mbarrier_of(slab), slab / WGMMA_STAGES);
        meet_other_warpgroup();
        begin_products(slab_sums, fragments, slab);
        meet_other_warpgroup();
        if (fetches && slab > 0)
            fetch_slab(slabs, slab - 1 + WGMMA_STAGES, count);
        wgmma_wait(slab_sums);
#pragma unroll
        for (uint i = 0; i < WGMMA_SUMS; i++)
            sums[i] += slab_sums[i];
    }
    if (!is_second)
        meet_other_warpgroup();
    store_sums(c, a, b, product, row, tile.x * TILE + thread % 4 * 4, sums);
}
