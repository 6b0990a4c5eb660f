// Two disc galaxies on a parabolic orbit, after Toomre and Toomre (1972). Both spin the way they
// orbit, so the tide keeps pace with their outer stars and draws them out into tails.
//
// Each has unit mass: an exponential disc, a Plummer bulge, and a Plummer halo of dark matter that
// keeps the disc from breaking up. The halo has most of the mass and few of the bodies.
#include "nbody/start.h"

enum { BULGE, DISC, HALO, PARTS };

static const struct {
    double bodies, mass, scale;
    double kept; // Of the mass that the profile would have out to infinity.
} parts[PARTS] = {
    [BULGE] = {0.08, 0.07, 0.09, 0.95},
    [DISC] = {0.67, 0.2, 0.3, 0.95},
    [HALO] = {0.25, 0.73, 0.8, 0.85},
};

static const double disc_height = 0.025;
static const double toomre_q = 1.25; // Above 1, a disc is too hot to break into clumps.
static const double pericentre = 1.6;
static const double first_distance = 4.4;

typedef struct {
    double tilt, swing; // Of the disc against the orbit.
    Hue core, old, young;
} Galaxy;

static const Galaxy galaxies[2] = {
    {12 * DEGREES, 0, {1.3, 0.9, 0.55}, {0.62, 0.66, 1.0}, {0.22, 0.5, 1.35}},
    {42 * DEGREES, 25 * DEGREES, {1.3, 0.85, 0.45}, {1.2, 0.68, 0.28}, {1.3, 0.52, 0.18}},
};

// The pull at a radius. The disc's is that of a Kuzmin disc fitted to it, which has Plummer's form.
static double pull_at(double radius, double softening) {
    double pull = 0;
    for (int part = 0; part < PARTS; part++) {
        const double fit = part == DISC ? 1.45 : 1;
        const double scale = fit * parts[part].scale;
        const double square = radius * radius + scale * scale + softening * softening;
        pull += fit * parts[part].mass / parts[part].kept * radius / (square * sqrt(square));
    }
    return pull;
}

// Jeans's equation: the pressure at a radius bears the weight of all that lies above.
static double dispersion_at(int part, double radius, double softening) {
    enum { LAYERS = 16 };
    const double scale = parts[part].scale;
    const double thickness = (scale * plummer_radius(parts[part].kept) - radius) / LAYERS;
    double square = 0;
    for (int layer = 0; layer < LAYERS; layer++) {
        const double at = radius + (layer + 0.5) * thickness;
        const double thinning = (scale * scale + radius * radius) / (scale * scale + at * at);
        square += thinning * thinning * sqrt(thinning) * pull_at(at, softening) * thickness;
    }
    return sqrt(fmax(square, 0));
}

static void make_in_sphere(const Bodies *bodies, size_t i, int part, double softening, Dice *dice) {
    const double radius = parts[part].scale * plummer_radius(parts[part].kept * dice_uniform(dice));
    bodies->position[i] = scaled(dice_direction(dice), radius);
    bodies->velocity[i] = scaled(dice_normal_vector(dice), dispersion_at(part, radius, softening));
}

// The sum of two exponential numbers has the density r exp(-r).
static double disc_radius(Dice *dice) {
    const double edge = 4.75; // In scale lengths. It holds the share that is kept.
    for (;;) {
        const double first = dice_uniform(dice);
        const double radius = -log(first * dice_uniform(dice));
        if (radius < edge)
            return radius * parts[DISC].scale;
    }
}

