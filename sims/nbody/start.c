// The state of step 0: one of the built-in shapes, or the input as it is.
#include "nbody/start.h"

static Look look_in_crowd(const Bodies *bodies, size_t i, double kind, const Extent *extent) {
    const Hue gas = {0.3, 1.0, 0.8};
    const double share = distance_between(bodies->position[i], extent->centre) / extent->radius;
    if (kind == KIND_DARK && !extent->is_all_dark)
        return dark_look(bodies);
    return star_look(bodies, kind == KIND_GAS ? gas : hue_of_radius(share), 2.5,
                     &(Dice){&bodies->key, i});
}

// A Sun is large, a planet small, and dust smaller still. Neighbours differ in colour.
static Look look_by_mass(const Bodies *bodies, size_t i, double heaviest) {
    const double golden_ratio = 0.618034;
    const double weight = pow(positive_or(bodies->mass[i] / heaviest, 0), 1.0 / 6);
    const double size = (3 + 11 * weight) / pow((double)bodies->count / 3, 0.15 * (1 - weight));
    const double light = (1e-4 + 4e-4 * weight * weight) * size * size;
    return lamp_look(hue_of_radius(fmod(golden_ratio * (double)i, 1)), light, size);
}

static Scales copy_input(const Bodies *bodies, KsMatrix input) {
    const Extent extent = extent_of(input);
    const Masses masses = masses_of(input);
    for (size_t i = 0; i < bodies->count; i++) {
        const double *row = &input.values[i * COLUMNS];
        bodies->mass[i] = row[COLUMN_MASS];
        bodies->position[i] = vector_at(&row[COLUMN_X]);
        bodies->velocity[i] = vector_at(&row[COLUMN_VX]);
        bodies->looks[i] = masses.is_crowd ? look_in_crowd(bodies, i, row[COLUMN_KIND], &extent)
                                           : look_by_mass(bodies, i, masses.heaviest);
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
    if (nbody_is_cloud(nbody) && nbody->velocities == VELOCITIES_VIRIAL)
        nbody_virialise(run);
}
