// What the snake lowers: minus the log-likelihood of both regions under their best-fitting laws,
// without the terms that are the same for every polygon.
#ifndef SNAKE_CRITERION_H
#define SNAKE_CRITERION_H

#include "snake/layout.h"
#include "snake/logarithm.h"

// weight * log, in units of ONE_NAT. mul_hi() drops 64 bits where the logarithm has only LOG_BITS,
// so the weight makes up the rest. It is below 2^44, as a sum of all pixels is, so that fits.
static inline long weighted(long weight, long log) {
    const ulong raised = ((ulong)weight * ONE_NAT) << (64 - LOG_BITS);
    const long size = (long)mul_hi(raised, (ulong)(log < 0 ? -log : log));
    return log < 0 ? -size : size;
}

// A flat region has no variance, and a black one no mean, so a little is added to each. An empty
// region has no weight, so its logarithms do not matter.
static long region_misfit(Tally region, Rules rules) {
    const ulong n = (ulong)region.count;
    const ulong s = (ulong)region.sum;
    const ulong q = (ulong)region.squares;
    if (rules.model == GAUSSIAN) {
        // (N/2) ln(variance + 1/12). Rounding to whole greys has taken that twelfth away.
        const long log_variance =
            log_of_difference(n, 12 * q + n, 12 * s, s) - logarithm(12 * n * n);
        return weighted(region.count, log_variance) / 2;
    }
    if (rules.model == GAMMA) // L N ln(mean + 1/256)
        return weighted(region.count * rules.looks, logarithm(256 * s + n) - logarithm(256 * n));
    return -weighted(region.sum, logarithm(s) - logarithm(n)); // -S ln(mean)
}

// A polygon that has turned inside out counts its pixels negatively, and one that crosses itself
// may count some twice.
static inline bool is_region(Tally inside, Tally whole) {
    return inside.count > 0 && inside.count <= whole.count && inside.sum >= 0 &&
           inside.sum <= whole.sum;
}

static inline long misfit_of(Tally inside, Tally whole, Rules rules) {
    return region_misfit(inside, rules) + region_misfit(minus(whole, inside), rules);
}

#endif
