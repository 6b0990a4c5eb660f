// The statistics that kernelscope/sim.h offers to sims.
#include "base/statistics.h"
#include "kernelscope/sim.h"

double ks_median(double *values, size_t count) {
    return median_of(values, count);
}
