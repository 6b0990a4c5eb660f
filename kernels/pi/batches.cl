// The same darts as plain.cl, sixteen at a time. Nearly all of a dart's cost is its random numbers.
// Eight blocks of Philox made together share a quarter of their multiplications, and leave a GPU's
// thread, or a CPU's vectors, eight independent things to do.
#include "real.h"

#include "pi/darts.h"

// Of a batch's first `darts`.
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

// A share counts batches here. The round's last one may be short, and stays out of the loop.
static inline uint count_hits(uint type, const Round *round, uint thread) {
    const Share share = share_of(round, thread);
    const ulong first = share.first - round->first + round->first / BATCH_DARTS;
    const uint is_short = share.count > 0 && (first + share.count) * BATCH_DARTS > round->end;
    const uint whole = share.count - is_short;
    uint hits =
        is_short ? hits_in_batch(type, round, first + whole, (uint)round->end % BATCH_DARTS) : 0;
    for (uint i = 0; i < whole; i++)
        hits += hits_in_batch(type, round, first + i, BATCH_DARTS);
    return hits;
}

kernel void throw_batches(global uint *hits, Round round, uint arithmetic) {
    uint own = 0;
    WITH_TYPE(arithmetic, own = count_hits(type, &round, (uint)get_global_id(0)));
    add_wide(hits, own);
}
