// Gravity from a tree, with one walk for each group of neighbouring bodies (Barnes, 1990).
//
// Neighbours open nearly the same cells, so one thread walks the tree for all of them. Each near
// cell or body that it meets then pulls on the whole group, in a loop that a CPU vectorises. The
// far cells, which are most, go into one series for the group: see series.h.
#include "real.h"

#include "nbody/group.h"

// If the stack is full, a cell is summed body by body as a leaf is.
enum { STACK_CELLS = 256, VECTOR = 16 };

// The group's bodies and their sums, as a structure of arrays. They are padded to whole vectors.
typedef struct {
    real x[GROUP_BODIES], y[GROUP_BODIES], z[GROUP_BODIES];
    real sum_x[GROUP_BODIES], sum_y[GROUP_BODIES], sum_z[GROUP_BODIES], sum_w[GROUP_BODIES];
    uint padded_count;
} Targets;

static inline Real4 body_of(const Targets *targets, size_t i) {
    const Real4 body = {targets->x[i], targets->y[i], targets->z[i], 0};
    return body;
}

static inline Real4 sum_of(const Targets *targets, size_t i) {
    const Real4 sum = {targets->sum_x[i], targets->sum_y[i], targets->sum_z[i], targets->sum_w[i]};
    return sum;
}

static inline void set_sum(Targets *targets, size_t i, Real4 sum) {
    targets->sum_x[i] = sum.x;
    targets->sum_y[i] = sum.y;
    targets->sum_z[i] = sum.z;
    targets->sum_w[i] = sum.w;
}

static inline void load_targets(Targets *targets, Group group, global const Real4 *sorted) {
    const Real4 zero = {0, 0, 0, 0};
    targets->padded_count = (group.count + VECTOR - 1) / VECTOR * VECTOR;
    for (uint i = 0; i < targets->padded_count; i++) {
        const Real4 body = sorted[group.first + min(i, group.count - 1)];
        targets->x[i] = body.x;
        targets->y[i] = body.y;
        targets->z[i] = body.z;
        set_sum(targets, i, zero);
    }
}

static inline void pull_by_body(Targets *targets, ForceLaw law, Real4 source, uint self) {
    for (size_t first = 0; first < targets->padded_count; first += VECTOR) {
        KS_SIDE_BY_SIDE
        for (size_t k = 0; k < VECTOR; k++) {
            const size_t i = first + k;
            set_sum(targets, i,
                    add_interaction(sum_of(targets, i), law, body_of(targets, i), source,
                                    self != NO_SELF && (uint)i == self));
        }
    }
}

static inline void pull_by_cell(Targets *targets, ForceLaw law, Multipole cell) {
    for (size_t first = 0; first < targets->padded_count; first += VECTOR) {
        KS_SIDE_BY_SIDE
        for (size_t k = 0; k < VECTOR; k++) {
            const size_t i = first + k;
            set_sum(targets, i, add_cell(sum_of(targets, i), law, body_of(targets, i), cell));
        }
    }
}

static inline void walk(Targets *targets, Series *series, Group group, global const Real4 *sorted,
                        global const Cell *cells, ForceLaw law) {
    uint stack[STACK_CELLS];
    uint depth = 0;
    stack[depth++] = 0;
    while (depth > 0) {
        const Cell cell = cells[stack[--depth]];
        const uint action = action_for(cell, group, law);
        if (action == TAKE_SERIES) {
            add_to_series(series, law, group.middle, cell.multipole);
        } else if (action == TAKE_CELL) {
            pull_by_cell(targets, law, cell.multipole);
        } else if (action == OPEN && depth + child_count(cell.children) <= STACK_CELLS) {
            for (uint child = 0; child < child_count(cell.children); child++)
                stack[depth++] = first_child(cell.children) + child;
        } else if (action != SKIP) {
            for (uint other = cell.first; other < cell.first + cell.count; other++)
                if (!is_in_group(group, other))
                    pull_by_body(targets, law, sorted[other], NO_SELF);
        }
    }
}

static inline void compute_group(global Wide *field, global const uint *order,
                                 global const Real4 *sorted, global const Cell *cells, Group group,
                                 ForceLaw law) {
    Targets targets;
    Series series = {{0}};
    load_targets(&targets, group, sorted);
    for (uint i = 0; i < group.count; i++)
        pull_by_body(&targets, law, sorted[group.first + i], i);
    walk(&targets, &series, group, sorted, cells, law);
    for (uint i = 0; i < group.count; i++)
        store_field(field, order[group.first + i],
                    add_series(sum_of(&targets, i), &series, group.middle, body_of(&targets, i)));
}

kernel void walk_groups(global Wide *field, global const uint *order, global const Real4 *sorted,
                        global const Cell *cells, global const uint *group_starts,
                        global const uint *group_count, Tree tree) {
    const uint walker = get_global_id(0);
    if (walker >= tree.walkers)
        return;
    const uint groups = *group_count;
    const uint end = first_group_of(walker + 1, groups, tree);
    for (uint index = first_group_of(walker, groups, tree); index < end; index++) {
        const Group group = group_at(index, groups, group_starts, sorted, cells, tree);
        if (tree.law == LAW_NEWTON) // Each call is compiled for its own law.
            compute_group(field, order, sorted, cells, group, tree_law(tree, LAW_NEWTON));
        else
            compute_group(field, order, sorted, cells, group, tree_law(tree, LAW_EXPONENTIAL));
    }
}
