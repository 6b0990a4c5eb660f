// Gravity from a tree, with a warp for each group of neighbouring bodies.
//
// In a plain walk the lanes of a warp diverge, and each waits for one cell at a time. Here the warp
// walks as one, and its lanes have two jobs by turns:
//
// - Each lane tests another cell. It adds a far one to its own part of the group's series. Near
//   cells and bodies go on two interaction lists in shared memory, at places that a scan gives.
// - When a list is full, each lane takes some of the group's bodies, and goes through the list.
//
// The lists are as in Bonsai (Bédorf, Gaburov and Portegies Zwart, 2012).
#include "real.h"

#include "lib/warp.h"
#include "nbody/group.h"

enum {
    // A group seldom fills whole warps. So its bodies form rows of half a warp, and the two halves
    // take alternate entries of a list.
    ROW_LANES = LIST_LANES / 2,
    ROWS = GROUP_BODIES / ROW_LANES,
    HALVES = LIST_LANES / ROW_LANES,

    BODY_LIST = 64,
    BODY_UNROLL = 2,
    CELL_LIST = 2 * LIST_LANES,
    STACK_ENTRIES = 320, // If the stack is full, a cell is summed body by body as a leaf is.
    MAX_CHILDREN = 8,
};

#define FAR_AWAY 1e18F // Its square still fits a float.

typedef struct {
    union {
        Multipole cells[CELL_LIST];
        // After the walk, the lanes add up their parts through the same memory.
        real terms[SERIES_TERMS][LIST_LANES + 1];
        Real4 sums[HALVES][GROUP_BODIES];
    } list;
    Real4 bodies[BODY_LIST];
    uint body_places[BODY_LIST];
    uint stack[STACK_ENTRIES]; // The `children` of the cells that have been opened.
    uint scratch[LIST_LANES];
} WalkMemory;

// One lane's bodies and their sums, which stay in registers.
typedef struct {
    Real4 body[ROWS], sum[ROWS];
    uint rows; // How many of the rows the group needs.
} Targets;

// Calls a function with the group's number of rows as a constant, so that its loops over the rows
// unroll. One load from a list then serves all of a lane's bodies.
#define WITH_ROWS(targets, function, entries, count, law) \
    do {                                                  \
        if ((targets)->rows == 1)                         \
            function(targets, 1, entries, count, law);    \
        else if ((targets)->rows == 2)                    \
            function(targets, 2, entries, count, law);    \
        else if ((targets)->rows == 3)                    \
            function(targets, 3, entries, count, law);    \
        else                                              \
            function(targets, ROWS, entries, count, law); \
    } while (0)

static inline void add_cells(Targets *targets, uint rows, local const Multipole *cells, uint count,
                             ForceLaw law) {
#pragma unroll 1
    for (uint i = lane_id() / ROW_LANES; i < count; i += HALVES) {
        const Multipole cell = cells[i];
#pragma unroll
        for (uint row = 0; row < rows; row++)
            targets->sum[row] = add_cell(targets->sum[row], law, targets->body[row], cell);
    }
}

static inline void add_bodies(Targets *targets, uint rows, local const Real4 *bodies, uint count,
                              ForceLaw law) {
    bodies += lane_id() / ROW_LANES;
#pragma unroll 1
    for (uint first = 0; first < count; first += BODY_UNROLL * HALVES) {
#pragma unroll
        for (uint i = 0; i < BODY_UNROLL; i++) {
            const Real4 source = bodies[first + i * HALVES];
#pragma unroll
            for (uint row = 0; row < rows; row++)
                targets->sum[row] =
                    add_interaction(targets->sum[row], law, targets->body[row], source, false);
        }
    }
}

// Loads the bodies that are listed. The rest of the list is padded with massless ones, as are the
// places of any that belong to the group.
static inline void pull_by_bodies(Targets *targets, local WalkMemory *shared, uint count,
                                  Group group, global const Real4 *sorted, ForceLaw law) {
    warp_barrier();
#pragma unroll
    for (uint first = 0; first < BODY_LIST; first += LIST_LANES) {
        const uint i = first + lane_id();
        Real4 source = {FAR_AWAY, 0, 0, 0};
        if (i < count && !is_in_group(group, shared->body_places[i]))
            source = sorted[shared->body_places[i]];
        shared->bodies[i] = source;
    }
    warp_barrier();
    WITH_ROWS(targets, add_bodies, shared->bodies, min(count, (uint)BODY_LIST), law);
}

