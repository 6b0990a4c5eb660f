// The snake for a CPU, with a cache of each node's tallies. A CPU spends most of a plain pass
// waiting for prefix sums to come from memory.
//
// What a move adds to the region depends only on the node, its neighbours and the stride, and in
// most passes few nodes move. So each node's Memo is cached, and reused until one of those changes.
// The gains are always recomputed, as they depend on the whole region. Stages 3 and 4 are those of
// plain.cl.
#include "snake/turn.h"

// Hashes a node's position. Its index would not do, as that changes whenever an earlier node is
// removed.
static inline uint cache_slot(Node node, int rotated) {
    const uint hash = ((uint)node.x * 0x9E3779B1U + (uint)(2 * node.y + rotated)) * 0x85EBCA77U;
    return hash >> (32 - CACHE_INDEX_BITS);
}

static inline bool is_cache_hit(const Memo *memo, Chain chain, Turn turn) {
    return nodes_equal(memo->chain.via, chain.via) && nodes_equal(memo->chain.from, chain.from) &&
           nodes_equal(memo->chain.to, chain.to) && memo->stride == turn.stride &&
           memo->rotated == turn.rotated;
}

// Stages 1 and 2 of a turn in which nodes move. Two nodes may hash to the same cache slot, so a new
// memo waits in `pending` until no thread is reading the cache.
kernel void propose_lazily(global Edit *edits, global Memo *pending, global const Memo *cache,
                           global const Node *polygon, global const Snake *snake,
                           global const RunningSum *sums, Turn turn, Rules rules) {
    const int slot = (int)get_global_id(0);
    const int nodes = snake->nodes;
    if (slot >= slot_count(turn, nodes))
        return;
    const int node = node_of_slot(turn, slot);
    const Chain current = chain_at(polygon, nodes, turn, node);
    Memo memo = cache[cache_slot(current.via, turn.rotated)];
    pending[slot].stride = 0;
    if (!is_cache_hit(&memo, current, turn)) {
        Turn with_removal = turn; // A later turn may allow removal.
        with_removal.kind = MOVE_OR_REMOVE;
        memo = tally_options(sums, current, with_removal, rules);
        pending[slot] = memo;
    }
    edits[slot] = best_edit(&memo, polygon, *snake, prior_of(snake), node, turn, rules);
}

// Moves the pending memos into the cache, in a single thread.
kernel void shelve(global Memo *cache, global const Memo *pending, global const Snake *snake,
                   Turn turn) {
    for (int slot = 0; slot < slot_count(turn, snake->nodes); slot++)
        if (pending[slot].stride > 0)
            cache[cache_slot(pending[slot].chain.via, turn.rotated)] = pending[slot];
}
