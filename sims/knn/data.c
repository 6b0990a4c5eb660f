// The points on their way to the device, and back into a table.
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "knn/knn.h"

bool knn_is_generated(const void *params) {
    return ((const Knn *)params)->data < DATA_IRIS;
}

KsExamples knn_examples(const KsRun *run) {
    const int data = ((const Knn *)ks_params(run))->data;
    return data == DATA_FILE   ? ks_input_examples(run)
           : data == DATA_IRIS ? ks_sample_examples(run)
                               : (KsExamples){0};
}

const double *knn_row(KsExamples examples, size_t row) {
    return examples.values + row * (examples.dimensions + 1);
}

// Iris keeps the classes of `labelled` flowers, which are evenly spread through it.
static bool is_labelled(const Knn *knn, KsExamples examples, size_t row) {
    if (examples.rows == 0)
        return row < (size_t)knn->labelled;
    return knn->data == DATA_IRIS
               ? row * (size_t)knn->labelled % examples.rows < (size_t)knn->labelled
               : knn_row(examples, row)[examples.dimensions] >= 0;
}

Census knn_census(const KsRun *run) {
    const Knn *knn = ks_params(run);
    if (knn_is_generated(knn))
        return (Census){(uint32_t)(knn->labelled + knn->unlabelled), (uint32_t)knn->unlabelled,
                        (uint32_t)knn->dimensions,
                        knn->data == DATA_MOONS ? 2 : (uint32_t)knn->classes};
    const KsExamples examples = knn_examples(run);
    Census census = {(uint32_t)examples.rows, 0, (uint32_t)examples.dimensions,
                     (uint32_t)examples.classes};
    for (size_t row = 0; row < examples.rows; row++)
        census.queries += !is_labelled(knn, examples, row);
    return census;
}

// Classes may take turns, so a skip that shared a factor with their number would miss some.
uint32_t knn_skip(Census census, uint32_t least) {
    for (uint32_t skip = least > 1 ? least : 1;; skip++) {
        uint32_t factor = 2;
        while (factor <= census.classes && (skip % factor != 0 || census.classes % factor != 0))
            factor++;
        if (factor > census.classes)
            return skip;
    }
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// A float has seven digits, which should not go on what all the points have in common.
static void find_origin(KsExamples examples, double *origin) {
    enum { ASKED = 63 };
    for (size_t axis = 0; axis < examples.dimensions; axis++) {
        double values[ASKED];
        for (size_t i = 0; i < ASKED; i++)
            values[i] = knn_row(examples, i * examples.rows / ASKED)[axis];
        qsort(values, ASKED, sizeof *values, by_size);
        origin[axis] = values[ASKED / 2];
    }
}

static bool makes_whole_numbers(KsExamples examples, const double *origin, double unit) {
    for (size_t row = 0; row < examples.rows; row++) {
        for (size_t axis = 0; axis < examples.dimensions; axis++) {
            const double value = knn_row(examples, row)[axis];
            const double scaled = (value - origin[axis]) * unit;
            const double blur = 2 * DBL_EPSILON * (fabs(value) + fabs(origin[axis])) * unit;
            if (!(fabs(scaled) <= 0x1p24 && fabs(scaled - round(scaled)) <= fmin(blur, 0.01)))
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

static void convert(KsExamples examples, Axes *frame, float *points, int32_t *truths) {
    const size_t pitch = rounded_up((uint32_t)examples.dimensions, 4);
    find_origin(examples, frame->origin);
    const bool are_whole = find_unit(examples, frame);
    for (size_t row = 0; row < examples.rows; row++) {
        const double *values = knn_row(examples, row);
        for (size_t axis = 0; axis < examples.dimensions; axis++) {
            const double scaled = (values[axis] / 2 - frame->origin[axis] / 2) * frame->unit * 2;
            points[row * pitch + axis] = (float)(are_whole ? round(scaled) : scaled);
        }
        truths[row] = (int32_t)values[examples.dimensions];
    }
}

void knn_load(KsRun *run) {
    const Knn *knn = ks_params(run);
    const KsExamples examples = knn_examples(run);
    const Census census = knn_census(run);
    const KsRandom key = ks_random_key(run);
    Axes *frame = ks_host(run, &knn_frame);
    float *points = ks_write(run, &knn_points);
    int32_t *truths = ks_write(run, &knn_truths);
    uint32_t *turns = ks_write(run, &knn_turns);
    uint32_t *queries = ks_write(run, &knn_queries);

    *frame = (Axes){.unit = 1};
    if (examples.rows > 0)
        convert(examples, frame, points, truths);
    for (uint32_t i = 0; examples.rows == 0 && i < census.points; i++)
        truths[i] =
            knn_generate(knn, &key, i, points + (size_t)i * rounded_up(census.dimensions, 4));
    for (uint32_t i = 0, count = 0; i < census.points + MOST_ADDED; i++) {
        if (i < census.points && is_labelled(knn, examples, i))
            continue;
        queries[count] = i;
        turns[i] = ++count;
        truths[i] = i < census.points ? truths[i] : UNKNOWN;
    }
    if (knn->data == DATA_FILE)
        knn_question_input(run, census, points);
    knn_project(run, census, points);
}

typedef struct {
    KsExamples examples;
    size_t dimensions;
    const Axes *frame;
    const float *points;
    const int32_t *classes;
} Table;

static void fill_row(const void *source, size_t index, void *row) {
    const Table *table = source;
    const float *point = table->points + index * rounded_up((uint32_t)table->dimensions, 4);
    double *values = row;
    for (size_t axis = 0; axis < table->dimensions; axis++)
        values[axis] = index < table->examples.rows
                           ? knn_row(table->examples, index)[axis]
                           : table->frame->origin[axis] + point[axis] / table->frame->unit;
    values[table->dimensions] = table->classes[index];
}

void knn_write_table(KsRun *run) {
    const Progress *progress = ks_host(run, &knn_progress);
    const Table table = {knn_examples(run), progress->census.dimensions, ks_host(run, &knn_frame),
                         ks_read(run, &knn_points), ks_read(run, &knn_classes)};
    char numbers[KS_MOST_CLASSES][sizeof "-2147483648"];
    const char *names[KS_MOST_CLASSES + 1] = {0};
    for (int i = 0; i < KS_MOST_CLASSES; i++) {
        snprintf(numbers[i], sizeof numbers[i], "%d", i);
        names[i] = numbers[i];
    }
    KsExamples whole = table.examples;
    whole.rows = progress->census.points + progress->added;
    whole.dimensions = table.dimensions;
    whole.class_names = whole.class_names ? whole.class_names : names;
    if (ks_observables(run)[WAITING] > 0)
        ks_warn(run, "%.0f points were still waiting, so their class is left empty",
                ks_observables(run)[WAITING]);
    ks_save_examples(run, whole, fill_row, &table);
}
