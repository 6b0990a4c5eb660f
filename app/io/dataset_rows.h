// Reads the rows of a dataset's CSV file: which columns hold what, and the classes, which it
// numbers in order of appearance.
#ifndef IO_DATASET_ROWS_H
#define IO_DATASET_ROWS_H

#include "io/dataset.h"
#include "io/dataset_names.h"
#include "io/table_layout.h"

typedef struct {
    Dataset *dataset; // Its `classes` is still NULL, and its rows index the `classes` field below.
    Classes *classes;
    size_t unlabelled;  // How many rows have no known class.
    bool has_minus_one; // Some row marks its class as unknown with -1.
} Points;

// As table_layout_find(), for a dataset. `class_column` is as in dataset_read(), and must outlive
// it.
bool points_find_layout(TableLayout *layout, Cursor start, const char *class_column,
                        GError **error);

// Takes the first row for a point or a header, never for a counts line. `is_counted` says that a
// counts line came before, so that the classes are numbered from 0 and -1 is never one of them.
Points *points_read(TableLayout *layout, bool is_counted, GError **error);

void points_free(Points *points);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Points, points_free)

#endif
