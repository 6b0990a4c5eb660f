// The lab's five random number generators, and the range of work that each thread uses them on.
//
// Philox is counter-based, so it can jump to any position in its sequence. Each unit of work
// therefore has its own numbers, whichever thread takes it, and the shape of a launch changes no
// result. Marsaglia's four generators (1999) are far cheaper, but each number follows from the
// previous one, so every thread needs a seed of its own.
#ifndef LAB_RNG_H
#define LAB_RNG_H

#include "lab/layout.h"
#include "random.h"

typedef struct {
    ulong first;
    uint count;
} WorkRange;

// Returns the units of work that `thread` takes in this round. A thread past the end gets none.
static inline WorkRange thread_range(const Round *round, uint thread) {
    const WorkRange range = {
        round->first + (ulong)thread * round->per_thread + min(thread, round->leftover),
        thread < round->threads ? round->per_thread + (thread < round->leftover) : 0};
    return range;
}

// One thread's generator state.
typedef struct {
    uint a, b, c, d; // Philox: the unused words of the block. Marsaglia: the generators' states.
    uint words_left; // Philox: how many of those words are unused.
    ulong block;     // Philox: the index of the next block.
} Rng;

enum { MWC_MULTIPLIER_0 = 36969, MWC_MULTIPLIER_1 = 18000, SEEDING_DRAW = 255 };

#define SHR3_FIXED_POINT 0xAEA21B8FU

// NOLINTBEGIN(bugprone-macro-parentheses): they take names and statements.
#define CASE_WITH(name, value, statement) \
    case value: {                         \
        const uint name = value;          \
        statement;                        \
    } break

// Runs `statement` with `generator` defined as a compile-time constant. The compiler then makes a
// copy of the statement's loop for each generator, with no branch on the generator inside it.
#define WITH_GENERATOR(chosen, statement)        \
    switch (chosen) {                            \
        CASE_WITH(generator, PHILOX, statement); \
        CASE_WITH(generator, CONG, statement);   \
        CASE_WITH(generator, SHR3, statement);   \
        CASE_WITH(generator, MWC, statement);    \
        CASE_WITH(generator, KISS, statement);   \
    }
// NOLINTEND(bugprone-macro-parentheses)

// Philox. Its blocks come in the order of random_batch(), so that a faster kernel can take eight at
// once and get the same numbers.
static inline uint philox_next(Rng *rng, const Round *round) {
    if (rng->words_left == 0) {
        const RandomBlock block =
            random_block(round->key, rng->block / BATCH_BLOCKS, (uint)rng->block % BATCH_BLOCKS);
        const Rng fresh = {block.word[0], block.word[1], block.word[2], block.word[3], 4,
                           rng->block + 1};
        *rng = fresh;
    }
    const uint word = rng->a;
    rng->a = rng->b;
    rng->b = rng->c;
    rng->c = rng->d;
    rng->words_left--;
    return word;
}

// A linear congruential generator (LCG). Its low bits have short periods.
static inline uint cong_next(Rng *rng) {
    rng->a = 69069 * rng->a + 1234567;
    return rng->a;
}

// A xorshift generator. It never leaves the state 0, and a seed with few set bits takes a while to
// spread over the word.
static inline uint shr3_next(Rng *rng) {
    rng->b ^= rng->b << 17;
    rng->b ^= rng->b >> 13;
    rng->b ^= rng->b << 5;
    return rng->b;
}

// Two 16-bit multiply-with-carry generators, which give half of the word each.
static inline uint mwc_next(Rng *rng) {
    rng->c = MWC_MULTIPLIER_0 * (rng->c & 0xFFFF) + (rng->c >> 16);
    rng->d = MWC_MULTIPLIER_1 * (rng->d & 0xFFFF) + (rng->d >> 16);
    return rng->c << 16 | (rng->d & 0xFFFF);
}

// Returns the next 32 random bits. KISS combines Marsaglia's three other generators.
static inline uint rng_next(uint generator, Rng *rng, const Round *round) {
    return generator == PHILOX ? philox_next(rng, round)
           : generator == CONG ? cong_next(rng)
           : generator == SHR3 ? shr3_next(rng)
           : generator == MWC  ? mwc_next(rng)
                               : (mwc_next(rng) ^ cong_next(rng)) + shr3_next(rng);
}

// Returns the generator state for a thread whose work begins after `words_before` of the step's
// random words.
static inline Rng rng_init(uint generator, const Round *round, uint thread, ulong words_before) {
    const ulong thread_id = round->threads_before + thread;
    if (generator == PHILOX) {
        Rng rng = {0, 0, 0, 0, 0, words_before / 4};
        for (uint i = 0; i < words_before % 4; i++)
            philox_next(&rng, round);
        return rng;
    }
    if (round->seeding == SEEDING_NAIVE) { // Seed plus thread number: a common mistake.
        const uint seed = round->key.round_key[0][0] + (uint)thread_id;
        const Rng rng = {seed, seed, seed, seed, 0, 0};
        return rng;
    }
    // Careful seeding: Philox draws the seeds, avoiding the states in which a generator gets stuck.
    const RandomBlock seeds = random_block(round->key, thread_id, SEEDING_DRAW);
    const Rng rng = {seeds.word[0],
                     seeds.word[1] == SHR3_FIXED_POINT ? 1 : max(seeds.word[1], 1U),
                     1 + mul_hi(seeds.word[2], ((uint)MWC_MULTIPLIER_0 << 16) - 2),
                     1 + mul_hi(seeds.word[3], ((uint)MWC_MULTIPLIER_1 << 16) - 2),
                     0,
                     0};
    return rng;
}

#endif
