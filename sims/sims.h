// The sims that are built in. The first opens when none is named.
#ifndef SIMS_H
#define SIMS_H

#include "kernelscope/sim.h"

extern const KsSim *const sims[];
extern const size_t sim_count;

// The small case on which the host tries a sim's tuned rungs against `cpu`, as drivers do
// miscompile. It should reach every path of the kernels: whole tiles, and a ragged last one.
typedef struct {
    const KsSim *sim;
    const char *settings; // "NAME=VALUE NAME=VALUE"
    const char
        *inherited; // "NAME NAME": the parameters that pick other kernels, as the run has them.
    unsigned steps;
} SelfTest;

const SelfTest *sim_self_test(const KsSim *sim); // NULL for a sim that is not built in.

#endif
