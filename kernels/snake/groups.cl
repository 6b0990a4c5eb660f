// The snake with a work group for each row of the image, and then for each node. turn.h has the
// rules, and the two headers below have a group's work.
//
// A polygon has far too few nodes to fill a GPU, so a pass lasts as long as its slowest thread.
// Here a group's threads divide up each long loop of plain.cl: over the rows of an edge, over the
// edges that it might intersect, and over the edits to be merged. One group then does the last two
// stages, which saves a launch.
#include "snake/group_propose.h"
#include "snake/group_settle.h"

enum { PIXELS_PER_THREAD = 4, TILE = GROUP_SIZE * PIXELS_PER_THREAD };

// Computes a row's prefix sums, a tile at a time. A tile's results are staged in shared memory, so
// that the stores to global memory coalesce.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
scan_rows(global uint *sums, global const ushort *greys, Rules rules) {
    local Tally scratch[GROUP_SCAN_SCRATCH];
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

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
propose_in_groups(global Edit *edits, global const Node *polygon, global const Snake *snake,
                  global const RunningSum *sums, Turn turn, Rules rules) {
    local ProposeMemory shared;
    const int slot = (int)get_group_id(1);
    // The whole group leaves, so no barrier is left waiting.
    if (slot >= slot_count(turn, snake->nodes))
        return;
    propose_in_group(&shared, tally_own_rows(polygon, snake->nodes, sums, 0, 1, turn, rules), edits,
                     polygon, snake, turn, rules);
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
settle(global Node *polygon, global Snake *snake, global Outcome *outcome, global Node *new_polygon,
       global const Edit *edits, Turn turn, Rules rules) {
    local SettleMemory shared;
    const int nodes = snake->nodes;
    settle_in_group(&shared, nodes, polygon, snake, outcome, edits, turn, rules);
    update_polygon(&shared, nodes, polygon, new_polygon, edits, turn);
}
