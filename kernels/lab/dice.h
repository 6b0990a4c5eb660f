// A thread's share of the work, and its random numbers by one of five generators.
//
// Philox can jump to any place in its sequence. So each unit of work has its own numbers, whichever
// thread takes it, and the shape of a launch changes no result. Marsaglia's four (1999) are far
// cheaper, but can only go on from the last number. So each thread needs a seed of its own.
#ifndef LAB_DICE_H
#define LAB_DICE_H

#include "lab/layout.h"
#include "random.h"

typedef struct {
    ulong first;
    uint count;
} Share;

static inline Share share_of(const Round *round, uint thread) {
    const Share share = {round->first + (ulong)thread * round->each + min(thread, round->extra),
                         thread < round->threads ? round->each + (thread < round->extra) : 0};
    return share;
}

typedef struct {
    uint a, b, c, d; // The words of Philox's block that are still to come, or the four seeds.
    uint left;
    ulong block;
} Dice;

enum { MWC_FIRST = 36969, MWC_SECOND = 18000, SEEDING_DRAW = 255 };

#define SHR3_FIXED_POINT 0xAEA21B8FU

// NOLINTBEGIN(bugprone-macro-parentheses): they take names and statements.
#define CASE_WITH(name, value, statement) \
    case value: {                         \
        const uint name = value;          \
        statement;                        \
    } break

// Runs a statement in which `generator` is a constant, so that each gets a loop without branches.
#define WITH_GENERATOR(chosen, statement)        \
    switch (chosen) {                            \
        CASE_WITH(generator, PHILOX, statement); \
        CASE_WITH(generator, CONG, statement);   \
        CASE_WITH(generator, SHR3, statement);   \
        CASE_WITH(generator, MWC, statement);    \
        CASE_WITH(generator, KISS, statement);   \
    }
// NOLINTEND(bugprone-macro-parentheses)

// The blocks are in the order of random_batch(), so that a faster kernel can take eight at once.
static inline uint roll_philox(Dice *dice, const Round *round) {
    if (dice->left == 0) {
        const RandomBlock block =
            random_block(round->key, dice->block / BATCH_BLOCKS, (uint)dice->block % BATCH_BLOCKS);
        const Dice fresh = {block.word[0],  block.word[1], block.word[2], block.word[3], 4,
                            dice->block + 1};
        *dice = fresh;
    }
    const uint word = dice->a;
    dice->a = dice->b;
    dice->b = dice->c;
    dice->c = dice->d;
    dice->left--;
    return word;
}

// A linear congruence. Its low bits have short periods.
static inline uint roll_cong(Dice *dice) {
    dice->a = 69069 * dice->a + 1234567;
    return dice->a;
}

// A shift register. It never leaves 0, and from a seed with few bits it takes a while to spread.
static inline uint roll_shr3(Dice *dice) {
    dice->b ^= dice->b << 17;
    dice->b ^= dice->b >> 13;
    dice->b ^= dice->b << 5;
    return dice->b;
}

// Two multiply-with-carry generators of 16 bits, side by side.
static inline uint roll_mwc(Dice *dice) {
    dice->c = MWC_FIRST * (dice->c & 0xFFFF) + (dice->c >> 16);
    dice->d = MWC_SECOND * (dice->d & 0xFFFF) + (dice->d >> 16);
    return dice->c << 16 | (dice->d & 0xFFFF);
}

// 32 random bits.
static inline uint roll(uint generator, Dice *dice, const Round *round) {
    return generator == PHILOX ? roll_philox(dice, round)
           : generator == CONG ? roll_cong(dice)
           : generator == SHR3 ? roll_shr3(dice)
           : generator == MWC  ? roll_mwc(dice)
                               : (roll_mwc(dice) ^ roll_cong(dice)) + roll_shr3(dice);
}

// For a thread whose work begins after so many of the step's words.
static inline Dice dice_for(uint generator, const Round *round, uint thread, ulong words_before) {
    const ulong number = round->threads_before + thread;
    if (generator == PHILOX) {
        Dice dice = {0, 0, 0, 0, 0, words_before / 4};
        for (uint i = 0; i < words_before % 4; i++)
            roll_philox(&dice, round);
        return dice;
    }
    if (round->seeding == SEEDING_NAIVE) { // As so many programs do it.
        const uint seed = round->key.round_key[0][0] + (uint)number;
        const Dice dice = {seed, seed, seed, seed, 0, 0};
        return dice;
    }
    // Philox draws the seeds, from the ranges in which the generators do not stick.
    const RandomBlock seeds = random_block(round->key, number, SEEDING_DRAW);
    const Dice dice = {seeds.word[0],
                       seeds.word[1] == SHR3_FIXED_POINT ? 1 : max(seeds.word[1], 1U),
                       1 + mul_hi(seeds.word[2], ((uint)MWC_FIRST << 16) - 2),
                       1 + mul_hi(seeds.word[3], ((uint)MWC_SECOND << 16) - 2),
                       0,
                       0};
    return dice;
}

#endif
