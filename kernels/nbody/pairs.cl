// Gravity with each pair taken once. By Newton's third law, one distance serves both bodies, so
// two interactions cost 18 instructions and not 28.
//
// The catch is that many threads now have something to add to the same body. Atomics would add in
// a different order on every run, so the threads take turns instead, on two levels:
//
// - A group holds one tile of bodies in registers, and another tile visits it in local memory. At
//   each turn, every thread has a different seat of visitors to itself.
// - Tile t is visited by tile t + offset, round a ring. Offsets up to half the ring meet every pair
//   of tiles. Each offset of a launch has two rows of shares to itself: hosts' and visitors'.
#include "real.h"

#include "nbody/gravity.h"

#define TILE (HELD * PAIRS_GROUP)

// One thread's part of a tile.
typedef struct {
    Real4 body[HELD];
    Real4 sum[HELD];
} Hosts;

// All of a tile, with a seat for each thread. It is 32 KiB, which every OpenCL GPU has.
typedef struct {
    Real4 body[HELD][PAIRS_GROUP];
    Real4 sum[HELD][PAIRS_GROUP];
} Tile;

// A GPU loads four numbers into neighbouring registers, so every x would land in an even one. But
// reading two from the same bank takes a cycle more, so visitors are stored the other way about.
static inline Real4 crossed(Real4 body) {
    const Real4 swapped = {body.y, body.x, body.w, body.z};
    return swapped;
}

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

// Has every host meet every visitor. A thread's first turn is with the visitors that it fetches,
// which are its own hosts if the tile is visiting itself.
static inline void receive(Hosts *hosts, local Tile *visitors, global const Real4 *arrivals,
                           Law law, bool is_itself) {
    const Real4 nothing = {0, 0, 0, 0};
    const uint lane = get_local_id(0);
#pragma unroll
    for (uint k = 0; k < HELD; k++) {
        const Real4 visitor = arrivals[k * PAIRS_GROUP + lane];
        visitors->body[k][lane] = crossed(visitor);
        visitors->sum[k][lane] = meet(hosts, visitor, nothing, law, is_itself ? k : NOBODY);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (uint turn = 1; turn < PAIRS_GROUP; turn++) {
        const uint seat = lane ^ turn;
#pragma unroll
        for (uint k = 0; k < HELD; k++)
            visitors->sum[k][seat] =
                meet(hosts, crossed(visitors->body[k][seat]), visitors->sum[k][seat], law, NOBODY);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

static inline void add_share(global Real4 *share, Real4 sum, bool is_first) {
    const Real4 nothing = {0, 0, 0, 0};
    const Real4 old = is_first ? nothing : *share;
    const Real4 total = {old.x + sum.x, old.y + sum.y, old.z + sum.z, old.w + sum.w};
    *share = total;
}

static inline void visit(global Real4 *shares, global const Real4 *sources, Gravity gravity,
                         uint first_offset, Law law, local Tile *visitors) {
    const Real4 nothing = {0, 0, 0, 0};
    const uint lane = get_local_id(0);
    const uint tiles = gravity.padded / TILE;
    const uint offset = first_offset + get_group_id(1);
    const uint home = (uint)get_group_id(0) * TILE;
    const uint away = ((uint)get_group_id(0) + offset) % tiles * TILE;

    Hosts hosts;
#pragma unroll
    for (uint k = 0; k < HELD; k++) {
        hosts.body[k] = sources[home + k * PAIRS_GROUP + lane];
        hosts.sum[k] = nothing;
    }
    receive(&hosts, visitors, &sources[away], law, offset == 0);

    // A tile with itself, and tiles straight across the ring, meet both ways round.
    const bool met_twice = offset == 0 || 2 * offset == tiles;
    global Real4 *host_row = shares + 2 * get_group_id(1) * gravity.padded;
    global Real4 *visitor_row = host_row + gravity.padded;
#pragma unroll
    for (uint k = 0; k < HELD; k++) {
        const uint at = k * PAIRS_GROUP + lane;
        Real4 sum = visitors->sum[k][lane];
        sum.w *= met_twice ? 1 : 2;
        add_share(&visitor_row[away + at], sum, first_offset == 0);
        add_share(&host_row[home + at], met_twice ? nothing : hosts.sum[k], first_offset == 0);
    }
}

// Neither name may begin with the other, or Oclgrind counts the local memory of both.
kernel __attribute__((reqd_work_group_size(PAIRS_GROUP, 1, 1))) void
forces_pairs_newton(global Real4 *shares, global const Real4 *sources, Gravity gravity,
                    uint first_offset) {
    local Tile visitors;
    visit(shares, sources, gravity, first_offset, law_of(gravity, LAW_NEWTON), &visitors);
}

kernel __attribute__((reqd_work_group_size(PAIRS_GROUP, 1, 1))) void
forces_pairs_exponential(global Real4 *shares, global const Real4 *sources, Gravity gravity,
                         uint first_offset) {
    local Tile visitors;
    visit(shares, sources, gravity, first_offset, law_of(gravity, LAW_EXPONENTIAL), &visitors);
}
