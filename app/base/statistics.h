// Means, their errors, and the spread of timings.
#ifndef BASE_STATISTICS_H
#define BASE_STATISTICS_H

#include <glib.h>
#include <stdint.h>

typedef struct {
    double median, mean, deviation;
} Spread;

// Sorts the doubles. NaN if there are none.
Spread spread_of(GArray *values);

// NaN where there is too little to tell.
typedef struct {
    double mean, error;
} Estimate;

// Samples in the order of their steps, each of which may resemble the ones before. It starts as
// zeros. However long it grows, it keeps only the sums of so many blocks.
enum { CHAIN_BLOCKS = 2048 };
typedef struct {
    uint64_t count;
    unsigned doublings; // A block has 2^doublings samples.
    double origin;      // The first sample. The sums are of differences from it.
    double sums[CHAIN_BLOCKS];
} Chain;

void chain_add(Chain *chain, double sample);

// The standard error allows for the correlation between samples.
Estimate chain_estimate(const Chain *chain);

// Of independent runs. The error comes from their own errors or from their scatter, whichever gives
// more: a short run underrates its own, and a few runs may agree by chance.
Estimate estimates_pool(const Estimate *runs, size_t count);

// Amdahl's law: on n workers, a job takes time * (serial + (1 - serial) / n).
typedef struct {
    double time, serial;
} Amdahl;

// By least squares on the relative errors. NaN with fewer than two different counts.
Amdahl amdahl_fit(const double *workers, const double *times, size_t count);
double amdahl_time(Amdahl law, double workers);

#endif
