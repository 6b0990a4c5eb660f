// The N-body sim: gravity among bodies, from all pairs or from a tree. This header declares what
// the sim's files share. Start reading at nbody.c and step.c.
#ifndef NBODY_H
#define NBODY_H

#include <math.h>

#include "kernelscope/sim.h"

typedef double Wide; // See kernels/real.h.

#include "nbody/layout.h"
#include "nbody/tree_layout.h"

enum { MAX_BODIES = 1 << 24, PLANETS_AND_SUN = 9 };

enum { FP32, FP64 };
enum { EULER, SYMPLECTIC_EULER, LEAPFROG, HEUN, RK4 };
enum { PLAIN, TILES, SEVERAL, BLOCKS, WARPS, PAIRS, GROUPS, LISTS };
enum { FORCES_ALL_PAIRS, FORCES_TREE };
enum { VELOCITIES_VIRIAL, VELOCITIES_RANDOM, VELOCITIES_REST };
enum { UNITS_HEADER, UNITS_NBODY, UNITS_AU_DAY, UNITS_AU_YEAR, UNITS_PC, UNITS_KPC, UNITS_SI };
enum { MASSES_EQUAL, MASSES_UNEQUAL };
enum { VIEW_POSITIONS, VIEW_VELOCITIES, VIEW_CELLS };
enum { PLOT_DRIFT, PLOT_VIRIAL, PLOT_MOMENTUM, PLOT_ANGULAR_MOMENTUM, PLOT_CENTRE };

enum {
    SHAPE_GALAXIES,
    SHAPE_BALL,
    SHAPE_BOX,
    SHAPE_SHELL,
    SHAPE_PLUMMER,
    SHAPE_DISC,
    SHAPE_BIG_GALAXIES, // This shape and the next are meant for the tree, and get more bodies.
    SHAPE_COSMIC_WEB,
    SHAPE_BINARY, // This shape and the later ones fix the number of bodies.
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
    int units;
    double G;
    int forces;
    double opening_angle;
} Nbody;

#define MIN_G 1e-40
#define MAX_G 1e40

static inline bool nbody_uses_tree(const void *params) {
    return ((const Nbody *)params)->forces == FORCES_TREE;
}

static inline bool nbody_has_free_count(const void *params) {
    return ((const Nbody *)params)->shape < SHAPE_BINARY;
}

static inline bool nbody_is_cloud(const void *params) {
    const int shape = ((const Nbody *)params)->shape;
    return shape > SHAPE_GALAXIES && shape < SHAPE_BIG_GALAXIES;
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
    FORCE_ERROR,
    FORCE_ERROR_99,
    OBSERVABLES
};

// The next three structs are host state. They hold only doubles, so that NumPy can read them from a
// checkpoint.

// The system's typical sizes at the start, which set the camera and the colour maps.
typedef struct {
    double radius, speed, mean_mass, tilt;
} Scales;

// The simulated time, and the reference energies against which drift and blow-ups are measured.
typedef struct {
    double time;
    // The reference energies are valid only for this law and softening.
    double is_set, law, softening;
    double energy, energy_scale; // E and K + |U|, when the reference was set.
    double last_step, last_energy;
} Ledger;

// The state of trail recording. The samples are dropped when `interval` or `followed` changes.
typedef struct {
    double interval, followed; // Steps between samples, and the body that they are relative to.
    double samples_taken;
} TrailLog;

extern const KsProgram nbody_motion_program, nbody_scenery_program, nbody_plain_program,
    nbody_tiles_program, nbody_several_program, nbody_blocks_program, nbody_warps_program,
    nbody_pairs_program, nbody_trails_program;
extern const KsProgram nbody_octree_program, nbody_moments_program, nbody_barnes_hut_program,
    nbody_groups_program, nbody_lists_program, nbody_force_error_program, nbody_tree_view_program;

// The sim's files follow from the bottom up: each uses only those before it. nbody.c, which defines
// the KsSim, comes last, and no other file uses it. start.h declares the generators of initial
// conditions and their helpers, which use none of these files.

