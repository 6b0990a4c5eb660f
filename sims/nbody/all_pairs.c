// Computes the field from all pairs of bodies, with the launches that each rung needs.
#include "nbody/nbody.h"

enum {
    // 512 MiB. With less, `pairs` needs more launches, and the GPU idles at the end of each.
    MAX_PARTIAL_SUMS = 1 << 25,
    MAX_SMALL_TILE_SUMS = 1 << 23, // The rungs with smaller tiles may ask for this many, 128 MiB.
    MIN_SOURCE_RANGE = 2048,       // Shorter ranges would spend their time on the partial sums.
    MAX_SOURCE_RANGES = 32,
};

static uint32_t padded_to(const Nbody *nbody, uint32_t tile) {
    return ks_divide_up((uint32_t)nbody->bodies, tile) * tile;
}

static uint32_t bodies_per_thread(const Nbody *nbody) {
    return nbody->precision == FP64 ? BODIES_PER_THREAD_FP64 : BODIES_PER_THREAD_FP32;
}

// Returns at how many offsets the tiles are paired: see kernels/nbody/pairs.cl.
static uint32_t tile_offsets(uint32_t padded_bodies, uint32_t tile) {
    return padded_bodies / tile / 2 + 1;
}

// Returns how many rows of partial sums the buffer holds in fp32. It holds half as many in fp64.
// Both numbers are even, as the rungs that pair tiles use their rows two at a time.
static uint32_t row_capacity_fp32(const Nbody *nbody) {
    const uint32_t padded = padded_to(nbody, MAX_TILE_BODIES);
    const uint32_t large = ks_least(ks_divide_up(tile_offsets(padded, MAX_TILE_BODIES), 2),
                                    MAX_PARTIAL_SUMS / 4 / ks_least(padded, MAX_PARTIAL_SUMS / 4));
    const uint32_t small = ks_least(ks_divide_up(tile_offsets(padded, BLOCK_BODIES), 2),
                                    MAX_SMALL_TILE_SUMS / 4 / padded);
    return 4 * (large > small ? large : small);
}

// With the tree, the buffers are empty.
void nbody_shape_pair_buffers(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const size_t padded = nbody_uses_tree(nbody) ? 0 : padded_to(nbody, MAX_TILE_BODIES);
    ks_shape(run, &nbody_sources, KS_SHAPE(2 * padded, 4));
    ks_shape(run, &nbody_shares, KS_SHAPE(row_capacity_fp32(nbody), padded, 4));
}

// How a rung that computes each pair once divides the bodies.
typedef struct {
    uint32_t bodies, threads; // Of a tile.
} Tiling;

static Tiling tiling_of(const Nbody *nbody, size_t rung) {
    const uint32_t threads = rung == PAIRS ? PAIRS_GROUP_SIZE : WARPS_GROUP_SIZE;
    return rung == BLOCKS ? (Tiling){BLOCK_BODIES, 1}
                          : (Tiling){threads * bodies_per_thread(nbody), threads};
}

static Gravity gravity_for(const Nbody *nbody, size_t rung) {
    const Tiling tiling = tiling_of(nbody, rung);
    const uint32_t padded = padded_to(nbody, rung >= BLOCKS ? tiling.bodies : MAX_TILE_BODIES);
    const uint32_t capacity = row_capacity_fp32(nbody) / (nbody->precision == FP64 ? 2 : 1);
    Gravity gravity = {nbody->softening * nbody->softening, (uint32_t)nbody->law,
                       (uint32_t)nbody->bodies, padded, .rows = 1};
    if (rung >= BLOCKS) { // As few launches as the capacity allows, all of about equal size.
        const uint32_t offsets = tile_offsets(padded, tiling.bodies);
        gravity.rows = 2 * ks_divide_up(offsets, ks_divide_up(offsets, capacity / 2));
    } else if (rung == SEVERAL) {
        gravity.rows =
            ks_least(ks_least(capacity, MAX_SOURCE_RANGES), ks_divide_up(padded, MIN_SOURCE_RANGE));
    }
    return gravity;
}

static void launch_each_pair_once(KsRun *run, const KsKernel *kernel, Gravity gravity) {
    const Tiling tiling = tiling_of(ks_params(run), ks_rung(run));
    const uint32_t offsets = tile_offsets(gravity.padded_bodies, tiling.bodies);
    for (uint32_t first = 0; first < offsets; first += gravity.rows / 2) {
        const KsGrid grid = {{gravity.padded_bodies / tiling.bodies * tiling.threads,
                              ks_least(gravity.rows / 2, offsets - first)},
                             {tiling.threads},
                             .effort = tiling.bodies * tiling.bodies / tiling.threads};
        KS_LAUNCH(run, kernel, grid, &nbody_shares, &nbody_sources, gravity, first);
    }
}

static void launch_each_pair_twice(KsRun *run, const KsKernel *kernel, Gravity gravity) {
    const Nbody *nbody = ks_params(run);
    const uint32_t per_thread = ks_rung(run) == SEVERAL ? bodies_per_thread(nbody) : 1;
    const KsGrid grid = {{ks_divide_up(gravity.bodies, per_thread), gravity.rows},
                         {(uint32_t)nbody->group_size},
                         .effort = per_thread * ks_divide_up(gravity.bodies, gravity.rows)};
    KS_LAUNCH(run, kernel, grid, &nbody_shares, &nbody_sources, gravity);
}

#define FOR_LAW(file)                                                \
    (nbody->law == LAW_NEWTON ? KERNEL(file, forces_##file##_newton) \
                              : KERNEL(file, forces_##file##_exponential))

void nbody_compute_field_from_pairs(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const size_t rung = ks_rung(run);
    const Gravity gravity = gravity_for(nbody, rung);
    const KsKernel *kernels[] = {[PLAIN] = KERNEL(plain, forces_plain),
                                 [TILES] = KERNEL(tiles, forces_tiles),
                                 [SEVERAL] = FOR_LAW(several),
                                 [BLOCKS] = FOR_LAW(blocks),
                                 [WARPS] = FOR_LAW(warps),
                                 [PAIRS] = FOR_LAW(pairs)};
    KS_LAUNCH(run, KERNEL(motion, pack), nbody_grid_1d(gravity.padded_bodies), &nbody_sources,
              &nbody_position, &nbody_mass, gravity);
    (rung >= BLOCKS ? launch_each_pair_once : launch_each_pair_twice)(run, kernels[rung], gravity);
    KS_LAUNCH(run, KERNEL(motion, gather), nbody_grid_1d(gravity.bodies), &nbody_field,
              &nbody_shares, gravity);
}
