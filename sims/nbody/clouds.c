// Generates initial conditions for clouds of unit mass and about unit size: a ball, a box, a shell,
// a Plummer sphere and a disc.
#include "nbody/start.h"

static const double plummer_scale = 3 * M_PI / 16; // Gives an energy of -1/4: Henon's units.
static const double plummer_mass_cutoff = 0.999;   // The remaining mass would lie very far out.
static const double shell_thickness = 0.05;
static const double disc_thickness = 0.02;
static const double random_speed = 0.3; // The standard deviation along each axis.
static const double mass_ratio = 30;

// Returns a random position on the surface that encloses `fraction` of the cloud's mass.
static Vector random_position(int shape, double fraction, Rng *rng) {
    const Vector direction = rng_direction(rng);
    if (shape == SHAPE_BALL)
        return vector_scale(direction, cbrt(fraction));
    if (shape == SHAPE_SHELL)
        return vector_scale(direction, 1 - shell_thickness * (1 - fraction));
    if (shape == SHAPE_PLUMMER)
        return vector_scale(direction,
                            plummer_scale * plummer_radius(plummer_mass_cutoff * fraction));
    if (shape == SHAPE_DISC) // The density falls to zero at the rim, so the disc rotates rigidly.
        return rotate_z(
            (Vector){sqrt(1 - pow(1 - fraction, 2.0 / 3)), 0, disc_thickness * rng_normal(rng)},
            atan2(direction.y, direction.x));

    // A point on one of the six faces of a cube.
    const double half_side = cbrt(fraction);
    const int face = (int)(6 * rng_uniform(rng));
    double axes[3];
    for (int axis = 0; axis < 3; axis++)
        axes[axis] = axis == face / 2 ? 2 * (face % 2) - 1 : 2 * rng_uniform(rng) - 1;
    return vector_scale((Vector){axes[0], axes[1], axes[2]}, half_side);
}

// Draws a speed by rejection sampling. A fraction q of the escape speed has the density q^2 (1 -
// q^2)^3.5, which stays below 0.1 (Aarseth, Henon and Wielen, 1974).
static double plummer_speed(double radius, Rng *rng) {
    double q = 0;
    do
        q = rng_uniform(rng);
    while (0.1 * rng_uniform(rng) > q * q * pow(1 - q * q, 3.5));
    return q * sqrt(2 / hypot(radius, plummer_scale));
}

// Virial velocities need only be right in proportion: the device scales them to the true field.
static Vector random_velocity(const Nbody *nbody, Vector position, Rng *rng) {
    if (nbody->velocities == VELOCITIES_REST)
        return (Vector){0};
    const Vector random = vector_scale(rng_normal_vector(rng), random_speed);
    if (nbody->velocities == VELOCITIES_VIRIAL && nbody->shape == SHAPE_PLUMMER) {
        const double speed = plummer_speed(vector_length(position), rng);
        return vector_scale(rng_direction(rng), speed);
    }
    if (nbody->velocities == VELOCITIES_VIRIAL && nbody->shape == SHAPE_DISC)
        return vector_add((Vector){-position.y, position.x, 0}, vector_scale(random, 0.4));
    return random;
}

typedef struct {
    const Bodies *bodies;
    const Nbody *nbody;
} Cloud;

// Stratified sampling: each body has its own layer of the cloud, which gives a smoother profile
// than independent draws would.
static void make_in_cloud(size_t i, const void *context) {
    const Bodies *bodies = ((const Cloud *)context)->bodies;
    const Nbody *nbody = ((const Cloud *)context)->nbody;
    Rng rng = {&bodies->key, i};
    const double fraction = ((double)i + rng_uniform(&rng)) / (double)bodies->count;
    const double mass_exponent = pow(rng_uniform(&rng), 2);
    bodies->mass[i] = nbody->masses == MASSES_EQUAL ? 1 : pow(mass_ratio, mass_exponent);
    bodies->position[i] = random_position(nbody->shape, fraction, &rng);
    bodies->appearances[i] =
        star_appearance(bodies, colour_at_radius(fraction), 3.4 - 2.6 * fraction, &rng);
    bodies->velocity[i] = random_velocity(nbody, bodies->position[i], &rng);
}

Scales make_cloud(const Bodies *bodies, const Nbody *nbody) {
    make_each_body(0, bodies->count, make_in_cloud, &(Cloud){bodies, nbody});
    double total_mass = 0;
    for (size_t i = 0; i < bodies->count; i++)
        total_mass += bodies->mass[i];
    for (size_t i = 0; i < bodies->count; i++)
        bodies->mass[i] /= total_mass;
    const double radius = nbody->shape == SHAPE_PLUMMER ? 2.6 : nbody->shape == SHAPE_BOX ? 2 : 1.3;
    return (Scales){.radius = radius, .speed = 1.3, .tilt = 35};
}
