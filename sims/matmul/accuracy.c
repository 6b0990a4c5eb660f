// Computes a reference product in doubles on the host, and measures the device's error against it.
#include <math.h>
#include <string.h>

#include "matmul/matmul.h"

enum { MAX_SAMPLE_SIDE = 256 };
static const double max_terms = 0x1p26; // In all the sample's sums. They take a tenth of a second.

Sample matmul_sample_of(const Matmul *matmul) {
    const uint32_t m = (uint32_t)matmul->m;
    const uint32_t n = (uint32_t)matmul->n;
    const uint32_t side = ks_least(MAX_SAMPLE_SIDE, (uint32_t)sqrt(max_terms / matmul->k));
    return (Sample){ks_least(m, side), ks_least(n, side), m, n};
}

uint32_t matmul_depth(const Matmul *matmul, uint32_t index) {
    const uint32_t k = (uint32_t)matmul->k;
    return (1U << index) / 2 < k ? ks_least(1U << index, k) : 0;
}

// Returns the larger of `maximum` and |value|. Unlike fmax(), it propagates NaN.
static double max_abs(double maximum, double value) {
    return fabs(value) > maximum || isnan(value) ? fabs(value) : maximum;
}

// Stores each sum in `exact` as a float and a float remainder, so that the device needs no doubles.
static void multiply_sample(const Matmul *matmul, const float *a, const float *b, float (*exact)[2],
                            Reference *reference) {
    enum { BAND = 16 }; // Rows at a time, so that B is gathered less often.
    const Sample sample = matmul_sample_of(matmul);
    const size_t depth = (size_t)matmul->k;
    for (uint32_t top = 0; top < sample.rows; top += BAND) {
        const uint32_t rows = ks_least(BAND, sample.rows - top);
        double sums[BAND][MAX_SAMPLE_SIDE] = {{0}};
        for (size_t k = 0; k < depth; k++) {
            double b_values[MAX_SAMPLE_SIDE];
            for (uint32_t j = 0; j < sample.columns; j++) {
                b_values[j] = b[k * sample.n + sampled_index(j, sample.columns, sample.n)];
                reference->max_abs_b = max_abs(reference->max_abs_b, b_values[j]);
            }
            for (uint32_t i = 0; i < rows; i++) {
                const double a_value = a[sampled_index(top + i, sample.rows, sample.m) * depth + k];
                reference->max_abs_a = max_abs(reference->max_abs_a, a_value);
                for (uint32_t j = 0; j < sample.columns; j++)
                    sums[i][j] += a_value * b_values[j];
            }
        }
        for (uint32_t i = 0; i < rows; i++) {
            for (uint32_t j = 0; j < sample.columns; j++, exact++) {
                reference->max_abs_c = max_abs(reference->max_abs_c, sums[i][j]);
                (*exact)[0] = (float)sums[i][j];
                (*exact)[1] = (float)(sums[i][j] - (*exact)[0]);
            }
        }
    }
}

static void multiply_corners(const Matmul *matmul, const float *a, const float *b,
                             Reference *reference) {
    double sums[CORNER][CORNER] = {{0}};
    for (size_t k = 0, index = 0; k < (size_t)matmul->k; k++) {
        for (size_t i = 0; i < ks_least(CORNER, (uint32_t)matmul->m); i++)
            for (size_t j = 0; j < ks_least(CORNER, (uint32_t)matmul->n); j++)
                sums[i][j] += (double)a[i * (size_t)matmul->k + k] * b[k * (size_t)matmul->n + j];
        if (k + 1 == matmul_depth(matmul, (uint32_t)index))
            memcpy(reference->corners[index++], sums, sizeof sums);
    }
}

static void compute_reference(KsRun *run) {
    Reference *reference = ks_host(run, &matmul_reference);
    const float *a = ks_read(run, &matmul_a);
    const float *b = a ? ks_read(run, &matmul_b) : NULL;
    if (!b)
        return;
    *reference = (Reference){.is_known = true};
    multiply_sample(ks_params(run), a, b, ks_write(run, &matmul_exact), reference);
    multiply_corners(ks_params(run), a, b, reference);
}

void matmul_find_errors(KsRun *run, KsBox last_tile) {
    const Sample sample = matmul_sample_of(ks_params(run));
    KS_LAUNCH(run, KERNEL(matrices, find_errors),
              ((KsGrid){{sample.columns, sample.rows}, {32, 8}}), &matmul_errors, &matmul_worst,
              &matmul_c, &matmul_exact, sample, last_tile);
}

// The reference is computed once A and B are there. Any errors that were found before that, in a
// saved state, must be found again.
double matmul_max_error(KsRun *run) {
    const bool was_known = ((const Reference *)ks_host(run, &matmul_reference))->is_known != 0;
    if (!was_known)
        compute_reference(run);
    if (ks_step(run) == 0)
        return NAN;
    if (!was_known) {
        ks_clear(run, &matmul_worst);
        matmul_find_errors(run, matmul_last_tile(run));
    }
    const float *max_error = was_known ? ks_host(run, &matmul_worst) : ks_read(run, &matmul_worst);
    const double largest = ((const Reference *)ks_host(run, &matmul_reference))->max_abs_c;
    return max_error ? *max_error / (largest == 0 ? 1 : largest) : NAN;
}

static double corner_error(const float *computed, const double *exact) {
    double max_error = 0;
    double largest = 0;
    for (int i = 0; i < CORNER * CORNER; i++) {
        max_error = max_abs(max_error, computed[i] - exact[i]);
        largest = max_abs(largest, exact[i]);
    }
    return max_error / largest;
}

// Plots the error against k. Each addition is rounded by up to 2^-24 of the sum, and the roundings
// add up as a random walk.
void matmul_plot(KsRun *run) {
    const Matmul *matmul = ks_params(run);
    const Reference *reference = ks_host(run, &matmul_reference);
    const float *corners = ks_read(run, &matmul_corners);
    ks_plot(run, (KsAxis){"k", .is_log = true}, (KsAxis){"max error", .is_log = true});
    ks_series(run, KS_THEORY, "√k / 2²⁴");
    for (uint32_t i = 0; matmul_depth(matmul, i) > 0; i++)
        ks_point(run, matmul_depth(matmul, i), 0x1p-24 * sqrt(matmul_depth(matmul, i)));
    ks_series(run, KS_DOTS, NULL);
    for (size_t i = 0; corners && matmul_depth(matmul, (uint32_t)i) > 0; i++)
        ks_point(
            run, matmul_depth(matmul, (uint32_t)i),
            corner_error(corners + i * CORNER * CORNER, (const double *)reference->corners[i]));
}
