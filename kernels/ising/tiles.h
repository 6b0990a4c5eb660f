// Multi-spin coding: bitwise operations on a tile of 128 spins at once. This header loads a tile's
// neighbours, and counts those that oppose each spin. A lane is one bit position, and so one spin.
#ifndef ISING_TILES_H
#define ISING_TILES_H

#include "ising/layout.h"

#define EACH_WORD(word) KS_SIDE_BY_SIDE for (uint word = 0; word < TILE_WORDS; word++)

// 128 spins, aligned so that a GPU loads or stores them with one instruction.
typedef struct __attribute__((aligned(16))) {
    uint word[TILE_WORDS];
} Tile;

// The four neighbours of a tile's spins. Lane i of each field holds one neighbour of spin i.
typedef struct {
    Tile above, below, same_lane, adjacent_lane;
} Neighbours;

// Thirty-two counts from 0 to 4, bit-sliced: lane i of each word holds one binary digit of count i.
typedef struct {
    uint ones, twos, fours;
} BitSlicedCounts;

// Returns a word with its lowest `count` bits set. `count` may be negative, or more than 32.
static inline uint low_bits(int count) {
    return count >= WORD_SPINS ? ~0U : (1U << max(count, 0)) - 1;
}

// Returns a mask of the lanes of a tile that hold spins and not padding.
static inline Tile valid_lanes(Lattice lattice, uint column) {
    Tile valid;
    EACH_WORD (i) {
        valid.word[i] = low_bits((int)(lattice.size / 2 - column * TILE_SPINS - i * WORD_SPINS));
    }
    return valid;
}

// A spin has two neighbours in its own row. One is in the same lane of the other colour. The other
// is in the adjacent lane, to the left or to the right in alternate rows. This function shifts the
// left one into place.
static inline Tile left_neighbours(Tile same_lane, global const Tile *row, Lattice lattice,
                                   uint column) {
    const uint before = (column == 0 ? lattice.size / 2 : column * TILE_SPINS) - 1;
    const uint carry = ((global const uint *)row)[before / WORD_SPINS]
                       << (31 - before % WORD_SPINS);
    const Tile previous = {{carry, same_lane.word[0], same_lane.word[1], same_lane.word[2]}};
    Tile adjacent_lane;
    EACH_WORD (i) {
        adjacent_lane.word[i] = same_lane.word[i] << 1 | previous.word[i] >> 31;
    }
    return adjacent_lane;
}

// Shifts each spin's right neighbour into its lane. A row may end inside a tile, so the padding is
// first filled with the row's first spin, to which the periodic boundary wraps.
static inline Tile right_neighbours(Tile same_lane, global const Tile *row, Lattice lattice,
                                    uint column, Tile valid) {
    const uint carry = -(row[column + 1 == lattice.row_tiles ? 0 : column + 1].word[0] & 1);
    EACH_WORD (i) {
        same_lane.word[i] |= carry & ~valid.word[i];
    }
    const Tile next = {{same_lane.word[1], same_lane.word[2], same_lane.word[3], carry}};
    Tile adjacent_lane;
    EACH_WORD (i) {
        adjacent_lane.word[i] = same_lane.word[i] >> 1 | next.word[i] << 31;
    }
    return adjacent_lane;
}

// In each pair of rows, one has its adjacent lane on the left and one on the right, and this
// returns the one asked for. A kernel that processes a pair at a time knows the direction at
// compile time, so its loads do not wait behind a branch.
static inline uint row_of_pair(uint even_row, uint colour, bool looks_left) {
    return even_row + (looks_left ? colour : 1 - colour);
}

// Loads the neighbours of the tile at `column` of row y. `other_colour` points at the first row of
// the other colour.
static inline Neighbours neighbours_of(global const Tile *other_colour, Lattice lattice,
                                       uint column, uint y, bool looks_left, Tile valid) {
    // One colour of the largest lattice has 2^32 tiles, so these indices fit in 32 bits.
    const uint start = y * lattice.row_tiles;
    const uint up = (y == 0 ? lattice.size - 1 : y - 1) * lattice.row_tiles + column;
    const uint down = (y + 1 == lattice.size ? 0 : y + 1) * lattice.row_tiles + column;
    global const Tile *row = other_colour + start;
    Neighbours neighbours;
    neighbours.above = other_colour[up];
    neighbours.below = other_colour[down];
    neighbours.same_lane = row[column];
    if (looks_left)
        neighbours.adjacent_lane = left_neighbours(neighbours.same_lane, row, lattice, column);
    else
        neighbours.adjacent_lane =
            right_neighbours(neighbours.same_lane, row, lattice, column, valid);
    return neighbours;
}

// Counts the neighbours that oppose each spin of word i. The logic is an adder circuit, applied to
// 32 lanes at once.
static inline BitSlicedCounts count_opposed(uint spins, const Neighbours *neighbours, uint i) {
    const uint a = spins ^ neighbours->above.word[i];
    const uint b = spins ^ neighbours->below.word[i];
    const uint c = spins ^ neighbours->same_lane.word[i];
    const uint d = spins ^ neighbours->adjacent_lane.word[i];
    const uint sum = a ^ b ^ c;
    const uint carry = (a & b) | (c & (a | b));
    const BitSlicedCounts opposed = {sum ^ d, carry ^ (sum & d), carry & sum & d};
    return opposed;
}

// Adds a tile of colour 1, and the spins of colour 0 in the same lanes, to `tally`. Every bond has
// one end of each colour, so the tiles of colour 1 together count each bond once.
static inline void tally_tile(Tally *tally, Tile tile, const Neighbours *neighbours, Tile valid) {
#pragma unroll
    for (uint i = 0; i < TILE_WORDS; i++) {
        const uint spins = tile.word[i];
        const uint a = spins ^ neighbours->above.word[i];
        const uint b = spins ^ neighbours->below.word[i];
        const uint c = spins ^ neighbours->same_lane.word[i];
        const uint d = (spins ^ neighbours->adjacent_lane.word[i]) & valid.word[i];
        tally->opposed_bonds += popcount(a) + popcount(b) + popcount(c) + popcount(d);
        tally->up[0] += popcount(neighbours->same_lane.word[i]);
        tally->up[1] += popcount(spins);
    }
}

// Returns this thread's band. The host shapes work groups so that each lies within one band.
// Computing the band from the group's index, and not the thread's, shows the compiler that it is
// uniform, so that it can merge a whole warp's atomic additions into one.
static inline uint band_of_group(Lattice lattice) {
    const uint first_row = (uint)(get_group_id(1) * get_local_size(1)) * lattice.strip_rows;
    return (uint)get_group_id(2) * lattice.bands + (first_row >> lattice.band_shift);
}

static inline void add_tally(global Tally *total, Tally partial) {
    atomic_add(&total->opposed_bonds, partial.opposed_bonds);
    atomic_add(&total->up[0], partial.up[0]);
    atomic_add(&total->up[1], partial.up[1]);
}

#endif
