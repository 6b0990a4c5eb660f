// Computes the field from a tree: the launches that sort the bodies, build the cells, walk them,
// and measure the error. kernels/nbody/tree_layout.h describes the tree.
#include "nbody/nbody.h"

enum {
    WALK_EFFORT = 1024, // About how many cells and bodies a body meets.
    MIN_ERROR_RANGE = 128,
    MAX_ERROR_ROWS = 2048,
};

static uint32_t error_rows(uint32_t bodies) {
    return ks_least(ks_divide_up(bodies, MIN_ERROR_RANGE), MAX_ERROR_ROWS);
}

// With all pairs, the buffers are empty.
void nbody_shape_tree_buffers(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const uint32_t bodies = nbody_tree(nbody).bodies;
    const size_t words = nbody->precision == FP64 ? 2 : 1; // Of a real.
    ks_shape(run, &nbody_quartiles, KS_SHAPE(3, 3));
    ks_shape(run, &nbody_root, KS_SHAPE(3));
    ks_shape(run, &nbody_keys, KS_SHAPE(bodies));
    ks_shape(run, &nbody_order, KS_SHAPE(bodies));
    ks_shape(run, &nbody_sorted, KS_SHAPE(bodies, 4 * words));
    ks_shape(run, &nbody_counts, KS_SHAPE(bodies));
    ks_shape(run, &nbody_starts, KS_SHAPE(bodies + 1));
    ks_shape(run, &nbody_group_count, KS_SHAPE(1));
    ks_shape(run, &nbody_cells,
             KS_SHAPE(nbody_tree(nbody).max_cells, CELL_REALS * words + CELL_WORDS));
    ks_shape(run, &nbody_blocks,
             KS_SHAPE(ks_divide_up(bodies, SUMS_PER_BLOCK - 1), MOMENTS_REALS * words));
    ks_shape(run, &nbody_direct_sums, KS_SHAPE(error_rows(bodies), ERROR_SAMPLES, 4 * words));
    ks_shape(run, &nbody_force_errors, KS_SHAPE(ERROR_SAMPLES));
}

static void sort_bodies(KsRun *run, Tree tree) {
    const KsGrid bodies = nbody_grid_1d(tree.bodies);
    KS_LAUNCH(run, KERNEL(octree, find_quartiles), ((KsGrid){{CENTRE_SAMPLES, 3}, {64}}),
              &nbody_quartiles, &nbody_position, tree);
    KS_LAUNCH(run, KERNEL(octree, place_root), (KsGrid){{1}}, &nbody_root, &nbody_quartiles);
    KS_LAUNCH(run, KERNEL(octree, key_bodies), bodies, &nbody_keys, &nbody_order, &nbody_position,
              &nbody_root, tree);
    ks_sort(run, &nbody_keys, &nbody_order, tree.bodies, KEY_BITS);
    KS_LAUNCH(run, KERNEL(octree, arrange_bodies), bodies, &nbody_sorted, &nbody_order,
              &nbody_position, &nbody_mass, tree);
}

static void build_cells(KsRun *run, Tree tree) {
    const KsGrid bodies = nbody_grid_1d(tree.bodies);
    KS_LAUNCH(run, KERNEL(octree, count_children), bodies, &nbody_counts, &nbody_keys, tree);
    ks_scan(run, &nbody_starts, &nbody_counts, tree.bodies);
    KS_LAUNCH(run, KERNEL(octree, place_children), bodies, &nbody_cells, &nbody_starts, &nbody_keys,
              tree);
    KS_LAUNCH(run, KERNEL(octree, link_cells), nbody_grid_1d(tree.max_cells), &nbody_cells,
              &nbody_starts, &nbody_keys, tree);
}

static void compute_moments(KsRun *run, Tree tree) {
    uint32_t count = tree.bodies / SUMS_PER_BLOCK;
    KS_LAUNCH(run, KERNEL(moments, sum_bodies_in_blocks), nbody_grid_1d(count), &nbody_blocks,
              &nbody_sorted, count);
    for (uint32_t first = 0; count >= SUMS_PER_BLOCK; first += count, count /= SUMS_PER_BLOCK)
        KS_LAUNCH(run, KERNEL(moments, sum_blocks), nbody_grid_1d(count / SUMS_PER_BLOCK),
                  &nbody_blocks, first, first + count, count / SUMS_PER_BLOCK);
    KS_LAUNCH(run, KERNEL(moments, compute_multipoles), nbody_grid_1d(tree.max_cells), &nbody_cells,
              &nbody_starts, &nbody_sorted, &nbody_blocks, tree);
}

// At smaller angles a walk meets more cells, up to all the bodies.
static uint32_t walk_effort(Tree tree) {
    const double cube = tree.opening_angle * tree.opening_angle * tree.opening_angle;
    return (uint32_t)fmin(tree.bodies, WALK_EFFORT / (4 * cube));
}

static void walk_in_groups(KsRun *run, Tree tree) {
    KS_LAUNCH(run, KERNEL(octree, mark_groups), nbody_grid_1d(tree.bodies), &nbody_counts,
              &nbody_keys, tree);
    ks_compact(run, &nbody_starts, &nbody_group_count, &nbody_counts, tree.bodies);
    const uint32_t lanes = ks_rung(run) == LISTS ? LIST_LANES : 1;
    const KsGrid grid = {
        {tree.walkers * lanes}, {lanes}, walk_effort(tree) * (GROUP_BODIES / 2 / lanes)};
    const KsKernel *kernel = ks_rung(run) == GROUPS   ? KERNEL(groups, walk_groups)
                             : tree.law == LAW_NEWTON ? KERNEL(lists, walk_lists_newton)
                                                      : KERNEL(lists, walk_lists_exponential);
    KS_LAUNCH(run, kernel, grid, &nbody_field, &nbody_order, &nbody_sorted, &nbody_cells,
              &nbody_starts, &nbody_group_count, tree);
}

void nbody_compute_field_from_tree(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const Tree tree = nbody_tree(nbody);
    sort_bodies(run, tree);
    build_cells(run, tree);
    compute_moments(run, tree);
    if (ks_rung(run) == PLAIN)
        KS_LAUNCH(run, KERNEL(barnes_hut, walk_plain),
                  ((KsGrid){{tree.bodies}, {(uint32_t)nbody->group_size}, walk_effort(tree)}),
                  &nbody_field, &nbody_order, &nbody_sorted, &nbody_cells, tree);
    else
        walk_in_groups(run, tree);
}

void nbody_measure_force_errors(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const Tree tree = nbody_tree(nbody);
    const uint32_t rows = error_rows(tree.bodies);
    const uint32_t threads = ERROR_SAMPLES / SAMPLES_PER_THREAD;
    const KsGrid ranges = {{threads, rows}, {threads, 4}, SAMPLES_PER_THREAD * tree.bodies / rows};
    KS_LAUNCH(run, KERNEL(force_error, sum_directly), ranges, &nbody_direct_sums, &nbody_sorted,
              rows, tree);
    if (rows > ERROR_PARTS)
        KS_LAUNCH(run, KERNEL(force_error, fold_rows),
                  ((KsGrid){{ERROR_SAMPLES, ERROR_PARTS}, {64}}), &nbody_direct_sums, rows);
    KS_LAUNCH(run, KERNEL(force_error, compare_forces), nbody_grid_1d(ERROR_SAMPLES),
              &nbody_force_errors, &nbody_direct_sums, ks_least(rows, ERROR_PARTS), &nbody_field,
              &nbody_order, (Factor){nbody->G}, tree);
}
