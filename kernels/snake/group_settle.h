// Stages 3 and 4 of a turn, in a single work group.
#ifndef SNAKE_GROUP_SETTLE_H
#define SNAKE_GROUP_SETTLE_H

#include "snake/bounds.h"
#include "snake/group_scan.h"
#include "snake/turn.h"

typedef struct {
    Bounds bounds[GROUP_SIZE]; // Of some of the proposers.
    Tally scratch[GROUP_SCAN_SCRATCH];
    long prior_changes[GROUP_SIZE]; // Of each thread's surviving edits,
    long best_gains[GROUP_SIZE];    // and the best of those,
    int best_slots[GROUP_SIZE];     // which is in this slot.
    uint surviving[MAX_NODES / 32]; // A bit for each slot.
    ushort proposers[MAX_NODES];    // The slots that propose an edit, in any order.
    int proposed, survivors, added; // The counts of those, of surviving edits, and of added nodes.
} SettleMemory;

// Returns a bit for each of 32 rectangles, which is set if it touches `own`.
static inline uint touching_bits(Bounds own, local const Bounds *others) {
    uint bits = 0;
#pragma unroll 8
    for (int i = 0; i < 32; i++)
        bits |= bounds_touch(own, others[i]) ? 1U << i : 0;
    return bits;
}

// If the edits of slots a and b conflict, drops the one that the other outranks.
static inline void drop_loser(local SettleMemory *shared, int a, int b, global const Edit *edits,
                              int nodes, Turn turn) {
    if (!edits_conflict(edits[a].chain, a, edits[b].chain, b, turn, nodes))
        return;
    const int loser = outranks(edits[a].gain, a, edits[b].gain, b) ? b : a;
    atomic_and(&shared->surviving[loser / 32], ~(1U << loser % 32));
}

// Tests proposer i against those from `first` up to `end`, whose bounds are in shared memory. Only
// a few touch it, and a warp's threads test their few together, though each has other ones.
static inline void drop_losers(local SettleMemory *shared, int i, int first, int end,
                               global const Edit *edits, int nodes, Turn turn) {
    const int a = shared->proposers[i];
    const Bounds own = bounds_of(edits[a].chain);
    for (int j = first; j < end; j += 32) {
        uint bits = touching_bits(own, &shared->bounds[j - first]);
        bits &= end - j < 32 ? (1U << (end - j)) - 1 : ~0U;
        for (; bits != 0; bits &= bits - 1)
            drop_loser(shared, a, shared->proposers[j + popcount(~bits & (bits - 1))], edits, nodes,
                       turn);
    }
}

