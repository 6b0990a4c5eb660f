// The types and constants that the matrix product's host code and kernels share.
#ifndef MATMUL_LAYOUT_H
#define MATMUL_LAYOUT_H

#include "dense/layout.h"

enum {
    SHARED_TILE = 16, // The side of the `shared` rung's tile.
    STRIP_ROWS = 8,
    STRIP_COLUMNS = 16,
    SPLIT_TILE = 64,
    SPLIT_THREADS = 256,
    TENSOR_THREADS = 128,
    WGMMA_THREADS = 256,
    WGMMA_STAGES =
        4, // The slabs of B in shared memory. Each has two floats for an entry, and 8 bytes more.
    WGMMA_SHARED_BYTES = WGMMA_STAGES * (2 * 4 * DEPTH_UNIT * TILE + 8),
};

enum { FILL_WAVES, FILL_RANDOM, FILL_POSITIVE };

// A submatrix of a row-major matrix.
typedef struct {
    uint32_t first; // The index of its top left entry.
    uint32_t pitch; // The distance from one row to the next (the leading dimension).
} Block;

// The product c = a·b of three submatrices, where `depth` is the length of each sum. A tile of C
// needs only some rows of A and some columns of B.
typedef struct {
    uint32_t rows, columns, depth;
    Block a, b, c;
} Product;

// How to pack `count` rows or columns into panels of `width` each. See dense/layout.h.
typedef struct {
    uint32_t count, depth, width;
    uint32_t first;
    // In the source matrix, across a panel and along its depth.
    uint32_t width_stride, depth_stride;
} Packing;

// The entries of C that are checked against doubles: an evenly spaced grid, or all of them if C is
// small.
typedef struct {
    uint32_t rows, columns;
    uint32_t m, n; // The size of C.
} Sample;

static inline uint32_t entry_index(Block block, uint32_t row, uint32_t column) {
    return block.first + row * block.pitch + column;
}

// Returns the index-th of `count` evenly spaced indices below `size`. The first and the last are
// always among them.
static inline uint32_t sampled_index(uint32_t index, uint32_t count, uint32_t size) {
    return count > 1 ? index * (size - 1) / (count - 1) : 0;
}

#endif
