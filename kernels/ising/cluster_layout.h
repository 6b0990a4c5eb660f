// The memory layout of Swendsen and Wang's cluster update. Host code and kernels both compile this
// file.
//
// A sweep places bonds at random between neighbours that agree, finds the clusters that the bonds
// connect, and flips each cluster or not by the toss of a coin. A field is one more spin, the
// ghost, which is every site's neighbour. Its cluster never flips.
//
// Here a word is 32 consecutive sites of a row, of both colours. Sites are numbered row by row,
// with each row padded to whole words. A cluster is named by its lowest site, and takes that site's
// coin, so the result does not depend on the order in which threads find it.
#ifndef ISING_CLUSTER_LAYOUT_H
#define ISING_CLUSTER_LAYOUT_H

#include "ising/layout.h"

enum {
    GHOST = -1,               // The ghost's number, which is lower than any site's.
    MAX_CLUSTER_SIZE = 46336, // Spins on a side, so that a site's number fits an int.

    // A block is the part of the lattice that a work group of blocks.cl labels, with a thread for
    // each word. The group stores the root of each run of bonded sites, and of each site on the
    // block's four edges.
    BLOCK_WORDS = 4,
    BLOCK_WIDTH = BLOCK_WORDS * WORD_SPINS,
    BLOCK_HEIGHT = 64,
    BLOCK_THREADS = BLOCK_WORDS * BLOCK_HEIGHT,
    BLOCK_SITES = BLOCK_WIDTH * BLOCK_HEIGHT,
    EDGE_SITES = 2 * (BLOCK_WIDTH + BLOCK_HEIGHT),
    BLOCK_ROOTS = BLOCK_SITES + EDGE_SITES,
};

// A bit for each site of a word.
typedef struct __attribute__((aligned(16))) {
    uint32_t right, down; // The site is bonded to that neighbour.
    uint32_t ghost;       // It is bonded to the ghost.
    uint32_t coins;       // If it is the lowest site of a cluster, the cluster flips.
} Bonds;

// The chances of a bond in one band.
typedef struct {
    uint64_t neighbour, ghost; // The probabilities times 2^32.
    uint32_t are_opposed;      // All ones if neighbours agree by being opposite.
    uint32_t ghost_is_up;      // All ones or all zeros.
} BondOdds;

// What the picture of the clusters shows: the three stages of a sweep.
enum { SHOW_BONDS, SHOW_LABELS, SHOW_FLIPS, STAGES };

// In that picture a site is a square of cells, of which the last rows and columns hold its bonds.
enum { SITE_CELLS = 8, BOND_CELLS = 2 };

static inline uint32_t row_words(Lattice lattice) {
    return (lattice.size + WORD_SPINS - 1) / WORD_SPINS;
}

static inline uint64_t replica_words(Lattice lattice) {
    return (uint64_t)row_words(lattice) * lattice.size;
}

#endif
