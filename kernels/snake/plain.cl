// The snake with a thread for each row, and then for each node. turn.h has the rules.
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

// Stages 1 and 2.
kernel void propose(global Edit *edits, global const Node *polygon, global const Snake *snake,
                    global const RunningSum *sums, Turn turn, Rules rules) {
    const int slot = (int)get_global_id(0);
    const int nodes = snake->nodes;
    if (slot >= slots_in(turn, nodes))
        return;
    const int node = node_in(turn, slot);
    const Memo memo = tally_places(sums, chain_at(polygon, nodes, turn, node), turn, rules);
    edits[slot] = best_edit(&memo, polygon, *snake, node, turn, rules);
}

// Stage 3.
kernel void give_way(global uchar *stands, global const Edit *edits, global const Snake *snake,
                     Turn turn) {
    const int slot = (int)get_global_id(0);
    const int slots = slots_in(turn, snake->nodes);
    if (slot >= slots)
        return;
    const Edit own = edits[slot];
    bool holds = own.gain > 0;
    for (int other = 0; holds && other < slots; other++)
        holds = !outranks(edits[other].gain, other, own.gain, slot) ||
                !edits_clash(own.chain, slot, edits[other].chain, other, turn, snake->nodes);
    stands[slot] = holds;
}

// Stage 4, by a single thread.
kernel void commit(global Node *polygon, global Snake *snake, global Outcome *outcome,
                   global Node *spare, global const uchar *stands, global const Edit *edits,
                   Turn turn, Rules rules) {
    const int nodes = snake->nodes;
    Effect all = {{0, 0, 0}, 0, 0};
    const int best = best_slot(edits, slots_in(turn, nodes));
    for (int slot = 0; slot < slots_in(turn, nodes); slot++)
        if (stands[slot])
            all = combined(all, effect_of(edits[slot], turn));
    const bool takes_all = all.edits > 0 && accept(snake, outcome, all, turn, rules);
    const bool takes_best = all.edits > 0 && !takes_all &&
                            accept(snake, outcome, effect_of(edits[best], turn), turn, rules);

    int count = 0;
    for (int node = 0; node < nodes; node++) {
        const int slot = slot_of(turn, node);
        if (slot >= 0 && (takes_all ? stands[slot] : takes_best && slot == best))
            count += write_edited(spare + count, edits[slot].chain, turn);
        else
            spare[count++] = polygon[node];
    }
    for (int node = 0; node < count; node++)
        polygon[node] = spare[node];
    outcome->snake = *snake;
}
