// Means, their errors, and the spread of timings.
#ifndef BASE_STATISTICS_H
#define BASE_STATISTICS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double median, mean, deviation;
} Spread;

// Sorts the doubles. NaN if there are none.
Spread spread_of(GArray *values);

// NaN where there is too little to tell.
typedef struct {
    double mean, error;
} MeanWithError;

// Samples in the order of their steps, each of which may be correlated with the ones before. It
// starts as zeros. However long it grows, it keeps only the sums of MAX_BLOCKS blocks of samples.
// Every field is a double, so that a checkpoint can store it as an array.
enum { MAX_BLOCKS = 512 };
typedef struct {
    double count;
    double origin;  // The first sample. The sums are of differences from it.
    double squares; // The sum of the squares of those differences.
    double sums[MAX_BLOCKS];
} BlockAverage;

void block_average_add(BlockAverage *series, double sample);

// The standard error allows for the correlation between samples.
MeanWithError block_average_estimate(const BlockAverage *series);

// The integrated autocorrelation time in steps: the sum of the correlations at lags 1, 2 and so on.
// It is 0 for independent samples, and is underrated by a series that is not many times longer.
double block_average_correlation_time(const BlockAverage *series);

// The standard error, plus two standard deviations of its own uncertainty. A run that stops when it
// seems long enough tends to stop just when it has underrated its error, and this allows for that.
double block_average_upper_error(const BlockAverage *series);

// Whether the series spans at least that many correlation times, and has the samples to tell.
bool block_average_spans(const BlockAverage *series, double correlation_times);

// How far the first sample lies from the mean, in standard deviations.
double block_average_first_z_score(const BlockAverage *series);

// Of independent runs. The error comes from their own errors or from their scatter, whichever gives
// more: a short run underrates its own, and a few runs may agree by chance.
MeanWithError estimates_pool(const MeanWithError *runs, size_t count);

// Amdahl's law: on n workers, a job takes time * (serial + (1 - serial) / n).
typedef struct {
    double time, serial;
} Amdahl;

// By least squares on the relative errors. NaN with fewer than two different counts.
Amdahl amdahl_fit(const double *workers, const double *times, size_t count);
double amdahl_time(Amdahl law, double workers);

#endif
