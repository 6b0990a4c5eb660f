// Chooses the automatic defaults of the N-body parameters, which depend on the shape, the input and
// the device.
#include <stdlib.h>
#include <string.h>

#include "nbody/start.h"

// Rounds down to 1, 2 or 5 times a power of ten, within the range of the parameters.
static double round_down_to_1_2_5(double value) {
    value = fmax(1e-15, fmin(value, 1e15));
    const double power = floor(log10(value));
    const double digit = value / pow(10, power);
    const double multiple = digit >= 5 ? 5 : digit >= 2 ? 2 : 1;
    return power < 0 ? multiple / pow(10, -power) : multiple * pow(10, power);
}

double nbody_fixed_count(KsRun *run) {
    switch (((const Nbody *)ks_params(run))->shape) {
    case SHAPE_BINARY:
        return 2;
    case SHAPE_FIGURE_EIGHT:
        return 3;
    case SHAPE_SOLAR_SYSTEM:
        return PLANETS_AND_SUN;
    default:
        return (double)ks_input(run).rows;
    }
}

// Returns a round number of bodies whose step takes about half a frame. With all pairs that is
// 6,144 on two cores and 131,072 on an H100, and in the shapes for the tree 16,384 and 4,194,304.
double nbody_default_bodies(KsRun *run) {
    if (!nbody_has_free_count(ks_params(run)))
        return nbody_fixed_count(run);
    const double gflops = ks_nominal_gflops(run);
    const double affordable =
        fmax(1024, ((const Nbody *)ks_params(run))->shape >= SHAPE_BIG_GALAXIES
                       ? fmin(12000 + 90 * gflops, 1 << 22)
                       : fmin(600 * sqrt(gflops), 131072));
    const double unit = exp2(floor(log2(affordable)) - 1);
    return unit * floor(affordable / unit);
}

static bool is_file(KsRun *run) {
    return ((const Nbody *)ks_params(run))->shape == SHAPE_FILE;
}

UserBodies nbody_input_bodies(KsRun *run) {
    const KsMatrix input = is_file(run) ? ks_input(run) : (KsMatrix){0};
    const double g = ((const Nbody *)ks_params(run))->G;
    if (input.rows == 0 || input.columns < COLUMNS || (input.columns == COLUMNS && g == 1))
        return (UserBodies){input.columns == COLUMNS ? input : (KsMatrix){0}};
    double *rows = calloc(input.rows, COLUMNS * sizeof *rows);
    for (size_t body = 0; rows && body < input.rows; body++) {
        memcpy(&rows[body * COLUMNS], &input.values[body * input.columns], COLUMNS * sizeof *rows);
        rows[body * COLUMNS + COLUMN_MASS] *= g;
    }
    return (UserBodies){{rows ? input.rows : 0, COLUMNS, rows}, rows};
}

// Masses that were not loaded add up to 1, as those of the built-in shapes do.
static UserBodies user_bodies(KsRun *run) {
    const Vector *position = ks_loaded(run, &nbody_position);
    const Vector *velocity = ks_loaded(run, &nbody_velocity);
    const double *mass = ks_loaded(run, &nbody_mass);
    const size_t count = (size_t)((const Nbody *)ks_params(run))->bodies;
    double *rows = position ? calloc(count, COLUMNS * sizeof *rows) : NULL;
    if (!rows)
        return nbody_input_bodies(run);
    for (size_t body = 0; body < count; body++) {
        double *row = &rows[body * COLUMNS];
        row[COLUMN_MASS] =
            ((const Nbody *)ks_params(run))->G * (mass ? mass[body] : 1 / (double)count);
        memcpy(&row[COLUMN_X], &position[body], sizeof(Vector));
        if (velocity)
            memcpy(&row[COLUMN_VX], &velocity[body], sizeof(Vector));
    }
    return (UserBodies){{count, COLUMNS, rows}, rows};
}

