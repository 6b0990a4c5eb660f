// Every thread adds 1 to random cells of an array in global memory.
//
// An increment is a read followed by a write, and another thread's write may fall between the two.
// The kernels show three ways to deal with that race: use atomics, ignore it, or give each thread
// cells of its own. The last two kernels gather statistics of the cells, for every rung.
#include "splutter/random_cell.h"
#include "wide.h"

// With `is_atomic`, the read and the write are one indivisible operation. Without it, threads
// overwrite each other's results, and updates are lost.
static inline void increment_any_cells(uint generator, volatile global uint *counts,
                                       const Round *round, uint cells, bool is_atomic) {
    const uint thread = get_global_id(0);
    const WorkRange range = thread_range(round, thread);
    Rng rng = rng_init(generator, round, thread, WORDS_PER_CELL_INDEX * range.first);
    for (uint i = 0; i < range.count; i++) {
        const uint cell = random_cell(generator, &rng, round, cells);
        if (is_atomic)
            atomic_inc((global uint *)&counts[cell]);
        else
            counts[cell] = counts[cell] + 1;
    }
}

kernel void splutter_atomic(global uint *counts, Round round, uint cells) {
    WITH_GENERATOR(round.generator, increment_any_cells(generator, counts, &round, cells, true));
}

kernel void splutter_racy(global uint *counts, Round round, uint cells) {
    WITH_GENERATOR(round.generator, increment_any_cells(generator, counts, &round, cells, false));
}

// Each thread increments only cells that it owns, so there is no race. Its fraction of the
// increments is its fraction of the cells, and a random offset keeps the rounding from favouring
// any thread.
static inline void increment_owned_cells(uint generator, global uint *counts, const Round *round,
                                         uint cells, uint pattern) {
    const uint thread = get_global_id(0);
    const OwnedCells owned = owned_cells(pattern, cells, round->threads, thread);
    const ulong increments = round->end - round->first;
    const uint offset =
        mul_hi(random_block(round->key, round->first, SEEDING_DRAW - 1).word[0], cells);
    const ulong first = (increments * owned.cells_before + offset) / cells;
    const ulong end = (increments * (owned.cells_before + owned.count) + offset) / cells;
    Rng rng = rng_init(generator, round, thread, WORDS_PER_CELL_INDEX * (round->first + first));
    for (ulong i = first; i < end; i++)
        counts[owned.first + owned.stride * random_cell(generator, &rng, round, owned.count)]++;
}

kernel void splutter_owned(global uint *counts, Round round, uint cells, uint pattern) {
    if (get_global_id(0) < round.threads)
        WITH_GENERATOR(round.generator,
                       increment_owned_cells(generator, counts, &round, cells, pattern));
}

// Sums the cells and their squares into a Sums. `pattern` makes a GPU's threads read interleaved
// cells, so that their loads coalesce, and a CPU's threads read long contiguous runs.
kernel void survey(global uint *sums, global const uint *counts, uint cells, uint threads,
                   uint pattern) {
    const uint thread = get_global_id(0);
    if (thread >= threads)
        return;
    const OwnedCells owned = owned_cells(pattern, cells, threads, thread);
    Sums partial = {0, 0, 0};
    for (uint i = 0; i < owned.count; i++) {
        const ulong count = counts[owned.first + owned.stride * i];
        partial.total += count;
        partial.squares_low += (uint)(count * count);
        partial.squares_high += count * count >> 32;
    }
    add_wide(&sums[0], partial.total);
    add_wide(&sums[2], partial.squares_low);
    add_wide(&sums[4], partial.squares_high);
}

// Builds a histogram of the counts of `samples` cells, which are spread over the whole array.
kernel void count_bars(global uint *histogram, global const uint *counts, uint cells, uint samples,
                       uint first_count, uint bin_width) {
    const uint i = get_global_id(0);
    const uint count = i < samples ? counts[(ulong)i * cells / samples] : 0;
    if (i < samples && count >= first_count && (count - first_count) / bin_width < HISTOGRAM_BINS)
        atomic_inc(&histogram[(count - first_count) / bin_width]);
}
