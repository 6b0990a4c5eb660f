// The tile sizes and helpers that matmul, knn and waifu2x share. Host code and kernels both compile
// this file.
//
// The tiled matrix products read their operands from packed panels. A panel holds TILE rows of the
// left matrix, or TILE columns of the right one, as [depth][TILE], where the depth is the index k
// that the product sums over. Panels are padded with zeros in both directions, so a kernel that
// reads them needs no bounds checks.
#ifndef DENSE_LAYOUT_H
#define DENSE_LAYOUT_H

enum {
    TILE = 128,
    DEPTH_UNIT = 16,  // A panel's depth is padded to a multiple of this.
    THREAD_ROWS = 16, // One thread computes THREAD_ROWS by THREAD_COLUMNS entries of a tile.
    THREAD_COLUMNS = 8,
    TILE_THREADS = TILE * TILE / (THREAD_ROWS * THREAD_COLUMNS),
};

static inline uint32_t round_up(uint32_t count, uint32_t unit) {
    return (count + unit - 1) / unit * unit;
}

// Returns whether entry (x, y) has been computed. Tiles are computed in row-major order, and `last`
// is the latest one.
static inline int is_in_finished_tile(KsBox last, int x, int y) {
    return y < last.y || (y < last.y + last.height && x < last.x + last.width);
}

#endif
