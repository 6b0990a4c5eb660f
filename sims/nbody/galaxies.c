// Generates initial conditions for two disc galaxies on a parabolic orbit, after Toomre and Toomre
// (1972). Both spin in the direction of their orbit, so the tide keeps pace with their outer stars
// and draws them out into tails.
//
// Each galaxy has unit mass: an exponential disc, a Plummer bulge, and a Plummer halo of dark
// matter that keeps the disc from breaking up. The halo has most of the mass and few of the bodies.
#include "nbody/start.h"

enum { BULGE, DISC, HALO, PARTS };

static const struct {
    double bodies, mass, scale;
    double mass_cutoff; // The fraction that is kept of the untruncated profile's mass.
} parts[PARTS] = {
    [BULGE] = {0.08, 0.07, 0.09, 0.95},
    [DISC] = {0.67, 0.2, 0.3, 0.95},
    [HALO] = {0.25, 0.73, 0.8, 0.85},
};

static const double disc_height = 0.025;
static const double toomre_q = 1.25; // Above 1, a disc is too hot to break into clumps.
static const double pericentre = 1.6;
static const double initial_distance = 4.4;

typedef struct {
    double tilt, azimuth; // The disc's orientation relative to the orbital plane.
    Rgb core, old, young;
} Galaxy;

static const Galaxy galaxies[2] = {
    {12 * DEGREES, 0, {1.3, 0.9, 0.55}, {0.62, 0.66, 1.0}, {0.22, 0.5, 1.35}},
    {42 * DEGREES, 25 * DEGREES, {1.3, 0.85, 0.45}, {1.2, 0.68, 0.28}, {1.3, 0.52, 0.18}},
};

// Returns the inward acceleration at a radius. The disc's part is that of a Kuzmin disc fitted to
// it, which has the same form as a Plummer sphere's.
static double acceleration_at(double radius, double softening) {
    double acceleration = 0;
    for (int part = 0; part < PARTS; part++) {
        const double fit = part == DISC ? 1.45 : 1;
        const double scale = fit * parts[part].scale;
        const double square = radius * radius + scale * scale + softening * softening;
        acceleration +=
            fit * parts[part].mass / parts[part].mass_cutoff * radius / (square * sqrt(square));
    }
    return acceleration;
}

// Returns the velocity dispersion by Jeans's equation: the pressure at a radius bears the weight of
// all that lies above it.
static double dispersion_at(int part, double radius, double softening) {
    enum { LAYERS = 16 };
    const double scale = parts[part].scale;
    const double thickness = (scale * plummer_radius(parts[part].mass_cutoff) - radius) / LAYERS;
    double square = 0;
    for (int layer = 0; layer < LAYERS; layer++) {
        const double at = radius + (layer + 0.5) * thickness;
        const double falloff = (scale * scale + radius * radius) / (scale * scale + at * at);
        square += falloff * falloff * sqrt(falloff) * acceleration_at(at, softening) * thickness;
    }
    return sqrt(fmax(square, 0));
}

static void make_in_sphere(const Bodies *bodies, size_t i, int part, double softening, Rng *rng) {
    const double radius =
        parts[part].scale * plummer_radius(parts[part].mass_cutoff * rng_uniform(rng));
    bodies->position[i] = vector_scale(rng_direction(rng), radius);
    bodies->velocity[i] =
        vector_scale(rng_normal_vector(rng), dispersion_at(part, radius, softening));
}

// Draws a radius in an exponential disc. The sum of two exponential random numbers has the required
// density, r exp(-r).
static double disc_radius(Rng *rng) {
    const double edge = 4.75; // In scale lengths. It encloses the disc's `mass_cutoff`.
    for (;;) {
        const double first = rng_uniform(rng);
        const double radius = -log(first * rng_uniform(rng));
        if (radius < edge)
            return radius * parts[DISC].scale;
    }
}

