// Finds the header and the width of a dataset's CSV file, whose rows may end before their class.
#ifndef IO_DATASET_LAYOUT_H
#define IO_DATASET_LAYOUT_H

#include "io/dataset_start.h"
#include "io/matrix_layout.h"

typedef struct {
    MatrixLayout matrix;
    Cursor header;     // Its `line` is 0 if the file has no header.
    size_t dimensions; // The number of coordinates in a row.
    size_t max_rows;   // The limit on rows with that many dimensions.
} PointLayout;

// Fills in `layout`. It takes `start->first` for a point or a header, never for a counts line.
// Refuses a file that clearly has too many rows or dimensions.
bool point_layout_find(const DatasetStart *start, PointLayout *layout, GError **error);

// Whether the line above `start->first` names as many columns as that row has.
bool is_under_header(const DatasetStart *start);

// Extends a refusal of too many rows with the limit on coordinates, if that limit is the cause.
// Returns false.
bool explain_row_limit(const PointLayout *layout, GError **error);

#endif