// Loads a lane's bodies, and starts their sums with the pulls within the group.
static inline void load_targets(Targets *targets, Group group, global const Real4 *sorted,
                                ForceLaw law) {
    targets->rows = (group.count + ROW_LANES - 1) / ROW_LANES;
#pragma unroll
    for (uint row = 0; row < ROWS; row++) {
        const uint own = min(row * ROW_LANES + lane_id() % ROW_LANES, group.count - 1);
        const Real4 body = sorted[group.first + own];
        Real4 sum = {0, 0, 0, 0};
        if (row < targets->rows) {
#pragma unroll 2
            for (uint i = lane_id() / ROW_LANES; i < group.count; i += HALVES)
                sum = add_interaction(sum, law, body, sorted[group.first + i], i == own);
        }
        targets->body[row] = body;
        targets->sum[row] = sum;
    }
}

// Adds each lane's range of bodies to the list, which holds `listed`, and empties the list whenever
// it fills, or at the end if `is_last`. Returns how many it holds afterwards.
static inline uint list_bodies(Targets *targets, local WalkMemory *shared, uint listed, uint first,
                               uint count, bool is_last, Group group, global const Real4 *sorted,
                               ForceLaw law) {
    const WarpScan scan = warp_scan(count, shared->scratch);
    uint slot = listed + scan.before;
    listed += scan.all;
    for (;;) {
#pragma unroll 1
        for (; count > 0 && slot < BODY_LIST; count--)
            shared->body_places[slot++] = first++;
        if (listed < (is_last ? 1 : BODY_LIST))
            return listed;
        pull_by_bodies(targets, shared, listed, group, sorted, law);
        listed -= min(listed, (uint)BODY_LIST);
        slot -= BODY_LIST; // If this wraps round, the lane has no bodies left.
    }
}

// Each turn pops four opened cells, whose children are one for each lane.
static inline void walk(Targets *targets, Series *series, local WalkMemory *shared, Group group,
                        global const Real4 *sorted, global const Cell *cells, ForceLaw law) {
    uint depth = 1, cells_listed = 0, bodies_listed = 0;
    if (lane_id() == 0)
        shared->stack[0] = pack_children(0, 1);
    warp_barrier();
    while (depth > 0) {
        const uint entry = lane_id() / MAX_CHILDREN;
        const uint child = lane_id() % MAX_CHILDREN;
        // NOLINTNEXTLINE(clang-analyzer-core.*): another lane has written the entry.
        const uint children = entry < depth ? shared->stack[depth - 1 - entry] : 0;
        depth -= min(depth, (uint)(LIST_LANES / MAX_CHILDREN));
        const bool has_cell = child < child_count(children);
        const Cell cell = cells[has_cell ? first_child(children) + child : 0];
        uint action = has_cell ? action_for(cell, group, law) : SKIP;
        if (action == OPEN && depth + LIST_LANES > STACK_ENTRIES)
            action = TAKE_BODIES;
        if (action == TAKE_SERIES)
            add_to_series(series, law, group.middle, cell.multipole);

        // One scan counts three things, each in a byte of its own.
        const WarpScan scan =
            warp_scan((action == OPEN) | (action == TAKE_CELL) << 8 | (action == TAKE_BODIES) << 16,
                      shared->scratch);
        warp_barrier();
        if (action == OPEN)
            shared->stack[depth + (scan.before & 0xFF)] = cell.children;
        if (action == TAKE_CELL)
            shared->list.cells[cells_listed + (scan.before >> 8 & 0xFF)] = cell.multipole;
        depth += scan.all & 0xFF;
        cells_listed += scan.all >> 8 & 0xFF;

        if (scan.all >> 16 != 0 || depth == 0)
            bodies_listed =
                list_bodies(targets, shared, bodies_listed, cell.first,
                            action == TAKE_BODIES ? cell.count : 0, depth == 0, group, sorted, law);
        warp_barrier();
        if (cells_listed > CELL_LIST - LIST_LANES || depth == 0) {
            WITH_ROWS(targets, add_cells, shared->list.cells, cells_listed, law);
            cells_listed = 0;
        }
    }
}

