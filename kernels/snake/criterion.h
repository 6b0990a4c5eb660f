// The criterion that the snake minimises: the negative log-likelihood of the inside and the
// outside, each under its best-fitting distribution. Terms that are the same for every polygon are
// left out.
#ifndef SNAKE_CRITERION_H
#define SNAKE_CRITERION_H

#include "snake/layout.h"
#include "snake/logarithm.h"

// Returns weight * log, in units of ONE_NAT. mul_hi() drops 64 bits, but the logarithm has only
// LOG_BITS of fraction, so the weight is shifted left by the difference. The weight is below 2^44,
// as a sum of all pixels is, so the shift cannot overflow.
static inline long weighted_log(long weight, long log) {
    const ulong shifted = ((ulong)weight * ONE_NAT) << (64 - LOG_BITS);
    const long magnitude = (long)mul_hi(shifted, (ulong)(log < 0 ? -log : log));
    return log < 0 ? -magnitude : magnitude;
}

// Returns one region's part of the criterion. A flat region has no variance, and a black one no
// mean, so a little is added to each. An empty region has zero weight, so its logarithms do not
// matter.
static long region_misfit(Tally region, Rules rules) {
    const ulong n = (ulong)region.count;
    const ulong s = (ulong)region.sum;
    const ulong q = (ulong)region.squares;
    if (rules.model == GAUSSIAN) {
        // (N/2) ln(variance + 1/12). The twelfth is the variance lost by rounding to whole greys.
        const long log_variance =
            log_of_difference(n, 12 * q + n, 12 * s, s) - fixed_log(12 * n * n);
        return weighted_log(region.count, log_variance) / 2;
    }
    if (rules.model == GAMMA) // L N ln(mean + 1/256)
        return weighted_log(region.count * rules.looks,
                            fixed_log(256 * s + n) - fixed_log(256 * n));
    return -weighted_log(region.sum, fixed_log(s) - fixed_log(n)); // -S ln(mean)
}

// Returns whether `inside` can be the tally of a real region. A polygon that has turned inside out
// counts its pixels negatively, and one that crosses itself may count some twice.
static inline bool is_valid_region(Tally inside, Tally whole) {
    return inside.count > 0 && inside.count <= whole.count && inside.sum >= 0 &&
           inside.sum <= whole.sum;
}

static inline long partition_misfit(Tally inside, Tally whole, Rules rules) {
    return region_misfit(inside, rules) + region_misfit(tally_subtract(whole, inside), rules);
}

#endif
