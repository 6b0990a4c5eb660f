// The distance between two segments in a box whose opposite faces are joined.
//
// Whether two touch must not depend on the device. So every sum of a product is written as fma(),
// which no compiler may round otherwise, and roots and quotients are made of those too.
#ifndef SEGMENTS_GEOMETRY_H
#define SEGMENTS_GEOMETRY_H

#include "segments/layout.h"

#define TINY 1e-30F

typedef struct {
    float x, y, z;
} Vector;

static inline float dot_of(Vector a, Vector b) {
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
}

// a + times * b
static inline Vector plus(Vector a, float times, Vector b) {
    const Vector sum = {fma(times, b.x, a.x), fma(times, b.y, a.y), fma(times, b.z, a.z)};
    return sum;
}

// Halving a float's bits about halves its exponent. Each of Newton's steps doubles the digits.
static inline float inverse_root(float value) {
    value = max(value, TINY);
    float guess = as_float(0x5F375A86U - (as_uint(value) >> 1));
    for (int i = 0; i < 3; i++)
        guess = fma(0.5F * guess, fma(-value * guess, guess, 1.0F), guess);
    return guess;
}

static inline float root(float value) {
    return value * inverse_root(value);
}

// Within 0 to 1, and 0 if both are.
static inline float share(float part, float whole) {
    const float inverse = inverse_root(whole);
    return min(max(part * inverse * inverse, 0.0F), 1.0F);
}

static inline Vector start_of(Segment segment) {
    const Vector start = {segment.start[0], segment.start[1], segment.start[2]};
    return start;
}

static inline Vector span_of(Segment segment) {
    const Vector end = {segment.end[0], segment.end[1], segment.end[2]};
    return plus(end, -1, start_of(segment));
}

// The closest points lie a share s along the one and t along the other. The s of the two whole
// lines is cut to its segment, and then t and s are each made the best for the other. For parallel
// segments, or a point, the first s is arbitrary, and those two moves still find the answer.
static inline float squared_distance(Segment one, Segment other) {
    const Vector u = span_of(one);
    const Vector v = span_of(other);
    Vector gap = plus(start_of(one), -1, start_of(other));
    const Vector middles = plus(plus(gap, 0.5F, u), -0.5F, v);
    const Vector boxes = {rint(middles.x), rint(middles.y), rint(middles.z)};
    gap = plus(gap, -1, boxes); // To the nearest copy of the other.

    const float uv = dot_of(u, v);
    const float vv = dot_of(v, v);
    const float inverse = inverse_root(vv);
    const Vector across = plus(u, -uv * inverse * inverse, v); // The part of u that is square to v.
    const Vector aside = plus(gap, -dot_of(gap, v) * inverse * inverse, v);
    float s = share(-dot_of(aside, across), dot_of(across, across));
    const float t = share(fma(s, uv, dot_of(gap, v)), vv);
    s = share(fma(t, uv, -dot_of(gap, u)), dot_of(u, u));
    const Vector between = plus(plus(gap, s, u), -t, v);
    return dot_of(between, between);
}

#endif
