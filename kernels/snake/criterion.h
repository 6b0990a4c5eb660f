// What the snake lowers: minus the log-likelihood of both regions under their best-fitting laws,
// without the terms that are the same for every polygon.
#ifndef SNAKE_CRITERION_H
#define SNAKE_CRITERION_H

#include "snake/layout.h"
#include "snake/logarithm.h"

static inline Tally plus(Tally a, Tally b) {
    const Tally sum = {a.count + b.count, a.sum + b.sum, a.squares + b.squares};
    return sum;
}

static inline Tally minus(Tally a, Tally b) {
    const Tally difference = {a.count - b.count, a.sum - b.sum, a.squares - b.squares};
    return difference;
}

// In units of ONE_NAT. The weight is below 2^44, as a sum of all pixels is.
static inline long weighted(long weight, long log) {
    const long size =
        (long)mul_hi((ulong)weight * ONE_NAT << (64 - LOG_BITS), (ulong)(log < 0 ? -log : log));
    return log < 0 ? -size : size;
}

// A flat region has no variance, and a black one no mean, so a little is added to each. A twelfth
// is the variance that rounding to whole greys has taken away.
static inline long region_misfit(Tally region, Rules rules) {
    const ulong count = (ulong)region.count;
    const ulong sum = (ulong)region.sum;
    if (count == 0)
        return 0;
    if (rules.model == GAUSSIAN) { // (N/2) ln(variance + 1/12)
        const long scatter =
            log_of_difference(count, 12 * (ulong)region.squares + count, 12 * sum, sum);
        return weighted(region.count, scatter - logarithm(12 * count * count)) / 2;
    }
    if (rules.model == GAMMA) // L N ln(mean + 1/256)
        return weighted(region.count * rules.looks,
                        logarithm(256 * sum + count) - logarithm(256 * count));
    return sum == 0 ? 0 : -weighted(region.sum, logarithm(sum) - logarithm(count)); // -S ln(mean)
}

// A polygon that has turned inside out counts its pixels negatively.
static inline bool is_region(Tally inside) {
    return inside.count > 0;
}

static inline long misfit_of(Tally inside, Tally whole, Rules rules) {
    return region_misfit(inside, rules) + region_misfit(minus(whole, inside), rules);
}

#endif
