// Chooses the kernel's precision and the grid for a launch, for both the step and the pictures.
#include "nbody/nbody.h"

const KsKernel *nbody_kernel(KsRun *run, KsKernel *kernel) {
    if (((const Nbody *)ks_params(run))->precision == FP64)
        kernel->program = kernel->program->in_doubles;
    return kernel;
}

KsGrid nbody_grid_1d(uint32_t threads) {
    return (KsGrid){{threads}, {64}};
}
