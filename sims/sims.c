#include "sims.h"

extern const KsSim ising_sim, nbody_sim, histogram_sim, tracker_sim, snake_sim, pi_sim,
    splutter_sim, segments_sim, matmul_sim, knn_sim, waifu2x_sim;

const KsSim *const sims[] = {&ising_sim,  &nbody_sim, &histogram_sim, &tracker_sim,
                             &snake_sim,  &pi_sim,    &splutter_sim,  &segments_sim,
                             &matmul_sim, &knn_sim,   &waifu2x_sim};
const size_t sim_count = KS_COUNT(sims);
