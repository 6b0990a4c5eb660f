// The radix sort of sort.h, for a GPU: a group takes each tile.
//
// Keys that went straight to their places would each write a part of another memory sector. So the
// group first sorts its tile in shared memory. Neighbouring threads then hold keys with the same
// digit, and their writes coalesce.
#include "lib/sort.h"
#include "lib/warp.h"

typedef uint Summand;
#define add_summands(a, b) ((a) + (b))
#include "lib/group_scan.h"

enum { WARPS = SORT_THREADS / WARP_LANES, WARP_KEYS = SORT_TILE / WARPS };

kernel __attribute__((reqd_work_group_size(SORT_THREADS, 1, 1))) void
count_digits(global uint *counts, global const Untyped *keys, SortPass pass) {
    local uint tile_counts[DIGITS];
    const uint thread = get_local_id(0);
    const uint tile = get_group_id(0);
    ulong own[KEYS_PER_THREAD];
#pragma unroll
    for (uint k = 0; k < KEYS_PER_THREAD; k++) // All the loads start before the first is needed.
        own[k] = load_key(keys, min(tile * SORT_TILE + k * SORT_THREADS + thread, pass.count - 1),
                          pass.key_size);
    tile_counts[thread] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < KEYS_PER_THREAD; k++)
        if (tile * SORT_TILE + k * SORT_THREADS + thread < pass.count)
            atomic_inc(&tile_counts[digit_of(own[k], pass, pass.key_size)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    counts[count_index(pass, thread, tile)] = tile_counts[thread];
}

// A group for each digit. Each of its threads takes some consecutive tiles.
kernel __attribute__((reqd_work_group_size(SORT_THREADS, 1, 1))) void
scan_digits(global uint *counts, SortPass pass) {
    local uint scratch[GROUP_SCAN_SCRATCH];
    global uint *row = &counts[count_index(pass, get_group_id(0), 0)];
    const uint per_thread = (pass.tiles - 1) / SORT_THREADS + 1;
    const uint first = get_local_id(0) * per_thread;
    const uint end = min(first + per_thread, pass.tiles);
    uint sum = 0;
    for (uint tile = first; tile < end; tile++)
        sum += row[tile];
    const Scan scan = scan_group(scratch, sum);
    sum = scan.before;
    for (uint tile = first; tile < end; tile++) {
        const uint count = row[tile];
        row[tile] = sum;
        sum += count;
    }
    if (get_local_id(0) == 0)
        row[pass.tiles] = scan.all;
}

typedef struct {
    // The sorted tile's keys, and later its values. Before that, it is the warps' scratch memory.
    ulong tile[SORT_TILE];
    // How many keys with each digit a warp has, and later where in the tile the first of them goes.
    ushort warp_counts[WARPS][DIGITS];
    uint offsets[DIGITS]; // From a key's place in the tile to its place in the array.
    uint scratch[GROUP_SCAN_SCRATCH];
} SortMemory;

// Counts one key from each lane, and returns how many earlier keys of this warp have the same
// digit.
static inline uint rank_in_warp(local SortMemory *shared, uint digit) {
    const uint warp = (uint)get_local_id(0) / WARP_LANES;
    const uint peers = warp_match(digit, (local uint *)shared->tile + (size_t)warp * DIGITS);
    const uint lower_peers = popcount(peers & ((1U << lane_id()) - 1));
    const uint earlier = shared->warp_counts[warp][digit];
    warp_barrier();
    if (lower_peers == 0)
        shared->warp_counts[warp][digit] = (ushort)(earlier + popcount(peers));
    warp_barrier();
    return earlier + lower_peers;
}

// Each thread works out where the keys with one digit go, in the tile and in the array.
static inline void place_digits(local SortMemory *shared, global const uint *counts,
                                SortPass pass) {
    const uint digit = get_local_id(0);
    const uint in_earlier_tiles = counts[count_index(pass, digit, get_group_id(0))];
    const uint in_array = counts[count_index(pass, digit, pass.tiles)];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint in_tile = 0;
    for (uint warp = 0; warp < WARPS; warp++)
        in_tile += shared->warp_counts[warp][digit];
    uint place = scan_group(shared->scratch, in_tile).before;
    shared->offsets[digit] =
        scan_group(shared->scratch, in_array).before + in_earlier_tiles - place;
    for (uint warp = 0; warp < WARPS; warp++) {
        const uint count = shared->warp_counts[warp][digit];
        shared->warp_counts[warp][digit] = (ushort)place;
        place += count;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

static inline void scatter_tile(local SortMemory *shared, global Untyped *new_keys,
                                global uint *new_values, global const Untyped *keys,
                                global const uint *values, global const uint *counts, SortPass pass,
                                uint key_size) {
    const uint thread = get_local_id(0);
    const uint warp = thread / WARP_LANES;
    const uint tile_start = get_group_id(0) * SORT_TILE;
    const uint first = tile_start + warp * WARP_KEYS + lane_id();
    local uint *words = (local uint *)shared->tile;
    ulong own_keys[KEYS_PER_THREAD];
    uint digits[KEYS_PER_THREAD], slots[KEYS_PER_THREAD];
#pragma unroll
    for (uint k = 0; k < KEYS_PER_THREAD; k++)
        own_keys[k] = load_key(keys, min(first + k * WARP_LANES, pass.count - 1), key_size);
    for (uint digit = lane_id(); digit < DIGITS; digit += WARP_LANES)
        shared->warp_counts[warp][digit] = 0;
    warp_barrier();
#pragma unroll
    for (uint k = 0; k < KEYS_PER_THREAD; k++) { // What lies past the array's end sorts last.
        digits[k] = first + k * WARP_LANES < pass.count ? digit_of(own_keys[k], pass, key_size)
                                                        : DIGITS - 1;
        slots[k] = rank_in_warp(shared, digits[k]);
    }
    place_digits(shared, counts, pass);

    uint own_values[KEYS_PER_THREAD];
#pragma unroll
    for (uint k = 0; k < KEYS_PER_THREAD; k++) {
        slots[k] += shared->warp_counts[warp][digits[k]];
        if (key_size == 4)
            words[slots[k]] = (uint)own_keys[k];
        else
            shared->tile[slots[k]] = own_keys[k];
        own_values[k] = values[min(first + k * WARP_LANES, pass.count - 1)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint places[KEYS_PER_THREAD];
#pragma unroll
    for (uint k = 0; k < KEYS_PER_THREAD; k++) {
        const uint slot = k * SORT_THREADS + thread;
        const ulong key = key_size == 4 ? words[slot] : shared->tile[slot];
        places[k] = slot + shared->offsets[digit_of(key, pass, key_size)];
        if (tile_start + slot < pass.count)
            store_key(new_keys, places[k], key, key_size);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < KEYS_PER_THREAD; k++)
        words[slots[k]] = own_values[k];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < KEYS_PER_THREAD; k++)
        if (tile_start + k * SORT_THREADS + thread < pass.count)
            new_values[places[k]] = words[k * SORT_THREADS + thread];
}

// Each size of key has its own kernel, so that short keys take fewer registers.
kernel __attribute__((reqd_work_group_size(SORT_THREADS, 1, 1))) void
scatter_keys(global Untyped *new_keys, global Untyped *new_values, global const Untyped *keys,
             global const Untyped *values, global const uint *counts, SortPass pass) {
    local SortMemory shared;
    scatter_tile(&shared, new_keys, (global uint *)new_values, keys, (global const uint *)values,
                 counts, pass, 4);
}

kernel __attribute__((reqd_work_group_size(SORT_THREADS, 1, 1))) void
scatter_long_keys(global Untyped *new_keys, global Untyped *new_values, global const Untyped *keys,
                  global const Untyped *values, global const uint *counts, SortPass pass) {
    local SortMemory shared;
    scatter_tile(&shared, new_keys, (global uint *)new_values, keys, (global const uint *)values,
                 counts, pass, 8);
}
