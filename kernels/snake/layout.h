// How the snake lays out its data. The host code and the kernels both compile this file.
//
// All is in integers. One rounding that differed would move one node, and after it all the others,
// so with floats no two devices would draw the same polygon.
#ifndef SNAKE_LAYOUT_H
#define SNAKE_LAYOUT_H

enum {
    MOST_NODES = 4096,
    LONGEST_SIDE = 65536, // A row's sum of values then fits 32 bits.

    MOST_LOOKS = 65535, // As a weight, the looks then go no further than greys do.

    ONE_NAT = 1 << 12,          // The unit of the criterion.
    LEAST_GAIN = ONE_NAT / 256, // Less than this may be only rounding.

    GRID_CELLS = 32, // Along each side, in the search for a first rectangle.
    GRID_LINES = GRID_CELLS + 1,
    RECOUNT_LANES = 128,
    GROUP_SIZE = 256,
    MEMO_BITS = 14,
    SPAN = 64, // Pixels that one thread takes where it needs to know which are inside.
};

enum { GAUSSIAN, GAMMA, POISSON };

// The places that a turn considers for a node. The first eight lie on a square round it, a stride
// away. The next takes it out of the polygon. The last, where it is, is what the others are
// compared with.
enum { CANDIDATES = 8, REMOVED = CANDIDATES, OPTIONS, STAYS = OPTIONS, PLACES };

// A corner between pixels. Pixel (0, 0) lies between the corners (0, 0) and (1, 1).
typedef struct {
    int32_t x, y;
} Node;

// All that the criterion needs to know of some pixels.
typedef struct {
    int64_t count, sum, squares;
} Tally;

static inline Tally plus(Tally a, Tally b) {
    const Tally sum = {a.count + b.count, a.sum + b.sum, a.squares + b.squares};
    return sum;
}

static inline Tally minus(Tally a, Tally b) {
    const Tally difference = {a.count - b.count, a.sum - b.sum, a.squares - b.squares};
    return difference;
}

// Of the pixels to the left of a corner in one row. Side by side, both come in one cache line.
typedef struct {
    uint32_t sum;
    uint32_t squares_low, squares_high;
} RunningSum;

typedef struct {
    int32_t model, looks;
    int64_t node_cost;
    KsBox roi;
    int32_t width, height; // Of the image.
} Rules;

// What follows from the nodes, and is kept up to date as they move.
typedef struct {
    Tally inside, whole;
    int64_t misfit;      // The criterion without the nodes' cost.
    int64_t lone_misfit; // The same if all were one region.
    int32_t nodes;
    int32_t padding;
} Snake;

// What comes back to the host after a pass.
typedef struct {
    Snake snake;
    int64_t moves; // Nodes that were moved or removed.
} Outcome;

enum { MOVE, MOVE_OR_REMOVE, SPLIT };

// Half a pass, in which every other node may move. Or a round in which every edge may be split.
typedef struct {
    int32_t kind;
    int32_t parity;
    int32_t stride;
    int32_t twist;        // 1: the candidates lie between the compass points.
    int32_t longest_edge; // That is not split.
} Turn;

// Two edges in a row, or only one if `via` is at `from`.
typedef struct {
    Node from, via, to;
} Chain;

// The change that one node asks for.
typedef struct {
    Chain chain;
    Tally change;
    int64_t gain; // By how much it alone would lower the criterion. 0: it asks for nothing.
} Edit;

// What each of a node's places would change. `lazy` keeps it for later passes.
typedef struct {
    Chain chain;
    int32_t stride, twist;
    Tally changes[OPTIONS];
} Memo;

// A rectangle of the coarse search.
typedef struct {
    int64_t misfit;
    KsBox box;
} Guess;

// The greys that are drawn black and white, and the median.
typedef struct {
    uint32_t black, white, median;
} Stretch;

enum { LEVELS = 1 << 16, HISTOGRAM_BINS = 48, SAMPLES_ACROSS = 4 * SPAN };

// The pixels that a histogram counts: some of each box, as [inside, outside].
typedef struct {
    KsBox boxes[2];
    uint32_t least, bin_width;
} Survey;

// The gain of a candidate that would make the polygon cross itself, or leave it empty.
#define BLOCKED (-((int64_t)1 << 62))

#endif