// Stage 3. Few slots propose an edit, so those are first compacted into a list. Each is then tested
// against the ones before it, whose bounds pass through shared memory a tile at a time.
static inline void resolve_conflicts_in_group(local SettleMemory *shared, global const Edit *edits,
                                              int nodes, Turn turn) {
    const int thread = (int)get_local_id(0);
    for (int slot = thread; slot < slot_count(turn, nodes); slot += GROUP_SIZE) {
        if (edits[slot].gain > 0) {
            shared->proposers[atomic_add(&shared->proposed, 1)] = (ushort)slot;
            atomic_or(&shared->surviving[slot / 32], 1U << slot % 32);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // The first and last nodes may be neighbours, which conflict even if their bounds are apart.
    const int last = slot_count(turn, nodes) - 1;
    if (thread == GROUP_SIZE - 1 && last > 0 && edits[0].gain > 0 && edits[last].gain > 0)
        drop_loser(shared, 0, last, edits, nodes, turn);
    // NOLINTNEXTLINE(clang-analyzer-core.*): another thread has set the count.
    const int count = shared->proposed;
    for (int first = 0; first < count; first += GROUP_SIZE) {
        barrier(CLK_LOCAL_MEM_FENCE);
        shared->bounds[thread] =
            bounds_of(edits[shared->proposers[min(first + thread, count - 1)]].chain);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = first + thread; i < count; i += GROUP_SIZE)
            drop_losers(shared, i, first, min(i, first + GROUP_SIZE), edits, nodes, turn);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Returns the slot of the surviving edit at a node, or -1.
static inline int edited_slot(local const uint *surviving, int node, Turn turn) {
    const int slot = slot_of(turn, node);
    return slot >= 0 && surviving[slot / 32] >> slot % 32 & 1 ? slot : -1;
}

// Falls back to the best edit alone, when the edits cannot all be applied. One thread calls it. The
// best edit is always a surviving one, as no other outranks it.
static inline void keep_only_best(local SettleMemory *shared, global Snake *snake,
                                  global Outcome *outcome, global const Edit *edits,
                                  global const Node *polygon, Turn turn, Rules rules) {
    int winner = 0;
    for (int thread = 1; thread < GROUP_SIZE; thread++)
        winner = shared->best_gains[thread] > shared->best_gains[winner] ? thread : winner;
    const int best = shared->best_slots[winner];
    for (int i = 0; i < MAX_NODES / 32; i++)
        shared->surviving[i] = 0;
    if (try_apply(snake, outcome, totals_of(edits, best, polygon, prior_of(snake), turn), turn,
                  rules))
        shared->surviving[best / 32] = 1U << best % 32;
}

// Each thread looks after some consecutive nodes.
typedef struct {
    int first, end;
} NodeRange;

static inline NodeRange own_nodes(int nodes) {
    const int per_thread = (nodes + GROUP_SIZE - 1) / GROUP_SIZE;
    const int first = (int)get_local_id(0) * per_thread;
    const NodeRange range = {first, min(first + per_thread, nodes)};
    return range;
}

// Stage 4, but for the nodes themselves.
static inline void apply_surviving(local SettleMemory *shared, NodeRange range,
                                   global const Node *polygon, global Snake *snake,
                                   global Outcome *outcome, global const Edit *edits, Turn turn,
                                   Rules rules) {
    const Prior prior = prior_of(snake);
    const int thread = (int)get_local_id(0);
    EditTotals own = {{0, 0, 0}, 0, 0, 0};
    shared->best_gains[thread] = 0;
    for (int node = range.first; node < range.end; node++) {
        const int slot = edited_slot(shared->surviving, node, turn);
        if (slot < 0)
            continue;
        own = add_totals(own, totals_of(edits, slot, polygon, prior, turn));
        if (edits[slot].gain > shared->best_gains[thread]) {
            shared->best_gains[thread] = edits[slot].gain;
            shared->best_slots[thread] = slot;
        }
    }
    atomic_add(&shared->survivors, own.edits);
    atomic_add(&shared->added, own.added);
    shared->prior_changes[thread] = own.prior_change;
    const Tally change = scan_group(shared->scratch, own.change).all;
    if (thread == 0) {
        EditTotals all = {change, 0, shared->added, shared->survivors};
        for (int i = 0; prior.scale > 0 && i < GROUP_SIZE; i++)
            all.prior_change += shared->prior_changes[i];
        if (all.edits > 0 && !try_apply(snake, outcome, all, turn, rules))
            keep_only_best(shared, snake, outcome, edits, polygon, turn, rules);
        outcome->snake = *snake;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// A scan tells each thread where its range of nodes begins once some have been added and removed.
static inline void rewrite_polygon(local SettleMemory *shared, NodeRange range,
                                   global Node *polygon, global Node *new_polygon,
                                   global const Edit *edits, Turn turn) {
    Tally kept = {0, 0, 0}; // Only its count is used.
    for (int node = range.first; node < range.end; node++) {
        const int slot = edited_slot(shared->surviving, node, turn);
        kept.count += 1 + (slot >= 0 ? nodes_added(edits[slot].chain, turn) : 0);
    }
    const Scan offsets = scan_group(shared->scratch, kept);
    global Node *to = new_polygon + offsets.before.count;
    for (int node = range.first; node < range.end; node++) {
        const int slot = edited_slot(shared->surviving, node, turn);
        if (slot >= 0)
            to += write_edited_nodes(to, edits[slot].chain, turn);
        else
            *to++ = polygon[node];
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (int node = (int)get_local_id(0); node < offsets.all.count; node += GROUP_SIZE)
        polygon[node] = new_polygon[node];
}

// Does all but change the polygon, for which update_polygon() must follow.
static inline void settle_in_group(local SettleMemory *shared, int nodes,
                                   global const Node *polygon, global Snake *snake,
                                   global Outcome *outcome, global const Edit *edits, Turn turn,
                                   Rules rules) {
    const int thread = (int)get_local_id(0);
    if (thread < MAX_NODES / 32)
        shared->surviving[thread] = 0;
    if (thread == 0)
        shared->proposed = shared->survivors = shared->added = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    resolve_conflicts_in_group(shared, edits, nodes, turn);
    apply_surviving(shared, own_nodes(nodes), polygon, snake, outcome, edits, turn, rules);
}

// `nodes` is their number before the turn.
static inline void update_polygon(local SettleMemory *shared, int nodes, global Node *polygon,
                                  global Node *new_polygon, global const Edit *edits, Turn turn) {
    const NodeRange own = own_nodes(nodes);
    if (shared->added != 0) {
        rewrite_polygon(shared, own, polygon, new_polygon, edits, turn);
        return;
    }
    for (int node = own.first; node < own.end; node++) { // Every node keeps its place.
        const int slot = edited_slot(shared->surviving, node, turn);
        if (slot >= 0)
            polygon[node] = edits[slot].chain.via;
    }
}

#endif
