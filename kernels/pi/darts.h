// Whether a dart hits the quarter circle, in each type of arithmetic.
//
// A coordinate is one random word, taken as signed. Squaring drops the sign, and the radius is left
// at 2^31, which spares scaling the words down to 1.
#ifndef PI_DARTS_H
#define PI_DARTS_H

#include "lab/dice.h"
#include "pi/layout.h"
#include "wide.h"

// The sum of two squares must fit 31 bits, so a coordinate keeps only 15. A dart then stands for a
// whole cell of the grid and lands on its inner corner, which makes pi 3.1417138.
static inline uint coarse(uint word) {
    return word >> 17;
}

// `real` is double for fp64. Written as fma(), the sum is rounded alike on every device.
static inline uint is_hit(uint type, uint x_word, uint y_word) {
    const int x = (int)x_word;
    const int y = (int)y_word;
    if (type == TYPE_INT32)
        return coarse(x_word) * coarse(x_word) + coarse(y_word) * coarse(y_word) < 1U << 30;
    if (type == TYPE_INT64)
        return (ulong)((long)x * x) + (ulong)((long)y * y) < (ulong)1 << 62;
    return fma((real)x, (real)x, (real)y * (real)y) < (real)0x1p62F;
}

// Like WITH_GENERATOR. The last two differ only in the build that they use.
#define WITH_TYPE(chosen, statement)            \
    switch (min(chosen, (uint)TYPE_FP32)) {     \
        CASE_WITH(type, TYPE_INT32, statement); \
        CASE_WITH(type, TYPE_INT64, statement); \
        CASE_WITH(type, TYPE_FP32, statement);  \
    }

#endif
