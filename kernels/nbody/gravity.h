// The force between two bodies, which every rung shares.
#ifndef NBODY_GRAVITY_H
#define NBODY_GRAVITY_H

#include "real.h"

#include "nbody/layout.h"

#ifdef KS_DOUBLES
#define HELD HELD_DOUBLES
#define SERIES_RANGE 1e-3
#else
#define HELD HELD_FLOATS
#define SERIES_RANGE 0.05F
#endif

#define NOBODY 0xFFFFFFFFU

// Kernels pass the kind on as a constant, so that their loops have no branch on it.
typedef struct {
    uint kind;
    real softening_squared;
} Law;

static inline Law law_of(Gravity gravity, uint kind) {
    const Law law = {kind, narrow(gravity.softening_squared)};
    return law;
}

// A mass m at offset d gives an acceleration m pull d, and a potential -m depth.
typedef struct {
    real pull, depth;
} Coupling;

// Two multiplications and a reciprocal square root: no division.
static inline Coupling newton(real distance_squared) {
    const real inverse = quick_rsqrt(distance_squared);
    const Coupling coupling = {inverse * inverse * inverse, inverse};
    return coupling;
}

// The potential -(1 - exp(-r)) / r. Close in, the differences cancel, so series take over.
static inline Coupling exponential(real distance_squared) {
    const real inverse = distance_squared > 0 ? rsqrt(distance_squared) : 0;
    const real r = distance_squared * inverse;
    const real lost = -expm1(-r);
    const bool close = r < SERIES_RANGE;
    const real depth = close ? (24 - r * (12 - r * (4 - r))) * ((real)1 / 24) : lost * inverse;
    const real force = close ? (60 - r * (40 - r * (15 - r * 4))) * ((real)1 / 120)
                             : (depth - (1 - lost)) * inverse;
    const Coupling coupling = {force * inverse, depth};
    return coupling;
}

// A body must skip itself: without softening, its own pull is infinite.
static inline Coupling couple(Law law, real dx, real dy, real dz, bool is_self) {
    const Coupling both = law.kind == LAW_NEWTON
                              ? newton(law.softening_squared + dx * dx + dy * dy + dz * dz)
                              : exponential(dx * dx + dy * dy + dz * dz);
    const Coupling coupling = {is_self ? 0 : both.pull, is_self ? 0 : both.depth};
    return coupling;
}

static inline Real4 add_pull(Real4 sum, Law law, Real4 body, Real4 source, bool is_self) {
    const real dx = source.x - body.x;
    const real dy = source.y - body.y;
    const real dz = source.z - body.z;
    const Coupling coupling = couple(law, dx, dy, dz, is_self);
    const real pull = source.w * coupling.pull;
    const Real4 next = {sum.x + pull * dx, sum.y + pull * dy, sum.z + pull * dz,
                        sum.w + source.w * coupling.depth};
    return next;
}

#endif
