// The types and constants that knn's host code and kernels share.
//
// A query is a point that came without a class. Queries are numbered from 0, as they appear in the
// file. A point's order (in the buffer named "turns") is its query number plus 1, or 0 if it came
// with a class. In incremental mode, a query's neighbours may be any points of a lower order than
// its own.
//
// Three more arguments are named differently from their buffers: `positions` is "places",
// `true_classes` is "truths" and `winners` is "verdicts".
#ifndef KNN_LAYOUT_H
#define KNN_LAYOUT_H

#include "dense/layout.h"

enum {
    MAX_K = 128,
    UNKNOWN = -1, // The class and the round of a point that is not yet classified.
    BATCH_QUERIES = 16,
    // The decision regions are drawn in square blocks of this many texels a side.
    REGION_BLOCK = 16,
    SHORTLIST_SIZE = 512, // The entries in a block's list of the points that matter to it.
};

// The arguments of a search for neighbours.
typedef struct {
    uint32_t points;
    uint32_t dimensions; // Padded with zeros to a multiple of four.
    uint32_t k;
    uint32_t first, count; // The queries to work on.
    uint32_t is_incremental;
} Search;

// Describes the point that is packed at one position of a panel.
typedef struct {
    int32_t point;
    uint32_t order;  // All ones in the padding after the last point.
    float half_norm; // Half of its squared length, less a margin. See sieve.cl.
} Slot;

// One stage of sieve.cl.
typedef struct {
    uint32_t first, end; // The slots that the queries are tried against.
    uint32_t capacity;   // The most survivors that are stored for each query.
} Stage;

// Counts of the queries after a round.
typedef struct {
    uint32_t waiting, just_classified;
    uint32_t with_truth; // Classified queries whose true class is known.
    uint32_t correct;    // Those of them that were given their true class.
} Tally;

// Where a point is drawn in the picture's plane, and its squared distance from that plane.
typedef struct {
    float x, y, off_plane_squared;
} Place;

// The grid on which the decision regions are drawn. Only every `stride`-th point votes there.
typedef struct {
    float left, top, cell;
    uint32_t stride;
} Regions;

// What the picture reports about the point under the pointer.
typedef struct {
    // Closeness in the high bits, and the index in the low PICKED_BITS. 0 for no point.
    uint32_t closeness;
    int32_t class_id, round;
    uint32_t waits_on;
} Picked;
enum { PICKED_BITS = 21 };

// Returns a class's colour. The first seven are Okabe and Ito's, which colour-blind viewers can
// tell apart. Three more follow, and the rest are generated.
static inline KsColour colour_of_class(int32_t number) {
    const KsColour first[] = {KS_RGBA(255, 176, 32, 255),  KS_RGBA(86, 180, 233, 255),
                              KS_RGBA(226, 121, 177, 255), KS_RGBA(0, 178, 130, 255),
                              KS_RGBA(240, 228, 66, 255),  KS_RGBA(225, 88, 20, 255),
                              KS_RGBA(70, 110, 240, 255),  KS_RGBA(245, 245, 245, 255),
                              KS_RGBA(150, 70, 220, 255),  KS_RGBA(150, 105, 60, 255)};
    if (number < 0)
        return KS_RGBA(128, 134, 150, 255);
    return number < 10 ? first[number]
                       : KS_RGBA(90 + number * 101 % 166, 90 + number * 61 % 166,
                                 90 + number * 137 % 166, 255);
}

#endif
