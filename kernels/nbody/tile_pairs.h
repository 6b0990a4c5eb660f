// The work of one group in pairs.cl, which explains it, and in warps.cl. Each defines TILE_THREADS,
// the size of its groups.
#ifndef NBODY_TILE_PAIRS_H
#define NBODY_TILE_PAIRS_H

#include "nbody/gravity.h"
#include "nbody/partial_sums.h"

#define TILE (BODIES_PER_THREAD * TILE_THREADS)

// One thread's part of the resident tile, which stays in registers.
typedef struct {
    Real4 body[BODIES_PER_THREAD];
    Real4 sum[BODIES_PER_THREAD];
} ResidentBodies;

// The streamed tile, in shared memory. A slot is one column: body[k][slot] for every k. The tile
// takes up to 32 KiB, which every OpenCL GPU has.
typedef struct {
    Real4 body[BODIES_PER_THREAD][TILE_THREADS];
    Real4 sum[BODIES_PER_THREAD][TILE_THREADS];
} StreamedTile;

// A GPU loads a Real4 into consecutive registers, so every x would land in an even one. An
// instruction that reads two operands from the same register bank takes a cycle more, so streamed
// bodies are stored with their components swapped. Swapping again restores them.
static inline Real4 swap_pairs(Real4 body) {
    const Real4 swapped = {body.y, body.x, body.w, body.z};
    return swapped;
}

// Computes the interactions of one streamed body with this thread's resident bodies. It updates
// their sums, and returns the streamed body's updated `sum`. Only the total potential energy is
// needed, so the streamed body takes all of each pair's potential.
//
// Without `uses_masses` it takes every mass as 1, which saves two instructions in 18.
static inline Real4 interact_with_resident(ResidentBodies *resident, Real4 streamed_body, Real4 sum,
                                           ForceLaw law, bool uses_masses, uint self) {
#pragma unroll
    for (uint k = 0; k < BODIES_PER_THREAD; k++) {
        const Real4 resident_body = resident->body[k];
        const real dx = resident_body.x - streamed_body.x;
        const real dy = resident_body.y - streamed_body.y;
        const real dz = resident_body.z - streamed_body.z;
        const Interaction interaction = interact(law, dx, dy, dz, k == self);
        const real resident_mass = uses_masses ? resident_body.w : 1;
        const real on_streamed = resident_mass * interaction.force_factor;
        const real on_resident = (uses_masses ? streamed_body.w : 1) * interaction.force_factor;
        sum.x += on_streamed * dx;
        sum.y += on_streamed * dy;
        sum.z += on_streamed * dz;
        resident->sum[k].z -= on_resident * dz;
        resident->sum[k].y -= on_resident * dy;
        resident->sum[k].x -= on_resident * dx;
        sum.w += resident_mass * interaction.potential_factor;
    }
    return sum;
}

