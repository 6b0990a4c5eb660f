// Computes each cell's mass, centre of mass and quadrupole moment.
//
// Going up from the leaves would take a launch for each level, and only the device knows how many
// there are. But a cell is a range of the sorted bodies. So blocks of 8, 64, 512... bodies are
// summed first, and then any range is the sum of a few bodies and a few blocks of each size.
#include "real.h"

#include "nbody/cell.h"

#define HUGE_DISTANCE 3e38F

typedef struct {
    Real4 centre;                // The centre of mass, and in w the mass.
    real xx, xy, xz, yy, yz, zz; // Means by mass, about that centre.
    real low[3], high[3];        // The box round the bodies that have mass.
} Moments;

static inline Moments moments_of_body(Real4 body) {
    // A negative mass may put the centre of mass anywhere, so it gets a box that is always opened.
    const real margin = body.w > 0 ? 0 : body.w == 0 ? -HUGE_DISTANCE : HUGE_DISTANCE;
    const Moments moments = {body,
                             0,
                             0,
                             0,
                             0,
                             0,
                             0,
                             {body.x - margin, body.y - margin, body.z - margin},
                             {body.x + margin, body.y + margin, body.z + margin}};
    return moments;
}

// Combines two sets of bodies by the parallel axis theorem. The centre is found from the heavier
// one's, so that a light and distant body cannot round its digits away.
static inline Moments combine(Moments a, Moments b) {
    const real mass = a.centre.w + b.centre.w;
    const real of_a = mass != 0 ? a.centre.w / mass : 1;
    const real of_b = mass != 0 ? b.centre.w / mass : 0;
    const real dx = b.centre.x - a.centre.x;
    const real dy = b.centre.y - a.centre.y;
    const real dz = b.centre.z - a.centre.z;
    const Real4 heavier = of_a >= of_b ? a.centre : b.centre;
    const real shift = of_a >= of_b ? of_b : -of_a;
    const real both = of_a * of_b;
    Moments sum = {{heavier.x + shift * dx, heavier.y + shift * dy, heavier.z + shift * dz, mass},
                   of_a * a.xx + of_b * b.xx + both * dx * dx,
                   of_a * a.xy + of_b * b.xy + both * dx * dy,
                   of_a * a.xz + of_b * b.xz + both * dx * dz,
                   of_a * a.yy + of_b * b.yy + both * dy * dy,
                   of_a * a.yz + of_b * b.yz + both * dy * dz,
                   of_a * a.zz + of_b * b.zz + both * dz * dz};
#pragma unroll
    for (uint axis = 0; axis < 3; axis++) {
        sum.low[axis] = min(a.low[axis], b.low[axis]);
        sum.high[axis] = max(a.high[axis], b.high[axis]);
    }
    return sum;
}

// `blocks` has the sums of each size in turn, and only of whole blocks.
kernel void sum_bodies_in_blocks(global Moments *blocks, global const Real4 *sorted, uint count) {
    const size_t block = get_global_id(0);
    if (block >= count)
        return;
    Moments sum = moments_of_body(sorted[block * SUMS_PER_BLOCK]);
#pragma unroll
    for (uint i = 1; i < SUMS_PER_BLOCK; i++)
        sum = combine(sum, moments_of_body(sorted[block * SUMS_PER_BLOCK + i]));
    blocks[block] = sum;
}

kernel void sum_blocks(global Moments *blocks, uint from, uint to, uint count) {
    const size_t block = get_global_id(0);
    if (block >= count)
        return;
    Moments sum = blocks[from + block * SUMS_PER_BLOCK];
#pragma unroll
    for (uint i = 1; i < SUMS_PER_BLOCK; i++)
        sum = combine(sum, blocks[from + block * SUMS_PER_BLOCK + i]);
    blocks[to + block] = sum;
}

static inline bool is_whole_blocks(uint first, uint end) {
    return first == end || (first % SUMS_PER_BLOCK == 0 && end % SUMS_PER_BLOCK == 0);
}

// Removes an index from an end of the range that is not at the edge of a block, and returns it.
static inline uint take_off_end(uint *first, uint *end) {
    return *first % SUMS_PER_BLOCK != 0 ? (*first)++ : --*end;
}

// Takes a body or a block off either end of the range, until the rest is whole blocks of the next
// size.
static inline Moments moments_of_range(global const Real4 *sorted, global const Moments *blocks,
                                       uint bodies, uint first, uint end) {
    Real4 massless = sorted[first];
    massless.w = 0;
    Moments sum = moments_of_body(massless);
    while (!is_whole_blocks(first, end))
        sum = combine(sum, moments_of_body(sorted[take_off_end(&first, &end)]));
    for (uint count = bodies / SUMS_PER_BLOCK; first < end; count /= SUMS_PER_BLOCK) {
        first /= SUMS_PER_BLOCK;
        end /= SUMS_PER_BLOCK;
        while (!is_whole_blocks(first, end))
            sum = combine(sum, blocks[take_off_end(&first, &end)]);
        blocks += count;
    }
    return sum;
}

// A cell is opened if its size, seen from the body, is wider than the opening angle. The distance
// is lengthened by how far the centre of mass is from the middle (Barnes, 1994), since bodies at
// the other side of a lopsided cell may be much nearer than that centre.
static inline real opening_radius(Moments moments, real angle) {
    const real centre[3] = {moments.centre.x, moments.centre.y, moments.centre.z};
    if (moments.low[0] > moments.high[0]) // It has no mass.
        return 0;
    real size = 0;
    real offset_squared = 0;
#pragma unroll
    for (uint axis = 0; axis < 3; axis++) {
        const real offset = centre[axis] - (moments.low[axis] + moments.high[axis]) / 2;
        size = max(size, moments.high[axis] - moments.low[axis]);
        offset_squared += offset * offset;
    }
    return angle > 0 ? size / angle + sqrt(offset_squared) : HUGE_DISTANCE;
}

kernel void compute_multipoles(global Cell *cells, global const uint *children_before,
                               global const Real4 *sorted, global const Moments *blocks,
                               Tree tree) {
    const uint index = get_global_id(0);
    if (index > children_before[tree.bodies] || index >= tree.max_cells)
        return;
    const uint first = cells[index].first;
    const Moments m =
        moments_of_range(sorted, blocks, tree.bodies, first, first + cells[index].count);
    const real radius = opening_radius(m, narrow(tree.opening_angle));
    const Multipole multipole = {m.centre,       3 * m.xx, 3 * m.xy, 3 * m.xz,
                                 3 * m.yy,       3 * m.yz, 3 * m.zz, (m.xx + m.yy + m.zz) / 2,
                                 radius * radius};
    cells[index].multipole = multipole;
}
