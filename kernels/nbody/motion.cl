// All that an N-body step does besides the forces: moving the bodies, and adding up the results.
// Each kernel makes one pass over the bodies, so none of this shows in the time of a large step.
//
// Positions and velocities are [body][axis]. `field` is [body][4], like a share.
#include "real.h"

#include "nbody/layout.h"

#define FAR_AWAY 1e18F // Its square still fits a float.

kernel void pack(global Real4 *sources, global const Wide *position, global const Wide *mass,
                 Gravity gravity) {
    const size_t i = get_global_id(0);
    if (i >= gravity.padded)
        return;
    Real4 source = {FAR_AWAY, 0, 0, 0};
    if (i < gravity.bodies) {
        source.x = narrow(position[3 * i]);
        source.y = narrow(position[3 * i + 1]);
        source.z = narrow(position[3 * i + 2]);
        source.w = narrow(mass[i]);
    }
    sources[i] = source;
}

kernel void gather(global Wide *field, global const Real4 *shares, Gravity gravity) {
    const size_t i = get_global_id(0);
    if (i >= gravity.bodies)
        return;
    Real4 sum = {0, 0, 0, 0};
    for (size_t row = 0; row < gravity.rows; row++) {
        const Real4 share = shares[row * gravity.padded + i];
        sum.x += share.x;
        sum.y += share.y;
        sum.z += share.z;
        sum.w += share.w;
    }
    field[4 * i] = widen(sum.x);
    field[4 * i + 1] = widen(sum.y);
    field[4 * i + 2] = widen(sum.z);
    field[4 * i + 3] = widen(sum.w);
}

// The next few kernels have an item for each axis of each body.

static inline real acceleration_at(global const Wide *field, uint at) {
    return narrow(field[at + at / 3]);
}

kernel void kick(global Wide *velocity, global const Wide *field, uint bodies, Factor time) {
    const uint at = get_global_id(0);
    if (at < 3 * bodies)
        velocity[at] = widen(narrow(velocity[at]) + narrow(time.by) * acceleration_at(field, at));
}

kernel void drift(global Wide *position, global const Wide *velocity, uint bodies, Factor time) {
    const uint at = get_global_id(0);
    if (at < 3 * bodies)
        position[at] = widen(narrow(position[at]) + narrow(time.by) * narrow(velocity[at]));
}

kernel void damp(global Wide *velocity, uint bodies, Factor factor) {
    const uint at = get_global_id(0);
    if (at < 3 * bodies)
        velocity[at] = widen(narrow(velocity[at]) * narrow(factor.by));
}

// Takes one number through a stage. `memo` is its value before the step, and its change so far.
static inline Wide staged(Wide value, real slope, global Wide *memo, Stage stage) {
    const Wide before = stage.is_first ? value : memo[0];
    const real change = (stage.is_first ? 0 : narrow(memo[1])) + narrow(stage.weight) * slope;
    memo[0] = before;
    memo[1] = widen(change);
    return widen(narrow(before) + (stage.is_last ? change : narrow(stage.reach) * slope));
}

// All bodies go through each stage together. If the others stood still, it would be first order.
kernel void runge_kutta(global Wide *position, global Wide *velocity, global Wide *memos,
                        global const Wide *field, uint bodies, Stage stage) {
    const size_t at = get_global_id(0);
    if (at >= 3 * (size_t)bodies)
        return;
    position[at] = staged(position[at], narrow(velocity[at]), &memos[4 * at], stage);
    velocity[at] = staged(velocity[at], acceleration_at(field, at), &memos[4 * at + 2], stage);
}

// The first of two rounds of sums. Item k takes bodies k, k + items, and so on.
kernel void sum_bodies(global Wide *subtotals, global const Wide *mass, global const Wide *position,
                       global const Wide *velocity, global const Wide *field, uint bodies,
                       uint items) {
    const uint item = get_global_id(0);
    if (item >= items)
        return;
    real sum[TOTALS] = {0};
    for (size_t i = item; i < bodies; i += items) {
        const real m = narrow(mass[i]);
        real x[3];
        real v[3];
#pragma unroll
        for (uint axis = 0; axis < 3; axis++) {
            x[axis] = narrow(position[3 * i + axis]);
            v[axis] = narrow(velocity[3 * i + axis]);
        }
        sum[TOTAL_MASS] += m;
        sum[TOTAL_POTENTIAL] -= m * narrow(field[4 * i + 3]) / 2;
#pragma unroll
        for (uint axis = 0; axis < 3; axis++) {
            const uint next = (axis + 1) % 3;
            const uint last = (axis + 2) % 3;
            sum[TOTAL_KINETIC] += m * v[axis] * v[axis] / 2;
            sum[TOTAL_VIRIAL] += m * x[axis] * narrow(field[4 * i + axis]);
            sum[TOTAL_MOMENT + axis] += m * x[axis];
            sum[TOTAL_MOMENTUM + axis] += m * v[axis];
            sum[TOTAL_SPIN + axis] += m * (x[next] * v[last] - x[last] * v[next]);
        }
    }
#pragma unroll
    for (uint total = 0; total < TOTALS; total++)
        subtotals[total * items + item] = widen(sum[total]);
}

kernel void sum_subtotals(global Wide *totals, global const Wide *subtotals, uint items) {
    const uint part = get_global_id(0);
    const uint total = get_global_id(1);
    real sum = 0;
    for (uint item = part; item < items; item += TOTAL_PARTS)
        sum += narrow(subtotals[total * items + item]);
    totals[total * TOTAL_PARTS + part] = widen(sum);
}

// Scales the velocities until twice the kinetic energy balances the virial.
kernel void virialise(global Wide *velocity, global const Wide *totals, uint bodies) {
    const uint at = get_global_id(0);
    real kinetic = 0;
    real virial = 0;
    for (uint part = 0; part < TOTAL_PARTS; part++) {
        kinetic += narrow(totals[TOTAL_KINETIC * TOTAL_PARTS + part]);
        virial += narrow(totals[TOTAL_VIRIAL * TOTAL_PARTS + part]);
    }
    if (at < 3 * bodies && kinetic > 0)
        velocity[at] = widen(narrow(velocity[at]) * sqrt(fabs(virial) / (2 * kinetic)));
}
