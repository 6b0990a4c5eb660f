// The knn kernels that every rung uses: they pack points into panels for the search, and run the
// rounds of voting in which classes spread.
#include "knn/nearest.h"

// Packs one point into its column of a panel, and fills in its Slot. The distance formula in
// sieve.cl can be off by about 5·dimensions roundings of the two squared lengths. So `half_norm` is
// reduced by more than that, which makes the sieve err towards keeping a point.
static inline void pack(global float *panels, global Slot *slots, global const float4 *points,
                        Search search, uint width, uint index, Slot slot) {
    const uint depth = round_up(search.dimensions, DEPTH_UNIT);
    global float *column = panels + index / width * width * depth + index % width;
    float norm = 0;
    for (uint axis = 0; axis < depth; axis += 4) {
        const float4 quad = slot.point != UNKNOWN && axis < search.dimensions
                                ? points[((uint)slot.point * search.dimensions + axis) / 4]
                                : (float4)(0, 0, 0, 0);
        const float values[] = {quad.x, quad.y, quad.z, quad.w};
        for (uint i = 0; i < 4; i++) {
            column[(axis + i) * width] = values[i];
            norm = add_square(norm, values[i]);
        }
    }
    slot.half_norm = 0.5F * norm * (1 - 8 * (float)(search.dimensions + 4) * 0x1p-24F) - 0x1p-100F;
    slots[index] = slot;
}

kernel void pack_queries(global float *panels, global Slot *slots, global const float4 *points,
                         global const uint *queries, Search search, uint width) {
    const uint index = get_global_id(0);
    if (index >= round_up(search.count, width))
        return;
    const Slot slot = {index < search.count ? (int)queries[search.first + index] : UNKNOWN, 0, 0};
    pack(panels, slots, points, search, width, index, slot);
}

// Packs the points in a shuffled sequence. `multiplier` is coprime to the number of points, so its
// multiples reach each point once.
kernel void pack_points(global float *panels, global Slot *slots, global const float4 *points,
                        global const uint *orders, Search search, uint multiplier) {
    const uint index = get_global_id(0);
    if (index >= round_up(search.points, TILE))
        return;
    const uint point = (uint)((ulong)index * multiplier % search.points);
    const bool is_real = index < search.points;
    const Slot slot = {is_real ? (int)point : UNKNOWN, is_real ? orders[point] : ~0U, 0};
    pack(panels, slots, points, search, TILE, index, slot);
}

// Gives the labelled points their classes, and marks all the others as waiting.
kernel void begin(global int *classes, global int *rounds, global const int *true_classes,
                  global const uint *orders, uint count) {
    const uint point = get_global_id(0);
    if (point >= count)
        return;
    classes[point] = orders[point] == 0 ? true_classes[point] : UNKNOWN;
    rounds[point] = orders[point] == 0 ? 0 : UNKNOWN;
}

// A waiting query whose neighbours all have classes takes their majority. The result goes to
// `winners`, and not yet to `classes`, which other threads are reading.
kernel void vote(global int *winners, global const int *classes, global const int *neighbours,
                 global const uint *queries, Search search) {
    const uint query = get_global_id(0);
    if (query >= search.count)
        return;
    uchar votes[MAX_K];
    bool can_vote = classes[queries[query]] == UNKNOWN;
    for (uint i = 0; can_vote && i < search.k; i++) {
        const int class_id = classes[neighbours[query * search.k + i]];
        votes[i] = (uchar)class_id;
        can_vote = class_id != UNKNOWN;
    }
    winners[query] = can_vote ? majority_class(votes, search.k) : UNKNOWN;
}

static inline void tally_query(global Tally *tally, int class_id, int truth, bool is_new) {
    if (class_id == UNKNOWN)
        atomic_inc(&tally->waiting);
    if (is_new)
        atomic_inc(&tally->just_classified);
    if (class_id != UNKNOWN && truth != UNKNOWN)
        atomic_inc(&tally->with_truth);
    if (class_id != UNKNOWN && class_id == truth)
        atomic_inc(&tally->correct);
}

// Ends a round: copies the winners of `vote` into `classes`, and tallies the queries.
kernel void settle(global int *classes, global int *rounds, global Tally *tally,
                   global const int *winners, global const int *true_classes,
                   global const uint *queries, uint count, int round) {
    const uint query = get_global_id(0);
    if (query >= count)
        return;
    const uint point = queries[query];
    if (winners[query] != UNKNOWN) {
        classes[point] = winners[query];
        rounds[point] = round;
    }
    tally_query(tally, classes[point], true_classes[point], winners[query] != UNKNOWN);
}

// Tallies the queries without changing them.
kernel void take_stock(global Tally *tally, global const int *classes, global const int *rounds,
                       global const int *true_classes, global const uint *queries, uint count,
                       int round) {
    if (get_global_id(0) >= count)
        return;
    const uint point = queries[get_global_id(0)];
    tally_query(tally, classes[point], true_classes[point], rounds[point] == round);
}

// Adds a point at a position in the picture. `plane` has three rows: the point at the picture's top
// left corner, a unit step to the right, and a unit step down.
kernel void add_point(global float *points, global Place *positions, global const float *plane,
                      uint dimensions, uint point, Place position) {
    const uint axis = get_global_id(0);
    if (axis < dimensions)
        points[point * dimensions + axis] =
            fma(position.y, plane[2 * dimensions + axis],
                fma(position.x, plane[dimensions + axis], plane[axis]));
    if (axis == 0)
        positions[point] = position;
}
