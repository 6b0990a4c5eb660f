// What the kernels of the cluster update share: the spins in row order, and union-find in global
// memory.
#ifndef ISING_CLUSTERS_H
#define ISING_CLUSTERS_H

#include "ising/cluster_layout.h"
#include "ising/tiles.h"

// Moves bit i of 16 to bit 2i.
static inline uint spread_bits(uint bits) {
    bits = (bits | bits << 8) & 0x00FF00FFU;
    bits = (bits | bits << 4) & 0x0F0F0F0FU;
    bits = (bits | bits << 2) & 0x33333333U;
    return (bits | bits << 1) & 0x55555555U;
}

// Moves bit 2i to bit i, and drops the odd bits.
static inline ushort even_bits(uint bits) {
    bits &= 0x55555555U;
    bits = (bits | bits >> 1) & 0x33333333U;
    bits = (bits | bits >> 2) & 0x0F0F0F0FU;
    bits = (bits | bits >> 4) & 0x00FF00FFU;
    return (ushort)(bits | bits >> 8);
}

// A word's sites are stored as two halves, one in each colour. This returns the index of the half
// whose x have that parity.
static inline ulong half_word(Lattice lattice, uint replica, uint y, uint word, uint parity) {
    return row_start(lattice, replica, (y + parity) % 2, y) * 2 * TILE_WORDS + word;
}

static inline uint load_word(global const ushort *spins, Lattice lattice, uint replica, uint y,
                             uint word) {
    return spread_bits(spins[half_word(lattice, replica, y, word, 0)]) |
           spread_bits(spins[half_word(lattice, replica, y, word, 1)]) << 1;
}

static inline void flip_word(global ushort *spins, Lattice lattice, uint replica, uint y, uint word,
                             uint flips) {
    spins[half_word(lattice, replica, y, word, 0)] ^= even_bits(flips);
    spins[half_word(lattice, replica, y, word, 1)] ^= even_bits(flips >> 1);
}

// Returns a mask of the bits of a word that hold sites and not padding.
static inline uint valid_sites(Lattice lattice, uint word) {
    return low_bits((int)(lattice.size - word * WORD_SPINS));
}

static inline int site_at(Lattice lattice, uint x, uint y) {
    return (int)(y * row_words(lattice) * WORD_SPINS + x);
}

// Returns the index of the next row or column, round the periodic boundary.
static inline uint next_of(uint index, uint count) {
    return index + 1 == count ? 0 : index + 1;
}

// In union-find, each site has a parent in its cluster. A parent is always a lower site, except
// that the lowest, the root, is its own.
//
// Returns a site's root, once no thread is changing the parents.
static inline int root_of(global const int *parents, int site) {
    while (site != GHOST && parents[site] != site)
        site = parents[site];
    return site;
}

// Returns a site's root while other threads are joining clusters. The reads are volatile, so that
// they see those threads' writes. On the way it points each site at its grandparent (path
// splitting), which keeps the paths short.
static inline int find(global int *parents, int site) {
    volatile global const int *latest = parents;
    int parent = site == GHOST ? GHOST : latest[site];
    while (parent != site && parent != GHOST) {
        const int grandparent = latest[parent];
        if (grandparent != parent)
            atomic_min(&parents[site], grandparent);
        site = parent;
        parent = grandparent;
    }
    return parent;
}

// Joins the clusters of two sites, without a lock (Komura, 2015). If another thread has given the
// higher root a parent in the meantime, that parent is joined next.
static inline void unite(global int *parents, int a, int b) {
    while (a != b) {
        a = find(parents, a);
        b = find(parents, b);
        if (a == b)
            return;
        const int high = max(a, b);
        b = min(a, b);
        a = atomic_min(&parents[high], b);
        if (a == high)
            return;
    }
}

static inline bool cluster_flips(global const Bonds *bonds, int root) {
    return root != GHOST && bonds[root / WORD_SPINS].coins >> root % WORD_SPINS & 1;
}

#endif
