// A Swendsen-Wang sweep that finds clusters in shared memory. It gives the same result as
// clusters.cl.
//
// There, every bond costs several scattered reads of global memory. Here a work group labels a
// block of 128 by 64 sites in shared memory, and only the bonds between blocks, one in 85, are
// joined globally. Within a word, a run of bonded sites counts as one site, its first.
#include "ising/clusters.h"

// The sites on a block's edges, in the order in which their roots are stored. The first two edges
// are those whose bonds lead to other blocks.
enum {
    BOTTOM_EDGE = 0,
    RIGHT_EDGE = BOTTOM_EDGE + BLOCK_WIDTH,
    TOP_EDGE = RIGHT_EDGE + BLOCK_HEIGHT,
    LEFT_EDGE = TOP_EDGE + BLOCK_WIDTH
};

enum { ROOTS_AT_ONCE = 8 };

typedef struct {
    uint left, top;     // Its first site.
    uint width, height; // Less than a whole block's at the end of the lattice.
    ulong first_root;   // Where its part of `roots` begins.
} Block;

static inline uint blocks_across(Lattice lattice) {
    return (lattice.size + BLOCK_WIDTH - 1) / BLOCK_WIDTH;
}

static inline uint blocks_down(Lattice lattice) {
    return (lattice.size + BLOCK_HEIGHT - 1) / BLOCK_HEIGHT;
}

static inline Block block_at(Lattice lattice, uint column, uint row) {
    const ulong index =
        ((ulong)get_group_id(2) * blocks_down(lattice) + row) * blocks_across(lattice) + column;
    const Block block = {column * BLOCK_WIDTH, row * BLOCK_HEIGHT,
                         min((uint)BLOCK_WIDTH, lattice.size - column * BLOCK_WIDTH),
                         min((uint)BLOCK_HEIGHT, lattice.size - row * BLOCK_HEIGHT),
                         index * BLOCK_ROOTS};
    return block;
}

// A block numbers its own sites row by row, from 0. This returns a site's number in the lattice.
static inline int in_lattice(Lattice lattice, Block block, int site) {
    return site == GHOST ? GHOST
                         : site_at(lattice, block.left + (uint)site % BLOCK_WIDTH,
                                   block.top + (uint)site / BLOCK_WIDTH);
}

// Returns the number in the block of a site on an edge. In a small block, the last ones repeat.
static inline int edge_site(Block block, uint i) {
    const uint x = i < RIGHT_EDGE  ? i
                   : i < TOP_EDGE  ? BLOCK_WIDTH
                   : i < LEFT_EDGE ? i - TOP_EDGE
                                   : 0;
    const uint y = i < RIGHT_EDGE  ? BLOCK_HEIGHT
                   : i < TOP_EDGE  ? i - RIGHT_EDGE
                   : i < LEFT_EDGE ? 0
                                   : i - LEFT_EDGE;
    return (int)(min(y, block.height - 1) * BLOCK_WIDTH + min(x, block.width - 1));
}

static inline int edge_root(global const short *roots, Lattice lattice, Block block, uint i) {
    return in_lattice(lattice, block, roots[block.first_root + BLOCK_SITES + i]);
}

// The word that a thread looks after. Past the lattice's end it has no sites.
typedef struct {
    uint word, y;
    uint valid;
    uint starts; // The sites that begin a run.
    Bonds bonds;
} Word;

static inline Word own_word(global const Bonds *bonds, Lattice lattice, Block block) {
    Word own = {block.left / WORD_SPINS + (uint)get_local_id(0) % BLOCK_WORDS,
                block.top + (uint)get_local_id(0) / BLOCK_WORDS,
                0,
                0,
                {0, 0, 0, 0}};
    if (own.word < row_words(lattice) && own.y < lattice.size) {
        own.bonds = bonds[own.y * row_words(lattice) + own.word];
        own.valid = valid_sites(lattice, own.word);
        own.starts = ~(own.bonds.right << 1) & own.valid;
    }
    return own;
}

static inline int highest_bit(uint bits) {
    return 31 - (int)clz(bits);
}

static inline int lowest_bit(uint bits) {
    return highest_bit(bits & -bits);
}

// Returns the first site of the run that holds `site`. `starts` is that of the site's word.
static inline int run_of(uint starts, int site) {
    return site - (int)clz(starts << (31 - (site & 31)));
}

// Returns where a site's parent is in shared memory. Threads mostly work on like bits of their
// words, and those would share a bank, so each word is shuffled in another way. The first word is
// for the ghost, which is its own parent.
static inline int slot_of(int site) {
    return WORD_SPINS + (site ^ (site >> 5 & 31));
}

