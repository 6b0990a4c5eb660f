// Finds the pixels inside a polygon by the even-odd rule: a pixel is inside if an odd number of
// edges cross its row to its left.
#ifndef SNAKE_FILL_H
#define SNAKE_FILL_H

#include "snake/geometry.h"

// Returns a bit for each of SPAN_PIXELS pixels of row y, which start at column `left` and lie
// `spacing` apart. The bit is set if the pixel is inside.
static inline ulong inside_bits(global const Node *polygon, int nodes, int left, int y,
                                int spacing) {
    ulong bits = 0;
    for (int i = 0, previous = nodes - 1; i < nodes; previous = i++) {
        if (!crosses_row(polygon[previous], polygon[i], y))
            continue;
        const int beyond = max(cut_column(polygon[previous], polygon[i], y) - left, 0);
        const int first = (beyond + spacing - 1) / spacing;
        bits ^= first < SPAN_PIXELS ? ~(ulong)0 << first : 0;
    }
    return bits;
}

#endif
