// Chooses the kernel's precision, the grid and the tree's arguments for a launch, for both the step
// and the pictures.
#include "nbody/nbody.h"

const KsKernel *nbody_kernel(KsRun *run, KsKernel *kernel) {
    if (((const Nbody *)ks_params(run))->precision == FP64)
        kernel->program = kernel->program->in_doubles;
    return kernel;
}

KsGrid nbody_grid_1d(uint32_t threads) {
    return (KsGrid){{threads}, {64}};
}

// A tree has about one cell for every four bodies, and seldom more than one for every two.
static uint32_t max_cells(uint32_t bodies) {
    enum { SPARE_CELLS = 4096 };
    return ks_least(2 * bodies, bodies / 4 * 3 + SPARE_CELLS);
}

Tree nbody_tree(const Nbody *nbody) {
    const uint32_t bodies = nbody_uses_tree(nbody) ? (uint32_t)nbody->bodies : 0;
    return (Tree){nbody->law == LAW_NEWTON ? nbody->softening * nbody->softening : 0,
                  nbody->opening_angle,
                  (uint32_t)nbody->law,
                  bodies,
                  max_cells(bodies),
                  ks_divide_up(bodies, GROUP_BODIES / 2)};
}
