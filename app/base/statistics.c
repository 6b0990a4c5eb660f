#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median_of(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return count % 2 ? values[count / 2] : (values[count / 2 - 1] + values[count / 2]) / 2;
}

Spread spread_of(GArray *values) {
    const unsigned count = values->len;
    if (count == 0)
        return (Spread){NAN, NAN, NAN};
    const double median = median_of((double *)values->data, count);
    const double *sorted = (const double *)values->data;
    double mean = 0;
    double squared_deviations = 0;
    for (unsigned i = 0; i < count; i++)
        mean += sorted[i] / count;
    for (unsigned i = 0; i < count; i++)
        squared_deviations += pow(sorted[i] - mean, 2);
    return (Spread){median, mean, sqrt(squared_deviations / MAX(count - 1, 1))};
}

// A block holds 2^doublings samples: the fewest with which `count` samples fit the blocks.
static unsigned doublings_for(uint64_t count) {
    return count <= MAX_BLOCKS ? 0 : g_bit_storage((count - 1) / MAX_BLOCKS);
}

void block_average_add(BlockAverage *series, double sample) {
    const uint64_t index = (uint64_t)series->count++;
    const unsigned doublings = doublings_for(index + 1);
    if (index == 0)
        series->origin = sample;
    if (doublings > doublings_for(index)) {
        for (size_t i = 0; i < MAX_BLOCKS / 2; i++)
            series->sums[i] = series->sums[2 * i] + series->sums[2 * i + 1];
        memset(series->sums + MAX_BLOCKS / 2, 0, sizeof series->sums / 2);
    }
    const double difference = sample - series->origin;
    series->sums[index >> doublings] += difference;
    series->squares += difference * difference;
}

// Returns the mean minus the first sample.
static double mean_difference(const BlockAverage *series) {
    double sum = 0;
    for (size_t i = 0; i < MAX_BLOCKS; i++)
        sum += series->sums[i];
    return sum / series->count;
}

static double sample_variance(const BlockAverage *series) {
    return fmax(0, series->squares - series->count * pow(mean_difference(series), 2)) /
           (series->count - 1);
}

static double covariance(const double *values, size_t count, double mean, size_t lag) {
    double sum = 0;
    for (size_t i = 0; i + lag < count; i++)
        sum += (values[i] - mean) * (values[i + lag] - mean);
    return sum / (double)count;
}

// The variance of a mean is the sum of the covariances at all lags, over the count. The far ones
// are only noise, so the sum stops where a pair of them is no longer positive (Geyer, 1992).
MeanWithError block_average_estimate(const BlockAverage *series) {
    const unsigned doublings = doublings_for((uint64_t)series->count);
    const size_t blocks = (uint64_t)series->count >> doublings; // Complete blocks only.
    double mean = 0;
    for (size_t i = 0; i < blocks; i++)
        mean += series->sums[i] / (double)blocks;
    const double variance = covariance(series->sums, blocks, mean, 0);
    double sum = -variance;
    double last = INFINITY;
    for (size_t lag = 0; lag + 1 < blocks && last > 0; lag += 2) {
        last = fmin(last, covariance(series->sums, blocks, mean, lag) +
                              covariance(series->sums, blocks, mean, lag + 1));
        sum += 2 * fmax(last, 0);
    }
    // The error is never taken as smaller than it would be for independent blocks.
    const double error = sqrt(fmax(sum, variance) / ((double)blocks - 1));
    return (MeanWithError){series->origin + mean_difference(series),
                           blocks < 2 ? NAN : ldexp(error, -(int)doublings)};
}

// Correlation multiplies the variance of the mean by 1 + 2 tau.
double block_average_correlation_time(const BlockAverage *series) {
    const double variance = sample_variance(series);
    if (!(variance > 0))
        return series->count < 2 ? NAN : 0;
    return fmax(0,
                (pow(block_average_estimate(series).error, 2) * series->count / variance - 1) / 2);
}

// The estimated variance of a mean has a relative uncertainty of about sqrt(4 W / n) when the
// correlations are summed over W = 6 tau lags of n samples (Madras and Sokal, 1988).
double block_average_upper_error(const BlockAverage *series) {
    const double lags = 6 * block_average_correlation_time(series);
    const double uncertainty = sqrt(4 * lags / series->count);
    return block_average_estimate(series).error * sqrt(1 + 2 * uncertainty);
}

