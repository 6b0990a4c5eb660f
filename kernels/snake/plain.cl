// The snake in its simplest form: a thread for each row of the image computes prefix sums, and then
// a thread for each node proposes its best move. turn.h has the rules and numbers the stages.
#include "snake/turn.h"

kernel void sum_rows(global RunningSum *sums, global const ushort *greys, Rules rules) {
    const long y = (long)get_global_id(1);
    if (y >= rules.height)
        return;
    global RunningSum *row = sums + y * (rules.width + 1);
    uint sum = 0;
    ulong squares = 0;
    row[0] = running_sum(0, 0);
    for (int x = 0; x < rules.width; x++) {
        const uint grey = greys[y * rules.width + x];
        sum += grey;
        squares += (ulong)(grey * grey);
        row[x + 1] = running_sum(sum, squares);
    }
}

// Stages 1 and 2: each thread proposes its slot's best edit.
kernel void propose(global Edit *edits, global const Node *polygon, global const Snake *snake,
                    global const RunningSum *sums, Turn turn, Rules rules) {
    const int slot = (int)get_global_id(0);
    const int nodes = snake->nodes;
    if (slot >= slot_count(turn, nodes))
        return;
    const int node = node_of_slot(turn, slot);
    const Memo memo = tally_options(sums, chain_at(polygon, nodes, turn, node), turn, rules);
    edits[slot] = best_edit(&memo, polygon, *snake, prior_of(snake), node, turn, rules);
}

// Stage 3: an edit survives unless it conflicts with a better one.
kernel void give_way(global uchar *surviving, global const Edit *edits, global const Snake *snake,
                     Turn turn) {
    const int slot = (int)get_global_id(0);
    const int slots = slot_count(turn, snake->nodes);
    if (slot >= slots)
        return;
    const Edit own = edits[slot];
    bool survives = own.gain > 0;
    for (int other = 0; survives && other < slots; other++)
        survives = !outranks(edits[other].gain, other, own.gain, slot) ||
                   !edits_conflict(own.chain, slot, edits[other].chain, other, turn, snake->nodes);
    surviving[slot] = survives;
}

// Stage 4, in a single thread: applies the surviving edits, and rewrites the polygon.
kernel void commit(global Node *polygon, global Snake *snake, global Outcome *outcome,
                   global Node *new_polygon, global const uchar *surviving,
                   global const Edit *edits, Turn turn, Rules rules) {
    const int nodes = snake->nodes;
    const Prior prior = prior_of(snake);
    EditTotals all = {{0, 0, 0}, 0, 0, 0};
    const int best = best_slot(edits, slot_count(turn, nodes));
    for (int slot = 0; slot < slot_count(turn, nodes); slot++)
        if (surviving[slot])
            all = add_totals(all, totals_of(edits, slot, polygon, prior, turn));
    const bool takes_all = all.edits > 0 && try_apply(snake, outcome, all, turn, rules);
    const bool takes_best =
        all.edits > 0 && !takes_all &&
        try_apply(snake, outcome, totals_of(edits, best, polygon, prior, turn), turn, rules);

    int count = 0;
    for (int node = 0; node < nodes; node++) {
        const int slot = slot_of(turn, node);
        if (slot >= 0 && (takes_all ? surviving[slot] : takes_best && slot == best))
            count += write_edited_nodes(new_polygon + count, edits[slot].chain, turn);
        else
            new_polygon[count++] = polygon[node];
    }
    for (int node = 0; node < count; node++)
        polygon[node] = new_polygon[node];
    outcome->snake = *snake;
}
