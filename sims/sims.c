#include "sims.h"

extern const KsSim ising_sim, nbody_sim, histogram_sim, tracker_sim, snake_sim, pi_sim,
    splutter_sim, segments_sim, matmul_sim, knn_sim, waifu2x_sim;

const KsSim *const sims[] = {&ising_sim,  &nbody_sim, &histogram_sim, &tracker_sim,
                             &snake_sim,  &pi_sim,    &splutter_sim,  &segments_sim,
                             &matmul_sim, &knn_sim,   &waifu2x_sim};
const size_t sim_count = KS_COUNT(sims);

const SelfTest *sim_self_test(const KsSim *sim) {
    static const SelfTest tests[] = {
        {&ising_sim, "size=300", "rule", 2},
        {&nbody_sim, "shape=plummer bodies=2500 dt=0.01 softening=0.05", "precision law", 1},
        {&histogram_sim, "", "", 1},
        {&tracker_sim, "particles=100", "", 2},
        {&snake_sim, "", "model", 4},
        {&pi_sim, "samples=100003 groups=8", "type", 1},
        {&splutter_sim, "cells=1000 increments=100003 groups=8", "", 1},
        {&segments_sim, "count=700 distance=0.01 groups=8", "", 1},
        {&matmul_sim, "m=150 n=140 k=70 fill=random tile=0", "", 1},
        {&knn_sim, "data=random labelled=700 unlabelled=150 dimensions=9", "", 1},
        {&waifu2x_sim, "tile=32", "", 1},
    };
    for (size_t i = 0; i < KS_COUNT(tests); i++)
        if (tests[i].sim == sim)
            return &tests[i];
    return NULL;
}
