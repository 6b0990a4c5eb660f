// The rules that every rung keeps: who may be a neighbour, who is nearer, and who wins a vote.
#ifndef KNN_NEAREST_H
#define KNN_NEAREST_H

#include "knn/layout.h"

// The nearest so far, in order. It is too large for registers, but it seldom changes.
typedef struct {
    float distances[MOST_K]; // Squared.
    int points[MOST_K];
} Nearest;

static inline float endless(void) {
    return as_float(0x7F800000U);
}

// The last turn whose point a query may have as a neighbour.
static inline uint last_turn_for(Search search, uint query) {
    return search.is_incremental ? query : 0;
}

// With fma(), and in this order, every device and rung gets the same bits, and so the same ties.
static inline float add_square(float sum, float difference) {
    return fma(difference, difference, sum);
}

static inline float distance_between(global const float4 *points, Search search, uint a, uint b) {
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

static inline void forget_all(Nearest *nearest, uint k) {
    do {
        nearest->distances[--k] = endless();
        nearest->points[k] = UNKNOWN;
    } while (k > 0);
}

static inline bool is_nearer(float distance, int point, const Nearest *nearest, uint rank) {
    return distance < nearest->distances[rank] ||
           (distance == nearest->distances[rank] && point < nearest->points[rank]);
}

// Puts a point in its place, if it has one. Returns the distance that the next must not exceed.
static inline float offer(Nearest *nearest, uint k, float distance, int point) {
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

// The commonest of the classes, which come nearest first. So a tie goes to the nearest member.
static inline int winner_of(const uchar *classes, uint k) {
    uint most = 0;
    int winner = UNKNOWN;
    for (uint i = 0; i + most < k; i++) {
        uint votes = 0;
        for (uint j = i; j < k; j++)
            votes += classes[j] == classes[i];
        winner = votes > most ? classes[i] : winner;
        most = max(most, votes);
    }
    return winner;
}

#endif
