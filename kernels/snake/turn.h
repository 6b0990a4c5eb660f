// The rules of a turn, which is one parallel update of the polygon. Every rung follows them.
//
// Moving a node, removing a node and splitting an edge are all the same kind of edit: a new chain
// between two nodes replaces the old one. A turn has a slot for each node or edge that may propose
// an edit, and runs in four stages.
//
// 1. Each slot computes the gain of each of its options, as if nothing else changed.
// 2. Each slot proposes its best option that intersects no edge of the current polygon.
// 3. Where two proposed edits conflict, the one with less gain is dropped.
// 4. The surviving edits are all applied, if together they lower the criterion. Otherwise only the
//    best one is.
#ifndef SNAKE_TURN_H
#define SNAKE_TURN_H

#include "snake/prior.h"
#include "snake/sums.h"

static inline int slot_count(Turn turn, int nodes) {
    return turn.kind == SPLIT ? nodes : (nodes + 1 - turn.parity) / 2;
}

// Returns the node that a slot moves, or at which the edge that it splits begins.
static inline int node_of_slot(Turn turn, int slot) {
    return turn.kind == SPLIT ? slot : 2 * slot + turn.parity;
}

// Returns the current chain that an edit at `node` would replace.
static inline Chain chain_at(global const Node *polygon, int nodes, Turn turn, int node) {
    const Chain chain = {polygon[turn.kind == SPLIT ? node : previous_node(node, nodes)],
                         polygon[node], polygon[next_node(node, nodes)]};
    return chain;
}

// Sixteen points around a square, in half strides. A turn uses every other one. Passes alternate
// between the two sets, since a narrow gap may lie between the compass points.
constant int square_x[2 * CANDIDATES] = {2, 2, 2, 1, 0, -1, -2, -2, -2, -2, -2, -1, 0, 1, 2, 2};
constant int square_y[2 * CANDIDATES] = {0, 1, 2, 2, 2, 2, 2, 1, 0, -1, -2, -2, -2, -2, -2, -1};

// Returns the chain that an option would produce. A split has only one candidate, the edge's
// midpoint.
static inline Chain chain_for_option(Chain chain, int option, Turn turn, KsBox roi) {
    if (option == OPTION_REMOVE) {
        chain.via = chain.from;
    } else if (option != OPTION_STAY && turn.kind == SPLIT) {
        chain.via.x = (chain.from.x + chain.to.x) / 2;
        chain.via.y = (chain.from.y + chain.to.y) / 2;
    } else if (option != OPTION_STAY) {
        const int point = 2 * option + turn.rotated;
        chain.via.x =
            clamp(chain.via.x + square_x[point] * turn.stride / 2, roi.x, roi.x + roi.width);
        chain.via.y =
            clamp(chain.via.y + square_y[point] * turn.stride / 2, roi.y, roi.y + roi.height);
    }
    return chain;
}

static inline bool is_allowed(Chain chain, int option, Turn turn) {
    if (turn.kind != SPLIT)
        return option != OPTION_REMOVE || turn.kind == MOVE_OR_REMOVE;
    const long dx = chain.to.x - chain.from.x;
    const long dy = chain.to.y - chain.from.y;
    return (option == 0 || option == OPTION_STAY) &&
           dx * dx + dy * dy > (long)turn.max_edge_length * turn.max_edge_length;
}

// Returns how much an edit would lower the criterion, or BLOCKED. A split always gets MIN_GAIN,
// whatever it costs, since the new node may pay off once it moves. `old_via` is where the node is
// now.
static inline long gain_of(Chain chain, Node old_via, int option, Tally change, Snake snake,
                           Prior prior, Turn turn, Rules rules) {
    const Tally inside = tally_add(snake.inside, change);
    if (!is_valid_region(inside, snake.whole) ||
        (option != OPTION_REMOVE && folds_back(chain.from, chain.via, chain.to)))
        return BLOCKED;
    if (turn.kind == SPLIT)
        return MIN_GAIN;
    return snake.misfit - partition_misfit(inside, snake.whole, rules) -
           prior_change(chain, old_via, prior) + (option == OPTION_REMOVE ? rules.node_cost : 0);
}

static inline bool improves_on(Edit edit, Edit best) {
    return edit.gain >= MIN_GAIN && edit.gain > best.gain;
}

// Returns whether an edit at `node` replaces `edge`. Edge i runs from node i to the next node.
static inline bool is_replaced(int edge, int node, int nodes, Turn turn) {
    return edge == node || (turn.kind != SPLIT && edge == previous_node(node, nodes));
}