static void make_in_disc(const Bodies *bodies, size_t i, const Galaxy *galaxy, double softening,
                         Rng *rng) {
    const double scale = parts[DISC].scale;
    const double radius = disc_radius(rng);
    const double density = parts[DISC].mass / (2 * M_PI * scale * scale) * exp(-radius / scale);
    const double acceleration = acceleration_at(radius, softening);
    const double gradient =
        (acceleration_at(1.01 * radius, softening) - acceleration) / (0.01 * radius);
    const double epicyclic_frequency = sqrt(gradient + 3 * acceleration / radius);
    const double radial = toomre_q * 3.36 * density / epicyclic_frequency;
    const double azimuthal = radial * epicyclic_frequency / (2 * sqrt(acceleration / radius));

    // Random motion bears some of the weight, so the disc turns slower than a circular orbit.
    const double asymmetric_drift =
        radial * radial * (2 * radius / scale - 1) + azimuthal * azimuthal;
    const Vector random = rng_normal_vector(rng);
    const Vector velocity = {radial * random.x,
                             sqrt(fmax(0, radius * acceleration - asymmetric_drift)) +
                                 azimuthal * random.y,
                             sqrt(M_PI * density * disc_height) * random.z};
    const Vector position = {radius, 0, disc_height * atanh(2 * rng_uniform(rng) - 1)};
    const double angle = 2 * M_PI * rng_uniform(rng);
    bodies->position[i] = rotate_z(position, angle);
    bodies->velocity[i] = rotate_z(velocity, angle);

    // Only the light begins in two trailing arms, where young stars are. The mass is smooth.
    const double arm = pow(cos(angle + 3 * log(radius + 0.1)), 8) * fmin(1, radius / scale);
    const Rgb disc = mix_colours(galaxy->old, galaxy->young, arm + radius / scale / 4 - 0.3);
    const Rgb colour = mix_colours(galaxy->core, disc, radius / scale / 1.3);
    bodies->appearances[i] =
        star_appearance(bodies, colour, (0.55 + 4.2 * arm) * (0.9 + 0.5 * radius), rng);
}

// Returns the index of a part's first body, in a galaxy of `count` bodies. Any part but the disc
// may be empty.
static size_t first_body_of_part(int part, size_t count) {
    if (part == DISC)
        return (size_t)(parts[BULGE].bodies * (double)count);
    if (part == HALO)
        return count - (size_t)(parts[HALO].bodies * (double)count);
    return part == BULGE ? 0 : count;
}

static Vector oriented(Vector vector, const Galaxy *galaxy) {
    return rotate_z(rotate_x(vector, galaxy->tilt), galaxy->azimuth);
}

// One part of one galaxy.
typedef struct {
    const Bodies *bodies;
    const Galaxy *galaxy;
    Vector centre, velocity;
    double softening;
    int part;
    double body_mass;
} Population;

static void make_in_population(size_t i, const void *context) {
    const Population *of = context;
    const Bodies *bodies = of->bodies;
    Rng rng = {&bodies->key, i};
    bodies->mass[i] = of->body_mass;
    if (of->part == DISC) {
        make_in_disc(bodies, i, of->galaxy, of->softening, &rng);
    } else {
        make_in_sphere(bodies, i, of->part, of->softening, &rng);
        bodies->appearances[i] = of->part == HALO
                                     ? dark_matter_appearance(bodies)
                                     : star_appearance(bodies, of->galaxy->core, 3, &rng);
    }
    bodies->position[i] = vector_add(oriented(bodies->position[i], of->galaxy), of->centre);
    bodies->velocity[i] = vector_add(oriented(bodies->velocity[i], of->galaxy), of->velocity);
}

static void make_galaxy(Population population, size_t first, size_t count) {
    for (int part = 0; part < PARTS; part++) {
        const size_t begin = first + first_body_of_part(part, count);
        const size_t end = first + first_body_of_part(part + 1, count);
        population.part = part;
        population.body_mass = parts[part].mass / fmax(1, (double)(end - begin));
        make_each_body(begin, end, make_in_population, &population);
    }
}

Scales make_galaxies(const Bodies *bodies, double softening) {
    // The relative position and velocity of two unit masses that have fallen from infinity.
    const double speed = sqrt(2 * 2 / initial_distance);
    const double sideways = sqrt(pericentre / initial_distance);
    const Vector offset = {initial_distance, 0, 0};
    const Vector motion = {-speed * sqrt(1 - sideways * sideways), speed * sideways, 0};

    const size_t ends[] = {0, (bodies->count + 1) / 2, bodies->count};
    for (int side = 0; side < 2; side++)
        make_galaxy((Population){bodies, &galaxies[side], vector_scale(offset, side - 0.5),
                                 vector_scale(motion, side - 0.5), softening},
                    ends[side], ends[side + 1] - ends[side]);
    return (Scales){.radius = 4.2, .speed = 1.4, .tilt = 62};
}
