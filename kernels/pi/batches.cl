// Counts the same darts as plain.cl, sixteen at a time.
//
// Nearly all of a dart's cost is its random numbers. Eight Philox blocks that are computed together
// share a quarter of their multiplications, and give a GPU's thread, or a CPU's vector unit, eight
// independent chains of instructions to overlap.
#include "real.h"

#include "pi/darts.h"

// Counts the hits among the first `darts` darts of a batch.
static inline uint hits_in_batch(uint type, const Round *round, ulong batch, uint darts) {
    const RandomBatch words = random_batch(round->key, batch);
    uint hits = 0;
    KS_SIDE_BY_SIDE
    for (uint block = 0; block < BATCH_BLOCKS; block++)
        hits +=
            (is_hit(type, words.word[0][block], words.word[1][block]) & (2 * block < darts)) +
            (is_hit(type, words.word[2][block], words.word[3][block]) & (2 * block + 1 < darts));
    return hits;
}

// A thread's range counts batches here, not darts. The round's last batch may be short, so it is
// handled outside the loop.
static inline uint count_hits(uint type, const Round *round, uint thread) {
    const WorkRange range = thread_range(round, thread);
    const ulong first = range.first - round->first + round->first / BATCH_DARTS;
    const uint is_short = range.count > 0 && (first + range.count) * BATCH_DARTS > round->end;
    const uint full_batches = range.count - is_short;
    uint hits =
        is_short ? hits_in_batch(type, round, first + full_batches, (uint)round->end % BATCH_DARTS)
                 : 0;
    for (uint i = 0; i < full_batches; i++)
        hits += hits_in_batch(type, round, first + i, BATCH_DARTS);
    return hits;
}

kernel void throw_batches(global uint *hits, Round round, uint arithmetic) {
    uint thread_hits = 0;
    WITH_TYPE(arithmetic, thread_hits = count_hits(type, &round, (uint)get_global_id(0)));
    add_wide(hits, thread_hits);
}
