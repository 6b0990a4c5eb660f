// The natural logarithm in fixed point, to about 15 digits.
#ifndef SNAKE_LOGARITHM_H
#define SNAKE_LOGARITHM_H

enum { LOG_BITS = 56, BRIGGS_STEPS = 8, SERIES_TERMS = 6 }; // Results are out of 2^LOG_BITS.

// ln(1 + 2^-k) for each k. Entry 0 is ln 2.
constant long log_steps[BRIGGS_STEPS + 1] = {0xb17217f7d1cf7a, 0x67cc8fb2fe6130, 0x391fef8f353443,
                                             0x1e27076e2af2e6, 0xf85186008b153,  0x7e0a6c39e0cc0,
                                             0x3f815161f807c,  0x1fe02a6b10679,  0xff805515885e};

// Returns ln(number) by Briggs's method. A shift and an add multiply by 1 + 2^-k, whose logarithm
// is known. Eight such steps bring any fraction so close to 1 that a short series does the rest.
// For 0 the result is meaningless, but nothing faults.
//
// Like the snake's other large functions, this one is not inline, or PoCL would take twice as long
// to build it.
static long fixed_log(ulong number) {
    const int zeros = (int)clz(number | 1);
    ulong fraction = number << zeros; // From 1/2 up to 1, out of 2^64.
    long result = (64 - zeros) * log_steps[0];
#pragma unroll
    for (int k = 1; k <= BRIGGS_STEPS; k++) {
        const ulong grown = fraction + (fraction >> k);
        // A mask replaces a branch, which a CPU would often mispredict.
        const ulong fits = -(ulong)(grown > fraction);
        fraction += fraction >> k & fits;
        result -= log_steps[k] & (long)fits;
    }
    // -ln(1 - r) = r + r (r/2 + r^2/3 + ...)
    const ulong r = -fraction;
    ulong tail = 0;
#pragma unroll
    for (int k = SERIES_TERMS; k > 1; k--)
        tail = mul_hi(r, tail + ~(ulong)0 / (ulong)k);
    return result - (long)((r + mul_hi(r, tail)) >> (64 - LOG_BITS));
}

// Returns ln(a b - c d), where the products may have up to 127 bits.
static inline long log_of_difference(ulong a, ulong b, ulong c, ulong d) {
    const ulong low = a * b - c * d;
    const ulong high = mul_hi(a, b) - mul_hi(c, d) - (a * b < c * d ? 1 : 0);
    const int excess = 64 - (int)clz(high);
    return fixed_log(high == 0 ? low : high << (64 - excess) | low >> 1 >> (excess - 1)) +
           excess * log_steps[0];
}

#endif
