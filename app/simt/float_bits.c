#include "simt/float_bits.h"

#include <fenv.h>
#include <stdbool.h>

enum {
    FRACTION_BITS = 10,
    MIN_EXPONENT = -14, // Of a normal half. Subnormal halves share it.
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7C00,
    HALF_NAN = 0x7FFF
};

double double_of_half(uint32_t bits) {
    const int exponent = (int)(bits >> FRACTION_BITS & 31);
    const int fraction = (int)(bits & ((1 << FRACTION_BITS) - 1));
    double magnitude = with_quiet_nan(
        double_of_bits(bits_of_double(INFINITY) | (uint64_t)fraction << (52 - FRACTION_BITS)));
    if (exponent == 0)
        magnitude = ldexp(fraction, MIN_EXPONENT - FRACTION_BITS);
    else if (exponent < 31)
        magnitude =
            ldexp(fraction + (1 << FRACTION_BITS), exponent - 1 + MIN_EXPONENT - FRACTION_BITS);
    return bits & HALF_SIGN ? -magnitude : magnitude;
}

uint32_t half_of_double(double value) {
    const uint32_t sign = signbit(value) ? HALF_SIGN : 0;
    if (!isfinite(value))
        return isnan(value) ? HALF_NAN : sign | HALF_INFINITY;
    // Scale the last place of the half to 1, and round. A carry goes on into the exponent's bits.
    const int exponent = fabs(value) < ldexp(1, MIN_EXPONENT) ? MIN_EXPONENT : ilogb(value);
    const uint32_t significand = (uint32_t)fabs(nearbyint(ldexp(value, FRACTION_BITS - exponent)));
    const uint32_t bits = ((uint32_t)(exponent - MIN_EXPONENT) << FRACTION_BITS) + significand;
    if (bits < HALF_INFINITY)
        return sign | bits;
    const int mode = fegetround();
    const bool rounds_away = mode == FE_TONEAREST || mode == (sign ? FE_DOWNWARD : FE_UPWARD);
    return sign | (rounds_away ? HALF_INFINITY : HALF_INFINITY - 1);
}
