// Builds the state of step 0, from one of the built-in shapes or from the input file.
#include "nbody/start.h"

#include <stdlib.h>

static Look collisionless_appearance(const Bodies *bodies, size_t i, double kind,
                                     const Extent *extent) {
    const Rgb gas = {0.3, 1.0, 0.8};
    const double fraction = vector_distance(bodies->position[i], extent->centre) / extent->radius;
    if (kind == KIND_DARK && !extent->is_all_dark)
        return dark_matter_appearance(bodies);
    return star_appearance(bodies, kind == KIND_GAS ? gas : colour_at_radius(fraction), 2.5,
                           &(Rng){&bodies->key, i});
}

// A sun is drawn large, a planet small, and dust smaller still. Consecutive bodies differ in
// colour.
static Look appearance_by_mass(const Bodies *bodies, size_t i, double max_mass) {
    const double golden_ratio = 0.618034;
    const double weight = pow(positive_or(bodies->mass[i] / max_mass, 0), 1.0 / 6);
    const double size = (3 + 11 * weight) / pow((double)bodies->count / 3, 0.15 * (1 - weight));
    const double light = (1e-4 + 4e-4 * weight * weight) * size * size;
    return point_appearance(colour_at_radius(fmod(golden_ratio * (double)i, 1)), light, size);
}

static Scales copy_input(KsRun *run, const Bodies *bodies) {
    const KsMatrix input = ks_input(run);
    const UserBodies user = nbody_input_bodies(run);
    const Extent extent = extent_of(user.matrix);
    const MassStatistics masses = mass_statistics(user.matrix);
    const double max_mass = masses.max_mass / ((const Nbody *)ks_params(run))->G;
    free(user.allocation);
    for (size_t i = 0; i < bodies->count; i++) {
        const double *row = &input.values[i * input.columns];
        bodies->mass[i] = row[COLUMN_MASS];
        bodies->position[i] = vector_from_array(&row[COLUMN_X]);
        bodies->velocity[i] = vector_from_array(&row[COLUMN_VX]);
        bodies->appearances[i] =
            masses.is_collisionless ? collisionless_appearance(bodies, i, row[COLUMN_KIND], &extent)
                                    : appearance_by_mass(bodies, i, max_mass);
    }
    return (Scales){1.3 * extent.radius, 1.2 * extent.speed, .tilt = 45};
}

static void subtract_weighted_mean(Vector *vectors, const Bodies *bodies, double total_mass) {
    Vector shift = {0};
    for (size_t i = 0; i < bodies->count; i++)
        shift = vector_add(shift, vector_scale(vectors[i], -bodies->mass[i] / total_mass));
    for (size_t i = 0; i < bodies->count; i++)
        vectors[i] = vector_add(vectors[i], shift);
}

static Scales make_shape(KsRun *run, const Bodies *bodies, const Nbody *nbody) {
    switch (nbody->shape) {
    case SHAPE_GALAXIES:
    case SHAPE_BIG_GALAXIES:
        return make_galaxies(bodies, nbody->softening);
    case SHAPE_COSMIC_WEB:
        return make_cosmic_web(run, bodies);
    case SHAPE_BINARY:
        return make_binary(bodies);
    case SHAPE_FIGURE_EIGHT:
        return make_figure_eight(bodies);
    case SHAPE_SOLAR_SYSTEM:
        return make_solar_system(bodies);
    case SHAPE_FILE:
        return copy_input(run, bodies);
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

    double total_mass = 0;
    for (size_t i = 0; i < bodies.count; i++)
        total_mass += bodies.mass[i];
    scales->mean_mass = positive_or(total_mass / (double)bodies.count, 1);
    if (nbody->shape != SHAPE_FILE) {
        subtract_weighted_mean(bodies.position, &bodies, total_mass);
        subtract_weighted_mean(bodies.velocity, &bodies, total_mass);
    }
    if (nbody_is_cloud(nbody) && nbody->velocities == VELOCITIES_VIRIAL)
        nbody_virialise(run);
}
