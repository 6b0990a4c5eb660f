// The Ising model: H = -J sum(s s') - B sum(s), on a periodic square lattice, with k = 1. This
// header declares what the sim's files share. Start reading at ising.c.
#ifndef ISING_H
#define ISING_H

#include "kernelscope/sim.h"

#include "ising/cluster_layout.h"

enum { RULE_METROPOLIS, RULE_HEAT_BATH, RULE_SWENDSEN_WANG };
enum { START_RANDOM, START_UP };
enum { LAYOUT_SINGLE, LAYOUT_GRID, LAYOUT_RAMP };
enum { VIEW_SPINS, VIEW_STAGGERED, VIEW_CLUSTERS };
enum { PLAIN, BLOCKS, PACKED };

typedef struct {
    double temperature, temperature_low, temperature_high;
    double coupling;
    double field, field_swing;
    int field_period;
    int rule;
    int size;
    int start;
    int layout;
    int lattices;
    int view;
    int group_size;
} Ising;

enum {
    ENERGY,
    MAGNETIZATION,
    ABS_MAGNETIZATION,
    SPECIFIC_HEAT,
    SUSCEPTIBILITY,
    BINDER_CUMULANT,
    STAGGERED_MAGNETIZATION,
    APPLIED_FIELD,
    CORRELATION_TIME,
    OBSERVABLES
};

extern const KsProgram ising_lattice_program, ising_plain_program, ising_packed_program,
    ising_clusters_program, ising_blocks_program, ising_cluster_view_program;

// The sim's files follow from the bottom up: each uses only those before it. ising.c, which defines
// the KsSim, comes last, and no other file uses it.

// buffers.c: the buffers, the shape of one lattice, and the number of independent lattices.
extern const KsBuffer ising_spins, ising_tallies, ising_averages, ising_binning, ising_brush;
Lattice ising_lattice(const Ising *ising);
Lattice ising_lattice_on_device(const KsRun *run); // With strips that suit the device.
uint32_t ising_replicas(const Ising *ising);

// physics.c: the temperature and field, the flip probabilities, and the exact solution.
double ising_temperature(const Ising *ising, uint32_t replica, uint32_t band);
double ising_field(const Ising *ising, uint64_t sweep);
Odds ising_odds(const Ising *ising, double temperature, double field);
BondOdds ising_odds_of_bonds(const Ising *ising, double temperature, double field);
double onsager_energy(double coupling, double temperature);
double onsager_order_parameter(double coupling, double temperature);

// clusters.c: the Swendsen-Wang update.
extern const KsBuffer ising_bond_odds, ising_bonds, ising_parents, ising_roots, ising_shown_bonds,
    ising_shown_parents;
void ising_shape_cluster_buffers(KsRun *run);
void ising_write_bond_odds(KsRun *run); // For the next sweep.
void ising_flip_clusters(KsRun *run);
void ising_label_next_clusters(KsRun *run); // Fills the `shown` buffers, and flips nothing.

// correlation.c: the correlation time of a series. Level i has the moments of the means of its
// blocks of 2^i samples.
enum { BINNING_LEVELS = 32 };
typedef struct {
    double blocks, mean, squared_deviations;
    double unpaired; // The last block's mean, while it waits for the next.
} BinningLevel;
typedef struct {
    BinningLevel levels[BINNING_LEVELS];
} Binning;

// Welford's online update of a mean and variance. A plain sum of squares would cancel to noise on a
// billion spins. `samples` counts the new one.
void add_to_moments(double samples, double value, double *mean, double *squared_deviations);
void binning_add(Binning *binning, double sample);
double binning_correlation_time(const Binning *binning); // In samples. NaN with too few.

// statistics.c: observables and plots. Averages holds one lattice's running means, per spin, and
// the sums of squared deviations from them.
typedef struct {
    double samples;
    double energy, energy_squared_deviations;
    double abs_m, abs_m_squared_deviations;
    double m_fourth;
} Averages;

void ising_accumulate(KsRun *run);
double ising_order(KsRun *run, uint32_t replica); // M, or the staggered M of an antiferromagnet.
void ising_observe(KsRun *run);
double ising_theory(const void *params, size_t observable);
void ising_plot(KsRun *run);

// pictures.c: drawing, painting with the mouse, and output files.
void ising_draw(KsRun *run);
void ising_drag(KsRun *run, const KsStroke *stroke);
void ising_write_png(KsRun *run);
void ising_write_npy(KsRun *run);

#endif
