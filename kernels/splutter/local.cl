// Atomic increments of random cells, privatised in shared memory (OpenCL's `local`).
//
// With a small array, all of plain.cl's threads contend for the same few cache lines. Here each
// group counts into its own copy of the array, and adds that to the global one at the end.
#include "splutter/random_cell.h"

static inline void count_in_shared_memory(uint generator, local uint *shared_counts,
                                          const Round *round, uint cells) {
    const uint thread = get_global_id(0);
    const WorkRange range = thread_range(round, thread);
    Rng rng = rng_init(generator, round, thread, WORDS_PER_CELL_INDEX * range.first);
    for (uint i = 0; i < range.count; i++)
        atomic_inc(&shared_counts[random_cell(generator, &rng, round, cells)]);
}

kernel void splutter_local(global uint *counts, Round round, uint cells) {
    local uint shared_counts[MAX_SHARED_CELLS];
    for (uint cell = get_local_id(0); cell < cells; cell += get_local_size(0))
        shared_counts[cell] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    WITH_GENERATOR(round.generator,
                   count_in_shared_memory(generator, shared_counts, &round, cells));
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint cell = get_local_id(0); cell < cells; cell += get_local_size(0))
        if (shared_counts[cell] > 0)
            atomic_add(&counts[cell], shared_counts[cell]);
}
