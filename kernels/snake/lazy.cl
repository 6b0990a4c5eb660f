// The snake for a CPU, which spends most of a plain pass waiting for running sums to come from
// memory.
//
// What a move adds to the region depends only on the node, its neighbours and the stride, and in
// most passes few nodes move. So each node's changes are kept, and looked up until one of those
// differs. The gains are worked out afresh, as they depend on the whole region. plain.cl does the
// rest.
#include "snake/turn.h"

// By where the node is, since its number changes whenever an earlier node is removed.
static inline uint shelf_of(Node node, int twist) {
    const uint scrambled = ((uint)node.x * 0x9E3779B1U + (uint)(2 * node.y + twist)) * 0x85EBCA77U;
    return scrambled >> (32 - MEMO_BITS);
}

static inline bool still_holds(const Memo *memo, Chain chain, Turn turn) {
    return same(memo->chain.via, chain.via) && same(memo->chain.from, chain.from) &&
           same(memo->chain.to, chain.to) && memo->stride == turn.stride &&
           memo->twist == turn.twist;
}

// Stages 1 and 2 of a turn in which nodes move. Two nodes may share a shelf, so a new memo waits in
// `fresh` until no thread is reading.
kernel void propose_lazily(global Edit *edits, global Memo *fresh, global const Memo *shelves,
                           global const Node *polygon, global const Snake *snake,
                           global const RunningSum *sums, Turn turn, Rules rules) {
    const int slot = (int)get_global_id(0);
    const int nodes = snake->nodes;
    if (slot >= slots_in(turn, nodes))
        return;
    const int node = node_in(turn, slot);
    const Chain present = chain_at(polygon, nodes, turn, node);
    Memo memo = shelves[shelf_of(present.via, turn.twist)];
    fresh[slot].stride = 0;
    if (!still_holds(&memo, present, turn)) {
        Turn any = turn; // A later turn may offer removal.
        any.kind = MOVE_OR_REMOVE;
        memo = tally_places(sums, present, any, rules);
        fresh[slot] = memo;
    }
    edits[slot] = best_edit(&memo, polygon, *snake, node, turn, rules);
}

// By a single thread.
kernel void shelve(global Memo *shelves, global const Memo *fresh, global const Snake *snake,
                   Turn turn) {
    for (int slot = 0; slot < slots_in(turn, snake->nodes); slot++)
        if (fresh[slot].stride > 0)
            shelves[shelf_of(fresh[slot].chain.via, turn.twist)] = fresh[slot];
}