bool block_average_spans(const BlockAverage *series, double correlation_times) {
    const double min_samples = series->squares == 0 ? 2 : 32; // A constant has nothing to resolve.
    return series->count >= min_samples &&
           series->count >= correlation_times * block_average_correlation_time(series);
}

double block_average_first_z_score(const BlockAverage *series) {
    return series->squares > 0 ? fabs(mean_difference(series)) / sqrt(sample_variance(series)) : 0;
}

MeanWithError estimates_pool(const MeanWithError *runs, size_t count) {
    const double n = (double)count;
    double shift = 0;
    double within = 0;
    double between = 0;
    for (size_t i = 0; i < count; i++) {
        shift += (runs[i].mean - runs[0].mean) / n;
        within += pow(runs[i].error / n, 2);
    }
    const double mean = count > 0 ? runs[0].mean + shift : NAN;
    for (size_t i = 0; i < count; i++)
        between += pow(runs[i].mean - mean, 2) / (n * (n - 1));
    return (MeanWithError){mean, isnan(mean) ? NAN : sqrt(fmax(within, between))};
}

// Returns how far the points lie above 0 on the whole, in standard errors.
static double z_score_of(const MeanWithError *y, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += y[i].mean / y[i].error;
    return sum / sqrt((double)count);
}

// Returns about how far the curve lies from the line between points i - 1 and i, at `place`. That
// goes by the parabola through a third point.
static double interpolation_error(const double *x, const MeanWithError *y, size_t count, size_t i,
                                  double place) {
    if (count < 3)
        return 0;
    const size_t middle = MIN(i, count - 2);
    const double before = (y[middle].mean - y[middle - 1].mean) / (x[middle] - x[middle - 1]);
    const double after = (y[middle + 1].mean - y[middle].mean) / (x[middle + 1] - x[middle]);
    return (after - before) / (x[middle + 1] - x[middle - 1]) * (place - x[i - 1]) * (x[i] - place);
}

MeanWithError zero_crossing(const double *x, const MeanWithError *y, size_t count) {
    const double min_z_score = 2;
    MeanWithError crossing = {NAN, NAN};
    double best = 0;
    for (size_t i = 1; i < count; i++) {
        const MeanWithError a = y[i - 1];
        const MeanWithError b = y[i];
        const double sign = a.mean > 0 ? 1 : -1;
        const double before = sign * z_score_of(y, i);
        const double after = -sign * z_score_of(y + i, count - i);
        if ((a.mean > 0) == (b.mean > 0) || !(before >= min_z_score && after >= min_z_score) ||
            before + after <= best)
            continue;
        best = before + after;
        const double fraction = a.mean / (a.mean - b.mean);
        const double slope = (b.mean - a.mean) / (x[i] - x[i - 1]);
        crossing.mean = x[i - 1] + fraction * (x[i] - x[i - 1]);
        crossing.error = hypot(hypot((1 - fraction) * a.error, fraction * b.error),
                               interpolation_error(x, y, count, i, crossing.mean)) /
                         fabs(slope);
    }
    return crossing;
}

Amdahl amdahl_fit(const double *workers, const double *times, size_t count) {
    // Each timing gives the equation serial * u + parallel * v = 1. Sum up the normal equations.
    double uu = 0;
    double uv = 0;
    double vv = 0;
    double u_sum = 0;
    double v_sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double u = 1 / times[i];
        const double v = u / workers[i];
        uu += u * u;
        uv += u * v;
        vv += v * v;
        u_sum += u;
        v_sum += v;
    }
    const double determinant = uu * vv - uv * uv;
    if (!(determinant > 1e-12 * uu * vv))
        return (Amdahl){NAN, NAN};
    const double serial = (u_sum * vv - v_sum * uv) / determinant;
    const double parallel = (v_sum * uu - u_sum * uv) / determinant;
    // If the speed-up is superlinear, or more workers are slower, fit only the other term.
    if (serial < 0 || parallel < 0)
        return serial < 0 ? (Amdahl){v_sum / vv, 0} : (Amdahl){u_sum / uu, 1};
    return (Amdahl){serial + parallel, serial / (serial + parallel)};
}

double amdahl_time(Amdahl law, double workers) {
    return law.time * (law.serial + (1 - law.serial) / workers);
}
