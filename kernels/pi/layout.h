// The constants and types that pi's host code and kernels share.
#ifndef PI_LAYOUT_H
#define PI_LAYOUT_H

#include "lab/layout.h"

enum { TYPE_INT32, TYPE_INT64, TYPE_FP32, TYPE_FP64 };
enum { BATCH_DARTS = 16, KEPT_DARTS = 1 << 14 };
enum { NOT_THROWN, MISSED, HIT };

#define PICTURE_MARGIN 0.04F // The space around the unit square.

// A dart that is kept for the picture. `outcome` is NOT_THROWN, MISSED or HIT.
typedef struct {
    float x, y;
    float outcome;
} Dart;

#endif
