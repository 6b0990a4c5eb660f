// Queues Swendsen and Wang's cluster update, and the labelling that the picture of the clusters
// needs. kernels/ising/cluster_layout.h describes the method.
#include "ising/ising.h"

const KsBuffer ising_bond_odds = {"bond_odds", "The BondOdds for each band of rows.", KS_U32,
                                  KS_INPUT};
const KsBuffer ising_bonds = {"bonds", "The Bonds of each 32 sites.", KS_U32, KS_SCRATCH};
const KsBuffer ising_parents = {"parents", "A lower site of the same cluster.", KS_I32, KS_SCRATCH,
                                .is_unordered = true};
const KsBuffer ising_roots = {"roots", "The clusters within each block.", KS_I16, KS_SCRATCH};
const KsBuffer ising_shown_bonds = {"shown_bonds", "The bonds in the picture.", KS_U32, KS_SCRATCH};
const KsBuffer ising_shown_parents = {"shown_parents", "The clusters in the picture.", KS_I32,
                                      KS_SCRATCH, .is_unordered = true};

static const KsKernel bonds_kernel = {&ising_clusters_program, "place_bonds"};
static const KsKernel separate_kernel = {&ising_clusters_program, "separate_sites"};
static const KsKernel join_kernel = {&ising_clusters_program, "join_sites"};
static const KsKernel flip_kernel = {&ising_clusters_program, "flip_clusters"};
static const KsKernel label_blocks_kernel = {&ising_blocks_program, "label_blocks"};
static const KsKernel join_blocks_kernel = {&ising_blocks_program, "join_blocks"};
static const KsKernel flip_blocks_kernel = {&ising_blocks_program, "flip_blocks"};

static void shape_labelling(KsRun *run, const KsBuffer *bonds, const KsBuffer *parents,
                            size_t replicas) {
    const Lattice lattice = ising_lattice(ks_params(run));
    const size_t words = row_words(lattice);
    if (replicas > 0 && lattice.size > MAX_CLUSTER_SIZE)
        ks_refuse(run, "clusters need a size of at most %d, and it is %u", MAX_CLUSTER_SIZE,
                  lattice.size);
    ks_shape(run, bonds, KS_SHAPE(replicas, lattice.size, words, sizeof(Bonds) / sizeof(uint32_t)));
    ks_shape(run, parents, KS_SHAPE(replicas, lattice.size, words * WORD_SPINS));
}

// These buffers take 50 times the memory of the spins, so they are empty while they are not needed.
// The picture has its own, as it may be drawn in the middle of a sweep.
void ising_shape_cluster_buffers(KsRun *run) {
    const Ising *ising = ks_params(run);
    const Lattice lattice = ising_lattice(ising);
    const size_t replicas = ising_replicas(ising);
    const size_t updated = ising->rule == RULE_SWENDSEN_WANG ? replicas : 0;
    ks_shape(run, &ising_bond_odds,
             KS_SHAPE(replicas, lattice.bands, sizeof(BondOdds) / sizeof(uint32_t)));
    shape_labelling(run, &ising_bonds, &ising_parents, updated);
    ks_shape(run, &ising_roots,
             KS_SHAPE(updated, ks_divide_up(lattice.size, BLOCK_HEIGHT),
                      ks_divide_up(lattice.size, BLOCK_WIDTH), BLOCK_ROOTS));
    shape_labelling(run, &ising_shown_bonds, &ising_shown_parents,
                    ising->view == VIEW_CLUSTERS ? replicas : 0);
}

void ising_write_bond_odds(KsRun *run) {
    const Ising *ising = ks_params(run);
    const uint32_t bands = ising_lattice(ising).bands;
    const double field = ising_field(ising, ks_step(run) + 1);
    BondOdds *table = ks_write(run, &ising_bond_odds);
    for (uint32_t replica = 0; replica < ising_replicas(ising); replica++)
        for (uint32_t band = 0; band < bands; band++)
            *table++ = ising_odds_of_bonds(ising, ising_temperature(ising, replica, band), field);
}

static KsGrid grid_of(const Ising *ising, uint32_t row_items) {
    const uint32_t width = ks_least(ks_least((uint32_t)ising->group_size, 32), row_items);
    return (KsGrid){{row_items, (uint32_t)ising->size, ising_replicas(ising)},
                    {width, (uint32_t)ising->group_size / width}};
}

static void place_bonds(KsRun *run, const KsBuffer *bonds, KsRandom key) {
    const Ising *ising = ks_params(run);
    const Lattice lattice = ising_lattice(ising);
    KS_LAUNCH(run, &bonds_kernel, grid_of(ising, row_words(lattice)), bonds, &ising_spins,
              &ising_bond_odds, lattice, key);
}

static void join_sites(KsRun *run, const KsBuffer *parents, const KsBuffer *bonds) {
    const Ising *ising = ks_params(run);
    const Lattice lattice = ising_lattice(ising);
    KS_LAUNCH(run, &separate_kernel, grid_of(ising, lattice.size), parents, lattice);
    KS_LAUNCH(run, &join_kernel, grid_of(ising, lattice.size), parents, bonds, lattice);
}

void ising_flip_clusters(KsRun *run) {
    const Ising *ising = ks_params(run);
    const Lattice lattice = ising_lattice(ising);
    place_bonds(run, &ising_bonds, ks_random_key(run));
    if (ks_rung(run) == PLAIN) {
        join_sites(run, &ising_parents, &ising_bonds);
        KS_LAUNCH(run, &flip_kernel, grid_of(ising, row_words(lattice)), &ising_spins,
                  &ising_parents, &ising_bonds, lattice);
        return;
    }
    const KsGrid blocks = {{ks_divide_up(lattice.size, BLOCK_WIDTH) * BLOCK_THREADS,
                            ks_divide_up(lattice.size, BLOCK_HEIGHT), ising_replicas(ising)},
                           {BLOCK_THREADS}};
    KS_LAUNCH(run, &label_blocks_kernel, blocks, &ising_roots, &ising_parents, &ising_bonds,
              lattice);
    KS_LAUNCH(run, &join_blocks_kernel, blocks, &ising_parents, &ising_roots, &ising_bonds,
              lattice);
    KS_LAUNCH(run, &flip_blocks_kernel, blocks, &ising_spins, &ising_parents, &ising_roots,
              &ising_bonds, lattice);
}

void ising_label_next_clusters(KsRun *run) {
    ising_write_bond_odds(run);
    place_bonds(run, &ising_shown_bonds, ks_next_step_key(run));
    join_sites(run, &ising_shown_parents, &ising_shown_bonds);
}
