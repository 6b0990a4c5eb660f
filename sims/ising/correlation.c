// Estimates a correlation time from a running series, by binning (Flyvbjerg and Petersen, 1989).
//
// The means of blocks of n independent samples would have 1/n of the samples' variance. Correlation
// multiplies that by 1 + 2 tau, once the blocks are much longer than tau.
#include <math.h>

#include "ising/ising.h"

void add_to_moments(double samples, double value, double *mean, double *squared_deviations) {
    const double delta = value - *mean;
    *mean += delta / samples;
    *squared_deviations += delta * (value - *mean);
}

void binning_add(Binning *binning, double sample) {
    for (BinningLevel *level = binning->levels; level < binning->levels + BINNING_LEVELS; level++) {
        add_to_moments(++level->blocks, sample, &level->mean, &level->squared_deviations);
        if ((uint64_t)level->blocks % 2 == 1) {
            level->unpaired = sample;
            return;
        }
        sample = (level->unpaired + sample) / 2;
    }
}

static double variance_of(const BinningLevel *level) {
    return level->squared_deviations / (level->blocks - 1);
}

// It takes the shortest blocks that are long enough, as longer ones are fewer and so noisier. If
// none are, the result is too low, and grows as the series does.
double binning_correlation_time(const Binning *binning) {
    const double min_blocks = 16;
    const double min_taus_per_block = 16;
    const BinningLevel *levels = binning->levels;
    double tau = NAN;
    double length = 2;
    for (int i = 1; i < BINNING_LEVELS && levels[i].blocks >= min_blocks; i++, length *= 2) {
        tau = (length * variance_of(&levels[i]) / variance_of(&levels[0]) - 1) / 2;
        if (length >= min_taus_per_block * (tau + 0.5))
            break;
    }
    return tau < 0 ? 0 : tau;
}
