// C = A·B for a small C with long sums, which are split among groups as parts.h explains.
//
// Within a group it is shared.cl with 4 by 4 entries for each thread. A small product is over in
// microseconds, so there is no time to pack A and B first, and the group reads them where they are.
#include "matmul/parts.h"
#include "matmul/store.h"

enum {
    SLAB_DEPTH = DEPTH_UNIT,
    SIDE = 4, // Of a thread's own entries.
    THREADS_ACROSS = SPLIT_TILE / SIDE,
    LOADS = SLAB_DEPTH * SPLIT_TILE / SPLIT_THREADS, // Of each matrix, by a thread, for a slab.
    A_PITCH = SPLIT_TILE + SIDE, // A is stored transposed, and the padding spreads that over banks.
};

// One thread's part of a slab, on its way from global to shared memory.
typedef struct {
    float a[LOADS], b[LOADS];
} Fetched;

// Neighbouring threads read along a row, in both matrices. Entries past the edge are 0.
static inline Fetched fetch_slab(global const float *a, global const float *b, Product product,
                                 uint first) {
    Fetched fetched;
#pragma unroll
    for (uint i = 0; i < LOADS; i++) {
        const uint index = i * SPLIT_THREADS + (uint)get_local_id(0);
        const uint row = (uint)get_group_id(1) * SPLIT_TILE + index / SLAB_DEPTH;
        const uint column = (uint)get_group_id(0) * SPLIT_TILE + index % SPLIT_TILE;
        const uint a_k = first + index % SLAB_DEPTH;
        const uint b_k = first + index / SPLIT_TILE;
        fetched.a[i] =
            row < product.rows && a_k < product.depth ? a[entry_index(product.a, row, a_k)] : 0;
        fetched.b[i] = column < product.columns && b_k < product.depth
                           ? b[entry_index(product.b, b_k, column)]
                           : 0;
    }
    return fetched;
}

static inline void add_outer_product(float sums[SIDE][SIDE], float4 a, float4 b) {
    const float left[SIDE] = {a.x, a.y, a.z, a.w};
    const float right[SIDE] = {b.x, b.y, b.z, b.w};
#pragma unroll
    for (uint i = 0; i < SIDE; i++)
#pragma unroll
        for (uint j = 0; j < SIDE; j++)
            sums[i][j] += left[i] * right[j];
}

kernel __attribute__((reqd_work_group_size(SPLIT_THREADS, 1, 1))) void
multiply_split(global float *c, global const float *restrict a, global const float *restrict b,
               Product whole, uint part_depth) {
    local float a_slab[SLAB_DEPTH][A_PITCH] __attribute__((aligned(16)));
    local float b_slab[SLAB_DEPTH][SPLIT_TILE] __attribute__((aligned(16)));
    const Product product = own_part(whole, part_depth);
    const uint thread = get_local_id(0);
    const uint y = thread / THREADS_ACROSS * SIDE;
    const uint x = thread % THREADS_ACROSS * SIDE;

    float sums[SIDE][SIDE] = {{0}};
    Fetched next = fetch_slab(a, b, product, 0);
    for (uint first = 0; first < product.depth; first += SLAB_DEPTH) {
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (uint i = 0; i < LOADS; i++) {
            const uint index = i * SPLIT_THREADS + thread;
            a_slab[index % SLAB_DEPTH][index / SLAB_DEPTH] = next.a[i];
            b_slab[index / SPLIT_TILE][index % SPLIT_TILE] = next.b[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        next = fetch_slab(a, b, product, first + SLAB_DEPTH); // It arrives during the sums below.
#pragma unroll
        for (uint k = 0; k < SLAB_DEPTH; k++)
            add_outer_product(sums, *(local const float4 *)&a_slab[k][y],
                              *(local const float4 *)&b_slab[k][x]);
    }
#pragma unroll
    for (uint i = 0; i < SIDE; i++)
        store_float4(c, product, (uint)get_group_id(1) * SPLIT_TILE + y + i,
                     (uint)get_group_id(0) * SPLIT_TILE + x,
                     (float4)(sums[i][0], sums[i][1], sums[i][2], sums[i][3]));
}
