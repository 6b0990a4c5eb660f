// What matmul, knn and waifu2x share, on the host and in kernels.
//
// The tiled products read panels. A panel holds TILE rows of the left matrix, or TILE columns of
// the right one, as [depth][TILE]. Zeros fill it up both ways, so a kernel that reads panels needs
// no test for an edge.
#ifndef DENSE_LAYOUT_H
#define DENSE_LAYOUT_H

enum {
    TILE = 128,
    DEPTH_UNIT = 16, // A panel's depth is a multiple of this.
    THREAD_ROWS = 16,
    THREAD_COLUMNS = 8,
    TILE_THREADS = TILE * TILE / (THREAD_ROWS * THREAD_COLUMNS),
};

static inline uint32_t rounded_up(uint32_t count, uint32_t unit) {
    return (count + unit - 1) / unit * unit;
}

// Tiles are done row by row, and `last` is the latest.
static inline int is_done(KsBox last, int x, int y) {
    return y < last.y || (y < last.y + last.height && x < last.x + last.width);
}

#endif
