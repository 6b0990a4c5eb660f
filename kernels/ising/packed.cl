// Half a sweep of the Ising model, 128 spins at a time (multi-spin coding).
//
// Nearly all of plain.cl's arithmetic goes into random bits that it never needs. A spin flips if
// its uniform random number is below its threshold, and the first binary digit at which the two
// differ decides that. So this kernel compares one digit at a time, for the 32 spins of a word at
// once. One random bit tells whether a spin's number differs from its threshold at that digit. If
// it does, the number is the lower of the two exactly when the threshold's digit is 1.
//
// After seven digits, one spin in 128 is undecided, and only those get a whole random word. The
// result is exact to 39 digits, no two spins share a bit, and a spin costs about 8 bits, not 32.
#include "ising/tiles.h"
#include "random.h"

// Equals bitselect(), provided that either the mask, or each of the two choices, is all zeros or
// all ones. As a multiply-add it runs on a unit of the GPU that has time to spare, while the logic
// unit is saturated.
static inline uint select_by_multiply(uint if_clear, uint if_set, uint mask) {
    return mask * (if_clear - if_set) + if_clear;
}

// Looks up `table` for 32 spins at once: each lane of the result comes from the entry for that
// spin's case.
//
// With `simple`, the rule is Metropolis on a ferromagnet in zero field. Up and down are then alike,
// and two or more opposed neighbours make a flip certain, so only two entries matter.
static inline uint look_up(const uint *table, uint spins, BitSlicedCounts opposed, bool simple) {
    if (simple)
        return select_by_multiply(table[0], table[1], opposed.ones);
    uint entry[FLIP_CASE_UP];
#pragma unroll
    for (int i = 0; i < FLIP_CASE_UP; i++)
        entry[i] = select_by_multiply(table[i], table[FLIP_CASE_UP + i], spins);
    const uint under_two = bitselect(entry[0], entry[1], opposed.ones);
    const uint two_or_three = bitselect(entry[2], entry[3], opposed.ones);
    return bitselect(bitselect(under_two, two_or_three, opposed.twos), entry[4], opposed.fours);
}

// Returns the n-th random word for word i of a tile. There are eight: one for each bit plane, and
// one for the first undecided spin.
static inline uint random_word(const RandomBatch *batch, uint i, uint n) {
    return batch->word[n % 4][n / 4 * TILE_WORDS + i];
}

// Returns the low 32 digits of the threshold of the one spin that `lane_mask` selects.
static inline uint low_digits_for(const Odds *odds, uint lane_mask, uint spins,
                                  BitSlicedCounts opposed, bool simple) {
    const BitSlicedCounts broadcast = {opposed.ones & lane_mask ? ~0U : 0,
                                       opposed.twos & lane_mask ? ~0U : 0,
                                       opposed.fours & lane_mask ? ~0U : 0};
    return look_up(odds->low_digits, spins & lane_mask ? ~0U : 0, broadcast, simple);
}

// The spins of a tile that are known to flip, and those that are still undecided.
typedef struct {
    Tile flips, undecided;
} FlipDecisions;

// Decides the lowest undecided spin of word i, if there is one, with a whole random word.
static inline void decide_one_spin(FlipDecisions *decisions, uint i, uint random, const Odds *odds,
                                   uint spins, BitSlicedCounts opposed, bool simple) {
    const uint lane_mask = decisions->undecided.word[i] & -decisions->undecided.word[i];
    decisions->flips.word[i] |=
        random < low_digits_for(odds, lane_mask, spins, opposed, simple) ? lane_mask : 0;
    decisions->undecided.word[i] ^= lane_mask;
}

