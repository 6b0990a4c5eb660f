// The gravitational interaction of two bodies, which every rung shares.
#ifndef NBODY_GRAVITY_H
#define NBODY_GRAVITY_H

#include "real.h"

#include "nbody/layout.h"

#ifdef KS_DOUBLES
#define BODIES_PER_THREAD BODIES_PER_THREAD_FP64
#define SERIES_RANGE 1e-3
#else
#define BODIES_PER_THREAD BODIES_PER_THREAD_FP32
#define SERIES_RANGE 0.05F
#endif

// Passed for the index `self` when none of the sources in a loop is the body itself.
#define NO_SELF 0xFFFFFFFFU

// The force law. Kernels pass `kind` as a compile-time constant, so that their loops do not branch
// on it.
typedef struct {
    uint kind;
    real softening_squared;
} ForceLaw;

static inline ForceLaw force_law(Gravity gravity, uint kind) {
    const ForceLaw law = {kind, narrow(gravity.softening_squared)};
    return law;
}

// A mass m at offset d causes an acceleration m * force_factor * d, and a potential -m *
// potential_factor.
typedef struct {
    real force_factor, potential_factor;
} Interaction;

// Newton's law takes a reciprocal square root and two multiplications, and no division.
static inline Interaction newton_interaction(real distance_squared) {
    const real inverse = quick_rsqrt(distance_squared);
    const Interaction interaction = {inverse * inverse * inverse, inverse};
    return interaction;
}

// The law whose potential is -(1 - exp(-r)) / r. At small r the subtractions would cancel, so
// Taylor series replace them.
static inline Interaction exponential_interaction(real distance_squared) {
    const real inverse = distance_squared > 0 ? rsqrt(distance_squared) : 0;
    const real r = distance_squared * inverse;
    const real one_minus_exp = -expm1(-r);
    const bool use_series = r < SERIES_RANGE;
    const real potential =
        use_series ? (24 - r * (12 - r * (4 - r))) * ((real)1 / 24) : one_minus_exp * inverse;
    const real force = use_series ? (60 - r * (40 - r * (15 - r * 4))) * ((real)1 / 120)
                                  : (potential - (1 - one_minus_exp)) * inverse;
    const Interaction interaction = {force * inverse, potential};
    return interaction;
}

// Returns the interaction at offset (dx, dy, dz), or zero if `is_self`: without softening, a body's
// force on itself would be infinite.
static inline Interaction interact(ForceLaw law, real dx, real dy, real dz, bool is_self) {
    const Interaction unmasked =
        law.kind == LAW_NEWTON
            ? newton_interaction(law.softening_squared + dx * dx + dy * dy + dz * dz)
            : exponential_interaction(dx * dx + dy * dy + dz * dz);
    const Interaction interaction = {is_self ? 0 : unmasked.force_factor,
                                     is_self ? 0 : unmasked.potential_factor};
    return interaction;
}

// Returns `sum` plus the acceleration and potential that `source` causes at `body`.
static inline Real4 add_interaction(Real4 sum, ForceLaw law, Real4 body, Real4 source,
                                    bool is_self) {
    const real dx = source.x - body.x;
    const real dy = source.y - body.y;
    const real dz = source.z - body.z;
    const Interaction interaction = interact(law, dx, dy, dz, is_self);
    const real strength = source.w * interaction.force_factor;
    const Real4 next = {sum.x + strength * dx, sum.y + strength * dy, sum.z + strength * dz,
                        sum.w + source.w * interaction.potential_factor};
    return next;
}

#endif
