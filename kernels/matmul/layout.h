// What the host and the kernels of the matrix product both know.
#ifndef MATMUL_LAYOUT_H
#define MATMUL_LAYOUT_H

#include "dense/layout.h"

enum {
    SHARED_TILE = 16, // The side of the `shared` rung's tile.
    STRIP_ROWS = 8,
    STRIP_COLUMNS = 16,
    TENSOR_THREADS = 128,
};

enum { FILL_WAVES, FILL_RANDOM, FILL_POSITIVE };

// A block of a matrix whose rows lie one after another.
typedef struct {
    uint32_t first; // The index of its top left entry.
    uint32_t pitch; // From one row to the next.
} Block;

// c = a·b, for a block of each. A tile of C needs only some rows of A and some columns of B.
typedef struct {
    uint32_t rows, columns, depth;
    Block a, b, c;
} Product;

// How to make panels of `count` rows or columns, `width` to a panel.
typedef struct {
    uint32_t count, depth, width;
    uint32_t first;
    uint32_t across, along; // How far apart entries lie, across a panel and along its depth.
} Packing;

// The entries of C that are checked: evenly spread, and all of them if it is small.
typedef struct {
    uint32_t rows, columns;
    uint32_t m, n; // Of C.
} Sample;

static inline uint32_t at(Block block, uint32_t row, uint32_t column) {
    return block.first + row * block.pitch + column;
}

// The first and the last are always among them.
static inline uint32_t spread(uint32_t index, uint32_t count, uint32_t size) {
    return count > 1 ? index * (size - 1) / (count - 1) : 0;
}

#endif
