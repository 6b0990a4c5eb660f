// Gravity between all pairs, with several bodies for each thread (register tiling).
//
// A thread keeps BODIES_PER_THREAD bodies in registers, so one load of a source serves them all.
// Their sums are independent, so a GPU overlaps them and a CPU vectorises them. That leaves few
// threads, so the sources are also split into ranges, and each range fills its own row of partial
// sums.
#include "real.h"

#include "nbody/gravity.h"

// Sources are read in blocks. Only the block that holds a thread's own bodies has to test for
// self-interaction.
#define SOURCE_BLOCK 64

// Several bodies as a structure of arrays, which is the layout that SIMD vectors need.
typedef struct {
    real x[BODIES_PER_THREAD], y[BODIES_PER_THREAD], z[BODIES_PER_THREAD], w[BODIES_PER_THREAD];
} BodyArrays;

// Loads a resident body one component at a time. A vector load would put every x in an even
// register, and subtracting two operands from the same register bank takes a cycle more.
static inline Real4 load_by_scalars(global const Real4 *source) {
    volatile global const real *components = (global const real *)source;
    const Real4 body = {components[0], components[1], components[2], components[3]};
    return body;
}

static inline void add_source(BodyArrays *sums, const BodyArrays *resident, ForceLaw law,
                              Real4 source, uint self) {
    KS_SIDE_BY_SIDE
    for (uint k = 0; k < BODIES_PER_THREAD; k++) {
        const real dx = source.x - resident->x[k];
        const real dy = source.y - resident->y[k];
        const real dz = source.z - resident->z[k];
        const Interaction interaction = interact(law, dx, dy, dz, self != NO_SELF && k == self);
        const real strength = source.w * interaction.force_factor;
        sums->x[k] += strength * dx;
        sums->y[k] += strength * dy;
        sums->z[k] += strength * dz;
        sums->w[k] += source.w * interaction.potential_factor;
    }
}

static inline void sum_sources(global Real4 *row, global const Real4 *sources, uint first_resident,
                               uint first_source, uint end, ForceLaw law) {
    BodyArrays resident;
    BodyArrays sums;
#pragma unroll
    for (uint k = 0; k < BODIES_PER_THREAD; k++) {
        const Real4 body = load_by_scalars(&sources[first_resident + k]);
        resident.x[k] = body.x;
        resident.y[k] = body.y;
        resident.z[k] = body.z;
        sums.x[k] = sums.y[k] = sums.z[k] = sums.w[k] = 0;
    }
    for (uint first = first_source; first < end; first += SOURCE_BLOCK) {
        global const Real4 *block = &sources[first];
        if (first_resident - first < SOURCE_BLOCK) {
#pragma unroll 1
            for (uint j = 0; j < SOURCE_BLOCK; j++)
                add_source(&sums, &resident, law, block[j], first + j - first_resident);
        } else {
#pragma unroll 8 // Lets a GPU load some sources ahead of their use.
            for (uint j = 0; j < SOURCE_BLOCK; j++)
                add_source(&sums, &resident, law, block[j], NO_SELF);
        }
    }
#pragma unroll
    for (uint k = 0; k < BODIES_PER_THREAD; k++) {
        // The fields are stored one by one. Given whole structs, Mesa's Rusticl 25.0 stores only
        // the last.
        row[first_resident + k].x = sums.x[k];
        row[first_resident + k].y = sums.y[k];
        row[first_resident + k].z = sums.z[k];
        row[first_resident + k].w = sums.w[k];
    }
}

static inline void sum_source_range(global Real4 *partial_sums, global const Real4 *sources,
                                    Gravity gravity, ForceLaw law) {
    const uint first_resident = get_global_id(0) * BODIES_PER_THREAD;
    const uint range = ((gravity.bodies - 1) / (gravity.rows * SOURCE_BLOCK) + 1) * SOURCE_BLOCK;
    const uint first = get_global_id(1) * range;
    if (first_resident < gravity.bodies)
        sum_sources(partial_sums + get_global_id(1) * gravity.padded_bodies, sources,
                    first_resident, first, min(first + range, gravity.bodies), law);
}

// Each law has its own kernel, because a kernel is allocated as many registers as its most
// demanding branch needs.
kernel void forces_several_newton(global Real4 *partial_sums, global const Real4 *sources,
                                  Gravity gravity) {
    sum_source_range(partial_sums, sources, gravity, force_law(gravity, LAW_NEWTON));
}

kernel void forces_several_exponential(global Real4 *partial_sums, global const Real4 *sources,
                                       Gravity gravity) {
    sum_source_range(partial_sums, sources, gravity, force_law(gravity, LAW_EXPONENTIAL));
}
