// The radix sort of sort.h, for a CPU: one thread goes through each tile in order.
#include "lib/sort.h"

kernel void count_digits(global uint *counts, global const Untyped *keys, SortPass pass) {
    const uint tile = get_global_id(0);
    if (tile >= pass.tiles)
        return;
    uint tile_counts[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++)
        tile_counts[digit] = 0;
    const uint end = min((tile + 1) * pass.tile_keys, pass.count);
    for (uint i = tile * pass.tile_keys; i < end; i++)
        tile_counts[digit_of(load_key(keys, i, pass.key_size), pass, pass.key_size)]++;
    for (uint digit = 0; digit < DIGITS; digit++)
        counts[count_index(pass, digit, tile)] = tile_counts[digit];
}

kernel void scan_digits(global uint *counts, SortPass pass) {
    const uint digit = get_global_id(0);
    if (digit >= DIGITS)
        return;
    uint sum = 0;
    for (uint tile = 0; tile < pass.tiles; tile++) {
        const uint count = counts[count_index(pass, digit, tile)];
        counts[count_index(pass, digit, tile)] = sum;
        sum += count;
    }
    counts[count_index(pass, digit, pass.tiles)] = sum;
}

kernel void scatter_keys(global Untyped *new_keys, global Untyped *new_values,
                         global const Untyped *keys, global const Untyped *values,
                         global const uint *counts, SortPass pass) {
    const uint tile = get_global_id(0);
    if (tile >= pass.tiles)
        return;
    uint places[DIGITS]; // Where the tile's next key with each digit goes.
    uint lower = 0;
    for (uint digit = 0; digit < DIGITS; digit++) {
        places[digit] = lower + counts[count_index(pass, digit, tile)];
        lower += counts[count_index(pass, digit, pass.tiles)];
    }
    const uint end = min((tile + 1) * pass.tile_keys, pass.count);
    for (uint i = tile * pass.tile_keys; i < end; i++) {
        const ulong key = load_key(keys, i, pass.key_size);
        const uint place = places[digit_of(key, pass, pass.key_size)]++;
        store_key(new_keys, place, key, pass.key_size);
        ((global uint *)new_values)[place] = ((global const uint *)values)[i];
    }
}
