// The types and constants that the snake's host code and kernels share.
//
// All arithmetic is in integers. A single rounding difference would move one node, and after it all
// the others, so with floats no two devices would find the same polygon.
//
// Some kernel arguments are named differently from their buffers: `surviving` is "stands",
// `new_polygon` is "spare", `partial_sums` is "shares", `cache` is "shelves" and `pending` is
// "fresh".
#ifndef SNAKE_LAYOUT_H
#define SNAKE_LAYOUT_H

enum {
    MAX_NODES = 4096,
    MAX_IMAGE_SIDE = 65536, // Keeps a row's sum of greys within 32 bits.

    // The Gamma model's number of looks is a weight, and this keeps it within the range of a grey.
    MAX_LOOKS = 65535,

    ONE_NAT = 1 << 12,        // The fixed-point value of 1 in the criterion.
    MIN_GAIN = ONE_NAT / 256, // A smaller gain may be only rounding error.

    GRID_CELLS = 32, // Cells on each side of the grid that start.cl searches for a first rectangle.
    GRID_LINES = GRID_CELLS + 1,
    RECOUNT_LANES = 128,
    GROUP_SIZE = 256,
    CACHE_INDEX_BITS = 14,
    SPAN_PIXELS = 64, // Pixels per thread in kernels that call inside_bits(), one bit for each.
};

enum { GAUSSIAN, GAMMA, POISSON };

// The options that a turn considers for a node. The first eight are candidate positions on a square
// around it, a stride away. OPTION_REMOVE takes the node out of the polygon. OPTION_STAY leaves it
// where it is, and is the baseline for the others.
enum {
    CANDIDATES = 8,
    OPTION_REMOVE = CANDIDATES,
    EDIT_OPTIONS,
    OPTION_STAY = EDIT_OPTIONS,
    ALL_OPTIONS
};

// A corner between pixels. Pixel (0, 0) lies between the corners (0, 0) and (1, 1).
typedef struct {
    int32_t x, y;
} Node;

// The sufficient statistics of a set of pixels: their number, and the sums of their greys and
// squared greys.
typedef struct {
    int64_t count, sum, squares;
} Tally;

static inline Tally tally_add(Tally a, Tally b) {
    const Tally sum = {a.count + b.count, a.sum + b.sum, a.squares + b.squares};
    return sum;
}

static inline Tally tally_subtract(Tally a, Tally b) {
    const Tally difference = {a.count - b.count, a.sum - b.sum, a.squares - b.squares};
    return difference;
}

// The prefix sums of one row, over the pixels to the left of a corner. The two sums are adjacent so
// that one cache line holds both.
typedef struct {
    uint32_t sum;
    uint32_t squares_low, squares_high;
} RunningSum;

// The parameters of the criterion, and the region that it covers.
typedef struct {
    int32_t model, looks;
    int64_t node_cost;
    KsBox roi;
    int32_t width, height; // The image's size.
} Rules;

// The statistics that follow from the nodes. They are updated as the nodes move.
typedef struct {
    Tally inside, whole;
    int64_t misfit;            // The criterion (negative log-likelihood), without the nodes' cost.
    int64_t one_region_misfit; // The misfit if all pixels formed one region.
    int32_t nodes;
    int32_t padding;
} Snake;

// Distances from the centre of the box are out of PRIOR_UNIT at its sides. The prior's ellipse
// reaches 77% of the way, as a box is drawn with some room to spare.
enum { PRIOR_UNIT = 1 << 12, PRIOR_RADIUS = PRIOR_UNIT * 77 / 100 };

// The shape prior, which prior.h explains.
typedef struct {
    KsBox box;
    int64_t scale; // Turns an integral over the box into a cost, out of 2^64. 0 means no prior.
} Prior;

// The contents of the buffer "regions".
typedef struct {
    Snake snake;
    Prior prior;
} Regions;

// What the host reads back after a pass.
typedef struct {
    Snake snake;
    int64_t moves; // Nodes that were moved or removed.
    int64_t prior_cost;
} Outcome;

enum { MOVE, MOVE_OR_REMOVE, SPLIT };

// The phases of the search at each stride. At first the nodes only move. Once none moves, they may
// also be removed.
enum { MOVING, PRUNING, STILL };

static inline int32_t turn_kind(int64_t phase) {
    return phase == MOVING ? MOVE : MOVE_OR_REMOVE;
}

static inline int64_t next_phase(int64_t phase, int64_t moves) {
    return moves > 0 || phase == STILL ? phase : phase + 1;
}

// One parallel update: either half a pass, in which every other node may move, or a round in which
// every edge may be split.
typedef struct {
    int32_t kind;
    int32_t parity;
    int32_t stride;
    int32_t rotated;         // 1 puts the candidates between the compass points.
    int32_t max_edge_length; // Only longer edges are split.
} Turn;

// Two consecutive edges, or only one if `via` equals `from`.
typedef struct {
    Node from, via, to;
} Chain;

// The change that one node proposes.
typedef struct {
    Chain chain;
    Tally change;
    int64_t gain; // How much this edit alone would lower the criterion. 0 means no edit.
} Edit;

// How each of a node's options would change the inside's tally. lazy.cl caches it for later passes.
typedef struct {
    Chain chain;
    int32_t stride, rotated;
    Tally changes[EDIT_OPTIONS];
} Memo;

// A rectangle that the coarse search has tried, and its criterion.
typedef struct {
    int64_t misfit;
    KsBox box;
} Guess;

// The contrast stretch: the greys that are drawn black and white, and the median.
typedef struct {
    uint32_t black, white, median;
} Stretch;

enum { LEVELS = 1 << 16, HISTOGRAM_BINS = 48, SAMPLES_ACROSS = 4 * SPAN_PIXELS };

// What the region histograms count: a sample of each box, as [inside, outside], and the range of
// their bins.
typedef struct {
    KsBox boxes[2];
    uint32_t first_grey, bin_width;
} Survey;

// The gain of a candidate that would make the polygon cross itself, or leave it empty.
#define BLOCKED (-((int64_t)1 << 62))

#endif
