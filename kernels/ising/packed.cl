// Half a sweep of the Ising model, 128 spins at a time.
//
// Nearly all of `plain`'s arithmetic goes into random bits that it never needs. A spin flips if its
// uniform number is below its threshold, and the first binary digit at which the two differ settles
// that. So compare one digit at a time, for the 32 spins of a word at once. One random bit tells a
// spin whether its number differs from its threshold at that digit. If it does, the number is the
// lower of the two just when the threshold's digit is 1.
//
// After seven digits, one spin in 128 is undecided, and only those get a whole random word. The
// result is exact to 39 digits, no two spins share a bit, and a spin costs about 8 bits, not 32.
#include "ising/tiles.h"
#include "random.h"

// bitselect(), where the two choices are each all zeros or all ones, or else the mask is. As a
// multiply-add it runs on a unit of the GPU that has time to spare, while the logic unit has none.
static inline uint choose(uint if_clear, uint if_set, uint mask) {
    return mask * (if_clear - if_set) + if_clear;
}

// For each of 32 spins, its own lane of the entry for its situation.
//
// With `simple`, the rule is Metropolis on a ferromagnet in no field. Up and down are then alike,
// and two or more opposed neighbours make a flip certain, so only two entries matter.
static inline uint look_up(const uint *table, uint spins, Counts opposed, bool simple) {
    if (simple)
        return choose(table[0], table[1], opposed.ones);
    uint entry[SITUATION_UP];
#pragma unroll
    for (int i = 0; i < SITUATION_UP; i++)
        entry[i] = choose(table[i], table[SITUATION_UP + i], spins);
    const uint under_two = bitselect(entry[0], entry[1], opposed.ones);
    const uint two_or_three = bitselect(entry[2], entry[3], opposed.ones);
    return bitselect(bitselect(under_two, two_or_three, opposed.twos), entry[4], opposed.fours);
}

// Each word of a tile has eight random words: one for each plane, and one to spare.
static inline uint random_word(const RandomBatch *batch, uint i, uint n) {
    return batch->word[n % 4][n / 4 * TILE_WORDS + i];
}

// The remaining digits of the threshold of the one spin that `lane` picks out.
static inline uint rest_for(const Odds *odds, uint lane, uint spins, Counts opposed, bool simple) {
    const Counts whole_word = {opposed.ones & lane ? ~0U : 0, opposed.twos & lane ? ~0U : 0,
                               opposed.fours & lane ? ~0U : 0};
    return look_up(odds->rest, spins & lane ? ~0U : 0, whole_word, simple);
}

// The fate of a tile's spins, as far as it is known.
typedef struct {
    Tile flips, undecided;
} Verdict;

// Settles the lowest undecided spin of word i, if there is one, with a random word of its own.
static inline void settle_one(Verdict *verdict, uint i, uint random, const Odds *odds, uint spins,
                              Counts opposed, bool simple) {
    const uint lane = verdict->undecided.word[i] & -verdict->undecided.word[i];
    verdict->flips.word[i] |= random < rest_for(odds, lane, spins, opposed, simple) ? lane : 0;
    verdict->undecided.word[i] ^= lane;
}

// Which spins of a tile flip. `place` is the tile's number, to which its random bits belong.
static inline Tile choose_flips(Tile own, const Neighbours *around, Tile used, const Odds *odds,
                                KsRandom key, ulong place, bool simple) {
    const RandomBatch batch = random_batch(key, place);
    Verdict verdict;
    EACH_WORD (i) {
        const Counts opposed = count_opposed(own.word[i], around, i);
        // Go from the last digit to the first, so that the first difference has the last word.
        uint below = 0;
        uint decided = 0;
#pragma unroll
        for (int plane = PLANES - 1; plane >= 0; plane--) {
            const uint differs = random_word(&batch, i, plane);
            const uint digit = look_up(odds->digit[plane], own.word[i], opposed, simple);
            below = bitselect(below, digit, differs);
            decided |= differs;
        }
        const uint certain = simple ? opposed.twos | opposed.fours
                                    : look_up(odds->certain, own.word[i], opposed, false);
        verdict.flips.word[i] = (certain | below) & used.word[i];
        verdict.undecided.word[i] = ~(certain | decided) & used.word[i];
        settle_one(&verdict, i, random_word(&batch, i, PLANES), odds, own.word[i], opposed, simple);
    }

    // One tile in twelve has a word with more than one undecided spin.
    const uint *left = verdict.undecided.word;
    for (uint draw = BATCH_BLOCKS; (left[0] | left[1] | left[2] | left[3]) != 0; draw++) {
        const RandomBlock block = random_block(key, place, draw);
        EACH_WORD (i) {
            const Counts opposed = count_opposed(own.word[i], around, i);
            settle_one(&verdict, i, block.word[i], odds, own.word[i], opposed, simple);
        }
    }
    return verdict.flips;
}

// A work item walks down a short strip, one tile wide. While it has colour 1 in its registers, the
// sweep is complete there, so it takes the tally too and spares a pass through memory.
//
// An item past the edge does not return early, but goes through the motions on the last tile. With
// all its threads in step, a warp keeps what they have in common in one set of registers, not 32.
static inline void sweep_strip(global Tile *restrict spins, global const Odds *restrict odds,
                               global Tally *restrict tallies, Lattice lattice, uint colour,
                               KsRandom key, bool simple) {
    const uint column = min((uint)get_global_id(0), lattice.row_tiles - 1);
    const uint first_row = get_global_id(1) * lattice.strip_rows;
    const uint replica = get_global_id(2);
    const uint band = band_of_group(lattice);
    const Odds band_odds = odds[band];
    const Tile used = used_lanes(lattice, column);
    global const Tile *others = spins + row_start(lattice, replica, 1 - colour, 0);

    Tally tally = {0, {0, 0}};
    for (uint done = 0; done < lattice.strip_rows; done += 2) {
        const bool inside = get_global_id(0) < lattice.row_tiles && first_row + done < lattice.size;
        const uint pair = min(first_row + done, lattice.size - 2);
#pragma unroll
        for (uint looks_left = 0; looks_left < 2; looks_left++) {
            const uint y = row_of_pair(pair, colour, looks_left);
            const ulong place = row_start(lattice, replica, colour, y) + column;
            const Neighbours around = neighbours_of(others, lattice, column, y, looks_left, used);
            // Past the edge, any tile will do that no other item is writing.
            Tile own = *(inside ? &spins[place] : others);
            const Tile flips = choose_flips(own, &around, used, &band_odds, key, place, simple);
            EACH_WORD (i) {
                own.word[i] ^= flips.word[i];
            }
            if (inside)
                spins[place] = own;
            if (inside && colour == 1)
                tally_tile(&tally, own, &around, used);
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

// The same bits as sweep_packed, where it applies. See look_up().
kernel void sweep_packed_simple(global Tile *restrict spins, global const Odds *restrict odds,
                                global Tally *restrict tallies, Lattice lattice, uint colour,
                                KsRandom key) {
    sweep_strip(spins, odds, tallies, lattice, colour, key, true);
}
