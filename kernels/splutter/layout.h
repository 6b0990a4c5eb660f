// The constants and types that splutter's host code and kernels share.
#ifndef SPLUTTER_LAYOUT_H
#define SPLUTTER_LAYOUT_H

#include "lab/layout.h"

enum { PATTERN_ATOMIC, PATTERN_RACY, PATTERN_DENSE, PATTERN_SPARSE };
enum { MAX_SHARED_CELLS = 4096, HISTOGRAM_BINS = 48 };

// The sum of the cells, and of their squares. The latter may need 96 bits, so the squares' low and
// high words are summed separately.
typedef struct {
    uint64_t total, squares_low, squares_high;
} Sums;

// The cells that one thread owns: `count` of them, from `first`, `stride` apart. The threads before
// it own `cells_before` in all.
typedef struct {
    uint32_t first, stride, count, cells_before;
} OwnedCells;

// Divides the cells among the threads: in contiguous slices for PATTERN_DENSE, and otherwise
// interleaved.
static inline OwnedCells owned_cells(uint32_t pattern, uint32_t cells, uint32_t threads,
                                     uint32_t thread) {
    const uint32_t leftover = cells % threads;
    const uint32_t cells_before =
        thread * (cells / threads) + (thread < leftover ? thread : leftover);
    const uint32_t count = cells / threads + (thread < leftover);
    const OwnedCells dense = {cells_before, 1, count, cells_before};
    const OwnedCells sparse = {thread, threads, count, cells_before};
    return pattern == PATTERN_DENSE ? dense : sparse;
}

#endif
