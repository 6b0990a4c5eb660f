// Which pixels a polygon holds: those with an odd number of edges on their left.
#ifndef SNAKE_FILL_H
#define SNAKE_FILL_H

#include "snake/geometry.h"

// A bit for each of SPAN pixels of row y, `spacing` apart from column `left` on.
static inline ulong inside_bits(global const Node *polygon, int nodes, int left, int y,
                                int spacing) {
    ulong bits = 0;
    for (int i = 0, previous = nodes - 1; i < nodes; previous = i++) {
        if (!crosses_row(polygon[previous], polygon[i], y))
            continue;
        const int beyond = max(cut_column(polygon[previous], polygon[i], y) - left, 0);
        const int first = (beyond + spacing - 1) / spacing;
        bits ^= first < SPAN ? ~(ulong)0 << first : 0;
    }
    return bits;
}

#endif
