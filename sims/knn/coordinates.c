// Converts a file's coordinates for the device. They become floats, and also doubles where floats
// would not give the same neighbours as the file's own numbers.
#include <float.h>
#include <math.h>

#include "knn/knn.h"

enum { SAMPLED_ROWS = 63 };
static const double max_exact_float = 0x1p24;

static const double *sampled_row(KsExamples examples, size_t sample) {
    return knn_row(examples, sample * examples.rows / SAMPLED_ROWS);
}

// Puts the origin at the median of a sample. A float has only seven digits, which should not be
// spent on an offset that all the points share.
static void find_origin(KsExamples examples, double *origin) {
    for (size_t axis = 0; axis < examples.dimensions; axis++) {
        double values[SAMPLED_ROWS];
        for (size_t i = 0; i < SAMPLED_ROWS; i++)
            values[i] = sampled_row(examples, i)[axis];
        origin[axis] = ks_median(values, SAMPLED_ROWS);
    }
}

static bool scales_to_integers(KsExamples examples, const double *origin, double unit) {
    for (size_t row = 0; row < examples.rows; row++) {
        for (size_t axis = 0; axis < examples.dimensions; axis++) {
            const double value = knn_row(examples, row)[axis];
            const double scaled = (value - origin[axis]) * unit;
            const double tolerance = 2 * DBL_EPSILON * (fabs(value) + fabs(origin[axis])) * unit;
            if (!(fabs(scaled) <= max_exact_float &&
                  fabs(scaled - round(scaled)) <= fmin(tolerance, 0.01)))
                return false;
        }
    }
    return true;
}

// Chooses the unit, and returns whether it makes every coordinate an integer. Tenths, say, are not
// exact in binary, but integers are, so distances that are equal on paper stay equal.
static bool find_unit(KsExamples examples, Axes *frame) {
    for (int decimals = 0; decimals <= 6; decimals++)
        if (scales_to_integers(examples, frame->origin, frame->unit = round(pow(10, decimals))))
            return true;
    double half_range = 0x1p-1000;
    for (size_t row = 0; row < examples.rows; row++)
        for (size_t axis = 0; axis < examples.dimensions; axis++)
            half_range =
                fmax(half_range, fabs(knn_row(examples, row)[axis] / 2 - frame->origin[axis] / 2));
    frame->unit = ldexp(1, 20 - ilogb(half_range));
    return false;
}

// Halves both terms first, as the difference of two doubles can overflow.
static double shifted_and_scaled(double value, double origin, double unit) {
    return (value / 2 - origin / 2) * unit * 2;
}

// Floats are exact if every coordinate is an integer and no squared distance can outgrow their 24
// bits.
double knn_default_precision(KsRun *run) {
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
    return squared_diagonal < max_exact_float ? FP32 : FP64;
}

void knn_convert_to_floats(KsExamples examples, Axes *frame, float *points) {
    const size_t pitch = round_up((uint32_t)examples.dimensions, 4);
    find_origin(examples, frame->origin);
    const bool are_integers = find_unit(examples, frame);
    for (size_t row = 0; row < examples.rows; row++) {
        for (size_t axis = 0; axis < examples.dimensions; axis++) {
            const double scaled =
                shifted_and_scaled(knn_row(examples, row)[axis], frame->origin[axis], frame->unit);
            points[row * pitch + axis] = (float)(are_integers ? round(scaled) : scaled);
        }
    }
}

// Returns a power of two, so that scaling by it changes no digit. It brings a typical point's
// distance from the origin near 1, which leaves the most range for squares on either side, whatever
// outliers there are.
static double unit_of_doubles(KsExamples examples, const Axes *frame) {
    double distances[SAMPLED_ROWS] = {0};
    for (size_t i = 0; i < SAMPLED_ROWS; i++)
        for (size_t axis = 0; axis < examples.dimensions; axis++)
            distances[i] = fmax(distances[i],
                                fabs(sampled_row(examples, i)[axis] / 2 - frame->origin[axis] / 2));
    const double typical = ks_median(distances, SAMPLED_ROWS);
    return typical > 0 ? ldexp(1, -ilogb(fmax(typical, DBL_MIN))) : 1;
}

// Coordinates that scale to integers get the same values as in floats. Any others are not shifted,
// as that would round them.
void knn_convert_to_doubles(KsExamples examples, const Axes *frame, double *exact,
                            size_t info_row) {
    const double max_coordinate = 1e150; // Its square fits a double.
    const size_t pitch = round_up((uint32_t)examples.dimensions, 4);
    const bool are_integers = scales_to_integers(examples, frame->origin, frame->unit);
    const double unit = are_integers ? frame->unit : unit_of_doubles(examples, frame);
    for (size_t row = 0; row <= examples.rows; row++) {
        const double *values = row < examples.rows ? knn_row(examples, row) : frame->origin;
        double *converted = exact + (row < examples.rows ? row : info_row) * pitch;
        for (size_t axis = 0; axis < examples.dimensions; axis++)
            converted[axis] =
                are_integers ? round(shifted_and_scaled(values[axis], frame->origin[axis], unit))
                             : fmax(-max_coordinate, fmin(values[axis] * unit, max_coordinate));
    }
    exact[(info_row + 1) * pitch] = frame->unit / unit;
}
