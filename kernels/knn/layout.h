// What the host and the kernels of knn both know.
//
// A query is a point that came without a class. Queries are numbered from 0 in the file's order,
// and a point's turn is that number plus 1, or 0 if it came with a class.
#ifndef KNN_LAYOUT_H
#define KNN_LAYOUT_H

#include "dense/layout.h"

enum {
    MOST_K = 128,
    UNKNOWN = -1, // A waiting point's class, and its round.
    BATCH_QUERIES = 16,
    BLOCK = 16,      // The side of a square of the decision regions, in texels.
    SHORTLIST = 512, // The room for the points that matter to it.
};

typedef struct {
    uint32_t points;
    uint32_t dimensions; // With zeros, up to a multiple of four.
    uint32_t k;
    uint32_t first, count; // The queries to work on.
    uint32_t is_incremental;
} Search;

// A point in a panel.
typedef struct {
    int32_t point;
    uint32_t turn;   // All ones past the last point.
    float half_norm; // Half of its squared length, less a margin. See sieve.cl.
} Slot;

typedef struct {
    uint32_t first, end; // The slots that the queries are tried against.
    uint32_t room;       // For each query's survivors.
} Stage;

typedef struct {
    uint32_t waiting, just_settled;
    uint32_t judged,
        right; // The settled queries whose true class is known, and those that have it.
} Tally;

// Where a point is drawn, and the square of its distance from that plane.
typedef struct {
    float x, y, off_plane;
} Place;

// The picture's grid of decisions, and the points that it heeds: every `skip`th.
typedef struct {
    float left, top, cell;
    uint32_t skip;
} Regions;

// What the picture tells of the point under the pointer.
typedef struct {
    uint32_t closeness; // Above its index, which has PICKED_BITS. 0 if there is none.
    int32_t its_class, round;
    uint32_t waits_on;
} Picked;
enum { PICKED_BITS = 21 };

// Okabe and Ito's colours, which the colour-blind can tell apart, three more, and then a walk of
// hues.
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