// Other threads are changing the parents, so the read is volatile.
static inline int parent_of(local int *parents, int site) {
    // NOLINTNEXTLINE(clang-analyzer-core.*): other threads have set them.
    return ((volatile local int *)parents)[slot_of(site)];
}

// Takes one step of Rem's algorithm towards joining the clusters of two sites: the one with the
// higher parent takes the other's parent, and its old parent is joined next. The two are equal once
// that is done.
static inline void join_step(local int *parents, int *a, int *b) {
    const int parent_a = parent_of(parents, *a);
    const int parent_b = parent_of(parents, *b);
    const int high = parent_a > parent_b ? *a : *b;
    *b = min(parent_a, parent_b);
    const int old = parent_a == parent_b ? *b : atomic_min(&parents[slot_of(high)], *b);
    *a = old == high ? *b : old;
}

// Of the `bits` within one segment of a word, keeps only the first. The addition carries each bit
// up to the end of its segment.
static inline uint first_in_each_segment(uint bits, uint segment_starts) {
    const uint inner = ~segment_starts;
    const uint followers = bits << 1 & inner;
    return bits & ~((((inner + followers) ^ inner) | followers) & inner);
}

// Joins a word's runs to the next word, the word below and the ghost, within the block. Two runs
// need only one of the bonds between them.
//
// Bonds take different numbers of steps. With a loop for each, a warp would wait for its slowest at
// every bond. In one flat loop, a thread that is done goes straight on to its next.
static inline void join_word(local int *parents, local const uint *starts, Word own, Block block) {
    const int thread = (int)get_local_id(0);
    const int first = thread * WORD_SPINS;
    const bool has_below = own.y + 1 < block.top + block.height;
    const uint starts_below = has_below ? starts[thread + BLOCK_WORDS] : 0;
    uint bits = has_below ? first_in_each_segment(own.bonds.down, own.starts | starts_below) : 0;
    int a = 0;
    int b = 0;
    if (own.bonds.right >> 31 && (own.word + 1) * WORD_SPINS < block.left + block.width) {
        a = run_of(own.starts, first + 31);
        b = first + WORD_SPINS;
    }
    while (a != b || bits != 0) {
        const int site = first + highest_bit(bits | 1);
        const bool is_done = a == b;
        a = is_done ? run_of(own.starts, site) : a;
        b = is_done ? run_of(starts_below, site + BLOCK_WIDTH) : b;
        bits ^= is_done ? 1U << (site - first) : 0;
        join_step(parents, &a, &b);
    }
    for (bits = first_in_each_segment(own.bonds.ghost, own.starts); bits != 0; bits &= bits - 1)
        for (a = run_of(own.starts, first + lowest_bit(bits)), b = GHOST; a != b;)
            join_step(parents, &a, &b);
}

// Makes each run's parent its root, by replacing it with its grandparent until nothing changes
// (pointer jumping). This too is one flat loop.
static inline void flatten_word(local int *parents, uint starts) {
    while (starts != 0) {
        const int site = (int)get_local_id(0) * WORD_SPINS + lowest_bit(starts);
        const int parent = parent_of(parents, site);
        const int grandparent = parent_of(parents, parent);
        ((volatile local int *)parents)[slot_of(site)] = grandparent;
        starts &= grandparent == parent_of(parents, grandparent) ? starts - 1 : starts;
    }
}

// Finds the clusters of each block by itself. `roots` gets each thread's first run, then each
// thread's second, and so on, which makes the stores coalesce. Only the roots that reach an edge
// are given a place in `lattice_parents`.
kernel __attribute__((reqd_work_group_size(BLOCK_THREADS, 1, 1))) void
label_blocks(global short *roots, global int *lattice_parents, global const Bonds *bonds,
             Lattice lattice) {
    local int parents[WORD_SPINS + BLOCK_SITES];
    local uint starts[BLOCK_THREADS];
    lattice_parents += get_group_id(2) * replica_words(lattice) * WORD_SPINS;
    bonds += get_group_id(2) * replica_words(lattice);
    const Block block = block_at(lattice, get_group_id(0), get_group_id(1));
    const Word own = own_word(bonds, lattice, block);
    const int thread = (int)get_local_id(0);
    const int first = thread * WORD_SPINS;

    starts[thread] = own.starts;
    if (thread == 0)
        parents[slot_of(GHOST)] = GHOST;
    for (uint bits = own.starts; bits != 0; bits &= bits - 1)
        parents[slot_of(first + lowest_bit(bits))] = first + lowest_bit(bits);
    barrier(CLK_LOCAL_MEM_FENCE);
    join_word(parents, starts, own, block);
    barrier(CLK_LOCAL_MEM_FENCE);
    flatten_word(parents, own.starts);
    barrier(CLK_LOCAL_MEM_FENCE);

    global short *root = roots + block.first_root + thread;
    for (uint bits = own.starts; bits != 0; bits &= bits - 1, root += BLOCK_THREADS)
        *root = (short)parents[slot_of(first + lowest_bit(bits))];
    for (int i = thread; i < EDGE_SITES; i += BLOCK_THREADS) {
        const int site = edge_site(block, i);
        const int found = parents[slot_of(run_of(starts[site / WORD_SPINS], site))];
        roots[block.first_root + BLOCK_SITES + i] = (short)found;
        const int number = in_lattice(lattice, block, found);
        if (number != GHOST) // Several threads may have the same root.
            atomic_xchg(&lattice_parents[number], number);
    }
}

