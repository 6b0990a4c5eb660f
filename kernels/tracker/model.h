// The constants of the background discount, which the tracker's host code and model.cl share.
#ifndef TRACKER_MODEL_H
#define TRACKER_MODEL_H

#include "tracker/layout.h"

enum {
    ONE_DISCOUNT = 1 << 16,

    // Besides its excess over the background, every colour of the first box keeps 1/25 of its
    // weight. That part decides if no colour has an excess, as inside a large plain object.
    BASE_WEIGHT_DIVISOR = 25,
};

#endif
