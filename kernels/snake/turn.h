// The rules of a turn, which every rung follows.
//
// Moving a node, removing one and splitting an edge are the same edit: a chain from one node to
// another takes the place of what ran between them. A turn has a slot for each node or edge that
// may ask for an edit, and four stages.
//
//   1. Each slot works out the gain of its places, as if nothing else changed.
//   2. It asks for the best one that meets no edge of the polygon as it stands.
//   3. Of two edits that meet each other, the one with less gain gives way.
//   4. The rest are all made, if together they lower the criterion. If not, only the best is.
#ifndef SNAKE_TURN_H
#define SNAKE_TURN_H

#include "snake/sums.h"

static inline int slots_in(Turn turn, int nodes) {
    return turn.kind == SPLIT ? nodes : (nodes + 1 - turn.parity) / 2;
}

// The node that moves, or that the edge to be split begins at.
static inline int node_in(Turn turn, int slot) {
    return turn.kind == SPLIT ? slot : 2 * slot + turn.parity;
}

// The chain as it stands.
static inline Chain chain_at(global const Node *polygon, int nodes, Turn turn, int node) {
    const Chain chain = {polygon[turn.kind == SPLIT ? node : before(node, nodes)], polygon[node],
                         polygon[after(node, nodes)]};
    return chain;
}

// Sixteen points round a square, in half strides. A turn takes every other one. A narrow gap that
// the compass points miss may well lie between them.
constant int square_x[2 * CANDIDATES] = {2, 2, 2, 1, 0, -1, -2, -2, -2, -2, -2, -1, 0, 1, 2, 2};
constant int square_y[2 * CANDIDATES] = {0, 1, 2, 2, 2, 2, 2, 1, 0, -1, -2, -2, -2, -2, -2, -1};

// An edge has one candidate, which is its middle.
static inline Chain chain_through(Chain chain, int place, Turn turn, KsBox roi) {
    if (place == REMOVED) {
        chain.via = chain.from;
    } else if (place != STAYS && turn.kind == SPLIT) {
        chain.via.x = (chain.from.x + chain.to.x) / 2;
        chain.via.y = (chain.from.y + chain.to.y) / 2;
    } else if (place != STAYS) {
        const int point = 2 * place + turn.twist;
        chain.via.x =
            clamp(chain.via.x + square_x[point] * turn.stride / 2, roi.x, roi.x + roi.width);
        chain.via.y =
            clamp(chain.via.y + square_y[point] * turn.stride / 2, roi.y, roi.y + roi.height);
    }
    return chain;
}

static inline bool is_offered(Chain chain, int place, Turn turn) {
    if (turn.kind != SPLIT)
        return place != REMOVED || turn.kind == MOVE_OR_REMOVE;
    const long across = chain.to.x - chain.from.x;
    const long down = chain.to.y - chain.from.y;
    return (place == 0 || place == STAYS) &&
           across * across + down * down > (long)turn.longest_edge * turn.longest_edge;
}

// A split is made whatever it costs, in the hope that the new node will pay later.
static inline long gain_of(Chain chain, int place, Tally change, Snake snake, Turn turn,
                           Rules rules) {
    const Tally inside = plus(snake.inside, change);
    if (!is_region(inside, snake.whole) ||
        (place != REMOVED && folds_back(chain.from, chain.via, chain.to)))
        return BLOCKED;
    if (turn.kind == SPLIT)
        return LEAST_GAIN;
    return snake.misfit - misfit_of(inside, snake.whole, rules) +
           (place == REMOVED ? rules.node_cost : 0);
}

static inline bool improves_on(Edit edit, Edit best) {
    return edit.gain >= LEAST_GAIN && edit.gain > best.gain;
}

// Edge i runs from node i to the next.
static inline bool is_replaced(int edge, int node, int nodes, Turn turn) {
    return edge == node || (turn.kind != SPLIT && edge == before(node, nodes));
}

// One lane's share of the edges.
static inline bool meets_polygon(Chain chain, global const Node *polygon, int nodes, Turn turn,
                                 int node, int lane, int lanes) {
    for (int edge = lane; edge < nodes; edge += lanes)
        if (chain_meets_edge(chain, polygon[edge], polygon[after(edge, nodes)]) &&
            !is_replaced(edge, node, nodes, turn))
            return true;
    return false;
}

