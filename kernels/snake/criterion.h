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

// Each law's misfit is a weight times the logarithm of a ratio, (a b - c d) / e.
typedef struct {
    long weight;
    ulong a, b, c, d, e;
} Term;

// A flat region has no variance, and a black one no mean, so a little is added to each. A twelfth
// is the variance that rounding to whole greys has taken away.
static inline Term term_of(Tally region, Rules rules) {
    const ulong n = (ulong)region.count;
    const ulong s = (ulong)region.sum;
    const ulong q = (ulong)region.squares;
    const Term gaussian = {region.count, n, 12 * q + n,
                           12 * s,       s, 12 * n * n}; // N ln(variance + 1/12)
    const Term gamma = {
        region.count * rules.looks, 1, 256 * s + n, 0, 0, 256 * n}; // L N ln(mean + 1/256)
    const Term poisson = {region.sum, 1, n, 0, 0, s};               // S ln(1 / mean)
    return rules.model == GAUSSIAN ? gaussian : rules.model == GAMMA ? gamma : poisson;
}

// An empty region has no weight, so its logarithms do not matter.
static long region_misfit(Tally region, Rules rules) {
    const Term term = term_of(region, rules);
    const long misfit = weighted(term.weight, log_of_difference(term.a, term.b, term.c, term.d) -
                                                  logarithm(term.e));
    return rules.model == GAUSSIAN ? misfit / 2 : misfit;
}

// A polygon that has turned inside out counts its pixels negatively.
static inline bool is_region(Tally inside) {
    return inside.count > 0;
}

static inline long misfit_of(Tally inside, Tally whole, Rules rules) {
    return region_misfit(inside, rules) + region_misfit(minus(whole, inside), rules);
}

#endif
