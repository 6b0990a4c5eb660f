// The N-body kernels that every rung uses: time integration, and reductions for the observables.
// Each makes one pass over the bodies, so its time is negligible beside the N^2 forces of a large
// step.
//
// Positions and velocities are [body][axis]. `field` is [body][4]: the acceleration, and then minus
// the potential.
#include "real.h"

#include "nbody/layout.h"

#define FAR_AWAY 1e18F // Its square still fits a float.

// Packs each body's position and mass into one Real4, for the force kernels.
kernel void pack(global Real4 *sources, global const Wide *position, global const Wide *mass,
                 Gravity gravity) {
    const size_t i = get_global_id(0);
    if (i >= gravity.padded_bodies)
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

// Adds each body's partial sums, in a fixed order, to give the field.
kernel void gather(global Wide *field, global const Real4 *partial_sums, Gravity gravity) {
    const size_t i = get_global_id(0);
    if (i >= gravity.bodies)
        return;
    Real4 sum = {0, 0, 0, 0};
#pragma unroll 16 // Lets a GPU load many rows before it has to wait for one.
    for (size_t row = 0; row < gravity.rows; row++) {
        const Real4 partial = partial_sums[row * gravity.padded_bodies + i];
        sum.x += partial.x;
        sum.y += partial.y;
        sum.z += partial.z;
        sum.w += partial.w;
    }
    field[4 * i] = widen(sum.x);
    field[4 * i + 1] = widen(sum.y);
    field[4 * i + 2] = widen(sum.z);
    field[4 * i + 3] = widen(sum.w);
}

// The kernels from `kick` to `runge_kutta` have a thread for each axis of each body.

static inline real acceleration_at(global const Wide *field, uint index) {
    return narrow(field[index + index / 3]);
}

kernel void kick(global Wide *velocity, global const Wide *field, uint bodies, Factor time) {
    const uint index = get_global_id(0);
    if (index < 3 * bodies)
        velocity[index] =
            widen(narrow(velocity[index]) + narrow(time.value) * acceleration_at(field, index));
}

kernel void drift(global Wide *position, global const Wide *velocity, uint bodies, Factor time) {
    const uint index = get_global_id(0);
    if (index < 3 * bodies)
        position[index] =
            widen(narrow(position[index]) + narrow(time.value) * narrow(velocity[index]));
}

// Multiplies each body's acceleration and potential by G.
kernel void scale_field(global Wide *field, uint bodies, Factor g) {
    const uint index = get_global_id(0);
    if (index < 4 * bodies)
        field[index] = widen(narrow(field[index]) * narrow(g.value));
}

kernel void damp(global Wide *velocity, uint bodies, Factor factor) {
    const uint index = get_global_id(0);
    if (index < 3 * bodies)
        velocity[index] = widen(narrow(velocity[index]) * narrow(factor.value));
}

// Takes one coordinate through a Runge-Kutta stage. saved[0] is its value before the step, and
// saved[1] its change so far.
static inline Wide apply_stage(Wide value, real slope, global Wide *saved, Stage stage) {
    const Wide before = stage.is_first ? value : saved[0];
    const real change = (stage.is_first ? 0 : narrow(saved[1])) + narrow(stage.weight) * slope;
    saved[0] = before;
    saved[1] = widen(change);
    return widen(narrow(before) + (stage.is_last ? change : narrow(stage.advance) * slope));
}

// All bodies go through each stage together. If a body took its stages while the others stood
// still, the method would be only first order.
kernel void runge_kutta(global Wide *position, global Wide *velocity, global Wide *saved,
                        global const Wide *field, uint bodies, Stage stage) {
    const size_t index = get_global_id(0);
    if (index >= 3 * (size_t)bodies)
        return;
    position[index] =
        apply_stage(position[index], narrow(velocity[index]), &saved[4 * index], stage);
    velocity[index] =
        apply_stage(velocity[index], acceleration_at(field, index), &saved[4 * index + 2], stage);
}

// The first pass of a reduction over the bodies. Thread k sums bodies k, k + threads, and so on.
kernel void sum_bodies(global Wide *subtotals, global const Wide *mass, global const Wide *position,
                       global const Wide *velocity, global const Wide *field, uint bodies,
                       uint threads) {
    const uint thread = get_global_id(0);
    if (thread >= threads)
        return;
    real sum[TOTALS] = {0};
    for (size_t i = thread; i < bodies; i += threads) {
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
            sum[TOTAL_ANGULAR_MOMENTUM + axis] += m * (x[next] * v[last] - x[last] * v[next]);
        }
    }
#pragma unroll
    for (uint total = 0; total < TOTALS; total++)
        subtotals[total * threads + thread] = widen(sum[total]);
}

// The second pass of the reduction, which leaves TOTAL_PARTS partial sums of each total.
kernel void sum_subtotals(global Wide *totals, global const Wide *subtotals, uint threads) {
    const uint part = get_global_id(0);
    const uint total = get_global_id(1);
    real sum = 0;
    for (uint thread = part; thread < threads; thread += TOTAL_PARTS)
        sum += narrow(subtotals[total * threads + thread]);
    totals[total * TOTAL_PARTS + part] = widen(sum);
}

// Scales the velocities until twice the kinetic energy balances the virial.
kernel void virialise(global Wide *velocity, global const Wide *totals, uint bodies) {
    const uint index = get_global_id(0);
    real kinetic = 0;
    real virial = 0;
    for (uint part = 0; part < TOTAL_PARTS; part++) {
        kinetic += narrow(totals[TOTAL_KINETIC * TOTAL_PARTS + part]);
        virial += narrow(totals[TOTAL_VIRIAL * TOTAL_PARTS + part]);
    }
    if (index < 3 * bodies && kinetic > 0)
        velocity[index] = widen(narrow(velocity[index]) * sqrt(fabs(virial) / (2 * kinetic)));
}
