// Bounding boxes, by which a work group rules out most intersections in a few instructions.
#ifndef SNAKE_BOUNDS_H
#define SNAKE_BOUNDS_H

#include "snake/layout.h"

// The smallest rectangle that holds a chain.
typedef struct __attribute__((aligned(16))) {
    int left, top, right, bottom;
} Bounds;

static inline Bounds bounds_of(Chain chain) {
    const Bounds bounds = {min(chain.from.x, min(chain.via.x, chain.to.x)),
                           min(chain.from.y, min(chain.via.y, chain.to.y)),
                           max(chain.from.x, max(chain.via.x, chain.to.x)),
                           max(chain.from.y, max(chain.via.y, chain.to.y))};
    return bounds;
}

static inline bool bounds_touch(Bounds a, Bounds b) {
    return max(a.left, b.left) <= min(a.right, b.right) &&
           max(a.top, b.top) <= min(a.bottom, b.bottom);
}

#endif