// Takes a thread through all the slots but the one that it has loaded.
static inline void interact_with_slots(ResidentBodies *resident, local StreamedTile *streamed,
                                       ForceLaw law, bool uses_masses) {
#pragma unroll 1
    for (uint iteration = 1; iteration < TILE_THREADS; iteration++) {
        const uint slot = (uint)get_local_id(0) ^ iteration;
#pragma unroll
        for (uint k = 0; k < BODIES_PER_THREAD; k++)
            streamed->sum[k][slot] =
                interact_with_resident(resident, swap_pairs(streamed->body[k][slot]),
                                       streamed->sum[k][slot], law, uses_masses, NO_SELF);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// Returns whether either tile has bodies of different masses. Most simulations have long runs of
// equal ones, such as a galaxy's stars, and their sums can be multiplied by the mass at the end.
// The threads vote through `sum`, which is not in use yet.
static inline bool masses_differ(local StreamedTile *streamed, global const Real4 *resident_sources,
                                 global const Real4 *streamed_sources) {
    const uint thread = get_local_id(0);
    bool differ = false;
#pragma unroll
    for (uint first = 0; first < TILE; first += TILE_THREADS)
        differ |= resident_sources[first + thread].w != resident_sources[0].w ||
                  streamed_sources[first + thread].w != streamed_sources[0].w;
    streamed->sum[0][thread].x = differ ? 1 : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    real votes = 0;
    for (uint i = 0; i < TILE_THREADS; i++)
        votes += streamed->sum[0][i].x;
    barrier(CLK_LOCAL_MEM_FENCE);
    return votes > 0;
}

// Computes the interaction of every resident body with every streamed body. A thread starts with
// the slot that it loads, which holds its own resident bodies if the two tiles are the same.
static inline void interact_tiles(ResidentBodies *resident, local StreamedTile *streamed,
                                  global const Real4 *streamed_sources, ForceLaw law,
                                  bool uses_masses, bool is_same_tile) {
    const Real4 zero = {0, 0, 0, 0};
    const uint thread = get_local_id(0);
#pragma unroll 1
    for (uint k = 0; k < BODIES_PER_THREAD; k++) {
        const Real4 streamed_body = streamed_sources[k * TILE_THREADS + thread];
        streamed->body[k][thread] = swap_pairs(streamed_body);
        streamed->sum[k][thread] = interact_with_resident(resident, streamed_body, zero, law,
                                                          uses_masses, is_same_tile ? k : NO_SELF);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (uses_masses) // Each call is compiled for its own case.
        interact_with_slots(resident, streamed, law, true);
    else
        interact_with_slots(resident, streamed, law, false);
}

static inline Real4 scaled(Real4 sum, real factor) {
    const Real4 product = {sum.x * factor, sum.y * factor, sum.z * factor, sum.w * factor};
    return product;
}

static inline void process_tile_pair(global Real4 *partial_sums, global const Real4 *sources,
                                     Gravity gravity, uint first_offset, ForceLaw law,
                                     bool looks_for_equal_masses, local StreamedTile *streamed) {
    const Real4 zero = {0, 0, 0, 0};
    const uint thread = get_local_id(0);
    const uint tiles = gravity.padded_bodies / TILE;
    const uint offset = first_offset + get_group_id(1);
    const uint resident_start = (uint)get_group_id(0) * TILE;
    const uint streamed_start = ((uint)get_group_id(0) + offset) % tiles * TILE;

    ResidentBodies resident;
#pragma unroll
    for (uint k = 0; k < BODIES_PER_THREAD; k++) {
        resident.body[k] = sources[resident_start + k * TILE_THREADS + thread];
        resident.sum[k] = zero;
    }
    const bool uses_masses =
        !looks_for_equal_masses ||
        masses_differ(streamed, &sources[resident_start], &sources[streamed_start]);
    interact_tiles(&resident, streamed, &sources[streamed_start], law, uses_masses, offset == 0);
    const real resident_mass = uses_masses ? 1 : sources[resident_start].w;
    const real streamed_mass = uses_masses ? 1 : sources[streamed_start].w;

    // A tile that is paired with itself, or at exactly half the number of tiles, sees each pair of
    // bodies in both orders, so only the streamed bodies' sums are kept.
    const bool is_computed_twice = offset == 0 || 2 * offset == tiles;
    global Real4 *resident_row = partial_sums + 2 * get_group_id(1) * gravity.padded_bodies;
    global Real4 *streamed_row = resident_row + gravity.padded_bodies;
#pragma unroll
    for (uint k = 0; k < BODIES_PER_THREAD; k++) {
        const uint index = k * TILE_THREADS + thread;
        Real4 sum = scaled(streamed->sum[k][thread], resident_mass);
        sum.w *= is_computed_twice ? 1 : 2;
        add_partial_sum(&streamed_row[streamed_start + index], sum, first_offset == 0);
        add_partial_sum(&resident_row[resident_start + index],
                        is_computed_twice ? zero : scaled(resident.sum[k], streamed_mass),
                        first_offset == 0);
    }
}

#endif
