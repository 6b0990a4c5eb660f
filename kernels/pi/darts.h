// Tests whether a dart hits the quarter circle, in each type of arithmetic.
//
// A coordinate is one random word, read as a signed integer. Squaring drops the sign, and the
// circle's radius is 2^31, which avoids scaling the words down to the range 0 to 1.
#ifndef PI_DARTS_H
#define PI_DARTS_H

#include "lab/rng.h"
#include "pi/layout.h"
#include "wide.h"

// In int32 the sum of two squares must fit 31 bits, so a coordinate keeps only 15. A dart then
// stands for a whole cell of a grid and lands on its inner corner, which biases pi to 3.1417138.
static inline uint top_15_bits(uint word) {
    return word >> 17;
}

// Returns 1 for a hit and 0 for a miss. `real` is double for fp64. The sum is written as fma() so
// that every device rounds it the same way.
static inline uint is_hit(uint type, uint x_word, uint y_word) {
    const int x = (int)x_word;
    const int y = (int)y_word;
    if (type == TYPE_INT32)
        return top_15_bits(x_word) * top_15_bits(x_word) +
                   top_15_bits(y_word) * top_15_bits(y_word) <
               1U << 30;
    if (type == TYPE_INT64)
        return (ulong)((long)x * x) + (ulong)((long)y * y) < (ulong)1 << 62;
    return fma((real)x, (real)x, (real)y * (real)y) < (real)0x1p62F;
}

// Runs `statement` with `type` defined as a compile-time constant, as WITH_GENERATOR does.
// TYPE_FP32 and TYPE_FP64 share a case, since they differ only in which build of the file is
// launched.
#define WITH_TYPE(chosen, statement)            \
    switch (min(chosen, (uint)TYPE_FP32)) {     \
        CASE_WITH(type, TYPE_INT32, statement); \
        CASE_WITH(type, TYPE_INT64, statement); \
        CASE_WITH(type, TYPE_FP32, statement);  \
    }

#endif
