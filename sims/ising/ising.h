// The Ising model: H = -J sum(s s') - B sum(s), on a periodic square lattice, with k = 1. This
// header declares what the sim's files share. Start reading at ising.c.
#ifndef ISING_H
#define ISING_H

#include "kernelscope/sim.h"

#include "ising/layout.h"

enum { RULE_METROPOLIS, RULE_HEAT_BATH };
enum { START_RANDOM, START_UP };
enum { LAYOUT_SINGLE, LAYOUT_GRID, LAYOUT_RAMP };
enum { VIEW_SPINS, VIEW_STAGGERED };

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
    OBSERVABLES
};

extern const KsProgram ising_lattice_program, ising_plain_program, ising_packed_program;

// The sim's files follow from the bottom up: each uses only those before it. ising.c, which defines
// the KsSim, comes last, and no other file uses it.

// buffers.c: the buffers, the shape of one lattice, and the number of independent lattices.
extern const KsBuffer ising_spins, ising_tallies, ising_averages, ising_brush;
Lattice ising_lattice(const Ising *ising);
Lattice ising_lattice_on_device(const KsRun *run); // With strips that suit the device.
uint32_t ising_replicas(const Ising *ising);

// physics.c: the temperature and field, the flip probabilities, and the exact solution.
double ising_temperature(const Ising *ising, uint32_t replica, uint32_t band);
double ising_field(const Ising *ising, uint64_t sweep);
Odds ising_odds(const Ising *ising, double temperature, double field);
double onsager_energy(double coupling, double temperature);
double onsager_order_parameter(double coupling, double temperature);

// statistics.c: observables and plots. Averages holds one lattice's running means, per spin, and
// the sums of squared deviations from them.
typedef struct {
    double samples;
    double energy, energy_squared_deviations;
    double abs_m, abs_m_squared_deviations;
    double m_fourth;
} Averages;

void ising_accumulate(KsRun *run);
void ising_observe(KsRun *run);
double ising_theory(const void *params, size_t observable);
void ising_plot(KsRun *run);

// pictures.c: drawing, painting with the mouse, and output files.
void ising_draw(KsRun *run);
void ising_drag(KsRun *run, const KsStroke *stroke);
void ising_write_png(KsRun *run);
void ising_write_npy(KsRun *run);

#endif
