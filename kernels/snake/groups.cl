// The snake with a work group for each row of the image, and then for each node. turn.h has the
// rules.
//
// A polygon has far too few nodes to fill a GPU, so a pass lasts as long as its slowest thread.
// Here a group's threads divide up each long loop of plain.cl: over the rows of an edge, over the
// edges that it might intersect, and over the edits to be merged. One group then does the last two
// stages, which saves a launch.
#include "snake/turn.h"

enum {
    SEGMENT = 16, // The group's threads form SEGMENT segments of SEGMENT threads.
    PIXELS_PER_THREAD = 4,
    TILE = GROUP_SIZE * PIXELS_PER_THREAD,
    // Threads that divide up the rows of one option's edges.
    LANES_PER_OPTION = GROUP_SIZE / ALL_OPTIONS,
};

// The counters of `settle`: proposed edits, surviving edits, and the nodes that those add.
enum { PROPOSED, SURVIVING, ADDED, COUNTERS };

typedef struct {
    Tally before; // The sum over the lower-numbered threads.
    Tally all;
} Scan;

// An exclusive scan (prefix sum) of one tally from each thread of the group. One thread scans each
// segment, and then every thread adds up the segments' sums. `scratch` must hold GROUP_SIZE +
// SEGMENT tallies.
static inline Scan scan_group(local Tally *scratch, Tally own) {
    const int thread = (int)get_local_id(0);
    // The slots are transposed, to avoid bank conflicts.
    const int slot = thread % SEGMENT * SEGMENT + thread / SEGMENT;
    local Tally *segment_sums = scratch + GROUP_SIZE;
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[slot] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (thread < SEGMENT) {
        Tally sum = {0, 0, 0};
        for (int i = 0; i < SEGMENT; i++) {
            const Tally next = scratch[i * SEGMENT + thread];
            scratch[i * SEGMENT + thread] = sum;
            sum = tally_add(sum, next);
        }
        segment_sums[thread] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    Scan scan = {scratch[slot], {0, 0, 0}};
    for (int segment = 0; segment < SEGMENT; segment++) {
        if (segment == thread / SEGMENT)
            scan.before = tally_add(scan.before, scan.all);
        scan.all = tally_add(scan.all, segment_sums[segment]);
    }
    return scan;
}

// Computes a row's prefix sums, a tile at a time. A tile's results are staged in shared memory, so
// that the stores to global memory coalesce.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
scan_rows(global uint *sums, global const ushort *greys, Rules rules) {
    local Tally scratch[GROUP_SIZE + SEGMENT];
    local RunningSum tile[TILE];
    const int thread = (int)get_local_id(0);
    const int words = sizeof(RunningSum) / sizeof(uint);
    const long y = (long)get_group_id(1);
    Tally carry = {0, 0, 0};
    for (int left = 0; left <= rules.width; left += TILE) {
        Tally own = {0, 0, 0};
        Tally partial[PIXELS_PER_THREAD];
#pragma unroll
        for (int i = 0; i < PIXELS_PER_THREAD; i++) {
            const int x = left + thread * PIXELS_PER_THREAD + i;
            const uint grey = x < rules.width ? greys[y * rules.width + x] : 0;
            const Tally pixel = {0, grey, (long)(grey * grey)};
            partial[i] = own;
            own = tally_add(own, pixel);
        }
        const Scan scan = scan_group(scratch, own);
#pragma unroll
        for (int i = 0; i < PIXELS_PER_THREAD; i++) {
            const Tally sum = tally_add(tally_add(carry, scan.before), partial[i]);
            tile[thread * PIXELS_PER_THREAD + i] = running_sum((uint)sum.sum, (ulong)sum.squares);
        }
        carry = tally_add(carry, scan.all);
        barrier(CLK_LOCAL_MEM_FENCE);
        global uint *to = sums + (y * (rules.width + 1) + left) * words;
        for (int i = thread; i < min((int)TILE, rules.width + 1 - left) * words; i += GROUP_SIZE)
            to[i] = ((local uint *)tile)[i];
    }
}

// Stages 1 and 2. Neighbouring threads take the same row for different options, which at small
// strides is the same cache line.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
propose_in_groups(global Edit *edits, global const Node *polygon, global const Snake *snake,
                  global const RunningSum *sums, Turn turn, Rules rules) {
    local Tally partial_sums[GROUP_SIZE];
    local Edit proposals[ALL_OPTIONS];
    local uint blocked[1];
    const int thread = (int)get_local_id(0);
    const int slot = (int)get_group_id(1);
    const int nodes = snake->nodes;
    if (slot >= slot_count(turn, nodes)) // The whole group leaves, so no barrier is left waiting.
        return;
    const int node = node_of_slot(turn, slot);
    const int option = thread % ALL_OPTIONS;
    const Chain current = chain_at(polygon, nodes, turn, node);
    const Chain chain = chain_for_option(current, option, turn, rules.roi);
    const bool is_active =
        is_allowed(current, option, turn) && thread < LANES_PER_OPTION * ALL_OPTIONS;
    const Tally zero = {0, 0, 0};
    partial_sums[thread] =
        is_active ? tally_chain(sums, rules.width, chain, thread / ALL_OPTIONS, LANES_PER_OPTION)
                  : zero;
    if (thread == 0)
        blocked[0] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (thread < EDIT_OPTIONS) {
        Edit proposal = {chain, zero, 0};
        for (int lane = 0; lane < LANES_PER_OPTION; lane++)
            proposal.change = tally_add(
                proposal.change, tally_subtract(partial_sums[lane * ALL_OPTIONS + option],
                                                partial_sums[lane * ALL_OPTIONS + OPTION_STAY]));
        if (is_active)
            proposal.gain = gain_of(chain, current.via, option, proposal.change, *snake,
                                    prior_of(snake), turn, rules);
        proposals[option] = proposal;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = 0; i < EDIT_OPTIONS; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.*): other threads have filled these.
        if (proposals[i].gain >= MIN_GAIN &&
            intersects_polygon(proposals[i].chain, polygon, nodes, turn, node, thread, GROUP_SIZE))
            atomic_or(blocked, 1U << i);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (thread == 0) {
        Edit best = {current, zero, 0};
        for (int i = 0; i < EDIT_OPTIONS; i++)
            if (improves_on(proposals[i], best) && !(blocked[0] >> i & 1))
                best = proposals[i];
        edits[slot] = best;
    }
}

// Stage 3. Few slots propose an edit, so those are first compacted into a list. The group then
// tests their pairs in squares of SEGMENT by SEGMENT.
static inline void resolve_conflicts_in_group(local uint *surviving, local ushort *proposers,
                                              local int *count, global const Edit *edits, int nodes,
                                              Turn turn) {
    const int thread = (int)get_local_id(0);
    for (int slot = thread; slot < slot_count(turn, nodes); slot += GROUP_SIZE) {
        if (edits[slot].gain > 0) {
            proposers[atomic_add(count, 1)] = (ushort)slot;
            atomic_or(&surviving[slot / 32], 1U << slot % 32);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // NOLINTNEXTLINE(clang-analyzer-core.*): another thread has set the count.
    for (int i = thread / SEGMENT; i < *count; i += SEGMENT) {
        const int a = proposers[i];
        const Chain chain = edits[a].chain;
        for (int j = thread % SEGMENT; j < i; j += SEGMENT) {
            const int b = proposers[j];
            if (!edits_conflict(chain, a, edits[b].chain, b, turn, nodes))
                continue;
            const int loser = outranks(edits[a].gain, a, edits[b].gain, b) ? b : a;
            atomic_and(&surviving[loser / 32], ~(1U << loser % 32));
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Returns the slot of the surviving edit at a node, or -1.
static inline int edited_slot(local const uint *surviving, int node, Turn turn) {
    const int slot = slot_of(turn, node);
    return slot >= 0 && surviving[slot / 32] >> slot % 32 & 1 ? slot : -1;
}

// Falls back to the best edit alone, when the edits cannot all be applied. One thread calls it.
static inline void keep_only_best(local uint *surviving, global Snake *snake,
                                  global Outcome *outcome, global const Edit *edits,
                                  global const Node *polygon, Turn turn, Rules rules) {
    const int best = best_slot(edits, slot_count(turn, snake->nodes));
    for (int i = 0; i < MAX_NODES / 32; i++)
        surviving[i] = 0;
    if (try_apply(snake, outcome, totals_of(edits, best, polygon, prior_of(snake), turn), turn,
                  rules))
        surviving[best / 32] = 1U << best % 32;
}

// Stages 3 and 4, in a single group. Each thread rewrites a range of the nodes, and a scan tells it
// where that range begins once nodes have been added and removed.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
settle(global Node *polygon, global Snake *snake, global Outcome *outcome, global Node *new_polygon,
       global const Edit *edits, Turn turn, Rules rules) {
    local Tally scratch[GROUP_SIZE + SEGMENT];
    local uint surviving[MAX_NODES / 32];
    local ushort proposers[MAX_NODES];
    local int counts[COUNTERS];
    local long prior_changes[GROUP_SIZE];
    const Prior prior = prior_of(snake);
    const int thread = (int)get_local_id(0);
    const int nodes = snake->nodes;
    const int per_thread = (nodes + GROUP_SIZE - 1) / GROUP_SIZE;
    const int first = thread * per_thread;
    const int end = min(first + per_thread, nodes);
    if (thread < MAX_NODES / 32)
        surviving[thread] = 0;
    if (thread < COUNTERS)
        counts[thread] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    resolve_conflicts_in_group(surviving, proposers, &counts[PROPOSED], edits, nodes, turn);

    EditTotals own = {{0, 0, 0}, 0, 0, 0};
    for (int node = first; node < end; node++)
        if (edited_slot(surviving, node, turn) >= 0)
            own = add_totals(own, totals_of(edits, slot_of(turn, node), polygon, prior, turn));
    atomic_add(&counts[SURVIVING], own.edits);
    atomic_add(&counts[ADDED], own.added);
    prior_changes[thread] = own.prior_change;
    const Tally change = scan_group(scratch, own.change).all;
    if (thread == 0) {
        EditTotals all = {change, 0, counts[ADDED], counts[SURVIVING]};
        for (int i = 0; prior.scale > 0 && i * per_thread < nodes; i++)
            all.prior_change += prior_changes[i];
        if (all.edits > 0 && !try_apply(snake, outcome, all, turn, rules))
            keep_only_best(surviving, snake, outcome, edits, polygon, turn, rules);
        outcome->snake = *snake;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    Tally kept = {0, 0, 0}; // Only its count is used.
    for (int node = first; node < end; node++) {
        const int slot = edited_slot(surviving, node, turn);
        kept.count += 1 + (slot >= 0 ? nodes_added(edits[slot].chain, turn) : 0);
    }
    const Scan offsets = scan_group(scratch, kept);
    global Node *to = new_polygon + offsets.before.count;
    for (int node = first; node < end; node++) {
        const int slot = edited_slot(surviving, node, turn);
        if (slot >= 0)
            to += write_edited_nodes(to, edits[slot].chain, turn);
        else
            *to++ = polygon[node];
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (int node = thread; node < offsets.all.count; node += GROUP_SIZE)
        polygon[node] = new_polygon[node];
}
