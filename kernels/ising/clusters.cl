// A Swendsen-Wang sweep as the textbook has it: place the bonds, join the two ends of each by
// union-find, and flip the clusters. cluster_layout.h describes the method. Every rung places its
// bonds with the kernel here.
#include "ising/clusters.h"
#include "random.h"

// Each random choice of a word has eight draws of its own: enough for a threshold's 32 digits.
enum { RIGHT_DRAW = 0, DOWN_DRAW = 8, GHOST_DRAW = 16, COIN_DRAW = 24 };

// Keeps each bit of `candidates` with probability threshold / 2^32. As in packed.cl, it compares 32
// random numbers with the threshold a digit at a time, and stops once all have differed from it.
static inline uint keep_at_random(uint candidates, ulong threshold, KsRandom key, ulong element,
                                  uint first_draw) {
    if (threshold >> 32 != 0)
        return candidates;
    uint digits = (uint)threshold;
    uint undecided = candidates;
    uint kept = 0;
    for (uint draw = first_draw; undecided != 0 && digits != 0; draw++) {
        const RandomBlock differs = random_block(key, element, draw);
#pragma unroll
        for (int i = 0; i < 4; i++) {
            kept |= digits >> 31 ? undecided & differs.word[i] : 0;
            undecided &= ~differs.word[i];
            digits <<= 1;
        }
    }
    return kept;
}

// A thread for each word.
kernel void place_bonds(global Bonds *bonds, global const ushort *spins,
                        global const BondOdds *all_odds, Lattice lattice, KsRandom key) {
    const uint word = get_global_id(0);
    const uint y = get_global_id(1);
    const uint replica = get_global_id(2);
    const uint words = row_words(lattice);
    if (word >= words || y >= lattice.size)
        return;

    const BondOdds odds = all_odds[replica * lattice.bands + (y >> lattice.band_shift)];
    const uint valid = valid_sites(lattice, word);
    const uint own = load_word(spins, lattice, replica, y, word);
    const uint next = spins[half_word(lattice, replica, y, next_of(word, words), 0)] & 1U;
    const uint right = own >> 1 | next << (popcount(valid) - 1);
    const uint below = load_word(spins, lattice, replica, next_of(y, lattice.size), word);

    const ulong index = replica * replica_words(lattice) + (ulong)y * words + word;
    const uint agrees_right = ~(own ^ right ^ odds.are_opposed) & valid;
    const uint agrees_down = ~(own ^ below ^ odds.are_opposed) & valid;
    const uint agrees_with_ghost = ~(own ^ odds.ghost_is_up) & valid;
    const Bonds placed = {keep_at_random(agrees_right, odds.neighbour, key, index, RIGHT_DRAW),
                          keep_at_random(agrees_down, odds.neighbour, key, index, DOWN_DRAW),
                          keep_at_random(agrees_with_ghost, odds.ghost, key, index, GHOST_DRAW),
                          random_block(key, index, COIN_DRAW).word[0]};
    bonds[index] = placed;
}

// Makes each site a cluster of its own. A thread for each site.
kernel void separate_sites(global int *parents, Lattice lattice) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    if (x >= lattice.size || y >= lattice.size)
        return;
    parents += get_global_id(2) * replica_words(lattice) * WORD_SPINS;
    parents[site_at(lattice, x, y)] = site_at(lattice, x, y);
}

// A thread for each site.
kernel void join_sites(global int *parents, global const Bonds *bonds, Lattice lattice) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    if (x >= lattice.size || y >= lattice.size)
        return;
    parents += get_global_id(2) * replica_words(lattice) * WORD_SPINS;
    bonds += get_global_id(2) * replica_words(lattice);

    const int site = site_at(lattice, x, y);
    const Bonds own = bonds[site / WORD_SPINS];
    const uint bit = 1U << x % WORD_SPINS;
    if (own.right & bit)
        unite(parents, site, site_at(lattice, next_of(x, lattice.size), y));
    if (own.down & bit)
        unite(parents, site, site_at(lattice, x, next_of(y, lattice.size)));
    if (own.ghost & bit)
        unite(parents, site, GHOST);
}

// A thread for each word, so that no two write to the same spins.
kernel void flip_clusters(global ushort *spins, global const int *parents,
                          global const Bonds *bonds, Lattice lattice) {
    const uint word = get_global_id(0);
    const uint y = get_global_id(1);
    const uint replica = get_global_id(2);
    if (word >= row_words(lattice) || y >= lattice.size)
        return;
    parents += replica * replica_words(lattice) * WORD_SPINS;
    bonds += replica * replica_words(lattice);

    uint flips = 0;
    for (uint x = word * WORD_SPINS; x < min((word + 1) * WORD_SPINS, lattice.size); x++)
        if (cluster_flips(bonds, root_of(parents, site_at(lattice, x, y))))
            flips |= 1U << x % WORD_SPINS;
    flip_word(spins, lattice, replica, y, word, flips);
}
