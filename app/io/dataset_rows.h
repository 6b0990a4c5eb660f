// The rows of a file of points, before its classes are put in order.
#ifndef IO_DATASET_ROWS_H
#define IO_DATASET_ROWS_H

#include "io/dataset_names.h"
#include "io/dataset_start.h"

typedef struct {
    Dataset *dataset; // Has no `classes` yet. Its rows index those below.
    Classes *classes;
    size_t unlabelled;
    bool has_minus_one; // As an unknown class.
} Points;

// Takes `start->first` for a point or a header, never for counts. Below a line of counts, the
// classes are numbered from 0, so -1 is never one.
Points *points_read(const Start *start, bool is_counted, GError **error);
void points_free(Points *points);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Points, points_free)

#endif
