// Every thread adds 1 to random cells of an array. An increment is a read and then a write, and
// these are the three ways to deal with another thread's write falling between the two.
#include "splutter/pick.h"
#include "wide.h"

// Make them one indivisible operation. Or hope for the best, and lose updates.
static inline void anywhere(uint generator, volatile global uint *counts, const Round *round,
                            uint cells, bool is_atomic) {
    const uint thread = get_global_id(0);
    const Share share = share_of(round, thread);
    Dice dice = dice_for(generator, round, thread, WORDS_TO_A_PICK * share.first);
    for (uint i = 0; i < share.count; i++) {
        const uint cell = pick(generator, &dice, round, cells);
        if (is_atomic)
            atomic_inc((global uint *)&counts[cell]);
        else
            counts[cell] = counts[cell] + 1;
    }
}

kernel void splutter_atomic(global uint *counts, Round round, uint cells) {
    WITH_GENERATOR(round.generator, anywhere(generator, counts, &round, cells, true));
}

kernel void splutter_racy(global uint *counts, Round round, uint cells) {
    WITH_GENERATOR(round.generator, anywhere(generator, counts, &round, cells, false));
}

// Or give each thread cells of its own. Its share of the increments is then its share of the cells,
// and a random offset sees to it that the rounding favours nobody.
static inline void at_home(uint generator, global uint *counts, const Round *round, uint cells,
                           uint pattern) {
    const uint thread = get_global_id(0);
    const Patch own = patch_of(pattern, cells, round->threads, thread);
    const ulong all = round->end - round->first;
    const uint offset =
        mul_hi(random_block(round->key, round->first, SEEDING_DRAW - 1).word[0], cells);
    const ulong first = (all * own.before + offset) / cells;
    const ulong end = (all * (own.before + own.count) + offset) / cells;
    Dice dice = dice_for(generator, round, thread, WORDS_TO_A_PICK * (round->first + first));
    for (ulong i = first; i < end; i++)
        counts[own.first + own.apart * pick(generator, &dice, round, own.count)]++;
}

kernel void splutter_owned(global uint *counts, Round round, uint cells, uint pattern) {
    if (get_global_id(0) < round.threads)
        WITH_GENERATOR(round.generator, at_home(generator, counts, &round, cells, pattern));
}

// Adds up the cells and their squares. A GPU's items read side by side, and a CPU's in long runs.
kernel void survey(global uint *sums, global const uint *counts, uint cells, uint items,
                   uint pattern) {
    const uint item = get_global_id(0);
    if (item >= items)
        return;
    const Patch own = patch_of(pattern, cells, items, item);
    Sums seen = {0, 0, 0};
    for (uint i = 0; i < own.count; i++) {
        const ulong count = counts[own.first + own.apart * i];
        seen.total += count;
        seen.squares_low += (uint)(count * count);
        seen.squares_high += count * count >> 32;
    }
    add_wide(&sums[0], seen.total);
    add_wide(&sums[2], seen.squares_low);
    add_wide(&sums[4], seen.squares_high);
}

// A histogram of the counts of some cells, spread over the whole array.
kernel void count_bars(global uint *bars, global const uint *counts, uint cells, uint taken,
                       uint least, uint width) {
    const uint i = get_global_id(0);
    const uint count = i < taken ? counts[(ulong)i * cells / taken] : 0;
    if (i < taken && count >= least && (count - least) / width < BARS)
        atomic_inc(&bars[(count - least) / width]);
}