static void make_in_disc(const Bodies *bodies, size_t i, const Galaxy *galaxy, double softening,
                         Dice *dice) {
    const double scale = parts[DISC].scale;
    const double radius = disc_radius(dice);
    const double density = parts[DISC].mass / (2 * M_PI * scale * scale) * exp(-radius / scale);
    const double pull = pull_at(radius, softening);
    const double steepness = (pull_at(1.01 * radius, softening) - pull) / (0.01 * radius);
    const double epicycle = sqrt(steepness + 3 * pull / radius);
    const double radial = toomre_q * 3.36 * density / epicycle;
    const double around = radial * epicycle / (2 * sqrt(pull / radius));

    // Random motion bears some of the weight, so the disc turns slower than a circular orbit.
    const double lag = radial * radial * (2 * radius / scale - 1) + around * around;
    const Vector random = dice_normal_vector(dice);
    const Vector velocity = {radial * random.x,
                             sqrt(fmax(0, radius * pull - lag)) + around * random.y,
                             sqrt(M_PI * density * disc_height) * random.z};
    const Vector place = {radius, 0, disc_height * atanh(2 * dice_uniform(dice) - 1)};
    const double angle = 2 * M_PI * dice_uniform(dice);
    bodies->position[i] = turned_about_z(place, angle);
    bodies->velocity[i] = turned_about_z(velocity, angle);

    // Only the light begins in two trailing arms, where young stars are. The mass is smooth.
    const double arm = pow(cos(angle + 3 * log(radius + 0.1)), 8) * fmin(1, radius / scale);
    const Hue disc = hue_between(galaxy->old, galaxy->young, arm + radius / scale / 4 - 0.3);
    const Hue hue = hue_between(galaxy->core, disc, radius / scale / 1.3);
    bodies->looks[i] = star_look(bodies, hue, (0.55 + 4.2 * arm) * (0.9 + 0.5 * radius), dice);
}

// Where a part's bodies begin, among so many. Each part but the disc may have none.
static size_t first_of(int part, size_t count) {
    if (part == DISC)
        return (size_t)(parts[BULGE].bodies * (double)count);
    if (part == HALO)
        return count - (size_t)(parts[HALO].bodies * (double)count);
    return part == BULGE ? 0 : count;
}

static void make_galaxy(const Bodies *bodies, size_t first, size_t count, const Galaxy *galaxy,
                        double softening) {
    for (int part = 0; part < PARTS; part++) {
        const size_t begin = first + first_of(part, count);
        const size_t end = first + first_of(part + 1, count);
        for (size_t i = begin; i < end; i++) {
            Dice dice = {&bodies->key, i};
            bodies->mass[i] = parts[part].mass / (double)(end - begin);
            if (part == DISC) {
                make_in_disc(bodies, i, galaxy, softening, &dice);
                continue;
            }
            make_in_sphere(bodies, i, part, softening, &dice);
            bodies->looks[i] =
                part == HALO ? dark_look(bodies) : star_look(bodies, galaxy->core, 3, &dice);
        }
    }
}

static Vector oriented(Vector vector, const Galaxy *galaxy) {
    return turned_about_z(turned_about_x(vector, galaxy->tilt), galaxy->swing);
}

Scales make_galaxies(const Bodies *bodies, double softening) {
    // One galaxy as the other sees it, falling from infinity under the mass of both.
    const double speed = sqrt(2 * 2 / first_distance);
    const double sideways = sqrt(pericentre / first_distance);
    const Vector offset = {first_distance, 0, 0};
    const Vector motion = {-speed * sqrt(1 - sideways * sideways), speed * sideways, 0};

    const size_t ends[] = {0, (bodies->count + 1) / 2, bodies->count};
    for (int side = 0; side < 2; side++) {
        const Galaxy *galaxy = &galaxies[side];
        make_galaxy(bodies, ends[side], ends[side + 1] - ends[side], galaxy, softening);
        for (size_t i = ends[side]; i < ends[side + 1]; i++) {
            bodies->position[i] =
                added(oriented(bodies->position[i], galaxy), scaled(offset, side - 0.5));
            bodies->velocity[i] =
                added(oriented(bodies->velocity[i], galaxy), scaled(motion, side - 0.5));
        }
    }
    return (Scales){.radius = 4.2, .speed = 1.4, .tilt = 62};
}
