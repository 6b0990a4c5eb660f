// The snake of groups.cl, but the device moves from phase to phase by itself.
//
// With groups.cl the host reads each pass's count of moves to choose the next, and the GPU waits
// for that as long as it works. Here the kernels keep track of the phase, so the host can queue
// many passes at once. Those that come after the polygon has gone still do nothing.
//
// The first passes have a few very long edges, and each would keep one multiprocessor busy while
// the others stood idle. So `tally_parts` first shares their rows out among several groups.
#include "snake/group_propose.h"
#include "snake/group_settle.h"

// `device_phase` is 0 until the kernels have moved on from the phase that the host has set.
static inline int phase_of(global const int *device_phase, int host_phase) {
    return max(*device_phase, host_phase);
}

static inline Turn turn_in_phase(Turn turn, int phase) {
    turn.kind = turn_kind(phase);
    return turn;
}

static inline bool has_no_work(int phase, Turn turn, int nodes) {
    return phase == STILL || (int)get_group_id(1) >= slot_count(turn, nodes);
}

// `part_sums` is [slot][part][option].
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
tally_parts(global Tally *part_sums, global const Node *polygon, global const Snake *snake,
            global const RunningSum *sums, global const int *device_phase, int host_phase,
            Turn turn, Rules rules, int parts) {
    local Tally partial_sums[GROUP_SIZE];
    const int phase = phase_of(device_phase, host_phase);
    if (has_no_work(phase, turn, snake->nodes))
        return;
    const int thread = (int)get_local_id(0);
    const int part = (int)get_group_id(2);
    partial_sums[thread] =
        tally_own_rows(polygon, snake->nodes, sums, part, parts, turn_in_phase(turn, phase), rules);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (thread < ALL_OPTIONS)
        part_sums[((int)get_group_id(1) * parts + part) * ALL_OPTIONS + thread] =
            option_tally(partial_sums, thread);
}

// With one part, `tally_parts` has not run, and the group adds up its rows itself. Where the
// edges are many and short, the host makes the groups smaller, so that all fit on the GPU at once.
kernel void propose_ahead(global Edit *edits, global const Tally *part_sums,
                          global const Node *polygon, global const Snake *snake,
                          global const RunningSum *sums, global const int *device_phase,
                          int host_phase, Turn turn, Rules rules, int parts) {
    local ProposeMemory shared;
    const int phase = phase_of(device_phase, host_phase);
    if (has_no_work(phase, turn, snake->nodes))
        return;
    const int thread = (int)get_local_id(0);
    Tally own = {0, 0, 0};
    if (parts == 1)
        own = tally_own_rows(polygon, snake->nodes, sums, 0, 1, turn_in_phase(turn, phase), rules);
    else if (thread < parts * ALL_OPTIONS)
        own = part_sums[(int)get_group_id(1) * parts * ALL_OPTIONS + thread];
    propose_in_group(&shared, own, edits, polygon, snake, turn_in_phase(turn, phase), rules);
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
settle_ahead(global Node *polygon, global Snake *snake, global Outcome *outcome,
             global Node *new_polygon, global const Edit *edits, global int *device_phase,
             int host_phase, Turn turn, Rules rules) {
    local SettleMemory shared;
    const int phase = phase_of(device_phase, host_phase);
    if (phase == STILL) {
        if (get_local_id(0) == 0)
            outcome->snake = *snake;
        return;
    }
    const int nodes = snake->nodes;
    turn = turn_in_phase(turn, phase);
    settle_in_group(&shared, nodes, polygon, snake, outcome, edits, turn, rules);
    if (get_local_id(0) == 0 && turn.parity == 1) // The second turn ends the pass.
        *device_phase = (int)next_phase(phase, outcome->moves);
    update_polygon(&shared, nodes, polygon, new_polygon, edits, turn);
}
