// Gravity between all pairs, with each pair computed once. By Newton's third law, one distance
// serves both bodies, so two interactions cost 18 instructions and not 28.
//
// The catch is that many threads now have something to add to the same body. Atomics would add in a
// different order on every run, so the work is scheduled to need none, on two levels:
//
// - A group keeps one tile of bodies resident in registers, and streams another tile through shared
//   memory. In each iteration a thread owns one slot of the streamed tile, and no other thread
//   touches that slot.
// - Resident tile t is paired with streamed tile t + offset, modulo the number of tiles. Offsets up
//   to half that number cover every pair of tiles. Each offset of a launch has two rows of partial
//   sums to itself: one for the resident bodies, and one for the streamed bodies.
#include "real.h"

#define TILE_THREADS PAIRS_GROUP_SIZE
#include "nbody/tile_pairs.h"

// Neither kernel's name may be a prefix of the other's, or Oclgrind counts the shared memory of
// both.
kernel __attribute__((reqd_work_group_size(PAIRS_GROUP_SIZE, 1, 1))) void
forces_pairs_newton(global Real4 *partial_sums, global const Real4 *sources, Gravity gravity,
                    uint first_offset) {
    local StreamedTile streamed;
    process_tile_pair(partial_sums, sources, gravity, first_offset, force_law(gravity, LAW_NEWTON),
                      true, &streamed);
}

kernel __attribute__((reqd_work_group_size(PAIRS_GROUP_SIZE, 1, 1))) void
forces_pairs_exponential(global Real4 *partial_sums, global const Real4 *sources, Gravity gravity,
                         uint first_offset) {
    local StreamedTile streamed;
    process_tile_pair(partial_sums, sources, gravity, first_offset,
                      force_law(gravity, LAW_EXPONENTIAL), false, &streamed);
}
