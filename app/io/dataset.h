// A dataset for classification: points, each of which has a class or is unlabelled.
#ifndef IO_DATASET_H
#define IO_DATASET_H

#include "base/error.h"
#include "kernelscope/sim.h"

typedef struct {
    size_t rows, dimensions;
    double *values; // In each row, finite coordinates and then an index into `classes`, or -1.
    GStrv columns;  // A name for each value of a row, or NULL if the file named none. Valid UTF-8.
    GStrv classes;  // The names of the classes, as the file first spelt them. Valid UTF-8.
    // If the file spells some class in several ways, such as 1 and 1.0, these hold every spelling
    // and each row's index into them. Otherwise both are NULL.
    GStrv spellings;
    uint16_t *row_spellings;

    // The file's columns in order, as a ColumnRole for each. NULL if it has just coordinates and
    // then the class.
    char *roles;

    // The cells of the carried columns, row by row from the header on. Each ends with a zero.
    GBytes *carried;
} Dataset;

// A carried column, such as an ID, only goes through to the output.
typedef enum { ROLE_COORDINATE = 'x', ROLE_CLASS = 'c', ROLE_CARRIED = 't' } ColumnRole;

enum { MAX_SPELLINGS = 2048 };

void dataset_free(Dataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_free)

#endif