// Returns a mask of the tile's spins that flip. `tile_index` selects the tile's random numbers.
static inline Tile choose_flips(Tile tile, const Neighbours *neighbours, Tile valid,
                                const Odds *odds, KsRandom key, ulong tile_index, bool simple) {
    const RandomBatch batch = random_batch(key, tile_index);
    FlipDecisions decisions;
    EACH_WORD (i) {
        const BitSlicedCounts opposed = count_opposed(tile.word[i], neighbours, i);
        // Go from the last digit to the first, so that the first difference overrides the others.
        uint below = 0;
        uint decided = 0;
#pragma unroll
        for (int plane = BIT_PLANES - 1; plane >= 0; plane--) {
            const uint differs = random_word(&batch, i, plane);
            const uint digit = look_up(odds->digit[plane], tile.word[i], opposed, simple);
            below = bitselect(below, digit, differs);
            decided |= differs;
        }
        const uint certain = simple ? opposed.twos | opposed.fours
                                    : look_up(odds->certain, tile.word[i], opposed, false);
        decisions.flips.word[i] = (certain | below) & valid.word[i];
        decisions.undecided.word[i] = ~(certain | decided) & valid.word[i];
        decide_one_spin(&decisions, i, random_word(&batch, i, BIT_PLANES), odds, tile.word[i],
                        opposed, simple);
    }

    // One tile in twelve has a word with more than one undecided spin.
    const uint *undecided_words = decisions.undecided.word;
    for (uint draw = BATCH_BLOCKS;
         (undecided_words[0] | undecided_words[1] | undecided_words[2] | undecided_words[3]) != 0;
         draw++) {
        const RandomBlock block = random_block(key, tile_index, draw);
        EACH_WORD (i) {
            const BitSlicedCounts opposed = count_opposed(tile.word[i], neighbours, i);
            decide_one_spin(&decisions, i, block.word[i], odds, tile.word[i], opposed, simple);
        }
    }
    return decisions.flips;
}

// Updates a short strip of rows, one tile wide, in each thread. Colour 1 completes the sweep, so
// the thread also takes the tally while those spins are in its registers, which saves a pass
// through memory.
//
// A thread past the edge does not return early, but repeats the work of the last tile and stores
// nothing. A warp that never diverges can keep the values that its threads have in common in one
// set of uniform registers, and not in 32.
static inline void sweep_strip(global Tile *restrict spins, global const Odds *restrict odds,
                               global Tally *restrict tallies, Lattice lattice, uint colour,
                               KsRandom key, bool simple) {
    const uint column = min((uint)get_global_id(0), lattice.row_tiles - 1);
    const uint first_row = get_global_id(1) * lattice.strip_rows;
    const uint replica = get_global_id(2);
    const uint band = band_of_group(lattice);
    const Odds band_odds = odds[band];
    const Tile valid = valid_lanes(lattice, column);
    global const Tile *other_colour = spins + row_start(lattice, replica, 1 - colour, 0);

    Tally tally = {0, {0, 0}};
    for (uint row = 0; row < lattice.strip_rows; row += 2) {
        const bool inside = get_global_id(0) < lattice.row_tiles && first_row + row < lattice.size;
        const uint pair = min(first_row + row, lattice.size - 2);
#pragma unroll
        for (uint looks_left = 0; looks_left < 2; looks_left++) {
            const uint y = row_of_pair(pair, colour, looks_left);
            const ulong tile_index = row_start(lattice, replica, colour, y) + column;
            const Neighbours neighbours =
                neighbours_of(other_colour, lattice, column, y, looks_left, valid);
            // Past the edge, read any tile that no other thread is writing.
            Tile tile = *(inside ? &spins[tile_index] : other_colour);
            const Tile flips =
                choose_flips(tile, &neighbours, valid, &band_odds, key, tile_index, simple);
            EACH_WORD (i) {
                tile.word[i] ^= flips.word[i];
            }
            if (inside)
                spins[tile_index] = tile;
            if (inside && colour == 1)
                tally_tile(&tally, tile, &neighbours, valid);
        }
    }
    if (colour == 1)
        add_tally(&tallies[band], tally);
}

kernel void sweep_packed(global Tile *restrict spins, global const Odds *restrict odds,
                         global Tally *restrict tallies, Lattice lattice, uint colour,
                         KsRandom key) {
    sweep_strip(spins, odds, tallies, lattice, colour, key, false);
}

// Gives the same result as sweep_packed for a Metropolis ferromagnet in zero field. See look_up().
kernel void sweep_packed_simple(global Tile *restrict spins, global const Odds *restrict odds,
                                global Tally *restrict tallies, Lattice lattice, uint colour,
                                KsRandom key) {
    sweep_strip(spins, odds, tallies, lattice, colour, key, true);
}
