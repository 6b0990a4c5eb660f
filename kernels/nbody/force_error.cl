// Measures the tree's error, against a sum over all bodies for a sample of them.
//
// The sample is evenly spaced among the sorted bodies, so it covers all parts of the system. The
// sources are split into ranges to give the device enough threads, and each range fills a row of
// partial sums.
#include "real.h"

#include "nbody/cell.h"

static inline uint sampled_place(uint sample, uint bodies) {
    return (uint)((2 * (ulong)sample + 1) * bodies / (2UL * ERROR_SAMPLES));
}

// Several samples as a structure of arrays, as in several.cl.
typedef struct {
    real x[SAMPLES_PER_THREAD], y[SAMPLES_PER_THREAD], z[SAMPLES_PER_THREAD];
} Vectors;

static inline void sum_range(global Real4 *partial_sums, global const Real4 *sorted, uint bodies,
                             uint first_sample, uint first, uint end, ForceLaw law) {
    Vectors samples, sums;
    uint places[SAMPLES_PER_THREAD];
#pragma unroll
    for (uint k = 0; k < SAMPLES_PER_THREAD; k++) {
        places[k] = sampled_place(first_sample + k, bodies);
        samples.x[k] = sorted[places[k]].x;
        samples.y[k] = sorted[places[k]].y;
        samples.z[k] = sorted[places[k]].z;
        sums.x[k] = sums.y[k] = sums.z[k] = 0;
    }
#pragma unroll 4
    for (uint i = first; i < end; i++) {
        const Real4 source = sorted[i];
        KS_SIDE_BY_SIDE
        for (uint k = 0; k < SAMPLES_PER_THREAD; k++) {
            const real dx = source.x - samples.x[k];
            const real dy = source.y - samples.y[k];
            const real dz = source.z - samples.z[k];
            // A body's offset from itself is 0, so any finite strength will do for that pair.
            const ForceLaw own_law = {law.kind, i == places[k] ? 1 : law.softening_squared};
            const real strength = source.w * interact(own_law, dx, dy, dz, false).force_factor;
            sums.x[k] += strength * dx;
            sums.y[k] += strength * dy;
            sums.z[k] += strength * dz;
        }
    }
#pragma unroll
    for (uint k = 0; k < SAMPLES_PER_THREAD; k++) {
        partial_sums[first_sample + k].x = sums.x[k];
        partial_sums[first_sample + k].y = sums.y[k];
        partial_sums[first_sample + k].z = sums.z[k];
        partial_sums[first_sample + k].w = 0;
    }
}

kernel void sum_directly(global Real4 *partial_sums, global const Real4 *sorted, uint rows,
                         Tree tree) {
    const uint first_sample = get_global_id(0) * SAMPLES_PER_THREAD;
    const uint row = get_global_id(1);
    if (first_sample >= ERROR_SAMPLES || row >= rows)
        return;
    const uint range = (tree.bodies - 1) / rows + 1;
    const uint end = min((row + 1) * range, tree.bodies);
    partial_sums += (size_t)row * ERROR_SAMPLES;
    if (tree.law == LAW_NEWTON)
        sum_range(partial_sums, sorted, tree.bodies, first_sample, row * range, end,
                  tree_law(tree, LAW_NEWTON));
    else
        sum_range(partial_sums, sorted, tree.bodies, first_sample, row * range, end,
                  tree_law(tree, LAW_EXPONENTIAL));
}

static inline Real4 sum_rows(global const Real4 *partial_sums, uint sample, uint first, uint rows,
                             uint stride) {
    Real4 sum = {0, 0, 0, 0};
#pragma unroll 8
    for (size_t row = first; row < rows; row += stride) {
        const Real4 partial = partial_sums[row * ERROR_SAMPLES + sample];
        sum.x += partial.x;
        sum.y += partial.y;
        sum.z += partial.z;
    }
    return sum;
}

// Adds all the rows into the first ERROR_PARTS of them.
kernel void fold_rows(global Real4 *partial_sums, uint rows) {
    const uint sample = get_global_id(0);
    const uint part = get_global_id(1);
    partial_sums[part * ERROR_SAMPLES + sample] =
        sum_rows(partial_sums, sample, part, rows, ERROR_PARTS);
}

static inline real length_of(real x, real y, real z) {
    return hypot(hypot(x, y), z);
}

// Writes the size of each sample's error, relative to its acceleration.
kernel void compare_forces(global float *errors, global const Real4 *partial_sums, uint rows,
                           global const Wide *field, global const uint *order, Factor g,
                           Tree tree) {
    const uint sample = get_global_id(0);
    const Real4 direct = sum_rows(partial_sums, sample, 0, rows, 1);
    global const Wide *own = &field[4 * (size_t)order[sampled_place(sample, tree.bodies)]];
    const real error = length_of(narrow(own[0]) / narrow(g.value) - direct.x,
                                 narrow(own[1]) / narrow(g.value) - direct.y,
                                 narrow(own[2]) / narrow(g.value) - direct.z);
    const real size = length_of(direct.x, direct.y, direct.z);
    errors[sample] = error == 0 ? 0 : error < size ? (float)(error / size) : 1; // NaN gives 1 too.
}
