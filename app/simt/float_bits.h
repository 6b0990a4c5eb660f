// The bits of floating-point numbers, and the places where NVIDIA's GPUs treat them otherwise than
// a CPU does.
#ifndef SIMT_FLOAT_BITS_H
#define SIMT_FLOAT_BITS_H

#include <math.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double double_of_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Arithmetic on floats always gives the same NaN, whatever NaN went in.
static inline float with_standard_nan(float value) {
    return isnan(value) ? float_of_bits(0x7FFFFFFF) : value;
}

// Arithmetic on doubles passes on a NaN that it is given, with its quiet bit set.
static inline double with_quiet_nan(double value) {
    return isnan(value) ? double_of_bits(bits_of_double(value) | (uint64_t)1 << 51) : value;
}

// "Flush to zero" replaces a subnormal number by a zero of the same sign.
static inline float flush_to_zero(float value) {
    const uint32_t bits = bits_of_float(value);
    return float_of_bits(bits & 0x7F800000 ? bits : bits & 0x80000000);
}

// A half has a sign, 5 bits of exponent and 10 of fraction.
double double_of_half(uint32_t bits);

// Rounds in the CPU's current rounding mode. Every NaN becomes the standard one.
uint32_t half_of_double(double value);

#endif
