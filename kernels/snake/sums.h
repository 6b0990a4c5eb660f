// A region's sums from its outline alone, which is what makes the snake fast.
//
// Where an edge cuts a row, the running sum holds all that lies left of the cut. Going round the
// polygon clockwise, the edges on its right run down and add that. Those on its left run up, and
// take away what was never inside. So moving a node costs its two edges' rows, and not their area.
#ifndef SNAKE_SUMS_H
#define SNAKE_SUMS_H

#include "snake/criterion.h"
#include "snake/geometry.h"

static inline RunningSum running_sum(uint sum, ulong squares) {
    const RunningSum packed = {sum, (uint)squares, (uint)(squares >> 32)};
    return packed;
}

static inline Tally left_of(global const RunningSum *sums, int width, int x, int y) {
    const RunningSum found = sums[(long)y * (width + 1) + x];
    const Tally tally = {x, found.sum, (long)found.squares_high << 32 | found.squares_low};
    return tally;
}

static inline int divide_down(int number, int by) {
    return number / by - (number % by < 0 ? 1 : 0);
}

// One lane's share of an edge: every `lanes`th row. It follows cut_column() from row to row by
// carrying the remainder along, as Bresenham's lines do.
static Tally tally_edge(global const RunningSum *sums, int width, Node a, Node b, int lane,
                        int lanes) {
    const Tally nothing = {0, 0, 0};
    const Node top = a.y < b.y ? a : b;
    const Node bottom = a.y < b.y ? b : a;
    const int height = bottom.y - top.y;
    if (height == 0 || lane >= height)
        return nothing;
    const int unit = 2 * height;
    const int start = (2 * lane + 1) * (bottom.x - top.x) + height - 1;
    const int advance = 2 * lanes * (bottom.x - top.x);
    const int whole_advance = divide_down(advance, unit);
    const int part_advance = advance - whole_advance * unit;
    int x = top.x + divide_down(start, unit);
    int remainder = start - (x - top.x) * unit;

    Tally total = nothing;
#pragma unroll 4
    for (int y = top.y + lane; y < bottom.y; y += lanes) {
        total = plus(total, left_of(sums, width, x, y));
        const int carry = remainder + part_advance >= unit ? 1 : 0;
        remainder += part_advance - carry * unit;
        x += whole_advance + carry;
    }
    return a.y < b.y ? total : minus(nothing, total);
}

static inline Tally tally_chain(global const RunningSum *sums, int width, Chain chain, int lane,
                                int lanes) {
    return plus(tally_edge(sums, width, chain.from, chain.via, lane, lanes),
                tally_edge(sums, width, chain.via, chain.to, lane, lanes));
}

#endif
