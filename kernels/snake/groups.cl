// The snake with a work group for each row, and then for each node. turn.h has the rules.
//
// A polygon has far too few nodes to fill a GPU, so a pass lasts as long as its slowest thread.
// Here a group shares out each long loop of plain.cl: the rows of an edge, the edges that it might
// meet, and the edits to be merged. One group then does the last two stages, which saves a launch.
#include "snake/turn.h"

enum {
    TEAM = 16, // A group is this many teams of this many threads.
    PIXELS_EACH = 4,
    TILE = GROUP_SIZE * PIXELS_EACH,
    LANES = GROUP_SIZE / PLACES, // Threads that share the edges of one place.
};

// Slots that ask for an edit, edits that stand, and the nodes that those add.
enum { ASKING, STANDING, ADDED, COUNTERS };

typedef struct {
    Tally before; // Of the threads before this one.
    Tally all;
} Scan;

// Every thread gives a tally. One thread goes through each team's, and then all go through the
// teams. `room` holds GROUP_SIZE + TEAM.
static inline Scan scan_group(local Tally *room, Tally own) {
    const int thread = (int)get_local_id(0);
    const int seat =
        thread % TEAM * TEAM + thread / TEAM; // Transposed, to keep off each other's banks.
    local Tally *teams = room + GROUP_SIZE;
    barrier(CLK_LOCAL_MEM_FENCE);
    room[seat] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (thread < TEAM) {
        Tally sum = {0, 0, 0};
        for (int i = 0; i < TEAM; i++) {
            const Tally next = room[i * TEAM + thread];
            room[i * TEAM + thread] = sum;
            sum = plus(sum, next);
        }
        teams[thread] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    Scan scan = {room[seat], {0, 0, 0}};
    for (int team = 0; team < TEAM; team++) {
        if (team == thread / TEAM)
            scan.before = plus(scan.before, scan.all);
        scan.all = plus(scan.all, teams[team]);
    }
    return scan;
}

// A tile of the row at a time. Its sums are put together in local memory, so that neighbouring
// threads can write neighbouring words.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
scan_rows(global uint *sums, global const ushort *greys, Rules rules) {
    local Tally room[GROUP_SIZE + TEAM];
    local RunningSum tile[TILE];
    const int thread = (int)get_local_id(0);
    const int words = sizeof(RunningSum) / sizeof(uint);
    const long y = (long)get_group_id(1);
    Tally carried = {0, 0, 0};
    for (int left = 0; left <= rules.width; left += TILE) {
        Tally own = {0, 0, 0};
        Tally partial[PIXELS_EACH];
#pragma unroll
        for (int i = 0; i < PIXELS_EACH; i++) {
            const int x = left + thread * PIXELS_EACH + i;
            const uint grey = x < rules.width ? greys[y * rules.width + x] : 0;
            const Tally pixel = {0, grey, (long)(grey * grey)};
            partial[i] = own;
            own = plus(own, pixel);
        }
        const Scan scan = scan_group(room, own);
#pragma unroll
        for (int i = 0; i < PIXELS_EACH; i++) {
            const Tally sum = plus(plus(carried, scan.before), partial[i]);
            tile[thread * PIXELS_EACH + i] = running_sum((uint)sum.sum, (ulong)sum.squares);
        }
        carried = plus(carried, scan.all);
        barrier(CLK_LOCAL_MEM_FENCE);
        global uint *to = sums + (y * (rules.width + 1) + left) * words;
        for (int i = thread; i < min((int)TILE, rules.width + 1 - left) * words; i += GROUP_SIZE)
            to[i] = ((local uint *)tile)[i];
    }
}

// Stages 1 and 2. Neighbouring threads take the same row for different places, which at small
// strides is the same cache line.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
propose_in_groups(global Edit *edits, global const Node *polygon, global const Snake *snake,
                  global const RunningSum *sums, Turn turn, Rules rules) {
    local Tally shares[GROUP_SIZE];
    local Edit offers[PLACES];
    local uint blocked[1];
    const int thread = (int)get_local_id(0);
    const int slot = (int)get_group_id(1);
    const int nodes = snake->nodes;
    if (slot >= slots_in(turn, nodes)) // The whole group leaves, so no barrier is left waiting.
        return;
    const int node = node_in(turn, slot);
    const int place = thread % PLACES;
    const Chain present = chain_at(polygon, nodes, turn, node);
    const Chain chain = chain_through(present, place, turn, rules.roi);
    const bool takes_part = is_offered(present, place, turn) && thread < LANES * PLACES;
    const Tally nothing = {0, 0, 0};
    shares[thread] =
        takes_part ? tally_chain(sums, rules.width, chain, thread / PLACES, LANES) : nothing;
    if (thread == 0)
        blocked[0] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (thread < OPTIONS) {
        Edit offer = {chain, nothing, 0};
        for (int lane = 0; lane < LANES; lane++)
            offer.change = plus(
                offer.change, minus(shares[lane * PLACES + place], shares[lane * PLACES + STAYS]));
        if (takes_part)
            offer.gain = gain_of(chain, place, offer.change, *snake, turn, rules);
        offers[place] = offer;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = 0; i < OPTIONS; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.*): other threads have filled these.
        if (offers[i].gain >= LEAST_GAIN &&
            meets_polygon(offers[i].chain, polygon, nodes, turn, node, thread, GROUP_SIZE))
            atomic_or(blocked, 1U << i);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (thread == 0) {
        Edit best = {present, nothing, 0};
        for (int i = 0; i < OPTIONS; i++)
            if (improves_on(offers[i], best) && !(blocked[0] >> i & 1))
                best = offers[i];
        edits[slot] = best;
    }
}

// Stage 3. Few slots ask for anything, so those are listed first. The group then goes through their
// pairs in squares of TEAM by TEAM.
static inline void give_way_in_group(local uint *stands, local ushort *asking, local int *count,
                                     global const Edit *edits, int nodes, Turn turn) {
    const int thread = (int)get_local_id(0);
    for (int slot = thread; slot < slots_in(turn, nodes); slot += GROUP_SIZE) {
        if (edits[slot].gain > 0) {
            asking[atomic_add(count, 1)] = (ushort)slot;
            atomic_or(&stands[slot / 32], 1U << slot % 32);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // NOLINTNEXTLINE(clang-analyzer-core.*): another thread has set the count.
    for (int i = thread / TEAM; i < *count; i += TEAM) {
        const int a = asking[i];
        const Chain chain = edits[a].chain;
        for (int j = thread % TEAM; j < i; j += TEAM) {
            const int b = asking[j];
            if (!edits_clash(chain, a, edits[b].chain, b, turn, nodes))
                continue;
            const int loser = outranks(edits[a].gain, a, edits[b].gain, b) ? b : a;
            atomic_and(&stands[loser / 32], ~(1U << loser % 32));
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// The slot whose edit is made at a node, or -1.
static inline int edited_slot(local const uint *stands, int node, Turn turn) {
    const int slot = slot_of(turn, node);
    return slot >= 0 && stands[slot / 32] >> slot % 32 & 1 ? slot : -1;
}

// For one thread, when the edits cannot all be made.
static inline void keep_only_best(local uint *stands, global Snake *snake, global Outcome *outcome,
                                  global const Edit *edits, Turn turn, Rules rules) {
    const int best = best_slot(edits, slots_in(turn, snake->nodes));
    for (int i = 0; i < MOST_NODES / 32; i++)
        stands[i] = 0;
    if (accept(snake, outcome, effect_of(edits[best], turn), turn, rules))
        stands[best / 32] = 1U << best % 32;
}

// Stages 3 and 4, in a single group. Each thread looks after a stretch of the polygon, and a scan
// tells it where that has got to once nodes have come and gone.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
settle(global Node *polygon, global Snake *snake, global Outcome *outcome, global Node *spare,
       global const Edit *edits, Turn turn, Rules rules) {
    local Tally room[GROUP_SIZE + TEAM];
    local uint stands[MOST_NODES / 32];
    local ushort asking[MOST_NODES];
    local int counts[COUNTERS];
    const int thread = (int)get_local_id(0);
    const int nodes = snake->nodes;
    const int each = (nodes + GROUP_SIZE - 1) / GROUP_SIZE;
    const int first = thread * each;
    const int end = min(first + each, nodes);
    if (thread < MOST_NODES / 32)
        stands[thread] = 0;
    if (thread < COUNTERS)
        counts[thread] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    give_way_in_group(stands, asking, &counts[ASKING], edits, nodes, turn);

    Effect own = {{0, 0, 0}, 0, 0};
    for (int node = first; node < end; node++)
        if (edited_slot(stands, node, turn) >= 0)
            own = combined(own, effect_of(edits[slot_of(turn, node)], turn));
    atomic_add(&counts[STANDING], own.edits);
    atomic_add(&counts[ADDED], own.added);
    const Tally change = scan_group(room, own.change).all;
    if (thread == 0) {
        const Effect all = {change, counts[ADDED], counts[STANDING]};
        if (all.edits > 0 && !accept(snake, outcome, all, turn, rules))
            keep_only_best(stands, snake, outcome, edits, turn, rules);
        outcome->snake = *snake;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    Tally kept = {0, 0, 0}; // Only its count is used.
    for (int node = first; node < end; node++) {
        const int slot = edited_slot(stands, node, turn);
        kept.count += 1 + (slot >= 0 ? nodes_added(edits[slot].chain, turn) : 0);
    }
    const Scan places = scan_group(room, kept);
    global Node *to = spare + places.before.count;
    for (int node = first; node < end; node++) {
        const int slot = edited_slot(stands, node, turn);
        if (slot >= 0)
            to += write_edited(to, edits[slot].chain, turn);
        else
            *to++ = polygon[node];
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (int node = thread; node < places.all.count; node += GROUP_SIZE)
        polygon[node] = spare[node];
}
