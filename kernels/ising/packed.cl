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

// Looks up a table of five entries for 32 spins at once: each lane of the result comes from the
// entry for that lane's count.
static inline uint look_up(const uint *table, BitSlicedCounts counts) {
    const uint under_two = select_by_multiply(table[0], table[1], counts.ones);
    const uint two_or_three = select_by_multiply(table[2], table[3], counts.ones);
    // A count of four has no other bit set, so those lanes hold table[0] until this replaces it.
    return bitselect(under_two, two_or_three, counts.twos) + counts.fours * (table[0] - table[4]);
}

// A spin's probability depends on itself and on its number of up neighbours: ten cases. But the two
// cases with the same neighbours are each other's reverse. With Metropolis, one of them is certain.
// With heat-bath their probabilities add up to 1, so one's digits are the other's, inverted. Either
// way five entries will do, which halves the work of looking them up.
typedef struct {
    uint digit[BIT_PLANES][FLIP_CASE_UP];
    uint inverts[FLIP_CASE_UP];    // All ones if an up spin has the opposite digits.
    uint certain[2][FLIP_CASE_UP]; // For a down spin, and for an up spin.
} FoldedOdds;

static inline FoldedOdds fold(global const Odds *odds) {
    FoldedOdds folded;
#pragma unroll
    for (int down = 0; down < FLIP_CASE_UP; down++) {
        const int up = FLIP_CASES - 1 - down;
        folded.certain[0][down] = odds->certain[down];
        folded.certain[1][down] = odds->certain[up];
        folded.inverts[down] = (odds->digit[0][down] ^ odds->digit[0][up]) &
                               ~(odds->certain[down] | odds->certain[up]);
#pragma unroll
        for (int plane = 0; plane < BIT_PLANES; plane++)
            folded.digit[plane][down] =
                odds->digit[plane][down] | (odds->digit[plane][up] & odds->certain[down]);
    }
    return folded;
}

// The probabilities of one band. With `simple`, the rule is Metropolis on a ferromagnet in zero
// field. Up and down are then alike, and two or more opposed neighbours make a flip certain, so
// only the first two cases matter.
typedef struct {
    bool simple;
    Odds odds;
    FoldedOdds folded;
    global const uint *low_digits;
} Rule;

// Returns the counts that `rule` goes by: of opposed neighbours if it is simple, or else of up
// ones.
static inline BitSlicedCounts count_for(const Rule *rule, uint spins, const Neighbours *neighbours,
                                        uint i) {
    return count_opposed(rule->simple ? spins : 0, neighbours, i);
}

static inline uint digits_for(const Rule *rule, int plane, BitSlicedCounts counts) {
    const uint *digit = rule->odds.digit[plane];
    return rule->simple ? select_by_multiply(digit[0], digit[1], counts.ones)
                        : look_up(rule->folded.digit[plane], counts);
}

static inline uint certain_flips(const Rule *rule, uint spins, BitSlicedCounts counts) {
    return rule->simple ? counts.twos | counts.fours
                        : bitselect(look_up(rule->folded.certain[0], counts),
                                    look_up(rule->folded.certain[1], counts), spins);
}

// Returns the n-th random word for word i of a tile. There are eight: one for each bit plane, and
// one for the first undecided spin.
static inline uint random_word(const RandomBatch *batch, uint i, uint n) {
    return batch->word[n % 4][n / 4 * TILE_WORDS + i];
}

// Returns the low 32 digits of the threshold of the one spin that `lane_mask` selects.
static inline uint low_digits_for(const Rule *rule, uint lane_mask, uint spins,
                                  BitSlicedCounts counts) {
    if (rule->simple)
        return select_by_multiply(rule->odds.low_digits[0], rule->odds.low_digits[1],
                                  counts.ones & lane_mask ? ~0U : 0);
    const uint up_neighbours = (counts.ones & lane_mask ? 1 : 0) +
                               (counts.twos & lane_mask ? 2 : 0) +
                               (counts.fours & lane_mask ? 4 : 0);
    return rule->low_digits[spins & lane_mask ? FLIP_CASES - 1 - up_neighbours : up_neighbours];
}

// The spins of a tile that are known to flip, and those that are still undecided.
typedef struct {
    Tile flips, undecided;
} FlipDecisions;

// Decides the lowest undecided spin of word i, if there is one, with a whole random word.
static inline void decide_one_spin(FlipDecisions *decisions, uint i, uint random, const Rule *rule,
                                   uint spins, BitSlicedCounts counts) {
    const uint lane_mask = decisions->undecided.word[i] & -decisions->undecided.word[i];
    decisions->flips.word[i] |=
        random < low_digits_for(rule, lane_mask, spins, counts) ? lane_mask : 0;
    decisions->undecided.word[i] ^= lane_mask;
}

// Returns a mask of the tile's spins that flip. `tile_index` selects the tile's random numbers.
static inline Tile choose_flips(Tile tile, const Neighbours *neighbours, Tile valid,
                                const Rule *rule, KsRandom key, ulong tile_index) {
    const RandomBatch batch = random_batch(key, tile_index);
    FlipDecisions decisions;
    EACH_WORD (i) {
        const BitSlicedCounts counts = count_for(rule, tile.word[i], neighbours, i);
        // Go from the last digit to the first, so that the first difference overrides the others.
        uint below = 0;
        uint decided = 0;
#pragma unroll
        for (int plane = BIT_PLANES - 1; plane >= 0; plane--) {
            const uint differs = random_word(&batch, i, plane);
            below = bitselect(below, digits_for(rule, plane, counts), differs);
            decided |= differs;
        }
        if (!rule->simple)
            below ^= look_up(rule->folded.inverts, counts) & tile.word[i] & decided;
        const uint certain = certain_flips(rule, tile.word[i], counts);
        decisions.flips.word[i] = (certain | below) & valid.word[i];
        decisions.undecided.word[i] = ~(certain | decided) & valid.word[i];
        decide_one_spin(&decisions, i, random_word(&batch, i, BIT_PLANES), rule, tile.word[i],
                        counts);
    }

    // One tile in twelve has a word with more than one undecided spin.
    const uint *undecided_words = decisions.undecided.word;
    for (uint draw = BATCH_BLOCKS;
         (undecided_words[0] | undecided_words[1] | undecided_words[2] | undecided_words[3]) != 0;
         draw++) {
        const RandomBlock block = random_block(key, tile_index, draw);
        EACH_WORD (i) {
            const BitSlicedCounts counts = count_for(rule, tile.word[i], neighbours, i);
            decide_one_spin(&decisions, i, block.word[i], rule, tile.word[i], counts);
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
    const Rule rule = {simple, odds[band], fold(&odds[band]), odds[band].low_digits};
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
            const Tile flips = choose_flips(tile, &neighbours, valid, &rule, key, tile_index);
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

// Gives the same result as sweep_packed for a Metropolis ferromagnet in zero field. See Rule.
kernel void sweep_packed_simple(global Tile *restrict spins, global const Odds *restrict odds,
                                global Tally *restrict tallies, Lattice lattice, uint colour,
                                KsRandom key) {
    sweep_strip(spins, odds, tallies, lattice, colour, key, true);
}