// buffers.c: the buffers.
extern const KsBuffer nbody_mass, nbody_position, nbody_velocity, nbody_looks, nbody_trails;
extern const KsBuffer nbody_scales, nbody_ledger, nbody_trail_log;
extern const KsBuffer nbody_field, nbody_sources, nbody_shares, nbody_memos, nbody_subtotals;
extern const KsBuffer nbody_totals, nbody_named, nbody_last_totals;
extern const KsBuffer nbody_quartiles, nbody_root, nbody_keys, nbody_order, nbody_sorted;
extern const KsBuffer nbody_counts, nbody_starts, nbody_group_count, nbody_cells, nbody_blocks;
extern const KsBuffer nbody_direct_sums, nbody_force_errors, nbody_followed_place;

// launch.c: what every launch needs. KERNEL() names a kernel in the current precision.
const KsKernel *nbody_kernel(KsRun *run, KsKernel *kernel);
#define KERNEL(file, name) nbody_kernel(run, &(KsKernel){&nbody_##file##_program, #name})
KsGrid nbody_grid_1d(uint32_t threads);
Tree nbody_tree(const Nbody *nbody); // With all pairs, it has no bodies.

// orbits.c: the name of a body of the solar system.
const char *nbody_planet_name(size_t body);

// cosmic_web.c: by what factor that shape has expanded, at a time after the start.
double nbody_expansion(double time);

// The input matrix has a row for each body, with these columns. If a header gave units, one more
// has their G, or 0 if they leave it open.
enum { COLUMN_MASS, COLUMN_X, COLUMN_VX = COLUMN_X + 3, COLUMN_KIND = COLUMN_VX + 3, COLUMNS };
enum { COLUMN_G = COLUMNS };
enum { KIND_UNKNOWN, KIND_GAS, KIND_DARK, KIND_STAR };

// units.c: the gravitational constant. nbody_g_of_header() is for `read`, and returns COLUMN_G's
// value.
double nbody_g_of_header(KsRun *run);
double nbody_default_g(KsRun *run);
void nbody_check_units(KsRun *run);

// files.c: reading and writing bodies.
void nbody_read(KsRun *run);
void nbody_write_csv(KsRun *run);

// statistics.c: observables, plots and the detection of blow-ups.
bool nbody_fits_floats(double mass, double radius);
void nbody_centre(KsRun *run, int total, double centre[3]);
void nbody_observe(KsRun *run);
void nbody_plot(KsRun *run);

// defaults.c: the parameters' automatic defaults.
// The user's own bodies, from a file or from --load, as COLUMNS columns. Their masses are
// multiplied by G. The matrix has no rows if there are none.
typedef struct {
    KsMatrix matrix;
    double *allocation; // The caller frees it. It may be NULL.
} UserBodies;
UserBodies nbody_input_bodies(KsRun *run); // Those of the file.
double nbody_fixed_count(KsRun *run);
double nbody_default_bodies(KsRun *run);
double nbody_default_dt(KsRun *run);
double nbody_default_softening(KsRun *run);
double nbody_default_precision(KsRun *run);
double nbody_default_trails(KsRun *run);

// pictures.c: points, trails and labels.
void nbody_shape_picture_buffers(KsRun *run);
bool nbody_samples_trails(KsRun *run); // Whether this step begins with a sample.
void nbody_sample_trails(KsRun *run, const KsBuffer *totals, uint32_t parts);
void nbody_count_trail_sample(KsRun *run);
void nbody_report_planets(KsRun *run);
void nbody_draw(KsRun *run);

// all_pairs.c and tree.c: the launches of each rung. They leave G out of the field.
void nbody_shape_pair_buffers(KsRun *run);
void nbody_compute_field_from_pairs(KsRun *run);
void nbody_shape_tree_buffers(KsRun *run);
void nbody_compute_field_from_tree(KsRun *run);
void nbody_measure_force_errors(KsRun *run);

// step.c: the integrators.
void nbody_shape_step_buffers(KsRun *run);
void nbody_step(KsRun *run);
void nbody_accumulate(KsRun *run);
void nbody_measure(KsRun *run);
void nbody_virialise(KsRun *run);
double nbody_giga_interactions(KsRun *run);

// start.c: the initial conditions.
void nbody_start(KsRun *run);

#endif