// Returns whether `chain` intersects an edge that it does not replace.
static inline bool intersects_polygon(Chain chain, global const Node *polygon, int nodes, Turn turn,
                                      int node) {
    for (int edge = 0; edge < nodes; edge++)
        if (chain_intersects_edge(chain, polygon[edge], polygon[next_node(edge, nodes)]) &&
            !is_replaced(edge, node, nodes, turn))
            return true;
    return false;
}

// Computes the tallies for stage 1, in one thread. It skips the options that this turn does not
// allow.
static inline Memo tally_options(global const RunningSum *sums, Chain current, Turn turn,
                                 Rules rules) {
    Memo memo = {current, turn.stride, turn.rotated, {{0, 0, 0}}};
    const Tally old_tally = tally_chain(sums, rules.width, current, 0, 1);
    for (int option = 0; option < EDIT_OPTIONS; option++) {
        const Chain chain = chain_for_option(current, option, turn, rules.roi);
        if (is_allowed(current, option, turn))
            memo.changes[option] =
                tally_subtract(tally_chain(sums, rules.width, chain, 0, 1), old_tally);
    }
    return memo;
}

// Computes the gains for stage 1, and does stage 2, in one thread.
static inline Edit best_edit(const Memo *memo, global const Node *polygon, Snake snake, Prior prior,
                             int node, Turn turn, Rules rules) {
    Edit best = {memo->chain, {0, 0, 0}, 0};
    for (int option = 0; option < EDIT_OPTIONS; option++) {
        if (!is_allowed(memo->chain, option, turn))
            continue;
        const Chain chain = chain_for_option(memo->chain, option, turn, rules.roi);
        const Tally change = memo->changes[option];
        const Edit edit = {
            chain, change,
            gain_of(chain, memo->chain.via, option, change, snake, prior, turn, rules)};
        if (improves_on(edit, best) && !intersects_polygon(chain, polygon, snake.nodes, turn, node))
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

// Two edits conflict if their chains intersect, or if their nodes are neighbours, since each
// assumed that the other stays put. With an odd number of nodes, the first and the last are
// neighbours although both are even.
static inline bool edits_conflict(Chain a, int slot_a, Chain b, int slot_b, Turn turn, int nodes) {
    const int separation =
        node_of_slot(turn, max(slot_a, slot_b)) - node_of_slot(turn, min(slot_a, slot_b));
    return (turn.kind != SPLIT && separation == nodes - 1) || chains_intersect(a, b);
}

static inline int nodes_added(Chain chain, Turn turn) {
    return turn.kind == SPLIT ? 1 : is_single_edge(chain) ? -1 : 0;
}

// The combined effect of some edits.
typedef struct {
    Tally change;
    long prior_change;
    int added;
    int edits;
} EditTotals;

static inline EditTotals add_totals(EditTotals a, EditTotals b) {
    const EditTotals sum = {tally_add(a.change, b.change), a.prior_change + b.prior_change,
                            a.added + b.added, a.edits + b.edits};
    return sum;
}

static inline EditTotals totals_of(global const Edit *edits, int slot, global const Node *polygon,
                                   Prior prior, Turn turn) {
    const Edit edit = edits[slot];
    const Node old_via = polygon[node_of_slot(turn, slot)];
    const EditTotals totals = {edit.change, prior_change(edit.chain, old_via, prior),
                               nodes_added(edit.chain, turn), 1};
    return totals;
}

// Updates the snake's statistics with the edits, and returns true. If the edits must not be applied
// together, it changes nothing and returns false.
static inline bool try_apply(global Snake *snake, global Outcome *outcome, EditTotals totals,
                             Turn turn, Rules rules) {
    const Tally inside = tally_add(snake->inside, totals.change);
    if (!is_valid_region(inside, snake->whole) || snake->nodes + totals.added > MAX_NODES)
        return false;
    const long misfit = partition_misfit(inside, snake->whole, rules);
    if (turn.kind != SPLIT &&
        misfit + totals.prior_change + totals.added * rules.node_cost >= snake->misfit)
        return false;
    snake->inside = inside;
    snake->misfit = misfit;
    snake->nodes += totals.added;
    outcome->moves += turn.kind == SPLIT ? 0 : totals.edits;
    return true;
}

// Writes the zero, one or two nodes that replace an edited node, and returns how many.
static inline int write_edited_nodes(global Node *to, Chain chain, Turn turn) {
    const int count = 1 + nodes_added(chain, turn);
    if (count == 2)
        to[0] = chain.from;
    if (count > 0)
        to[count - 1] = chain.via;
    return count;
}

// Returns a node's slot, or -1 if it has none in this turn.
static inline int slot_of(Turn turn, int node) {
    return turn.kind == SPLIT ? node : node % 2 == turn.parity ? node / 2 : -1;
}

#endif