// Gives every lane the sum of all lanes' series. One lane adds up each term.
static inline void sum_series(Series *series, local WalkMemory *shared) {
    warp_barrier();
#pragma unroll
    for (uint term = 0; term < SERIES_TERMS; term++)
        shared->list.terms[term][lane_id()] = series->term[term];
    warp_barrier();
    if (lane_id() < SERIES_TERMS) {
        real sum = 0;
        for (uint lane = 0; lane < LIST_LANES; lane++)
            sum += shared->list.terms[lane_id()][lane];
        shared->list.terms[lane_id()][LIST_LANES] = sum;
    }
    warp_barrier();
#pragma unroll
    for (uint term = 0; term < SERIES_TERMS; term++)
        series->term[term] = shared->list.terms[term][LIST_LANES];
    warp_barrier();
}

static inline void compute_group(global Wide *field, global const uint *order,
                                 global const Real4 *sorted, global const Cell *cells, Group group,
                                 ForceLaw law, local WalkMemory *shared) {
    Targets targets;
    Series series = {{0}};
    load_targets(&targets, group, sorted, law);
    walk(&targets, &series, shared, group, sorted, cells, law);
    sum_series(&series, shared);
#pragma unroll
    for (uint row = 0; row < ROWS; row++)
        shared->list.sums[lane_id() / ROW_LANES][row * ROW_LANES + lane_id() % ROW_LANES] =
            targets.sum[row];
    warp_barrier();
    for (uint i = lane_id(); i < group.count; i += LIST_LANES) {
        Real4 sum = {0, 0, 0, 0};
#pragma unroll
        for (uint part = 0; part < HALVES; part++) {
            const Real4 partial = shared->list.sums[part][i];
            sum.x += partial.x;
            sum.y += partial.y;
            sum.z += partial.z;
            sum.w += partial.w;
        }
        store_field(field, order[group.first + i],
                    add_series(sum, &series, group.middle, sorted[group.first + i]));
    }
    warp_barrier();
}

static inline void compute_groups(global Wide *field, global const uint *order,
                                  global const Real4 *sorted, global const Cell *cells,
                                  global const uint *group_starts, uint groups, Tree tree, uint law,
                                  local WalkMemory *shared) {
    const uint end = first_group_of(get_group_id(0) + 1, groups, tree);
    for (uint index = first_group_of(get_group_id(0), groups, tree); index < end; index++)
        compute_group(field, order, sorted, cells,
                      group_at(index, groups, group_starts, sorted, cells, tree),
                      tree_law(tree, law), shared);
}

// Left alone, CUDA's compiler takes so many registers that only 16 warps fit a multiprocessor,
// which are too few to hide the wait for each cell. Asking for 24 is a tenth faster, despite some
// spills.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && !defined(KS_DOUBLES)
#define WALK_GROUP_SIZE launch_bounds(LIST_LANES, 24)
#else
#define WALK_GROUP_SIZE reqd_work_group_size(LIST_LANES, 1, 1)
#endif

kernel __attribute__((WALK_GROUP_SIZE)) void
walk_lists_newton(global Wide *field, global const uint *order, global const Real4 *sorted,
                  global const Cell *cells, global const uint *group_starts,
                  global const uint *group_count, Tree tree) {
    local WalkMemory shared;
    compute_groups(field, order, sorted, cells, group_starts, *group_count, tree, LAW_NEWTON,
                   &shared);
}

kernel __attribute__((WALK_GROUP_SIZE)) void
walk_lists_exponential(global Wide *field, global const uint *order, global const Real4 *sorted,
                       global const Cell *cells, global const uint *group_starts,
                       global const uint *group_count, Tree tree) {
    local WalkMemory shared;
    compute_groups(field, order, sorted, cells, group_starts, *group_count, tree, LAW_EXPONENTIAL,
                   &shared);
}