// A thread for each site on the bottom and right edges of a block.
kernel __attribute__((reqd_work_group_size(BLOCK_THREADS, 1, 1))) void
join_blocks(global int *parents, global const short *roots, global const Bonds *bonds,
            Lattice lattice) {
    parents += get_group_id(2) * replica_words(lattice) * WORD_SPINS;
    bonds += get_group_id(2) * replica_words(lattice);
    const uint column = get_group_id(0);
    const uint row = get_group_id(1);
    const uint i = get_local_id(0);
    if (i >= TOP_EDGE)
        return;

    const Block block = block_at(lattice, column, row);
    const bool is_bottom = i < RIGHT_EDGE;
    const int site = in_lattice(lattice, block, edge_site(block, i));
    const Bonds own = bonds[site / WORD_SPINS];
    const Block other = is_bottom ? block_at(lattice, column, next_of(row, blocks_down(lattice)))
                                  : block_at(lattice, next_of(column, blocks_across(lattice)), row);
    if ((is_bottom ? own.down : own.right) >> site % WORD_SPINS & 1)
        unite(parents, edge_root(roots, lattice, block, i),
              edge_root(roots, lattice, other, TOP_EDGE + i));
}

// A root that reaches an edge first takes the coin of its whole cluster. Then every run looks up
// the coin of its root in shared memory.
kernel __attribute__((reqd_work_group_size(BLOCK_THREADS, 1, 1))) void
flip_blocks(global ushort *spins, global const int *parents, global const short *roots,
            global const Bonds *bonds, Lattice lattice) {
    local uint coins[BLOCK_THREADS];
    parents += get_group_id(2) * replica_words(lattice) * WORD_SPINS;
    bonds += get_group_id(2) * replica_words(lattice);
    const Block block = block_at(lattice, get_group_id(0), get_group_id(1));
    const Word own = own_word(bonds, lattice, block);
    const int thread = (int)get_local_id(0);

    coins[thread] = own.bonds.coins;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = thread; i < EDGE_SITES; i += BLOCK_THREADS) {
        const int root = roots[block.first_root + BLOCK_SITES + i];
        if (root == GHOST)
            continue;
        if (cluster_flips(bonds, root_of(parents, in_lattice(lattice, block, root))))
            atomic_or(&coins[root / WORD_SPINS], 1U << root % WORD_SPINS);
        else
            atomic_and(&coins[root / WORD_SPINS], ~(1U << root % WORD_SPINS));
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Each run sets all the bits from its start on, and later runs overwrite their own. The roots
    // are loaded several at a time, so that their latencies overlap.
    uint flips = 0;
    global const short *next_roots = roots + block.first_root + thread;
    for (uint bits = own.starts; bits != 0; next_roots += (size_t)ROOTS_AT_ONCE * BLOCK_THREADS) {
        int loaded[ROOTS_AT_ONCE];
#pragma unroll
        for (uint i = 0; i < ROOTS_AT_ONCE; i++)
            loaded[i] = i < popcount(bits) ? next_roots[(size_t)i * BLOCK_THREADS] : GHOST;
#pragma unroll
        for (uint i = 0; i < ROOTS_AT_ONCE; i++, bits &= bits - 1) {
            const uint root = (uint)loaded[i];
            const uint from_start = bits | -bits;
            const bool flipped =
                loaded[i] != GHOST && coins[root / WORD_SPINS] >> root % WORD_SPINS & 1;
            flips = flipped ? flips | from_start : flips & ~from_start;
        }
    }
    if (own.valid != 0)
        flip_word(spins, lattice, get_group_id(2), own.y, own.word, flips & own.valid);
}