// The sums of stage 1, by one thread. It leaves out the places that are not on offer.
static inline Memo tally_places(global const RunningSum *sums, Chain present, Turn turn,
                                Rules rules) {
    Memo memo = {present, turn.stride, turn.twist, {{0, 0, 0}}};
    const Tally given_up = tally_chain(sums, rules.width, present, 0, 1);
    for (int place = 0; place < OPTIONS; place++) {
        const Chain chain = chain_through(present, place, turn, rules.roi);
        if (is_offered(present, place, turn))
            memo.changes[place] = minus(tally_chain(sums, rules.width, chain, 0, 1), given_up);
    }
    return memo;
}

// The gains, and stage 2, by one thread.
static inline Edit best_edit(const Memo *memo, global const Node *polygon, Snake snake, int node,
                             Turn turn, Rules rules) {
    Edit best = {memo->chain, {0, 0, 0}, 0};
    for (int place = 0; place < OPTIONS; place++) {
        if (!is_offered(memo->chain, place, turn))
            continue;
        const Chain chain = chain_through(memo->chain, place, turn, rules.roi);
        const Tally change = memo->changes[place];
        const Edit edit = {chain, change, gain_of(chain, place, change, snake, turn, rules)};
        if (improves_on(edit, best) &&
            !meets_polygon(chain, polygon, snake.nodes, turn, node, 0, 1))
            best = edit;
    }
    return best;
}

static inline bool outranks(long gain, int slot, long other_gain, int other_slot) {
    return gain > other_gain || (gain == other_gain && slot < other_slot);
}

static inline int best_slot(global const Edit *edits, int slots) {
    int best = 0;
    for (int slot = 1; slot < slots; slot++)
        best = edits[slot].gain > edits[best].gain ? slot : best;
    return best;
}

// With an odd number of nodes, the first and the last are both even, and yet neighbours. Each has
// reckoned on the other standing still.
static inline bool edits_clash(Chain a, int slot_a, Chain b, int slot_b, Turn turn, int nodes) {
    const int apart = node_in(turn, max(slot_a, slot_b)) - node_in(turn, min(slot_a, slot_b));
    return (turn.kind != SPLIT && apart == nodes - 1) || chains_meet(a, b);
}

static inline int nodes_added(Chain chain, Turn turn) {
    return turn.kind == SPLIT ? 1 : is_one_edge(chain) ? -1 : 0;
}

// What some edits do together.
typedef struct {
    Tally change;
    int added;
    int edits;
} Effect;

static inline Effect combined(Effect a, Effect b) {
    const Effect both = {plus(a.change, b.change), a.added + b.added, a.edits + b.edits};
    return both;
}

static inline Effect effect_of(Edit edit, Turn turn) {
    const Effect effect = {edit.change, nodes_added(edit.chain, turn), 1};
    return effect;
}

// Brings the snake up to date with the edits, unless they must not be made together.
static inline bool accept(global Snake *snake, global Outcome *outcome, Effect effect, Turn turn,
                          Rules rules) {
    const Tally inside = plus(snake->inside, effect.change);
    if (!is_region(inside, snake->whole) || snake->nodes + effect.added > MOST_NODES)
        return false;
    const long misfit = misfit_of(inside, snake->whole, rules);
    if (turn.kind != SPLIT && misfit + effect.added * rules.node_cost >= snake->misfit)
        return false;
    snake->inside = inside;
    snake->misfit = misfit;
    snake->nodes += effect.added;
    outcome->moves += turn.kind == SPLIT ? 0 : effect.edits;
    return true;
}

// Writes what becomes of a node that has an edit: no node, one or two. Returns how many.
static inline int write_edited(global Node *to, Chain chain, Turn turn) {
    const int count = 1 + nodes_added(chain, turn);
    if (count == 2)
        to[0] = chain.from;
    if (count > 0)
        to[count - 1] = chain.via;
    return count;
}

// -1 if the node sits this turn out.
static inline int slot_of(Turn turn, int node) {
    return turn.kind == SPLIT ? node : node % 2 == turn.parity ? node / 2 : -1;
}

#endif
