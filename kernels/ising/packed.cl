// Half a sweep of the Ising model, 128 spins at a time.
//
// Nearly all of `plain`'s arithmetic goes into random bits that it never needs. A spin flips if its
// uniform number is below its threshold, and the first binary digit at which the two differ settles
// that. So compare one digit at a time, for the 32 spins of a word at once. One random bit tells a
// spin whether its number differs from its threshold at that digit. If it does, the number is the
// lower of the two just when the threshold's digit is 1.
//
// After eight digits, one spin in 256 is undecided, and only those get a whole random word. The
// result is exact to 40 digits, no two spins share a bit, and a spin costs about 9 bits, not 32.
#include "ising/tiles.h"
#include "random.h"

enum { PLANE_DRAWS = PLANES * TILE_WORDS / 4 }; // Random blocks that a tile's digits take.

// For each of 32 spins, its own lane of the entry for its situation.
//
// With `simple`, the rule is Metropolis on a ferromagnet in no field. Up and down are then alike,
// and two or more opposed neighbours make a flip certain, so only two entries matter.
static inline uint look_up(global const uint *table, uint spins, Counts opposed, bool simple) {
    if (simple)
        return bitselect(table[0], table[1], opposed.ones);
    uint entry[SITUATION_UP];
#pragma unroll
    for (int i = 0; i < SITUATION_UP; i++)
        entry[i] = bitselect(table[i], table[SITUATION_UP + i], spins);
    const uint under_two = bitselect(entry[0], entry[1], opposed.ones);
    const uint two_or_three = bitselect(entry[2], entry[3], opposed.ones);
    return bitselect(bitselect(under_two, two_or_three, opposed.twos), entry[4], opposed.fours);
}

// The situation of the one spin that `lane` picks out.
static inline uint situation_of(uint lane, uint spins, Counts opposed) {
    return (opposed.ones & lane ? 1 : 0) + (opposed.twos & lane ? 2 : 0) +
           (opposed.fours & lane ? 4 : 0) + (spins & lane ? SITUATION_UP : 0);
}

// Which spins of a tile flip. `place` is the tile's number, to which its random bits belong.
static inline Tile choose_flips(Tile own, const Neighbours *around, Tile used,
                                global const Odds *restrict odds, KsRandom key, ulong place,
                                bool simple) {
    uint differs[PLANES][TILE_WORDS];
    EACH_WORD (i) {
#pragma unroll
        for (uint plane = 0; plane < PLANES; plane += 4) {
            const RandomBlock block = random_block(key, place, plane + i);
#pragma unroll
            for (uint j = 0; j < 4; j++)
                differs[plane + j][i] = block.word[j];
        }
    }

    Counts opposed[TILE_WORDS];
    Tile flips;
    Tile undecided;
    EACH_WORD (i) {
        opposed[i] = count_opposed(own.word[i], around, i);
        // Go from the last digit to the first, so that the first difference has the last word.
        uint below = 0;
        uint decided = 0;
#pragma unroll
        for (int plane = PLANES - 1; plane >= 0; plane--) {
            const uint digit = look_up(odds->digit[plane], own.word[i], opposed[i], simple);
            below = bitselect(below, digit, differs[plane][i]);
            decided |= differs[plane][i];
        }
        const uint certain = simple ? opposed[i].twos | opposed[i].fours
                                    : look_up(odds->certain, own.word[i], opposed[i], false);
        flips.word[i] = (certain | below) & used.word[i];
        undecided.word[i] = ~(certain | decided) & used.word[i];
    }

    // Each round settles the lowest undecided spin of each word. One round is usually enough.
    for (uint draw = PLANE_DRAWS;
         (undecided.word[0] | undecided.word[1] | undecided.word[2] | undecided.word[3]) != 0;
         draw++) {
        const RandomBlock block = random_block(key, place, draw);
        EACH_WORD (i) {
            const uint lane = undecided.word[i] & -undecided.word[i];
            const uint rest = simple ? (opposed[i].ones & lane ? odds->rest[1] : odds->rest[0])
                                     : odds->rest[situation_of(lane, own.word[i], opposed[i])];
            flips.word[i] |= block.word[i] < rest ? lane : 0;
            undecided.word[i] ^= lane;
        }
    }
    return flips;
}

// A work item walks down a short strip, one tile wide. While it has colour 1 in its registers, the
// sweep is complete there, so it takes the tally too and spares a pass through memory.
static inline void sweep_strip(global Tile *restrict spins, global const Odds *restrict odds,
                               global Tally *restrict tallies, Lattice lattice, uint colour,
                               KsRandom key, bool simple) {
    const uint column = get_global_id(0);
    const uint first_row = get_global_id(1) * lattice.strip_rows;
    const uint replica = get_global_id(2);
    if (column >= lattice.row_tiles || first_row >= lattice.size)
        return;

    const uint band = band_of_group(lattice);
    const Tile used = used_lanes(lattice, column);
    global const Tile *others = spins + row_start(lattice, replica, 1 - colour, 0);
    Tally tally = {0, {0, 0}};
    for (uint y = first_row; y < min(first_row + lattice.strip_rows, lattice.size); y++) {
        const ulong place = row_start(lattice, replica, colour, y) + column;
        const Neighbours around = neighbours_of(others, lattice, colour, column, y);
        Tile own = spins[place];
        const Tile flips = choose_flips(own, &around, used, &odds[band], key, place, simple);
        EACH_WORD (i) {
            own.word[i] ^= flips.word[i];
        }
        spins[place] = own;
        if (colour == 1)
            tally_tile(&tally, own, &around, used);
    }
    if (colour == 1)
        add_tally(&tallies[band], tally);
}

kernel void sweep_packed(global Tile *restrict spins, global const Odds *restrict odds,
                         global Tally *restrict tallies, Lattice lattice, uint colour,
                         KsRandom key) {
    sweep_strip(spins, odds, tallies, lattice, colour, key, false);
}

// The same bits as sweep_packed, where it applies. See look_up().
kernel void sweep_packed_simple(global Tile *restrict spins, global const Odds *restrict odds,
                                global Tally *restrict tallies, Lattice lattice, uint colour,
                                KsRandom key) {
    sweep_strip(spins, odds, tallies, lattice, colour, key, true);
}
