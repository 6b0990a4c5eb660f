// The header and the width of a file of points, whose rows may end before their class.
#ifndef IO_DATASET_LAYOUT_H
#define IO_DATASET_LAYOUT_H

#include "io/dataset_start.h"
#include "io/matrix_layout.h"

typedef struct {
    MatrixLayout matrix;
    Cursor header; // Its line is zero if there is none.
    size_t dimensions;
    size_t most_rows;
} PointLayout;

// Takes `start->first` for a point or a header, never for counts. Refuses a file that is plainly
// past a limit.
bool point_layout_find(const Start *start, PointLayout *layout, GError **error);

// Whether the line above `start->first` names as many columns as that row has.
bool is_under_header(const Start *start);

// Adds the limit on coordinates to a refusal of too many rows, if that is the cause.
bool explain_length(const PointLayout *layout, GError **error);

#endif
