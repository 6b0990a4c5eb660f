// The natural logarithm in integers, to about 15 digits.
#ifndef SNAKE_LOGARITHM_H
#define SNAKE_LOGARITHM_H

enum { LOG_BITS = 56, BRIGGS_STEPS = 8, SERIES_TERMS = 6 }; // A result is out of 2^LOG_BITS.

// ln(1 + 2^-k). The first is ln 2.
constant long log_steps[BRIGGS_STEPS + 1] = {0xb17217f7d1cf7a, 0x67cc8fb2fe6130, 0x391fef8f353443,
                                             0x1e27076e2af2e6, 0xf85186008b153,  0x7e0a6c39e0cc0,
                                             0x3f815161f807c,  0x1fe02a6b10679,  0xff805515885e};

// Briggs's method: a shift and an add multiply by 1 + 2^-k, whose logarithm is known. Eight of
// those bring any fraction so close to 1 that a short series does the rest. 0 gives nonsense, but
// no fault.
// It is not inline, like the other large functions here, or PoCL takes twice as long to build.
static long logarithm(ulong number) {
    const int zeros = (int)clz(number | 1);
    ulong fraction = number << zeros; // From 1/2 up to 1, out of 2^64.
    long result = (64 - zeros) * log_steps[0];
#pragma unroll
    for (int k = 1; k <= BRIGGS_STEPS; k++) {
        const ulong grown = fraction + (fraction >> k);
        const ulong fits =
            -(ulong)(grown > fraction); // A mask, as a CPU would guess a branch wrong.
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

// ln(a b - c d), where the products may have up to 127 bits.
static inline long log_of_difference(ulong a, ulong b, ulong c, ulong d) {
    const ulong low = a * b - c * d;
    const ulong high = mul_hi(a, b) - mul_hi(c, d) - (a * b < c * d ? 1 : 0);
    const int excess = 64 - (int)clz(high);
    return logarithm(high == 0 ? low : high << (64 - excess) | low >> 1 >> (excess - 1)) +
           excess * log_steps[0];
}

#endif
