// Gravity with each pair computed once, as pairs.cl explains, for systems of middling size.
//
// 16,384 bodies make only 144 of pairs.cl's large pairs of tiles. A GPU with 132 multiprocessors
// then waits for the twelve that got two. Here a group is one warp, so its tiles are a quarter as
// long and there are sixteen times as many pairs to share out. The price is four times as many
// partial sums. All groups run at once and the slowest decides, so equal masses would save nothing
// here.
#include "real.h"

#define TILE_THREADS WARPS_GROUP_SIZE
#include "nbody/tile_pairs.h"

kernel __attribute__((reqd_work_group_size(WARPS_GROUP_SIZE, 1, 1))) void
forces_warps_newton(global Real4 *partial_sums, global const Real4 *sources, Gravity gravity,
                    uint first_offset) {
    local StreamedTile streamed;
    process_tile_pair(partial_sums, sources, gravity, first_offset, force_law(gravity, LAW_NEWTON),
                      false, &streamed);
}

kernel __attribute__((reqd_work_group_size(WARPS_GROUP_SIZE, 1, 1))) void
forces_warps_exponential(global Real4 *partial_sums, global const Real4 *sources, Gravity gravity,
                         uint first_offset) {
    local StreamedTile streamed;
    process_tile_pair(partial_sums, sources, gravity, first_offset,
                      force_law(gravity, LAW_EXPONENTIAL), false, &streamed);
}
