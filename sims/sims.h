// The sims that are built in. The first opens when none is named.
#ifndef SIMS_H
#define SIMS_H

#include "kernelscope/sim.h"

extern const KsSim *const sims[];
extern const size_t sim_count;

#endif
