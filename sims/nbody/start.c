// The state of step 0: one of the built-in shapes, or the input as it is. And the step and the
// softening that suit it.
#include "nbody/start.h"

// Down to 1, 2 or 5 times a power of ten, within the range of the parameters.
static double rounded(double value) {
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

// A few bodies are taken to be real ones, which get about 300 steps to their quickest orbit. Many
// are taken to be samples of a smooth whole: they are softened, and then need fewer steps.
double nbody_usual_dt(KsRun *run) {
    const int shape = ((const Nbody *)ks_params(run))->shape;
    const KsMatrix input = ks_input(run);
    if (shape == SHAPE_FILE)
        return rounded((input.rows > FEW_BODIES ? 0.1 : 0.025) * quickest_motion(input).time);
    return shape == SHAPE_GALAXIES ? 0.015 : shape == SHAPE_FIGURE_EIGHT ? 0.002 : 0.01;
}

double nbody_usual_softening(KsRun *run) {
    const int shape = ((const Nbody *)ks_params(run))->shape;
    const KsMatrix input = ks_input(run);
    if (shape == SHAPE_FILE && input.rows > FEW_BODIES)
        return rounded(0.25 * quickest_motion(input).length);
    return shape < SHAPE_BINARY ? 0.03 : 0;
}

static Scales copy_input(const Bodies *bodies, KsMatrix input) {
    const Extent extent = extent_of(input);
    for (size_t i = 0; i < bodies->count; i++) {
        const double *row = &input.values[i * COLUMNS];
        Dice dice = {&bodies->key, i};
        bodies->mass[i] = row[COLUMN_MASS];
        bodies->position[i] = vector_at(&row[COLUMN_X]);
        bodies->velocity[i] = vector_at(&row[COLUMN_VX]);
        const double radius = distance_between(bodies->position[i], extent.centre);
        const double share =
            bodies->count > FEW_BODIES ? radius / extent.radius : (double)i / (double)bodies->count;
        const Hue gas = {0.3, 1.0, 0.8};
        const Hue hue = row[COLUMN_KIND] == KIND_GAS ? gas : hue_of_radius(share);
        bodies->looks[i] = row[COLUMN_KIND] == KIND_DARK && !extent.is_all_dark
                               ? dark_look(bodies)
                               : star_look(bodies, hue, 2.5, &dice);
    }
    return (Scales){1.3 * extent.radius, 1.2 * extent.speed, .tilt = 45};
}

static void bring_to_rest(Vector *vectors, const Bodies *bodies, double all_mass) {
    Vector shift = {0};
    for (size_t i = 0; i < bodies->count; i++)
        shift = added(shift, scaled(vectors[i], -bodies->mass[i] / all_mass));
    for (size_t i = 0; i < bodies->count; i++)
        vectors[i] = added(vectors[i], shift);
}

static Scales make_shape(KsRun *run, const Bodies *bodies, const Nbody *nbody) {
    switch (nbody->shape) {
    case SHAPE_GALAXIES:
        return make_galaxies(bodies, nbody->softening);
    case SHAPE_BINARY:
        return make_binary(bodies);
    case SHAPE_FIGURE_EIGHT:
        return make_figure_eight(bodies);
    case SHAPE_SOLAR_SYSTEM:
        return make_solar_system(bodies);
    case SHAPE_FILE:
        return copy_input(bodies, ks_input(run));
    default:
        return make_cloud(bodies, nbody);
    }
}

void nbody_start(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const Bodies bodies = {(size_t)nbody->bodies,          ks_write(run, &nbody_mass),
                           ks_write(run, &nbody_position), ks_write(run, &nbody_velocity),
                           ks_write(run, &nbody_looks),    ks_random_key(run)};
    Scales *scales = ks_host(run, &nbody_scales);
    *scales = make_shape(run, &bodies, nbody);

    double all_mass = 0;
    for (size_t i = 0; i < bodies.count; i++)
        all_mass += bodies.mass[i];
    scales->mean_mass = positive_or(all_mass / (double)bodies.count, 1);
    if (nbody->shape != SHAPE_FILE) {
        bring_to_rest(bodies.position, &bodies, all_mass);
        bring_to_rest(bodies.velocity, &bodies, all_mass);
    }
    const bool is_cloud = nbody->shape > SHAPE_GALAXIES && nbody->shape < SHAPE_BINARY;
    if (is_cloud && nbody->velocities == VELOCITIES_VIRIAL)
        nbody_virialise(run);
}
