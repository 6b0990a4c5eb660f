// Reads the rows of a dataset's CSV file, with the classes numbered in order of appearance.
#ifndef IO_DATASET_ROWS_H
#define IO_DATASET_ROWS_H

#include "io/dataset_names.h"
#include "io/dataset_start.h"

typedef struct {
    Dataset *dataset; // Its `classes` is still NULL, and its rows index the `classes` field below.
    Classes *classes;
    size_t unlabelled;  // How many rows have no known class.
    bool has_minus_one; // Some row marks its class as unknown with -1.
} Points;

// Reads the points from `start` on. It takes `start->first` for a point or a header, never for a
// counts line. `is_counted` says that a counts line came before, so that the classes are numbered
// from 0 and -1 is never one of them.
Points *points_read(const DatasetStart *start, bool is_counted, GError **error);
void points_free(Points *points);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Points, points_free)

#endif
