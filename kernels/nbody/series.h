// A Taylor series of the field about a point: the "local expansion" of the fast multipole method.
//
// Across a small group of bodies, the pull of a distant cell changes little. So each such cell is
// added once to a series about the group's middle, and not once for each body. At the end, each
// body evaluates that one series.
#ifndef NBODY_SERIES_H
#define NBODY_SERIES_H

#include "nbody/cell.h"

// The derivatives of minus the potential: X is the acceleration along x, XY is how that changes
// along y, and so on. From the second on they are for steps of one `radius`, so that all have the
// size of an acceleration, and fit a float.
// clang-format off
enum { POTENTIAL, X, Y, Z, XX, XY, XZ, YY, YZ, ZZ, XXX, XXY, XXZ, XYY, XYZ, XZZ, YYY, YYZ, YZZ, ZZZ,
       SERIES_TERMS };
// clang-format on

typedef struct {
    real term[SERIES_TERMS];
} Series;

// `about` is the point, with the radius in w. The higher derivatives are those of a point mass, as
// the quadrupole's part in them is as small as the terms that the series leaves out.
static inline void add_to_series(Series *series, ForceLaw law, Real4 about, Multipole cell) {
    real *term = series->term;
    const Offset at = offset_to(cell.centre, law, about);
    const Real4 before = {term[X], term[Y], term[Z], term[POTENTIAL]};
    const Real4 after = add_multipole(before, cell, at);
    term[X] = after.x;
    term[Y] = after.y;
    term[Z] = after.z;
    term[POTENTIAL] = after.w;

    const real scale = about.w * at.inverse_square;
    const real x = at.dx * scale, y = at.dy * scale, z = at.dz * scale;
    const real strength = cell.centre.w * at.point.force_factor;
    const real first = strength * about.w;
    const real second = 3 * at.ratios.second * strength;
    const real second_x = second * at.dx, second_y = second * at.dy;
    term[XX] += second_x * x - first;
    term[XY] += second_x * y;
    term[XZ] += second_x * z;
    term[YY] += second_y * y - first;
    term[YZ] += second_y * z;
    term[ZZ] += second * at.dz * z - first;

    const real third = 15 * at.ratios.third * strength;
    const real diagonal = second * about.w;
    const real xx = third * at.dx * x - diagonal;
    const real yy = third * at.dy * y - diagonal;
    const real zz = third * at.dz * z - diagonal;
    term[XXX] += (xx - 2 * diagonal) * x;
    term[XXY] += xx * y;
    term[XXZ] += xx * z;
    term[XYY] += yy * x;
    term[XYZ] += third * at.dx * y * z;
    term[XZZ] += zz * x;
    term[YYY] += (yy - 2 * diagonal) * y;
    term[YYZ] += yy * z;
    term[YZZ] += zz * y;
    term[ZZZ] += (zz - 2 * diagonal) * z;
}

// Returns `sum` plus the series' acceleration and potential at a body.
static inline Real4 add_series(Real4 sum, const Series *series, Real4 about, Real4 body) {
    const real *term = series->term;
    const real inverse = about.w > 0 ? 1 / about.w : 0;
    const real x = (body.x - about.x) * inverse;
    const real y = (body.y - about.y) * inverse;
    const real z = (body.z - about.z) * inverse;
    // The changes in the acceleration that are linear and quadratic in the offset.
    const real linear_x = term[XX] * x + term[XY] * y + term[XZ] * z;
    const real linear_y = term[XY] * x + term[YY] * y + term[YZ] * z;
    const real linear_z = term[XZ] * x + term[YZ] * y + term[ZZ] * z;
    const real square_x = (term[XXX] * x * x + term[XYY] * y * y + term[XZZ] * z * z) / 2 +
                          term[XXY] * x * y + term[XXZ] * x * z + term[XYZ] * y * z;
    const real square_y = (term[XXY] * x * x + term[YYY] * y * y + term[YZZ] * z * z) / 2 +
                          term[XYY] * x * y + term[XYZ] * x * z + term[YYZ] * y * z;
    const real square_z = (term[XXZ] * x * x + term[YYZ] * y * y + term[ZZZ] * z * z) / 2 +
                          term[XYZ] * x * y + term[XZZ] * x * z + term[YZZ] * y * z;
    const real work = x * (term[X] + linear_x / 2 + square_x / 3) +
                      y * (term[Y] + linear_y / 2 + square_y / 3) +
                      z * (term[Z] + linear_z / 2 + square_z / 3);
    const Real4 next = {
        sum.x + (term[X] + linear_x + square_x), sum.y + (term[Y] + linear_y + square_y),
        sum.z + (term[Z] + linear_z + square_z), sum.w + (term[POTENTIAL] + work * about.w)};
    return next;
}

#endif
