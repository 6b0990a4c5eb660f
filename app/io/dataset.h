// A dataset: points with classes, some of which may be unknown.
#ifndef IO_DATASET_H
#define IO_DATASET_H

#include "base/error.h"
#include "kernelscope/sim.h"

typedef struct {
    size_t rows, dimensions;
    double *values; // In each row, finite coordinates and then an index into `classes`, or -1.
    GStrv columns;  // One for each value of a row, or NULL if the file named none. Valid UTF-8.
    GStrv classes;  // As the file first spelt them. Valid UTF-8.
    // If a class has several spellings, as 1 and 1.0: all of them, and each row's. Or else NULL.
    GStrv spellings;
    uint16_t *row_spellings;
} Dataset;

enum { MAX_SPELLINGS = 2048 };

void dataset_free(Dataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_free)

#endif
