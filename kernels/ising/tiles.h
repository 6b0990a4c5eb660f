// Working on 128 spins at once: a tile, its neighbours, and counts kept one bit plane to a word.
#ifndef ISING_TILES_H
#define ISING_TILES_H

#include "ising/layout.h"

#define EACH_WORD(word) KS_SIDE_BY_SIDE for (uint word = 0; word < TILE_WORDS; word++)

// Aligned, so that a GPU moves it with one instruction.
typedef struct __attribute__((aligned(16))) {
    uint word[TILE_WORDS];
} Tile;

// Lane i of each holds one neighbour of spin i.
typedef struct {
    Tile above, below, level, beside;
} Neighbours;

// Thirty-two numbers from 0 to 4, with lane i of each word holding one binary digit of number i.
typedef struct {
    uint ones, twos, fours;
} Counts;

// A word with its lowest `count` bits set, for any count at all.
static inline uint low_bits(int count) {
    return count >= WORD_SPINS ? ~0U : (1U << max(count, 0)) - 1;
}

// The lanes of a tile that hold spins and not padding.
static inline Tile used_lanes(Lattice lattice, uint column) {
    Tile used;
    EACH_WORD (i) {
        used.word[i] = low_bits((int)(lattice.size / 2 - column * TILE_SPINS - i * WORD_SPINS));
    }
    return used;
}

// A spin's two neighbours in its own row are the same lane of the other colour, `level`, and the
// lane next to that: to the left or to the right, in alternate rows. These two find the second.
static inline Tile lanes_to_the_left(Tile level, global const Tile *row, Lattice lattice,
                                     uint column) {
    const uint before = (column == 0 ? lattice.size / 2 : column * TILE_SPINS) - 1;
    const uint carry = ((global const uint *)row)[before / WORD_SPINS]
                       << (31 - before % WORD_SPINS);
    const Tile previous = {{carry, level.word[0], level.word[1], level.word[2]}};
    Tile beside;
    EACH_WORD (i) {
        beside.word[i] = level.word[i] << 1 | previous.word[i] >> 31;
    }
    return beside;
}

// A row may end inside a tile, so the padding is first filled with the spin that it wraps round to.
static inline Tile lanes_to_the_right(Tile level, global const Tile *row, Lattice lattice,
                                      uint column, Tile used) {
    const uint carry = -(row[column + 1 == lattice.row_tiles ? 0 : column + 1].word[0] & 1);
    EACH_WORD (i) {
        level.word[i] |= carry & ~used.word[i];
    }
    const Tile next = {{level.word[1], level.word[2], level.word[3], carry}};
    Tile beside;
    EACH_WORD (i) {
        beside.word[i] = level.word[i] >> 1 | next.word[i] << 31;
    }
    return beside;
}

// Rows come in pairs, of which one looks left and one right. A kernel that takes a pair at a time
// knows which is which as it is compiled, and has no branch for its loads to wait behind.
static inline uint row_of_pair(uint even_row, uint colour, bool looks_left) {
    return even_row + (looks_left ? colour : 1 - colour);
}

// The neighbours of the tile at `column` of row y. `others` is the first row of the other colour.
static inline Neighbours neighbours_of(global const Tile *others, Lattice lattice, uint column,
                                       uint y, bool looks_left, Tile used) {
    // One colour of the largest lattice has 2^32 tiles, so these all fit in 32 bits.
    const uint start = y * lattice.row_tiles;
    const uint up = (y == 0 ? lattice.size - 1 : y - 1) * lattice.row_tiles + column;
    const uint down = (y + 1 == lattice.size ? 0 : y + 1) * lattice.row_tiles + column;
    global const Tile *row = others + start;
    Neighbours around;
    around.above = others[up];
    around.below = others[down];
    around.level = row[column];
    if (looks_left)
        around.beside = lanes_to_the_left(around.level, row, lattice, column);
    else
        around.beside = lanes_to_the_right(around.level, row, lattice, column, used);
    return around;
}

// How many neighbours oppose each spin of word i: an adder circuit, 32 wide.
static inline Counts count_opposed(uint spins, const Neighbours *around, uint i) {
    const uint a = spins ^ around->above.word[i];
    const uint b = spins ^ around->below.word[i];
    const uint c = spins ^ around->level.word[i];
    const uint d = spins ^ around->beside.word[i];
    const uint sum = a ^ b ^ c;
    const uint carry = (a & b) | (c & (a | b));
    const Counts opposed = {sum ^ d, carry ^ (sum & d), carry & sum & d};
    return opposed;
}

// Every bond has one end of each colour, so the tiles of colour 1 between them see each bond once.
static inline void tally_tile(Tally *tally, Tile own, const Neighbours *around, Tile used) {
#pragma unroll
    for (uint i = 0; i < TILE_WORDS; i++) {
        const uint spins = own.word[i];
        const uint a = spins ^ around->above.word[i];
        const uint b = spins ^ around->below.word[i];
        const uint c = spins ^ around->level.word[i];
        const uint d = (spins ^ around->beside.word[i]) & used.word[i];
        tally->opposed_bonds += popcount(a) + popcount(b) + popcount(c) + popcount(d);
        tally->up[0] += popcount(around->level.word[i]);
        tally->up[1] += popcount(spins);
    }
}

// The host shapes work groups so that each lies within one band. Saying so here, by asking for the
// group and not the item, lets a GPU's compiler merge a whole warp's atomic additions into one.
static inline uint band_of_group(Lattice lattice) {
    const uint first_row = (uint)(get_group_id(1) * get_local_size(1)) * lattice.strip_rows;
    return (uint)get_group_id(2) * lattice.bands + (first_row >> lattice.band_shift);
}

static inline void add_tally(global Tally *total, Tally part) {
    atomic_add(&total->opposed_bonds, part.opposed_bonds);
    atomic_add(&total->up[0], part.up[0]);
    atomic_add(&total->up[1], part.up[1]);
}

#endif
