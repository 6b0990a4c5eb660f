// A cell of the tree, the test of whether to open it, and the pull of one that is taken whole.
#ifndef NBODY_CELL_H
#define NBODY_CELL_H

#include "nbody/gravity.h"
#include "nbody/tree_layout.h"

// What stands in for a cell's bodies at a distance: their mass, and how it is spread out.
typedef struct {
    Real4 centre; // The centre of mass, and in w the mass.
    // The quadrupole moment: three times the mean, by mass, of xx, xy and so on about that centre.
    real xx, xy, xz, yy, yz, zz;
    real half_trace;             // (xx + yy + zz) / 6, which is half the mean squared radius.
    real opening_radius_squared; // From nearer than this, the cell is opened.
} Multipole;

typedef struct {
    Multipole multipole;
    uint first, count; // Its bodies.
    uint children;     // 0 for a leaf. Otherwise they are consecutive, and this says where.
    uint level;
} Cell;

static inline uint pack_children(uint first, uint count) {
    return first << 4 | count;
}

static inline uint first_child(uint children) {
    return children >> 4;
}

static inline uint child_count(uint children) {
    return children & 15;
}

static inline ForceLaw tree_law(Tree tree, uint kind) {
    const ForceLaw law = {kind, narrow(tree.softening_squared)};
    return law;
}

// Softening blurs a cell as distance does, so it counts as distance.
static inline real softened_square(ForceLaw law, real dx, real dy, real dz) {
    return law.softening_squared + dx * dx + dy * dy + dz * dz;
}

// Barnes and Hut's test, for a body at (dx, dy, dz) from the centre of mass.
static inline bool is_far_enough(Multipole cell, ForceLaw law, real dx, real dy, real dz) {
    return softened_square(law, dx, dy, dz) > cell.opening_radius_squared;
}

// The quadrupole needs derivatives of the force law. Let D0 be minus the potential of a unit mass,
// and D1, D2 and D3 each be -1/r d/dr of the one before. These are their ratios, scaled so that all
// are 1 under Newton's law:
//
//     first = r^2 D1 / D0        second = r^2 D2 / (3 D1)        third = r^4 D3 / (15 D1)
typedef struct {
    real first, second, third;
} Derivatives;

static inline Derivatives derivatives_of(ForceLaw law, Interaction point, real distance_squared) {
    Derivatives ratios = {1, 1, 1};
    if (law.kind == LAW_EXPONENTIAL) {
        const real r = sqrt(distance_squared);
        const real screening = exp(-r) / (r * point.force_factor);
        ratios.first = point.force_factor * distance_squared / point.potential_factor;
        ratios.second = 1 - screening / 3;
        ratios.third = 1 - screening * (6 + r) / 15;
    }
    return ratios;
}

// A cell's centre of mass as a body sees it.
typedef struct {
    real dx, dy, dz;
    real inverse_square; // Of the softened distance.
    Interaction point;   // What a point mass there would do.
    Derivatives ratios;
} Offset;

static inline Offset offset_to(Real4 centre, ForceLaw law, Real4 body) {
    const real dx = centre.x - body.x;
    const real dy = centre.y - body.y;
    const real dz = centre.z - body.z;
    const real distance_squared = softened_square(law, dx, dy, dz);
    const real inverse = quick_rsqrt(distance_squared);
    const Interaction newton = {inverse * inverse * inverse, inverse};
    const Interaction point =
        law.kind == LAW_NEWTON ? newton : exponential_interaction(distance_squared);
    const Offset offset = {
        dx, dy, dz, inverse * inverse, point, derivatives_of(law, point, distance_squared)};
    return offset;
}

// Returns `sum` plus the acceleration and potential that a cell causes: those of a point mass, with
// the quadrupole's corrections. No product here is larger or smaller than those of two bodies, so
// floats hold the same range of distances.
//
// With d the offset, e = d / r^2, Q the moment and t its half trace, Newton's law gives
//
//     a = m / r^3 * ((1 - 3 t / r^2 + 5/2 e.Qe) d - Qe)
static inline Real4 add_multipole(Real4 sum, Multipole cell, Offset at) {
    const real ex = at.dx * at.inverse_square;
    const real ey = at.dy * at.inverse_square;
    const real ez = at.dz * at.inverse_square;
    const real qx = cell.xx * ex + cell.xy * ey + cell.xz * ez;
    const real qy = cell.xy * ex + cell.yy * ey + cell.yz * ez;
    const real qz = cell.xz * ex + cell.yz * ey + cell.zz * ez;
    const real along = qx * ex + qy * ey + qz * ez;
    const real spread = cell.half_trace * at.inverse_square;
    const Derivatives k = at.ratios;
    const real radial = 1 - 3 * k.second * spread + (real)2.5F * k.third * along;
    const real potential = 1 - k.first * spread + (real)0.5F * k.first * k.second * along;
    const real strength = cell.centre.w * at.point.force_factor;
    const Real4 next = {sum.x + strength * (radial * at.dx - k.second * qx),
                        sum.y + strength * (radial * at.dy - k.second * qy),
                        sum.z + strength * (radial * at.dz - k.second * qz),
                        sum.w + cell.centre.w * at.point.potential_factor * potential};
    return next;
}

static inline Real4 add_cell(Real4 sum, ForceLaw law, Real4 body, Multipole cell) {
    return add_multipole(sum, cell, offset_to(cell.centre, law, body));
}

static inline void store_field(global Wide *field, size_t body, Real4 sum) {
    field[4 * body] = widen(sum.x);
    field[4 * body + 1] = widen(sum.y);
    field[4 * body + 2] = widen(sum.z);
    field[4 * body + 3] = widen(sum.w);
}

#endif
