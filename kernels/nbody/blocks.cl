// Gravity with each pair computed once, for a CPU. By Newton's third law one distance serves both
// bodies, which halves the square roots and divisions that limit several.cl there.
//
// A thread takes a whole pair of blocks of bodies, which fit in its core's first-level cache. Block
// b is paired with block b + offset, modulo the number of blocks, and offsets up to half that
// number cover every pair. Each offset has a row of partial sums for either side, so no atomics are
// needed.
#include "real.h"

#include "nbody/gravity.h"
#include "nbody/partial_sums.h"

enum {
    LANES = 8,   // Pairs that are computed side by side, in a SIMD vector.
    VECTORS = 4, // That are computed in a row, while a body's sums stay in registers.
    // A CPU mistakes a load for one that depends on a store 4 KiB away, so the arrays are padded.
    PITCH = BLOCK_BODIES + 4 * LANES,
};

// A block as a structure of arrays, which is the layout that SIMD vectors need.
typedef struct __attribute__((aligned(32))) {
    real x[PITCH], y[PITCH], z[PITCH], mass[PITCH];
    real sum_x[PITCH], sum_y[PITCH], sum_z[PITCH];
    real distance_squared[PITCH]; // To the next body of the thread's own block.
    // The Interaction with its present body. Newton's law needs only the first.
    real potential_factor[PITCH], force_factor[PITCH];
} Block;

static inline void find_distances(Block *block, Real4 body, ForceLaw law) {
    const real softening_squared = law.kind == LAW_NEWTON ? law.softening_squared : 0;
    for (uint j = 0; j < BLOCK_BODIES; j++) {
        const real dx = block->x[j] - body.x;
        const real dy = block->y[j] - body.y;
        const real dz = block->z[j] - body.z;
        block->distance_squared[j] = softening_squared + dx * dx + dy * dy + dz * dz;
    }
}

static inline void prepare_pair(Block *block, size_t j, ForceLaw law) {
    if (law.kind == LAW_NEWTON) {
        block->potential_factor[j] = quick_rsqrt(block->distance_squared[j]);
    } else {
        const Interaction interaction = exponential_interaction(block->distance_squared[j]);
        block->potential_factor[j] = interaction.potential_factor;
        block->force_factor[j] = interaction.force_factor;
    }
}

// Adds the prepared pair of `body` and the block's body j to the sums of both, and returns `sum`.
// Only the total potential energy is needed, so `body` takes all of that.
//
// A square root and a division take 25 cycles, and a CPU cannot look far enough ahead to fill
// those. So the pair for the next body is prepared here, where nothing has to wait for it. This is
// called software pipelining.
static inline Real4 finish_pair(Block *block, size_t j, Real4 body, Real4 sum, ForceLaw law) {
    const real inverse = block->potential_factor[j];
    const real factor =
        law.kind == LAW_NEWTON ? inverse * inverse * inverse : block->force_factor[j];
    prepare_pair(block, j, law);
    const real dx = block->x[j] - body.x;
    const real dy = block->y[j] - body.y;
    const real dz = block->z[j] - body.z;
    const real on_body = block->mass[j] * factor;
    const real on_block = body.w * factor;
    block->sum_x[j] -= on_block * dx;
    block->sum_y[j] -= on_block * dy;
    block->sum_z[j] -= on_block * dz;
    const Real4 total = {sum.x + on_body * dx, sum.y + on_body * dy, sum.z + on_body * dz,
                         sum.w + block->mass[j] * inverse};
    return total;
}

static inline real sum_of_lanes(const real lanes[LANES]) {
    real halves[LANES / 2];
    KS_SIDE_BY_SIDE
    for (uint lane = 0; lane < LANES / 2; lane++)
        halves[lane] = lanes[lane] + lanes[lane + LANES / 2];
    return (halves[0] + halves[2]) + (halves[1] + halves[3]);
}

