// Computes a region's sums from its outline alone (a discrete Green's theorem), which is what makes
// the snake fast.
//
// Where an edge crosses a row, the row's prefix sum holds everything left of the crossing. Going
// clockwise around the polygon, the edges on its right run down and add that sum. Those on its left
// run up, and subtract what was never inside. So moving a node costs one look-up for each row of
// its two edges, however large the area that changes.
#ifndef SNAKE_SUMS_H
#define SNAKE_SUMS_H

#include "snake/criterion.h"
#include "snake/geometry.h"

static inline RunningSum running_sum(uint sum, ulong squares) {
    const RunningSum packed = {sum, (uint)squares, (uint)(squares >> 32)};
    return packed;
}

static inline Tally prefix_tally(global const RunningSum *sums, int width, int x, int y) {
    const RunningSum prefix = sums[(long)y * (width + 1) + x];
    const Tally tally = {x, prefix.sum, (long)prefix.squares_high << 32 | prefix.squares_low};
    return tally;
}

static inline int floor_divide(int number, int divisor) {
    return number / divisor - (number % divisor < 0 ? 1 : 0);
}

// Returns one lane's part of an edge's signed tally. When `lanes` threads cooperate, each takes
// every `lanes`-th row. The loop follows cut_column() from row to row by carrying a remainder, as
// Bresenham's line algorithm does.
static Tally tally_edge(global const RunningSum *sums, int width, Node a, Node b, int lane,
                        int lanes) {
    const Tally zero = {0, 0, 0};
    const Node top = a.y < b.y ? a : b;
    const Node bottom = a.y < b.y ? b : a;
    const int height = bottom.y - top.y;
    if (height == 0 || lane >= height)
        return zero;
    const int unit = 2 * height;
    const int start = (2 * lane + 1) * (bottom.x - top.x) + height - 1;
    const int advance = 2 * lanes * (bottom.x - top.x);
    const int whole_advance = floor_divide(advance, unit);
    const int part_advance = advance - whole_advance * unit;
    int x = top.x + floor_divide(start, unit);
    int remainder = start - (x - top.x) * unit;

    Tally total = zero;
#pragma unroll 4
    for (int y = top.y + lane; y < bottom.y; y += lanes) {
        total = tally_add(total, prefix_tally(sums, width, x, y));
        const int carry = remainder + part_advance >= unit ? 1 : 0;
        remainder += part_advance - carry * unit;
        x += whole_advance + carry;
    }
    return a.y < b.y ? total : tally_subtract(zero, total);
}

static inline Tally tally_chain(global const RunningSum *sums, int width, Chain chain, int lane,
                                int lanes) {
    return tally_add(tally_edge(sums, width, chain.from, chain.via, lane, lanes),
                     tally_edge(sums, width, chain.via, chain.to, lane, lanes));
}

#endif
