// Gravity between all pairs, with several bodies a thread.
//
// A thread keeps HELD bodies in registers, so one load of a source serves them all. Their sums do
// not depend on one another: a GPU overlaps them, and a CPU makes vectors of them. That leaves few
// threads, so the sources are cut into ranges, and each range fills a row of shares.
#include "real.h"

#include "nbody/gravity.h"

#define BLOCK 64 // Of sources. Only the block with a thread's own bodies has to test for them.

// An array for each coordinate, as vectors want it.
typedef struct {
    real x[HELD], y[HELD], z[HELD], w[HELD];
} Several;

// Loads a body that stays in registers, a number at a time. A load of all four would put every x in
// an even register, and subtracting two from the same bank of registers takes a cycle more.
static inline Real4 hold(global const Real4 *source) {
    volatile global const real *numbers = (global const real *)source;
    const Real4 body = {numbers[0], numbers[1], numbers[2], numbers[3]};
    return body;
}

static inline void add_source(Several *sums, const Several *held, Law law, Real4 source,
                              uint self) {
    KS_SIDE_BY_SIDE
    for (uint k = 0; k < HELD; k++) {
        const real dx = source.x - held->x[k];
        const real dy = source.y - held->y[k];
        const real dz = source.z - held->z[k];
        const Coupling coupling = couple(law, dx, dy, dz, self != NOBODY && k == self);
        const real pull = source.w * coupling.pull;
        sums->x[k] += pull * dx;
        sums->y[k] += pull * dy;
        sums->z[k] += pull * dz;
        sums->w[k] += source.w * coupling.depth;
    }
}

static inline void fill_shares(global Real4 *row, global const Real4 *sources, uint first_held,
                               uint first_source, uint end, Law law) {
    Several held;
    Several sums;
#pragma unroll
    for (uint k = 0; k < HELD; k++) {
        const Real4 body = hold(&sources[first_held + k]);
        held.x[k] = body.x;
        held.y[k] = body.y;
        held.z[k] = body.z;
        sums.x[k] = sums.y[k] = sums.z[k] = sums.w[k] = 0;
    }
    for (uint first = first_source; first < end; first += BLOCK) {
        global const Real4 *block = &sources[first];
        if (first_held - first < BLOCK) {
#pragma unroll 1
            for (uint j = 0; j < BLOCK; j++)
                add_source(&sums, &held, law, block[j], first + j - first_held);
        } else {
#pragma unroll 8 // So that a GPU loads some sources ahead.
            for (uint j = 0; j < BLOCK; j++)
                add_source(&sums, &held, law, block[j], NOBODY);
        }
    }
#pragma unroll
    for (uint k = 0; k < HELD; k++) { // Of whole structs, Mesa's Rusticl 25.0 stores only the last.
        row[first_held + k].x = sums.x[k];
        row[first_held + k].y = sums.y[k];
        row[first_held + k].z = sums.z[k];
        row[first_held + k].w = sums.w[k];
    }
}

static inline void take_range(global Real4 *shares, global const Real4 *sources, Gravity gravity,
                              Law law) {
    const uint first_held = get_global_id(0) * HELD;
    const uint range = ((gravity.bodies - 1) / (gravity.rows * BLOCK) + 1) * BLOCK;
    const uint first = get_global_id(1) * range;
    if (first_held < gravity.bodies)
        fill_shares(shares + get_global_id(1) * gravity.padded, sources, first_held, first,
                    min(first + range, gravity.bodies), law);
}

// A kernel for each law, as a kernel is given the registers that its hungriest branch needs.
kernel void forces_several_newton(global Real4 *shares, global const Real4 *sources,
                                  Gravity gravity) {
    take_range(shares, sources, gravity, law_of(gravity, LAW_NEWTON));
}

kernel void forces_several_exponential(global Real4 *shares, global const Real4 *sources,
                                       Gravity gravity) {
    take_range(shares, sources, gravity, law_of(gravity, LAW_EXPONENTIAL));
}
