// What is worth a warning in a user's points: they can be classified, but perhaps not as was meant.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "knn/knn.h"

typedef struct {
    uint64_t as_floats, as_given; // Hashes of a row's coordinates.
    size_t row;
} Print;

static uint64_t mixed(uint64_t hash, double value) {
    uint64_t bits = 0;
    value += 0.0; // -0 is 0.
    memcpy(&bits, &value, sizeof bits);
    hash = (hash ^ bits) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

static int by_floats(const void *a, const void *b) {
    const Print *first = a;
    const Print *second = b;
    if (first->as_floats != second->as_floats)
        return first->as_floats > second->as_floats ? 1 : -1;
    return first->row > second->row ? 1 : -1;
}

// A coordinate is as good as 0 if its square is.
static void warn_of_merged_points(KsRun *run, KsExamples examples, const float *points) {
    const size_t pitch = rounded_up((uint32_t)examples.dimensions, 4);
    Print *prints = calloc(examples.rows, sizeof *prints);
    if (!prints)
        return;
    for (size_t row = 0; row < examples.rows; row++) {
        prints[row].row = row;
        for (size_t axis = 0; axis < examples.dimensions; axis++) {
            const float kept = points[row * pitch + axis];
            prints[row].as_floats = mixed(prints[row].as_floats, fabsf(kept) < 0x1p-63F ? 0 : kept);
            prints[row].as_given = mixed(prints[row].as_given, knn_row(examples, row)[axis]);
        }
    }
    qsort(prints, examples.rows, sizeof *prints, by_floats);
    for (const Print *print = prints + 1; print < prints + examples.rows; print++) {
        if (print->as_floats != print[-1].as_floats || print->as_given == print[-1].as_given)
            continue;
        ks_warn(run,
                "points %zu and %zu are too close, beside the spread of the others, for floats to "
                "tell them apart; remove outliers, or rescale",
                print[-1].row + 1, print->row + 1);
        break;
    }
    free(prints);
}

static bool first_column_counts_rows(KsExamples examples) {
    enum { TOO_MANY_FOR_CHANCE = 8 };
    for (size_t row = 1; row < examples.rows; row++)
        if (knn_row(examples, row)[0] != knn_row(examples, row - 1)[0] + 1)
            return false;
    return examples.rows >= TOO_MANY_FOR_CHANCE && examples.dimensions > 1;
}

void knn_question_input(KsRun *run, Census census, const float *points) {
    const KsExamples examples = knn_examples(run);
    if (census.classes == 1)
        ks_warn(
            run,
            "the file has only one class; -1 stands for unknown, so if it is a class, rename it");
    else if (first_column_counts_rows(examples))
        ks_warn(run, "the first column counts the rows, and is taken as a coordinate; if it is an "
                     "ID, remove it");
    else if (census.queries == 0)
        ks_warn(run, "every row has a class already; leave some empty, or click to add points");
    else
        warn_of_merged_points(run, examples, points);
}
