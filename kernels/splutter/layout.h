// What the host and the kernels of splutter agree on.
#ifndef SPLUTTER_LAYOUT_H
#define SPLUTTER_LAYOUT_H

#include "lab/layout.h"

enum { PATTERN_ATOMIC, PATTERN_RACY, PATTERN_DENSE, PATTERN_SPARSE };
enum { MOST_LOCAL_CELLS = 4096, BARS = 48 };

// The sum of the squares may need 96 bits, so their low and high words are added up apart.
typedef struct {
    uint64_t total, squares_low, squares_high;
} Sums;

// The cells of a thread: `count` of them, `apart` from each other. Earlier threads have `before`.
typedef struct {
    uint32_t first, apart, count, before;
} Patch;

static inline Patch patch_of(uint32_t pattern, uint32_t cells, uint32_t threads, uint32_t thread) {
    const uint32_t extra = cells % threads;
    const uint32_t before = thread * (cells / threads) + (thread < extra ? thread : extra);
    const uint32_t count = cells / threads + (thread < extra);
    const Patch dense = {before, 1, count, before};
    const Patch sparse = {thread, threads, count, before};
    return pattern == PATTERN_DENSE ? dense : sparse;
}

#endif
