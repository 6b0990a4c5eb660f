// The distance between two line segments in a unit box with periodic boundaries.
//
// Whether two segments touch must not depend on the device. So every multiply-add is written as
// fma(), which all compilers must round the same way, and square roots and quotients are built from
// fma() too.
#ifndef SEGMENTS_GEOMETRY_H
#define SEGMENTS_GEOMETRY_H

#include "segments/layout.h"

#define TINY 1e-30F

typedef struct {
    float x, y, z;
} Vector;

static inline float dot_product(Vector a, Vector b) {
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
}

// Returns a + factor * b.
static inline Vector add_scaled(Vector a, float factor, Vector b) {
    const Vector sum = {fma(factor, b.x, a.x), fma(factor, b.y, a.y), fma(factor, b.z, a.z)};
    return sum;
}

// Returns 1 / sqrt(value). Halving a float's bits roughly halves its exponent, which gives a first
// guess. Each of Newton's iterations then doubles the correct digits.
static inline float portable_rsqrt(float value) {
    value = max(value, TINY);
    float guess = as_float(0x5F375A86U - (as_uint(value) >> 1));
    for (int i = 0; i < 3; i++)
        guess = fma(0.5F * guess, fma(-value * guess, guess, 1.0F), guess);
    return guess;
}

static inline float portable_sqrt(float value) {
    return value * portable_rsqrt(value);
}

// Returns numerator / denominator, clamped to the range 0 to 1. It is 0 if both are 0.
static inline float clamped_ratio(float numerator, float denominator) {
    const float inverse = portable_rsqrt(denominator);
    return min(max(numerator * inverse * inverse, 0.0F), 1.0F);
}

static inline Vector start_of(Segment segment) {
    const Vector start = {segment.start[0], segment.start[1], segment.start[2]};
    return start;
}

static inline Vector displacement_of(Segment segment) {
    const Vector end = {segment.end[0], segment.end[1], segment.end[2]};
    return add_scaled(end, -1, start_of(segment));
}

// The closest points lie a fraction s along `one` and t along `other`. First s is found for the two
// infinite lines, and clamped to its segment. Then t is made optimal for that s, and s for that t.
// For parallel segments, or a point, the first s is arbitrary, and those two steps still find the
// answer.
static inline float squared_distance(Segment one, Segment other) {
    const Vector u = displacement_of(one);
    const Vector v = displacement_of(other);
    Vector gap = add_scaled(start_of(one), -1, start_of(other));
    const Vector centre_gap = add_scaled(add_scaled(gap, 0.5F, u), -0.5F, v);
    const Vector periods = {rint(centre_gap.x), rint(centre_gap.y), rint(centre_gap.z)};
    gap = add_scaled(gap, -1, periods); // Use the nearest periodic image of `other`.

    const float uv = dot_product(u, v);
    const float vv = dot_product(v, v);
    const float inverse = portable_rsqrt(vv);
    // The part of u perpendicular to v.
    const Vector u_perpendicular = add_scaled(u, -uv * inverse * inverse, v);
    const Vector gap_perpendicular = add_scaled(gap, -dot_product(gap, v) * inverse * inverse, v);
    float s = clamped_ratio(-dot_product(gap_perpendicular, u_perpendicular),
                            dot_product(u_perpendicular, u_perpendicular));
    const float t = clamped_ratio(fma(s, uv, dot_product(gap, v)), vv);
    s = clamped_ratio(fma(t, uv, -dot_product(gap, u)), dot_product(u, u));
    const Vector between = add_scaled(add_scaled(gap, s, u), -t, v);
    return dot_product(between, between);
}

#endif
