// What the host and the kernels of pi agree on.
#ifndef PI_LAYOUT_H
#define PI_LAYOUT_H

#include "lab/layout.h"

enum { TYPE_INT32, TYPE_INT64, TYPE_FP32, TYPE_FP64 };
enum { BATCH_DARTS = 16, KEPT_DARTS = 1 << 14 };
enum { NOT_THROWN, MISSED, HIT };

#define MARGIN 0.04F // Round the square, in the picture.

// One that is kept for the picture.
typedef struct {
    float x, y;
    float outcome;
} Dart;

#endif
