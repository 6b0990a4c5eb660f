// Statistics for timings and observables: summaries of samples, standard errors of correlated
// series, and fits of Amdahl's law.
#ifndef BASE_STATISTICS_H
#define BASE_STATISTICS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Returns the median of at least one value, and sorts the values in place.
double median_of(double *values, size_t count);

typedef struct {
    double median, mean, deviation; // `deviation` is the sample standard deviation.
} Spread;

// Summarises an array of doubles, which it sorts in place. Every field is NaN if the array is
// empty.
Spread spread_of(GArray *values);

// A mean and its standard error. Either is NaN if there are too few samples to estimate it.
typedef struct {
    double mean, error;
} MeanWithError;

// A BlockAverage accumulates a series of samples, each of which may be correlated with earlier
// ones. It starts zero-initialised. However long the series grows, only the sums of MAX_BLOCKS
// blocks of samples are kept. Every field is a double, so that a checkpoint can store the struct as
// an array.
enum { MAX_BLOCKS = 512 };
typedef struct {
    double count;
    double origin;  // The first sample. The sums are of differences from it.
    double squares; // The sum of the squares of those differences.
    double sums[MAX_BLOCKS];
} BlockAverage;

void block_average_add(BlockAverage *series, double sample);

// Returns the mean, with a standard error that allows for the correlation between samples.
MeanWithError block_average_estimate(const BlockAverage *series);

// Returns the integrated autocorrelation time in samples: the sum of the correlations at lags 1, 2
// and so on. It is 0 for independent samples. A series that is not many times longer than its
// correlation time underestimates it.
double block_average_correlation_time(const BlockAverage *series);

// Returns the standard error plus two standard deviations of its own uncertainty. A run that stops
// once its error seems small enough tends to stop just when it has underestimated that error, and
// this bound allows for that.
double block_average_upper_error(const BlockAverage *series);

// Whether the series is at least `correlation_times` correlation times long, and has enough samples
// for that to be estimated.
bool block_average_spans(const BlockAverage *series, double correlation_times);

// Returns how far the first sample lies from the mean, in standard deviations.
double block_average_first_z_score(const BlockAverage *series);

// Combines the results of independent runs. The error comes from the runs' own errors or from the
// scatter of their means, whichever gives more: a short run underestimates its own error, and a few
// runs may agree by chance.
MeanWithError estimates_pool(const MeanWithError *runs, size_t count);

// Returns the x at which a curve changes sign, by linear interpolation between `count` points in
// order of x. If noise makes it do so several times, the result is at the change that agrees best
// with all the points. It is NaN unless the curve is clearly on opposite sides of 0 before and
// after.
MeanWithError zero_crossing(const double *x, const MeanWithError *y, size_t count);

// Amdahl's law: on n workers, a job takes time * (serial + (1 - serial) / n).
typedef struct {
    double time, serial;
} Amdahl;

// Fits Amdahl's law to `count` timings, by least squares on the relative errors. The result is NaN
// unless there are at least two different numbers of workers.
Amdahl amdahl_fit(const double *workers, const double *times, size_t count);

// Returns the time that the law predicts for that many workers.
double amdahl_time(Amdahl law, double workers);

#endif
