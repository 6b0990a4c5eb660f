// Stages 1 and 2 of a turn, with a work group for each slot along the grid's second axis.
//
// Thread t works on option t % ALL_OPTIONS. So neighbouring threads take the same row for different
// options, which at small strides is the same cache line.
#ifndef SNAKE_GROUP_PROPOSE_H
#define SNAKE_GROUP_PROPOSE_H

#include "snake/bounds.h"
#include "snake/turn.h"

typedef struct {
    Tally partial_sums[GROUP_SIZE];
    Edit proposals[ALL_OPTIONS];
    uint blocked; // A bit for each option.
} ProposeMemory;

// The threads that divide up the rows of one option's edges. A group has at most GROUP_SIZE in all.
static inline int lanes_per_option(void) {
    return (int)get_local_size(0) / ALL_OPTIONS;
}

// Returns this thread's part of its option's tally. Several groups may share a slot's rows, each
// taking one of `parts`.
static inline Tally tally_own_rows(global const Node *polygon, int nodes,
                                   global const RunningSum *sums, int part, int parts, Turn turn,
                                   Rules rules) {
    const int option = (int)get_local_id(0) % ALL_OPTIONS;
    const int lane = (int)get_local_id(0) / ALL_OPTIONS;
    const Chain current = chain_at(polygon, nodes, turn, node_of_slot(turn, (int)get_group_id(1)));
    const Tally zero = {0, 0, 0};
    if (!is_allowed(current, option, turn) || lane >= lanes_per_option())
        return zero;
    return tally_chain(sums, rules.width, chain_for_option(current, option, turn, rules.roi),
                       part * lanes_per_option() + lane, parts * lanes_per_option());
}

static inline Tally option_tally(local const Tally *partial_sums, int option) {
    Tally sum = {0, 0, 0};
#pragma unroll 6
    for (int lane = 0; lane < lanes_per_option(); lane++)
        sum = tally_add(sum, partial_sums[lane * ALL_OPTIONS + option]);
    return sum;
}

// Marks the options that would intersect one of this thread's edges. Few edges come near the node,
// and only those are tested against each option.
static inline void find_blocked(local ProposeMemory *shared, Chain current,
                                global const Node *polygon, int nodes, int node, Turn turn) {
    const Bounds own = bounds_of(current);
    const Bounds reach = {
        min(own.left, current.via.x - turn.stride), min(own.top, current.via.y - turn.stride),
        max(own.right, current.via.x + turn.stride), max(own.bottom, current.via.y + turn.stride)};
#pragma unroll 4
    for (int edge = (int)get_local_id(0); edge < nodes; edge += (int)get_local_size(0)) {
        const Chain other = {polygon[edge], polygon[edge], polygon[next_node(edge, nodes)]};
        if (!bounds_touch(reach, bounds_of(other)) || is_replaced(edge, node, nodes, turn))
            continue;
#pragma unroll 1
        for (int i = 0; i < EDIT_OPTIONS; i++)
            // NOLINTNEXTLINE(clang-analyzer-core.*): other threads have filled these.
            if (shared->proposals[i].gain >= MIN_GAIN &&
                chain_intersects_edge(shared->proposals[i].chain, other.from, other.to))
                atomic_or(&shared->blocked, 1U << i);
    }
}

// `own` is this thread's part of its option's tally.
static inline void propose_in_group(local ProposeMemory *shared, Tally own, global Edit *edits,
                                    global const Node *polygon, global const Snake *snake,
                                    Turn turn, Rules rules) {
    const int thread = (int)get_local_id(0);
    const int slot = (int)get_group_id(1);
    const int nodes = snake->nodes;
    const int node = node_of_slot(turn, slot);
    const Chain current = chain_at(polygon, nodes, turn, node);
    shared->partial_sums[thread] = own;
    if (thread == 0)
        shared->blocked = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (thread < EDIT_OPTIONS) {
        Edit proposal = {chain_for_option(current, thread, turn, rules.roi),
                         tally_subtract(option_tally(shared->partial_sums, thread),
                                        option_tally(shared->partial_sums, OPTION_STAY)),
                         0};
        if (is_allowed(current, thread, turn))
            proposal.gain = gain_of(proposal.chain, current.via, thread, proposal.change, *snake,
                                    prior_of(snake), turn, rules);
        shared->proposals[thread] = proposal;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    bool has_gain = false;
    for (int i = 0; i < EDIT_OPTIONS; i++)
        has_gain |=
            shared->proposals[i].gain >= MIN_GAIN; // NOLINT(clang-analyzer-core.*): as above.
    if (has_gain)
        find_blocked(shared, current, polygon, nodes, node, turn);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (thread == 0) {
        Edit best = {current, {0, 0, 0}, 0};
        for (int i = 0; i < EDIT_OPTIONS; i++)
            if (improves_on(shared->proposals[i], best) && !(shared->blocked >> i & 1))
                best = shared->proposals[i];
        edits[slot] = best;
    }
}

#endif
