// Builds the octree's cells, in the order in which these kernels run.
//
// A tree is usually built from the root down, a level at a time. But once the bodies are sorted by
// their Morton keys, every cell can be found at once. Two neighbours whose keys first differ at
// some level lie in two children of one cell at that level, and a search on either side finds the
// rest of it. The method is Karras's (2012). Cells with only one child are left out.
#include "real.h"

#include "nbody/cell.h"
#include "nbody/morton.h"

static inline real sample_of(global const Wide *position, uint sample, uint axis, uint bodies) {
    return narrow(position[(ulong)sample * bodies / CENTRE_SAMPLES * 3 + axis]);
}

// Finds the quartiles of a sample of the bodies along each axis, which outliers cannot drag away.
// A thread counts the samples below its own.
kernel void find_quartiles(global Wide *quartiles, global const Wide *position, Tree tree) {
    const uint sample = get_global_id(0);
    const uint axis = get_global_id(1);
    if (sample >= CENTRE_SAMPLES)
        return;
    const real own = sample_of(position, sample, axis, tree.bodies);
    uint below = 0;
#pragma unroll 9
    for (uint i = 0; i < CENTRE_SAMPLES; i++) {
        const real other = sample_of(position, i, axis, tree.bodies);
        below += other < own || (other == own && i < sample);
    }
    const uint quarter = (CENTRE_SAMPLES + 1) / 4;
    if ((below + 1) % quarter == 0)
        quartiles[3 * axis + below / quarter] = widen(own);
}

// The root is centred on the median. That is rounded to a multiple of about the system's size, so
// that the cells stay where they are from step to step.
kernel void place_root(global Wide *root, global const Wide *quartiles) {
    real size = 0;
    for (size_t axis = 0; axis < 3; axis++)
        size = fmax(size, narrow(quartiles[3 * axis + 2]) - narrow(quartiles[3 * axis]));
    const real unit = as_float(exponent_of(4 * (float)size) << FRACTION_BITS);
    for (size_t axis = 0; axis < 3; axis++) {
        const real median = narrow(quartiles[3 * axis + 1]);
        const real rounded = rint(median / unit) * unit;
        root[axis] = widen(fabs(rounded - median) < unit ? rounded : median);
    }
}

kernel void key_bodies(global ulong *keys, global uint *order, global const Wide *position,
                       global const Wide *root, Tree tree) {
    const size_t i = get_global_id(0);
    if (i >= tree.bodies)
        return;
    keys[i] = morton_key((float)(narrow(position[3 * i]) - narrow(root[0])),
                         (float)(narrow(position[3 * i + 1]) - narrow(root[1])),
                         (float)(narrow(position[3 * i + 2]) - narrow(root[2])));
    order[i] = (uint)i;
}

// The host has the keys sorted here.

kernel void arrange_bodies(global Real4 *sorted, global const uint *order,
                           global const Wide *position, global const Wide *mass, Tree tree) {
    const size_t place = get_global_id(0);
    if (place >= tree.bodies)
        return;
    const size_t i = order[place];
    const Real4 source = {narrow(position[3 * i]), narrow(position[3 * i + 1]),
                          narrow(position[3 * i + 2]), narrow(mass[i])};
    sorted[place] = source;
}

// Returns the first body of the child that ends with body i - 1, in a cell at `level`.
static inline uint start_of_child_before(Keys keys, uint i, uint level) {
    return i - 1 - count_sharing(keys, i - 1, false, 3 * (level + 1));
}

static inline bool continues_cell(Keys keys, uint i, uint level) {
    return i > 0 && i < keys.count && common_prefix(keys, i - 1, i) >= 3 * level;
}

// A cell that is not a leaf is the job of one thread: that of the first body of its second child.
// That thread counts the cell's children, and the others count none.
kernel void count_children(global uchar *child_counts, global const ulong *sorted_keys, Tree tree) {
    const uint i = get_global_id(0);
    if (i >= tree.bodies)
        return;
    const Keys keys = {sorted_keys, tree.bodies};
    const uint level = i > 0 ? common_prefix(keys, i - 1, i) / 3 : 0;
    uint children = 0;
    if (i > 0 && prefix_holds_more(keys, i, 3 * level, LEAF_BODIES) &&
        !continues_cell(keys, start_of_child_before(keys, i, level), level)) {
        children = 1;
        for (uint first = i; continues_cell(keys, first, level); children++)
            first = end_of_child(keys, first, level);
    }
    child_counts[i] = (uchar)children;
}

// The host has those counts scanned here, which gives each cell's children their place.

static inline void place_cell(global Cell *cell, uint first, uint end, uint level) {
    cell->first = first;
    cell->count = end - first;
    cell->level = level;
}

// Cell 0 is the root.
kernel void place_children(global Cell *cells, global const uint *children_before,
                           global const ulong *sorted_keys, Tree tree) {
    const uint i = get_global_id(0);
    if (i == 0)
        place_cell(&cells[0], 0, tree.bodies, 0);
    if (i >= tree.bodies || children_before[i] == children_before[i + 1])
        return;
    const Keys keys = {sorted_keys, tree.bodies};
    const uint level = common_prefix(keys, i - 1, i) / 3;
    uint first = start_of_child_before(keys, i, level);
    const uint end_cell = min(1 + children_before[i + 1], tree.max_cells);
    for (uint cell = 1 + children_before[i]; cell < end_cell; cell++) {
        const uint end = first < i ? i : end_of_child(keys, first, level);
        place_cell(&cells[cell], first, end, level + 1);
        first = end;
    }
}

// A cell whose children have found no room stays a leaf, which is slower and no less accurate. Only
// a contrived arrangement of bodies has so many cells.
kernel void link_cells(global Cell *cells, global const uint *children_before,
                       global const ulong *sorted_keys, Tree tree) {
    const uint index = get_global_id(0);
    if (index > children_before[tree.bodies] || index >= tree.max_cells)
        return;
    global Cell *cell = &cells[index];
    cell->children = 0;
    if (cell->count <= LEAF_BODIES)
        return;
    const Keys keys = {sorted_keys, tree.bodies};
    cell->level = common_prefix(keys, cell->first, cell->first + cell->count - 1) / 3;
    const uint owner = end_of_child(keys, cell->first, cell->level);
    if (children_before[owner + 1] < tree.max_cells)
        cell->children = pack_children(1 + children_before[owner],
                                       children_before[owner + 1] - children_before[owner]);
}

// Marks the first body of each group, for the rungs in which a group shares one walk. Space is
// halved along x, y and z in turn, until a part holds few enough bodies to be a group.
kernel void mark_groups(global uchar *starts_group, global const ulong *sorted_keys, Tree tree) {
    const uint i = get_global_id(0);
    const Keys keys = {sorted_keys, tree.bodies};
    if (i < tree.bodies)
        starts_group[i] =
            i == 0 || prefix_holds_more(keys, i, common_prefix(keys, i - 1, i), GROUP_BODIES);
}
