// Gravity with each pair taken once. By Newton's third law, one distance serves both bodies, so
// two interactions cost 18 instructions and not 28.
//
// The catch is that many threads now have something to add to the same body. Atomics would add in
// a different order on every run, so the threads take turns instead, on two levels:
//
// - A group holds one tile of bodies in registers, and another tile visits it in local memory, a
// party
//   at a time. At each turn every thread has a different visitor to itself.
// - Tile t is visited by tile t + offset, round a ring. Offsets up to half the ring meet every pair
//   of tiles. Each offset of a launch has two rows of shares to itself: hosts' and visitors'.
#include "real.h"

#include "nbody/gravity.h"

typedef struct {
    Real4 body[HELD];
    Real4 sum[HELD];
} Hosts;

// Only the total of the potential is wanted, so the visitor takes all of it.
static inline Real4 meet(Hosts *hosts, Real4 visitor, Real4 sum, Law law, uint self) {
#pragma unroll
    for (uint k = 0; k < HELD; k++) {
        const Real4 host = hosts->body[k];
        const real dx = host.x - visitor.x;
        const real dy = host.y - visitor.y;
        const real dz = host.z - visitor.z;
        const Coupling coupling = couple(law, dx, dy, dz, k == self);
        const real on_visitor = host.w * coupling.pull;
        const real on_host = visitor.w * coupling.pull;
        sum.x += on_visitor * dx;
        sum.y += on_visitor * dy;
        sum.z += on_visitor * dz;
        hosts->sum[k].z -= on_host * dz;
        hosts->sum[k].y -= on_host * dy;
        hosts->sum[k].x -= on_host * dx;
        sum.w += host.w * coupling.depth;
    }
    return sum;
}

static inline void add_share(global Real4 *share, Real4 sum, bool is_first) {
    const Real4 nothing = {0, 0, 0, 0};
    const Real4 old = is_first ? nothing : *share;
    const Real4 total = {old.x + sum.x, old.y + sum.y, old.z + sum.z, old.w + sum.w};
    *share = total;
}

static inline void visit(global Real4 *shares, global const Real4 *sources, Gravity gravity,
                         uint first_offset, Law law, local Real4 *visitors, local Real4 *sums) {
    const Real4 nothing = {0, 0, 0, 0};
    const uint lane = get_local_id(0);
    const uint tiles = gravity.padded / TILE;
    const uint offset = first_offset + get_global_id(1);
    const uint home = get_group_id(0) * TILE + lane;
    const uint away = (get_group_id(0) + offset) % tiles * TILE + lane;
    global Real4 *host_row = shares + 2 * get_global_id(1) * gravity.padded;
    global Real4 *visitor_row = host_row + gravity.padded;

    // A tile with itself, and tiles straight across the ring, meet both ways round.
    const bool met_twice = offset == 0 || 2 * offset == tiles;

    Hosts hosts;
#pragma unroll
    for (uint k = 0; k < HELD; k++) {
        hosts.body[k] = hold(&sources[home + k * PAIRS_GROUP]);
        hosts.sum[k] = nothing;
    }
    for (uint party = 0; party < HELD; party++) {
        const uint visitor = away + party * PAIRS_GROUP;
        if (visitor - lane >= gravity.bodies) // Only padding is left.
            break;
        visitors[lane] = sources[visitor];
        sums[lane] = meet(&hosts, visitors[lane], nothing, law, offset == 0 ? party : NOBODY);
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
        for (uint turn = 1; turn < PAIRS_GROUP; turn++) {
            const uint seat = lane ^ turn;
            sums[seat] = meet(&hosts, visitors[seat], sums[seat], law, NOBODY);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        Real4 sum = sums[lane];
        sum.w *= met_twice ? 1 : 2;
        add_share(&visitor_row[visitor], sum, first_offset == 0);
    }
#pragma unroll
    for (uint k = 0; k < HELD; k++)
        add_share(&host_row[home + k * PAIRS_GROUP], met_twice ? nothing : hosts.sum[k],
                  first_offset == 0);
}

kernel __attribute__((reqd_work_group_size(PAIRS_GROUP, 1, 1))) void
forces_pairs(global Real4 *shares, global const Real4 *sources, Gravity gravity,
             uint first_offset) {
    local Real4 visitors[PAIRS_GROUP];
    local Real4 sums[PAIRS_GROUP];
    visit(shares, sources, gravity, first_offset, law_of(gravity, LAW_NEWTON), visitors, sums);
}

kernel __attribute__((reqd_work_group_size(PAIRS_GROUP, 1, 1))) void
forces_pairs_exponential(global Real4 *shares, global const Real4 *sources, Gravity gravity,
                         uint first_offset) {
    local Real4 visitors[PAIRS_GROUP];
    local Real4 sums[PAIRS_GROUP];
    visit(shares, sources, gravity, first_offset, law_of(gravity, LAW_EXPONENTIAL), visitors, sums);
}
