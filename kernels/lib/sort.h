// What the two versions of the radix sort share.
//
// Each pass sorts by one digit of the keys, from the lowest digit up. A pass is stable, so keys
// with the same digit stay in the order that the lower digits gave them. It cuts the array into
// tiles, and has three kernels:
//
// 1. Count how often each digit occurs in each tile.
// 2. Scan each digit's counts over the tiles.
// 3. Scatter: a key goes after all keys with a lower digit, and after the earlier ones with its
// own.
//
// `counts` is [digit][tile + 1]. After the scan, the extra column has each digit's total.
#ifndef LIB_SORT_H
#define LIB_SORT_H

#include "lib/layout.h"

static inline ulong load_key(global const Untyped *keys, uint i, uint key_size) {
    return key_size == 4 ? ((global const uint *)keys)[i] : ((global const ulong *)keys)[i];
}

static inline void store_key(global Untyped *keys, uint i, ulong key, uint key_size) {
    if (key_size == 4)
        ((global uint *)keys)[i] = (uint)key;
    else
        ((global ulong *)keys)[i] = key;
}

static inline uint digit_of(ulong key, SortPass pass, uint key_size) {
    const ulong ordered =
        key ^ (key >> (8 * key_size - 1) ? pass.invert_if_set : pass.invert_if_clear);
    return (key_size == 4 ? (uint)ordered >> pass.shift : (uint)(ordered >> pass.shift)) &
           pass.mask;
}

static inline uint count_index(SortPass pass, uint digit, uint tile) {
    return digit * (pass.tiles + 1) + tile;
}

#endif
