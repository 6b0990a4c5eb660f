// Half a sweep of the Ising model, as the textbook has it: a thread and a random number for each
// spin of one checkerboard colour. The thread reads four neighbours, looks up the probability of a
// flip, and compares its random number with that.
#include "ising/layout.h"
#include "random.h"

static inline ulong word_of(Lattice lattice, uint replica, uint x, uint y) {
    return row_start(lattice, replica, (x + y) % 2, y) * TILE_WORDS + x / 2 / WORD_SPINS;
}

static inline uint bit_of(uint x) {
    return 1U << (x / 2 % WORD_SPINS);
}

static inline bool is_up(global const uint *spins, Lattice lattice, uint replica, uint x, uint y) {
    return (spins[word_of(lattice, replica, x, y)] & bit_of(x)) != 0;
}

// Thirty-one other threads are changing the word that holds this thread's own spin. So it must
// read that word atomically, and flip its bit atomically.
static inline bool own_is_up(global uint *spins, Lattice lattice, uint replica, uint x, uint y) {
    return (atomic_or(&spins[word_of(lattice, replica, x, y)], 0U) & bit_of(x)) != 0;
}

static inline void flip(global uint *spins, Lattice lattice, uint replica, uint x, uint y) {
    atomic_xor(&spins[word_of(lattice, replica, x, y)], bit_of(x));
}

kernel void sweep_plain(global uint *spins, global const Odds *odds, Lattice lattice, uint colour,
                        KsRandom key) {
    const uint size = lattice.size;
    const uint replica = get_global_id(2);
    const uint y = get_global_id(1);
    const uint x = 2 * get_global_id(0) + (y + colour) % 2;
    if (x >= size || y >= size)
        return;

    const uint left = x == 0 ? size - 1 : x - 1;
    const uint right = x == size - 1 ? 0 : x + 1;
    const uint above = y == 0 ? size - 1 : y - 1;
    const uint below = y == size - 1 ? 0 : y + 1;

    const bool up = own_is_up(spins, lattice, replica, x, y);
    const uint opposed = (is_up(spins, lattice, replica, left, y) != up) +
                         (is_up(spins, lattice, replica, right, y) != up) +
                         (is_up(spins, lattice, replica, x, above) != up) +
                         (is_up(spins, lattice, replica, x, below) != up);
    const uint flip_case = opposed + (up ? FLIP_CASE_UP : 0);

    const uint band = replica * lattice.bands + (y >> lattice.band_shift);
    const ulong site = ((ulong)replica * size + y) * size + x;
    if (random_block(key, site, 0).word[0] < odds[band].threshold[flip_case])
        flip(spins, lattice, replica, x, y);
}
