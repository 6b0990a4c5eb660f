// A group is some neighbouring bodies that share one walk of the tree. This is what groups.cl and
// lists.cl have in common: how groups are shared out, and what a group does with each cell.
#ifndef NBODY_GROUP_H
#define NBODY_GROUP_H

#include "nbody/series.h"

// A cell joins the series if the group's radius, seen from it, is below this part of the opening
// angle. The series then adds about as much error as the multipoles have.
#define SERIES_ANGLE 0.3F

// A cell that is light, compared with both the group and the whole system, has a small part in any
// body's acceleration. So it can bear more error: the nearest body may see it at a wider angle, and
// it joins the series from nearer. Most of the cells round a group are light, so this halves the
// work.
#define LIGHT_IN_GROUP_MASSES 4
#define LIGHT_IN_SYSTEM_MASSES (1.0F / 2048)
#define LIGHT_OPENING_FACTOR 1.5F
#define LIGHT_SERIES_FACTOR 2.25F

// A heavy cell, such as a star among its planets, may rule a body's orbit. It stays out of the
// series.
#define HEAVY_IN_SYSTEM_MASSES (1.0F / 16)

// Up to this many bodies take fewer instructions than a quadrupole.
#define FEW_BODIES 2

typedef struct {
    uint first, count; // Its bodies.
    Real4 middle;      // Of the box round them. w is the distance to that box's corners.
    real half_x, half_y, half_z;
    real series_distance_squared;
    real light_mass, heavy_mass;
} Group;

// Only the device knows how many groups there are, so the host launches a fixed number of walkers.
// Each takes the groups from its own first up to the next walker's.
static inline uint first_group_of(uint walker, uint groups, Tree tree) {
    return (uint)((ulong)walker * groups / tree.walkers);
}

static inline Group group_at(uint index, uint groups, global const uint *group_starts,
                             global const Real4 *sorted, global const Cell *cells, Tree tree) {
    const uint first = group_starts[index];
    const uint end = index + 1 < groups ? group_starts[index + 1] : tree.bodies;
    Real4 low = sorted[first];
    Real4 high = low;
    real mass = low.w;
#pragma unroll 8
    for (uint i = first + 1; i < end; i++) {
        const Real4 body = sorted[i];
        mass += body.w;
        low.x = min(low.x, body.x);
        low.y = min(low.y, body.y);
        low.z = min(low.z, body.z);
        high.x = max(high.x, body.x);
        high.y = max(high.y, body.y);
        high.z = max(high.z, body.z);
    }
    const real x = (high.x - low.x) / 2, y = (high.y - low.y) / 2, z = (high.z - low.z) / 2;
    const real radius = sqrt(x * x + y * y + z * z);
    const real series_distance = radius / (SERIES_ANGLE * narrow(tree.opening_angle));
    const real system_mass = cells[0].multipole.centre.w;
    const Group group = {first,
                         end - first,
                         {low.x + x, low.y + y, low.z + z, radius},
                         x,
                         y,
                         z,
                         series_distance * series_distance,
                         min(LIGHT_IN_GROUP_MASSES * mass, LIGHT_IN_SYSTEM_MASSES * system_mass),
                         HEAVY_IN_SYSTEM_MASSES * system_mass};
    return group;
}

// A place before the group wraps round to a huge number, so one comparison tests both ends.
static inline bool is_in_group(Group group, uint place) {
    return place - group.first < group.count;
}

enum {
    SKIP,        // The cell is within the group, whose own pairs are summed apart.
    OPEN,        // Its children are looked at.
    TAKE_BODIES, // Each of its bodies pulls on each of the group's.
    TAKE_CELL,   // Its multipole pulls on each of the group's bodies.
    TAKE_SERIES, // Its multipole is added to the group's series.
};

// A cell is taken whole only if it is far enough from every point of the group's box.
static inline uint action_for(Cell cell, Group group, ForceLaw law) {
    const Real4 centre = cell.multipole.centre;
    // The distances are squared. For the series, softening does not count as distance: pulls from
    // within it nearly cancel, and their errors would not.
    const real dx = fabs(centre.x - group.middle.x);
    const real dy = fabs(centre.y - group.middle.y);
    const real dz = fabs(centre.z - group.middle.z);
    const real to_middle = dx * dx + dy * dy + dz * dz;
    const real to_box =
        softened_square(law, max(dx - group.half_x, (real)0), max(dy - group.half_y, (real)0),
                        max(dz - group.half_z, (real)0));
    const bool is_light = centre.w <= group.light_mass;
    const real for_opening = is_light ? min(to_middle + law.softening_squared,
                                            to_box * (LIGHT_OPENING_FACTOR * LIGHT_OPENING_FACTOR))
                                      : to_box;
    const real for_series =
        is_light ? to_middle * (LIGHT_SERIES_FACTOR * LIGHT_SERIES_FACTOR) : to_middle;

    if (is_in_group(group, cell.first) && cell.count <= group.count)
        return SKIP;
    const bool holds_group = group.first - cell.first < cell.count;
    if (holds_group || !(for_opening > cell.multipole.opening_radius_squared))
        return cell.children != 0 ? OPEN : TAKE_BODIES;
    if (for_series > group.series_distance_squared && centre.w < group.heavy_mass)
        return TAKE_SERIES;
    return cell.count <= FEW_BODIES ? TAKE_BODIES : TAKE_CELL;
}

#endif
