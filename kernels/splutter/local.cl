// The atomic pattern for a small array, where all the threads queue for the same few cache lines.
// Each group counts into a copy of its own in local memory, and adds that to the array at the end.
#include "splutter/pick.h"

static inline void count_locally(uint generator, local uint *own, const Round *round, uint cells) {
    const uint thread = get_global_id(0);
    const Share share = share_of(round, thread);
    Dice dice = dice_for(generator, round, thread, WORDS_TO_A_PICK * share.first);
    for (uint i = 0; i < share.count; i++)
        atomic_inc(&own[pick(generator, &dice, round, cells)]);
}

kernel void splutter_local(global uint *counts, Round round, uint cells) {
    local uint own[MOST_LOCAL_CELLS];
    for (uint cell = get_local_id(0); cell < cells; cell += get_local_size(0))
        own[cell] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    WITH_GENERATOR(round.generator, count_locally(generator, own, &round, cells));
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint cell = get_local_id(0); cell < cells; cell += get_local_size(0))
        if (own[cell] > 0)
            atomic_add(&counts[cell], own[cell]);
}
