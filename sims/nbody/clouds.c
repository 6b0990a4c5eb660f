// Clouds of unit mass and about unit size: ball, box, shell, Plummer sphere and disc.
#include "nbody/start.h"

static const double plummer_scale = 3 * M_PI / 16; // Gives an energy of -1/4: Henon's units.
static const double plummer_kept = 0.999;          // The rest would be very far out.
static const double shell_thickness = 0.05;
static const double disc_thickness = 0.02;
static const double random_speed = 0.3; // Along each axis.
static const double mass_ratio = 30;

// `share` is the part of the mass that lies inside the body.
static Vector place_in(int shape, double share, Dice *dice) {
    const Vector direction = dice_direction(dice);
    if (shape == SHAPE_BALL)
        return scaled(direction, cbrt(share));
    if (shape == SHAPE_SHELL)
        return scaled(direction, 1 - shell_thickness * (1 - share));
    if (shape == SHAPE_PLUMMER)
        return scaled(direction, plummer_scale * plummer_radius(plummer_kept * share));
    if (shape == SHAPE_DISC) // Its density falls to nothing at the rim, so it turns as one piece.
        return turned_about_z(
            (Vector){sqrt(1 - pow(1 - share, 2.0 / 3)), 0, disc_thickness * dice_normal(dice)},
            atan2(direction.y, direction.x));

    // A point on one of the six faces of a cube.
    const double half_side = cbrt(share);
    const int face = (int)(6 * dice_uniform(dice));
    double axes[3];
    for (int axis = 0; axis < 3; axis++)
        axes[axis] = axis == face / 2 ? 2 * (face % 2) - 1 : 2 * dice_uniform(dice) - 1;
    return scaled((Vector){axes[0], axes[1], axes[2]}, half_side);
}

// A share q of the escape speed has the density q^2 (1 - q^2)^3.5, which stays below 0.1 (Aarseth,
// Henon and Wielen, 1974).
static double plummer_speed(double radius, Dice *dice) {
    double q = 0;
    do
        q = dice_uniform(dice);
    while (0.1 * dice_uniform(dice) > q * q * pow(1 - q * q, 3.5));
    return q * sqrt(2 / hypot(radius, plummer_scale));
}

// Virial velocities need only be right in proportion: the device scales them to the true field.
static Vector velocity_at(const Nbody *nbody, Vector place, Dice *dice) {
    if (nbody->velocities == VELOCITIES_REST)
        return (Vector){0};
    const Vector random = scaled(dice_normal_vector(dice), random_speed);
    if (nbody->velocities == VELOCITIES_VIRIAL && nbody->shape == SHAPE_PLUMMER) {
        const double speed = plummer_speed(length_of(place), dice);
        return scaled(dice_direction(dice), speed);
    }
    if (nbody->velocities == VELOCITIES_VIRIAL && nbody->shape == SHAPE_DISC)
        return added((Vector){-place.y, place.x, 0}, scaled(random, 0.4));
    return random;
}

Scales make_cloud(const Bodies *bodies, const Nbody *nbody) {
    double all_mass = 0;
    for (size_t i = 0; i < bodies->count; i++) {
        // A layer of the cloud for each body gives a smoother profile than chance would.
        Dice dice = {&bodies->key, i};
        const double share = ((double)i + dice_uniform(&dice)) / (double)bodies->count;
        const double heaviness = pow(dice_uniform(&dice), 2);
        bodies->mass[i] = nbody->masses == MASSES_EQUAL ? 1 : pow(mass_ratio, heaviness);
        bodies->position[i] = place_in(nbody->shape, share, &dice);
        bodies->looks[i] = star_look(bodies, hue_of_radius(share), 3.4 - 2.6 * share, &dice);
        bodies->velocity[i] = velocity_at(nbody, bodies->position[i], &dice);
        all_mass += bodies->mass[i];
    }
    for (size_t i = 0; i < bodies->count; i++)
        bodies->mass[i] /= all_mass;
    const double radius = nbody->shape == SHAPE_PLUMMER ? 2.6 : nbody->shape == SHAPE_BOX ? 2 : 1.3;
    return (Scales){.radius = radius, .speed = 1.3, .tilt = 35};
}
