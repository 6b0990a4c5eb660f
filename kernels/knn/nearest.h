// The rules that every knn rung follows: which points may be neighbours, which is nearer, and which
// class wins a vote.
#ifndef KNN_NEAREST_H
#define KNN_NEAREST_H

#include "knn/layout.h"

// The k nearest points so far, from the nearest. The list is too large for registers, but it seldom
// changes.
typedef struct {
    float distances[MAX_K]; // Squared distances.
    int points[MAX_K];
} TopK;

static inline float float_infinity(void) {
    return as_float(0x7F800000U);
}

// Returns the highest order that a neighbour of `query` may have.
static inline uint max_order_for(Search search, uint query) {
    return search.is_incremental ? query : 0;
}

// Returns sum + difference². With fma(), and the axes in a fixed sequence, every device and rung
// gets the same bits, and so the same ties.
static inline float add_square(float sum, float difference) {
    return fma(difference, difference, sum);
}

static inline float squared_distance(global const float4 *points, Search search, uint a, uint b) {
    const uint quads = search.dimensions / 4;
    float sum = 0;
#pragma unroll 4
    for (uint i = 0; i < quads; i++) {
        const float4 from = points[a * quads + i];
        const float4 to = points[b * quads + i];
        sum = add_square(add_square(sum, from.x - to.x), from.y - to.y);
        sum = add_square(add_square(sum, from.z - to.z), from.w - to.w);
    }
    return sum;
}

static inline void top_k_clear(TopK *nearest, uint k) {
    do {
        nearest->distances[--k] = float_infinity();
        nearest->points[k] = UNKNOWN;
    } while (k > 0);
}

static inline bool is_nearer(float distance, int point, const TopK *nearest, uint rank) {
    return distance < nearest->distances[rank] ||
           (distance == nearest->distances[rank] && point < nearest->points[rank]);
}

// Inserts a point if it is among the k nearest. Returns the k-th distance, which the next point
// must not exceed.
static inline float top_k_insert(TopK *nearest, uint k, float distance, int point) {
    if (is_nearer(distance, point, nearest, k - 1)) {
        uint rank = k - 1;
        for (; rank > 0 && is_nearer(distance, point, nearest, rank - 1); rank--) {
            nearest->distances[rank] = nearest->distances[rank - 1];
            nearest->points[rank] = nearest->points[rank - 1];
        }
        nearest->distances[rank] = distance;
        nearest->points[rank] = point;
    }
    return nearest->distances[k - 1];
}

// Returns the most common of k classes. They are sorted from the nearest, so a tie goes to the
// class with the nearest member.
static inline int majority_class(const uchar *classes, uint k) {
    uint max_votes = 0;
    int winner = UNKNOWN;
    for (uint i = 0; i + max_votes < k; i++) {
        uint votes = 0;
        for (uint j = i; j < k; j++)
            votes += classes[j] == classes[i];
        winner = votes > max_votes ? classes[i] : winner;
        max_votes = max(max_votes, votes);
    }
    return winner;
}

#endif