// Returns what `choose` makes of the user's bodies, or `fallback` if there are none.
static double default_for_user_bodies(KsRun *run, double (*choose)(KsMatrix, const Nbody *),
                                      double fallback) {
    const UserBodies user = user_bodies(run);
    const double value = user.matrix.rows > 0 ? choose(user.matrix, ks_params(run)) : fallback;
    free(user.allocation);
    return value;
}

// Single stars and planets get about 300 steps for their fastest orbit. A collisionless system is
// softened, and needs fewer.
static double dt_for(KsMatrix bodies, __attribute__((unused)) const Nbody *nbody) {
    return round_down_to_1_2_5((mass_statistics(bodies).is_collisionless ? 0.1 : 0.025) *
                               shortest_timescale(bodies).time);
}

// Millions of bodies have fine filaments, which form early, and are worth the time to see.
static double cosmic_web_dt(KsRun *run) {
    return ((const Nbody *)ks_params(run))->bodies >= 1 << 18 ? 0.004 : 0.02;
}

double nbody_default_dt(KsRun *run) {
    const int shape = ((const Nbody *)ks_params(run))->shape;
    return default_for_user_bodies(run, dt_for,
                                   shape == SHAPE_GALAXIES || shape == SHAPE_BIG_GALAXIES ? 0.015
                                   : shape == SHAPE_COSMIC_WEB   ? cosmic_web_dt(run)
                                   : shape == SHAPE_FIGURE_EIGHT ? 0.002
                                                                 : 0.01);
}

static double softening_for(KsMatrix bodies, __attribute__((unused)) const Nbody *nbody) {
    return mass_statistics(bodies).is_collisionless
               ? round_down_to_1_2_5(0.25 * shortest_timescale(bodies).length)
               : 0;
}

// The cosmic web gets about the distance between its bodies at the start.
double nbody_default_softening(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    return default_for_user_bodies(run, softening_for,
                                   nbody->shape == SHAPE_COSMIC_WEB
                                       ? round_down_to_1_2_5(1.8 / cbrt(nbody->bodies))
                                   : nbody_has_free_count(nbody) ? 0.03
                                                                 : 0);
}

// A float has 24 bits. A step's motion must keep 9 of them. A pair's separation must keep 17, as
// the two move by only a fiftieth of it in a step, and their errors add up over many orbits.
static const double min_motion_in_floats = 0x1p-15;
static const double min_separation_in_floats = 0x1p-7;
static const double neptune_angular_speed = 0.0061; // In the solar system's units.

static double precision_for(KsMatrix bodies, const Nbody *nbody) {
    const Extent extent = extent_of(bodies);
    const double mass = mass_statistics(bodies).total / nbody->G;
    const Resolution needed = required_resolution(bodies, nbody->softening);
    const bool is_too_fine = needed.separation < min_separation_in_floats ||
                             needed.speed * nbody->dt < min_motion_in_floats;
    const bool is_far_out = vector_length(extent.centre) > 100 * extent.radius;
    const bool energy_underflows =
        mass > 0 && fmin(nbody->G, 1) * mass * mass / extent.radius < 1e-30;
    return is_too_fine || is_far_out || energy_underflows ||
                   !nbody_fits_floats(mass * sqrt(fmax(nbody->G, 1)), extent.radius)
               ? FP64
               : FP32;
}

// The built-in shapes have sizes and speeds of about 1, except for the outer planets.
double nbody_default_precision(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    if (nbody->damping > 0 && nbody->damping * nbody->dt < min_motion_in_floats)
        return FP64;
    const double slowest = nbody->shape == SHAPE_SOLAR_SYSTEM ? neptune_angular_speed : 1;
    return default_for_user_bodies(run, precision_for,
                                   slowest * nbody->dt < min_motion_in_floats ? FP64 : FP32);
}

double nbody_default_trails(KsRun *run) {
    const size_t max_bodies_with_trails = 32;
    return is_file(run) && ks_input(run).rows <= max_bodies_with_trails ? 2000 : 0;
}
