// A file's coordinates as the device gets them: in floats, and where those would not give the
// neighbours of the file's own numbers, in doubles too.
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "knn/knn.h"

enum { SAMPLED_ROWS = 63 };
static const double largest_exact_float = 0x1p24;

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_of(double values[SAMPLED_ROWS]) {
    qsort(values, SAMPLED_ROWS, sizeof *values, ascending);
    return values[SAMPLED_ROWS / 2];
}

static const double *sampled_row(KsExamples examples, size_t sample) {
    return knn_row(examples, sample * examples.rows / SAMPLED_ROWS);
}

// A float has seven digits, which should not go on what all the points have in common.
static void find_origin(KsExamples examples, double *origin) {
    for (size_t axis = 0; axis < examples.dimensions; axis++) {
        double values[SAMPLED_ROWS];
        for (size_t i = 0; i < SAMPLED_ROWS; i++)
            values[i] = sampled_row(examples, i)[axis];
        origin[axis] = median_of(values);
    }
}

static bool makes_whole_numbers(KsExamples examples, const double *origin, double unit) {
    for (size_t row = 0; row < examples.rows; row++) {
        for (size_t axis = 0; axis < examples.dimensions; axis++) {
            const double value = knn_row(examples, row)[axis];
            const double scaled = (value - origin[axis]) * unit;
            const double blur = 2 * DBL_EPSILON * (fabs(value) + fabs(origin[axis])) * unit;
            if (!(fabs(scaled) <= largest_exact_float &&
                  fabs(scaled - round(scaled)) <= fmin(blur, 0.01)))
                return false;
        }
    }
    return true;
}

// Returns whether the unit makes every coordinate whole. Tenths, say, are not exact in binary, but
// whole numbers are, so that distances that are equal on paper are equal here too.
static bool find_unit(KsExamples examples, Axes *frame) {
    for (int decimals = 0; decimals <= 6; decimals++)
        if (makes_whole_numbers(examples, frame->origin, frame->unit = round(pow(10, decimals))))
            return true;
    double half_range = 0x1p-1000;
    for (size_t row = 0; row < examples.rows; row++)
        for (size_t axis = 0; axis < examples.dimensions; axis++)
            half_range =
                fmax(half_range, fabs(knn_row(examples, row)[axis] / 2 - frame->origin[axis] / 2));
    frame->unit = ldexp(1, 20 - ilogb(half_range));
    return false;
}

// By halves, as the difference of two doubles can overflow.
static double shifted_and_scaled(double value, double origin, double unit) {
    return (value / 2 - origin / 2) * unit * 2;
}

// Floats are exact if every coordinate is whole and no squared distance can outgrow their digits.
double knn_usual_precision(KsRun *run) {
    const KsExamples examples = knn_examples(run);
    if (((const Knn *)ks_params(run))->data != DATA_FILE || examples.rows == 0)
        return FP32;
    Axes frame = {0};
    find_origin(examples, frame.origin);
    if (!find_unit(examples, &frame))
        return FP64;
    double squared_diagonal = 0;
    for (size_t axis = 0; axis < examples.dimensions; axis++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (size_t row = 0; row < examples.rows; row++) {
            low = fmin(low, knn_row(examples, row)[axis]);
            high = fmax(high, knn_row(examples, row)[axis]);
        }
        squared_diagonal += pow((high - low) * frame.unit, 2);
    }
    return squared_diagonal < largest_exact_float ? FP32 : FP64;
}

void knn_convert_to_floats(KsExamples examples, Axes *frame, float *points) {
    const size_t pitch = rounded_up((uint32_t)examples.dimensions, 4);
    find_origin(examples, frame->origin);
    const bool are_whole = find_unit(examples, frame);
    for (size_t row = 0; row < examples.rows; row++) {
        for (size_t axis = 0; axis < examples.dimensions; axis++) {
            const double scaled =
                shifted_and_scaled(knn_row(examples, row)[axis], frame->origin[axis], frame->unit);
            points[row * pitch + axis] = (float)(are_whole ? round(scaled) : scaled);
        }
    }
}

// A power of two, so that it changes no digit. It brings a typical point's distance from the origin
// near 1, which leaves the most room for squares on either side, whatever outliers there are.
static double unit_of_doubles(KsExamples examples, const Axes *frame) {
    double distances[SAMPLED_ROWS] = {0};
    for (size_t i = 0; i < SAMPLED_ROWS; i++)
        for (size_t axis = 0; axis < examples.dimensions; axis++)
            distances[i] = fmax(distances[i],
                                fabs(sampled_row(examples, i)[axis] / 2 - frame->origin[axis] / 2));
    const double typical = median_of(distances);
    return typical > 0 ? ldexp(1, -ilogb(fmax(typical, DBL_MIN))) : 1;
}

// Whole numbers are the same as in floats. Any others are not shifted, as that would round them.
void knn_convert_to_doubles(KsExamples examples, const Axes *frame, double *exact,
                            size_t info_row) {
    const double largest = 1e150; // Its square fits a double.
    const size_t pitch = rounded_up((uint32_t)examples.dimensions, 4);
    const bool are_whole = makes_whole_numbers(examples, frame->origin, frame->unit);
    const double unit = are_whole ? frame->unit : unit_of_doubles(examples, frame);
    for (size_t row = 0; row <= examples.rows; row++) {
        const double *values = row < examples.rows ? knn_row(examples, row) : frame->origin;
        double *converted = exact + (row < examples.rows ? row : info_row) * pitch;
        for (size_t axis = 0; axis < examples.dimensions; axis++)
            converted[axis] =
                are_whole ? round(shifted_and_scaled(values[axis], frame->origin[axis], unit))
                          : fmax(-largest, fmin(values[axis] * unit, largest));
    }
    exact[(info_row + 1) * pitch] = frame->unit / unit;
}
