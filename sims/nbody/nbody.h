// Gravity between all pairs of bodies, with G = 1.
// Start with nbody.c and step.c. This is what they and their companions share.
#ifndef NBODY_H
#define NBODY_H

#include "kernelscope/sim.h"

typedef double Wide; // See kernels/real.h.

#include "nbody/layout.h"

enum { MOST_BODIES = 1 << 22, PLANETS_AND_SUN = 9 };

enum { FP32, FP64 };
enum { EULER, SYMPLECTIC_EULER, LEAPFROG, HEUN, RK4 };
enum { PLAIN, TILES, SEVERAL, PAIRS };
enum { VELOCITIES_VIRIAL, VELOCITIES_RANDOM, VELOCITIES_REST };
enum { MASSES_EQUAL, MASSES_UNEQUAL };
enum { VIEW_POSITIONS, VIEW_VELOCITIES };
enum { PLOT_DRIFT, PLOT_VIRIAL, PLOT_MOMENTUM, PLOT_ANGULAR_MOMENTUM, PLOT_CENTRE };

enum {
    SHAPE_GALAXIES,
    SHAPE_BALL,
    SHAPE_BOX,
    SHAPE_SHELL,
    SHAPE_PLUMMER,
    SHAPE_DISC,
    SHAPE_BINARY, // From here on, the shape fixes the number of bodies.
    SHAPE_FIGURE_EIGHT,
    SHAPE_SOLAR_SYSTEM,
    SHAPE_FILE,
};

typedef struct {
    int bodies;
    double dt, softening, damping;
    int integrator, precision, law;
    int shape, velocities, masses;
    int view, colour, trails, follow, plot;
    double brightness;
    int group_size;
} Nbody;

static inline bool nbody_has_free_count(const void *params) {
    return ((const Nbody *)params)->shape < SHAPE_BINARY;
}

static inline bool nbody_is_cloud(const void *params) {
    return nbody_has_free_count(params) && ((const Nbody *)params)->shape != SHAPE_GALAXIES;
}

enum {
    KINETIC,
    POTENTIAL,
    ENERGY,
    ENERGY_DRIFT,
    VIRIAL_RATIO,
    MOMENTUM,
    ANGULAR_MOMENTUM,
    CENTRE_OF_MASS,
    TIME,
    OBSERVABLES
};

// The host's part of the state. Each is all doubles, so that NumPy can read it.

// The sizes of things at the start, which the view and the colours go by.
typedef struct {
    double radius, speed, mean_mass, tilt;
} Scales;

typedef struct {
    double time;
    double is_set, law, softening; // The next two are only good for this potential.
    double energy, in_play;        // E and K + |U|, when they were set.
    double last_step, last_energy;
} Ledger;

typedef struct {
    double every, followed; // What the samples were taken with.
    double taken;
} TrailLog;

extern const KsBuffer nbody_mass, nbody_position, nbody_velocity, nbody_looks, nbody_trails;
extern const KsBuffer nbody_scales, nbody_ledger, nbody_trail_log;
extern const KsBuffer nbody_field, nbody_sources, nbody_shares, nbody_memos, nbody_subtotals;
extern const KsBuffer nbody_totals, nbody_named;

extern const KsProgram nbody_motion_program, nbody_scenery_program, nbody_plain_program,
    nbody_tiles_program, nbody_several_program, nbody_pairs_program;

// step.c
const KsKernel *nbody_kernel(KsRun *run, KsKernel *kernel);
#define KERNEL(file, name) nbody_kernel(run, &(KsKernel){&nbody_##file##_program, #name})
KsGrid nbody_line_of(uint32_t items);
void nbody_lay_out_steps(KsRun *run);
void nbody_step(KsRun *run);
void nbody_measure(KsRun *run);
void nbody_virialise(KsRun *run);
double nbody_giga_interactions(KsRun *run);

// start.c
void nbody_start(KsRun *run);

// defaults.c
double nbody_fixed_count(KsRun *run);
double nbody_usual_bodies(KsRun *run);
double nbody_usual_dt(KsRun *run);
double nbody_usual_softening(KsRun *run);
double nbody_usual_precision(KsRun *run);
double nbody_usual_trails(KsRun *run);

// files.c. The input is a row for each body.
enum { COLUMN_MASS, COLUMN_X, COLUMN_VX = COLUMN_X + 3, COLUMN_KIND = COLUMN_VX + 3, COLUMNS };
enum { KIND_UNKNOWN, KIND_GAS, KIND_DARK, KIND_STAR };
void nbody_read(KsRun *run);
void nbody_write_csv(KsRun *run);

// statistics.c
bool nbody_fits_floats(double mass, double radius);
void nbody_centre(KsRun *run, int total, double centre[3]);
void nbody_accumulate(KsRun *run);
void nbody_observe(KsRun *run);
void nbody_plot(KsRun *run);

// pictures.c
void nbody_lay_out_pictures(KsRun *run);
void nbody_record_trails(KsRun *run);
void nbody_report_places(KsRun *run);
void nbody_draw(KsRun *run);

// orbits.c
const char *nbody_planet_name(size_t body);

#endif