// Adds the pull of `body` to the block's sums, and returns the block's pull on it.
static inline Real4 interact_with_block(Block *block, Real4 body, ForceLaw law) {
    real lane_sums[4][LANES];
    KS_SIDE_BY_SIDE
    for (uint lane = 0; lane < LANES; lane++)
        lane_sums[0][lane] = lane_sums[1][lane] = lane_sums[2][lane] = lane_sums[3][lane] = 0;
    for (size_t first = 0; first < BLOCK_BODIES; first += (size_t)VECTORS * LANES) {
        KS_SIDE_BY_SIDE
        for (uint lane = 0; lane < LANES; lane++) {
            Real4 sum = {lane_sums[0][lane], lane_sums[1][lane], lane_sums[2][lane],
                         lane_sums[3][lane]};
#pragma unroll
            for (size_t vector = 0; vector < VECTORS; vector++)
                sum = finish_pair(block, first + vector * LANES + lane, body, sum, law);
            lane_sums[0][lane] = sum.x;
            lane_sums[1][lane] = sum.y;
            lane_sums[2][lane] = sum.z;
            lane_sums[3][lane] = sum.w;
        }
    }
    const Real4 sum = {sum_of_lanes(lane_sums[0]), sum_of_lanes(lane_sums[1]),
                       sum_of_lanes(lane_sums[2]), sum_of_lanes(lane_sums[3])};
    return sum;
}

static inline void load_block(Block *block, global const Real4 *sources) {
    for (uint j = 0; j < BLOCK_BODIES; j++) {
        block->x[j] = sources[j].x;
        block->y[j] = sources[j].y;
        block->z[j] = sources[j].z;
        block->mass[j] = sources[j].w;
        block->sum_x[j] = block->sum_y[j] = block->sum_z[j] = 0;
    }
}

static inline void process_block_pair(global Real4 *partial_sums, global const Real4 *sources,
                                      Gravity gravity, uint first_offset, ForceLaw law) {
    const Real4 zero = {0, 0, 0, 0};
    const uint blocks = gravity.padded_bodies / BLOCK_BODIES;
    const uint offset = first_offset + get_global_id(1);
    const uint first_own = (uint)get_global_id(0) * BLOCK_BODIES;
    const uint first_other = ((uint)get_global_id(0) + offset) % blocks * BLOCK_BODIES;
    if (first_own >= gravity.padded_bodies)
        return;
    Block other;
    load_block(&other, &sources[first_other]);
    find_distances(&other, sources[first_own], law);
    for (uint j = 0; j < BLOCK_BODIES; j++)
        prepare_pair(&other, j, law);

    // At exactly half the number of blocks, two threads have the same pair, and one leaves it out.
    // A block that is paired with itself sees each pair of bodies twice, so one side's sums are
    // dropped.
    const bool is_left_out = 2 * offset == blocks && first_own > first_other;
    global Real4 *own_row = partial_sums + 2 * get_global_id(1) * gravity.padded_bodies;
    global Real4 *other_row = own_row + gravity.padded_bodies;
    for (uint i = 0; i < BLOCK_BODIES; i++) {
        Real4 sum = zero;
        if (offset == 0) // Without softening, a body's force on itself would be infinite.
            other.potential_factor[i] = other.force_factor[i] = 0;
        if (!is_left_out) {
            find_distances(&other, sources[first_own + (i + 1) % BLOCK_BODIES], law);
            sum = interact_with_block(&other, sources[first_own + i], law);
        }
        sum.w *= offset == 0 ? 1 : 2;
        add_partial_sum(&own_row[first_own + i], sum, first_offset == 0);
    }
    for (uint j = 0; j < BLOCK_BODIES; j++) {
        const Real4 sum = {other.sum_x[j], other.sum_y[j], other.sum_z[j], 0};
        add_partial_sum(&other_row[first_other + j], offset == 0 ? zero : sum, first_offset == 0);
    }
}

kernel void forces_blocks_newton(global Real4 *partial_sums, global const Real4 *sources,
                                 Gravity gravity, uint first_offset) {
    process_block_pair(partial_sums, sources, gravity, first_offset,
                       force_law(gravity, LAW_NEWTON));
}

kernel void forces_blocks_exponential(global Real4 *partial_sums, global const Real4 *sources,
                                      Gravity gravity, uint first_offset) {
    process_block_pair(partial_sums, sources, gravity, first_offset,
                       force_law(gravity, LAW_EXPONENTIAL));
}
