// The product in doubles on the host, and how far the device's is from it.
#include <math.h>
#include <string.h>

#include "matmul/matmul.h"

enum { LARGEST_SAMPLE = 256 };           // On a side.
static const double most_terms = 0x1p26; // Of all the sample's sums: a tenth of a second.

Sample matmul_sample_of(const Matmul *matmul) {
    const uint32_t m = (uint32_t)matmul->m;
    const uint32_t n = (uint32_t)matmul->n;
    const uint32_t side = ks_least(LARGEST_SAMPLE, (uint32_t)sqrt(most_terms / matmul->k));
    return (Sample){ks_least(m, side), ks_least(n, side), m, n};
}

uint32_t matmul_depth(const Matmul *matmul, uint32_t index) {
    const uint32_t k = (uint32_t)matmul->k;
    return (1U << index) / 2 < k ? ks_least(1U << index, k) : 0;
}

// Unlike fmax(), it lets no NaN pass unseen.
static double larger(double so_far, double value) {
    return fabs(value) > so_far || isnan(value) ? fabs(value) : so_far;
}

// `exact` gets each sum as a float and what that leaves out, so the device needs no doubles.
static void multiply_sample(const Matmul *matmul, const float *a, const float *b, float (*exact)[2],
                            Reference *reference) {
    enum { BAND = 16 }; // Rows at a time, so that B is gathered seldom.
    const Sample sample = matmul_sample_of(matmul);
    const size_t depth = (size_t)matmul->k;
    for (uint32_t top = 0; top < sample.rows; top += BAND) {
        const uint32_t rows = ks_least(BAND, sample.rows - top);
        double sums[BAND][LARGEST_SAMPLE] = {{0}};
        for (size_t k = 0; k < depth; k++) {
            double across[LARGEST_SAMPLE];
            for (uint32_t j = 0; j < sample.columns; j++) {
                across[j] = b[k * sample.n + spread(j, sample.columns, sample.n)];
                reference->largest_b = larger(reference->largest_b, across[j]);
            }
            for (uint32_t i = 0; i < rows; i++) {
                const double down = a[spread(top + i, sample.rows, sample.m) * depth + k];
                reference->largest_a = larger(reference->largest_a, down);
                for (uint32_t j = 0; j < sample.columns; j++)
                    sums[i][j] += down * across[j];
            }
        }
        for (uint32_t i = 0; i < rows; i++) {
            for (uint32_t j = 0; j < sample.columns; j++, exact++) {
                reference->largest_c = larger(reference->largest_c, sums[i][j]);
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

static void find_reference(KsRun *run) {
    Reference *reference = ks_host(run, &matmul_reference);
    const float *a = reference->is_known ? NULL : ks_read(run, &matmul_a);
    const float *b = a ? ks_read(run, &matmul_b) : NULL;
    if (!b)
        return;
    *reference = (Reference){.is_known = true};
    multiply_sample(ks_params(run), a, b, ks_write(run, &matmul_exact), reference);
    multiply_corners(ks_params(run), a, b, reference);
}

double matmul_measure_error(KsRun *run) {
    static const KsKernel kernel = {&matmul_matrices_program, "find_errors"};
    const Sample sample = matmul_sample_of(ks_params(run));
    find_reference(run);
    if (ks_step(run) == 0)
        return NAN;
    ks_clear(run, &matmul_worst);
    KS_LAUNCH(run, &kernel, ((KsGrid){{sample.columns, sample.rows}, {32, 8}}), &matmul_errors,
              &matmul_worst, &matmul_c, &matmul_exact, sample, matmul_last_tile(run));
    const float *worst = ks_read(run, &matmul_worst);
    const double largest = ((const Reference *)ks_host(run, &matmul_reference))->largest_c;
    return worst ? *worst / (largest == 0 ? 1 : largest) : NAN;
}

static double corner_error(const float *found, const double *exact) {
    double worst = 0;
    double largest = 0;
    for (int i = 0; i < CORNER * CORNER; i++) {
        worst = larger(worst, found[i] - exact[i]);
        largest = larger(largest, exact[i]);
    }
    return worst / largest;
}

// Each addition is rounded by up to 2^-24 of the sum, and the roundings add up as a random walk.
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
