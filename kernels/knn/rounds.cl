// What every rung of knn needs: panels for the search, and the rounds in which classes spread.
#include "knn/nearest.h"

// The sieve's formula can be off by about 5·dimensions roundings of the two squared lengths. So it
// is given lengths that are shorter by more than that, and errs towards keeping a point.
static inline void pack(global float *panels, global Slot *slots, global const float4 *points,
                        Search search, uint width, uint place, Slot slot) {
    const uint depth = rounded_up(search.dimensions, DEPTH_UNIT);
    global float *column = panels + place / width * width * depth + place % width;
    float norm = 0;
    for (uint axis = 0; axis < depth; axis += 4) {
        const float4 four = slot.point != UNKNOWN && axis < search.dimensions
                                ? points[((uint)slot.point * search.dimensions + axis) / 4]
                                : (float4)(0, 0, 0, 0);
        const float values[] = {four.x, four.y, four.z, four.w};
        for (uint i = 0; i < 4; i++) {
            column[(axis + i) * width] = values[i];
            norm = add_square(norm, values[i]);
        }
    }
    slot.half_norm = 0.5F * norm * (1 - 8 * (float)(search.dimensions + 4) * 0x1p-24F) - 0x1p-100F;
    slots[place] = slot;
}

kernel void pack_queries(global float *panels, global Slot *slots, global const float4 *points,
                         global const uint *queries, Search search, uint width) {
    const uint place = get_global_id(0);
    if (place >= rounded_up(search.count, width))
        return;
    const Slot slot = {place < search.count ? (int)queries[search.first + place] : UNKNOWN, 0, 0};
    pack(panels, slots, points, search, width, place, slot);
}

// `leap` has no factor in common with the number of points, so leaps reach each of them once.
kernel void pack_points(global float *panels, global Slot *slots, global const float4 *points,
                        global const uint *turns, Search search, uint leap) {
    const uint place = get_global_id(0);
    if (place >= rounded_up(search.points, TILE))
        return;
    const uint point = (uint)((ulong)place * leap % search.points);
    const bool is_real = place < search.points;
    const Slot slot = {is_real ? (int)point : UNKNOWN, is_real ? turns[point] : ~0U, 0};
    pack(panels, slots, points, search, TILE, place, slot);
}

kernel void begin(global int *classes, global int *rounds, global const int *truths,
                  global const uint *turns, uint count) {
    const uint point = get_global_id(0);
    if (point >= count)
        return;
    classes[point] = turns[point] == 0 ? truths[point] : UNKNOWN;
    rounds[point] = turns[point] == 0 ? 0 : UNKNOWN;
}

// A query whose neighbours are all settled gets its verdict. It may not write that as its class
// yet, as others are reading the classes.
kernel void vote(global int *verdicts, global const int *classes, global const int *neighbours,
                 global const uint *queries, Search search) {
    const uint query = get_global_id(0);
    if (query >= search.count)
        return;
    uchar votes[MOST_K];
    bool can_vote = classes[queries[query]] == UNKNOWN;
    for (uint i = 0; can_vote && i < search.k; i++) {
        const int found = classes[neighbours[query * search.k + i]];
        votes[i] = (uchar)found;
        can_vote = found != UNKNOWN;
    }
    verdicts[query] = can_vote ? winner_of(votes, search.k) : UNKNOWN;
}

static inline void count_in(global Tally *tally, int found, int truth, bool is_fresh) {
    if (found == UNKNOWN)
        atomic_inc(&tally->waiting);
    if (is_fresh)
        atomic_inc(&tally->just_settled);
    if (found != UNKNOWN && truth != UNKNOWN)
        atomic_inc(&tally->judged);
    if (found != UNKNOWN && found == truth)
        atomic_inc(&tally->right);
}

kernel void settle(global int *classes, global int *rounds, global Tally *tally,
                   global const int *verdicts, global const int *truths, global const uint *queries,
                   uint count, int round) {
    const uint query = get_global_id(0);
    if (query >= count)
        return;
    const uint point = queries[query];
    if (verdicts[query] != UNKNOWN) {
        classes[point] = verdicts[query];
        rounds[point] = round;
    }
    count_in(tally, classes[point], truths[point], verdicts[query] != UNKNOWN);
}

kernel void take_stock(global Tally *tally, global const int *classes, global const int *rounds,
                       global const int *truths, global const uint *queries, uint count,
                       int round) {
    if (get_global_id(0) >= count)
        return;
    const uint point = queries[get_global_id(0)];
    count_in(tally, classes[point], truths[point], rounds[point] == round);
}

// `plane` has three rows: the point at the picture's top left corner, a step right and a step down.
kernel void add_point(global float *points, global Place *places, global const float *plane,
                      uint dimensions, uint point, Place place) {
    const uint axis = get_global_id(0);
    if (axis < dimensions)
        points[point * dimensions + axis] =
            fma(place.y, plane[2 * dimensions + axis],
                fma(place.x, plane[dimensions + axis], plane[axis]));
    if (axis == 0)
        places[point] = place;
}
