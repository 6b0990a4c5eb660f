// The types and constants that the host code and the kernels of the tree share.
//
// The tree is an octree: a cube of space, or cell, is cut into eight until it holds few bodies. The
// bodies are sorted so that each cell's are consecutive. So a kernel that works on the tree knows a
// body by its place in `sorted`, and order[place] is the index that it has everywhere else.
#ifndef NBODY_TREE_LAYOUT_H
#define NBODY_TREE_LAYOUT_H

enum {
    LEAF_BODIES = 16,  // A cell with more is cut up.
    GROUP_BODIES = 64, // The most that share one walk.
    KEY_BITS = 62,
    CENTRE_SAMPLES = 63,
    SUMS_PER_BLOCK = 8, // See sum_blocks() in moments.cl.
    LIST_LANES = 32,    // The size of a work group in lists.cl.

    // The sizes of the structs in cell.h and moments.cl, which depend on the precision.
    CELL_REALS = 12,
    CELL_WORDS = 4,
    MOMENTS_REALS = 16,

    ERROR_SAMPLES = 256,
    SAMPLES_PER_THREAD = 8,
    ERROR_PARTS = 32,
};

// The arguments of the kernels that build and walk the tree.
typedef struct {
    Wide softening_squared; // 0 under the exponential law.
    Wide opening_angle;
    uint32_t law;
    uint32_t bodies;
    uint32_t max_cells;
    uint32_t walkers; // How many threads or warps share out the groups.
} Tree;

// An outline is a closed square, and a vertex of size 0 that separates it from the next.
enum { MAX_OUTLINES = 4096, OUTLINE_VERTICES = 6, MAX_DOTS = 8192 };

// The arguments of the kernel that draws the cells.
typedef struct {
    Wide centre[3];                    // The centre of the view, unless a body is followed.
    uint32_t followed;                 // Counted from 1, or 0 for none.
    uint32_t first_outline, first_dot; // In the canvas.
    float max_side;                    // Larger cells are left out.
} CellView;

#endif
