// Generates initial conditions for a few bodies on known orbits: a binary, the figure eight and the
// solar system.
#include "nbody/start.h"

static const Rgb gold = {1.3, 0.75, 0.25};
static const Rgb blue = {0.25, 0.55, 1.3};
static const Rgb rose = {1.2, 0.35, 0.6};

static void set_star(const Bodies *bodies, size_t i, Vector position, Vector velocity, Rgb colour) {
    bodies->mass[i] = 1;
    bodies->position[i] = position;
    bodies->velocity[i] = velocity;
    bodies->appearances[i] = point_appearance(colour, 0.12, 14);
}

// Two unit masses, a unit apart, on a circular orbit.
Scales make_binary(const Bodies *bodies) {
    set_star(bodies, 0, (Vector){-0.5}, (Vector){0, -M_SQRT1_2}, gold);
    set_star(bodies, 1, (Vector){0.5}, (Vector){0, M_SQRT1_2}, blue);
    return (Scales){.radius = 1.25, .speed = 0.8, .tilt = 90};
}

// The three-body orbit that Moore found (1993), and Chenciner and Montgomery proved to exist
// (2000).
Scales make_figure_eight(const Bodies *bodies) {
    const Vector outer = {0.3471168881, 0.5327249454, 0};
    set_star(bodies, 0, (Vector){-1}, outer, gold);
    set_star(bodies, 1, (Vector){1}, outer, blue);
    set_star(bodies, 2, (Vector){0}, vector_scale(outer, -2), rose);
    return (Scales){.radius = 1.1, .speed = 1.3, .tilt = 90};
}

// Mean elements for the start of 2000, from JPL's "Approximate Positions of the Planets". The Earth
// includes the Moon. Lengths are in astronomical units and masses in Suns, so a year is 2 pi.
typedef struct {
    const char *name;
    double suns_per_mass;
    double semi_major_axis, eccentricity;
    double inclination, mean_longitude, perihelion, node; // Degrees.
    Rgb colour;
    double size;
} Planet;

// clang-format off
static const Planet planets[PLANETS_AND_SUN] = {
    {"Sun",     1,        0,        0,       0,      0,        0,        0,        {1.3, 0.85, 0.35}, 13},
    {"Mercury", 6023600,  0.387099, 0.20564, 7.0050, 252.2503, 77.4578,  48.3308,  {0.8, 0.75, 0.7},  3.5},
    {"Venus",   408523.7, 0.723336, 0.00678, 3.3947, 181.9791, 131.6025, 76.6798,  {1.1, 0.9, 0.5},   5},
    {"Earth",   328900.6, 1.000003, 0.01671, 0,      100.4646, 102.9377, 0,        {0.2, 0.55, 1.3},  5},
    {"Mars",    3098708,  1.523710, 0.09339, 1.8497, -4.5534,  -23.9436, 49.5595,  {1.3, 0.35, 0.15}, 4.5},
    {"Jupiter", 1047.349, 5.202887, 0.04839, 1.3044, 34.3964,  14.7285,  100.4739, {1.2, 0.7, 0.4},   9},
    {"Saturn",  3497.898, 9.536676, 0.05386, 2.4860, 49.9542,  92.5989,  113.6624, {1.1, 0.9, 0.45},  8},
    {"Uranus",  22902.98, 19.18916, 0.04726, 0.7726, 313.2381, 170.9543, 74.0169,  {0.4, 1.0, 1.05},  7},
    {"Neptune", 19412.24, 30.06992, 0.00859, 1.7700, -55.1200, 44.9648,  131.7842, {0.25, 0.4, 1.3},  7},
};
// clang-format on

const char *nbody_planet_name(size_t body) {
    return planets[body].name;
}

static Vector into_ecliptic(Vector in_orbit, const Planet *planet) {
    const Vector from_node = rotate_z(in_orbit, (planet->perihelion - planet->node) * DEGREES);
    return rotate_z(rotate_x(from_node, planet->inclination * DEGREES), planet->node * DEGREES);
}

static void set_planet(const Bodies *bodies, size_t i) {
    const Planet *planet = &planets[i];
    const double a = planet->semi_major_axis;
    const double e = planet->eccentricity;
    const double b = a * sqrt(1 - e * e);
    const double mean_anomaly = (planet->mean_longitude - planet->perihelion) * DEGREES;
    double anomaly = mean_anomaly;
    // Solves Kepler's equation. Each iteration multiplies the error by at most the eccentricity.
    for (int iteration = 0; iteration < 30; iteration++)
        anomaly = mean_anomaly + e * sin(anomaly);
    const double rate = sqrt((1 + bodies->mass[i]) / (a * a * a)) / (1 - e * cos(anomaly));
    bodies->position[i] = into_ecliptic((Vector){a * (cos(anomaly) - e), b * sin(anomaly)}, planet);
    bodies->velocity[i] =
        into_ecliptic((Vector){-a * rate * sin(anomaly), b * rate * cos(anomaly)}, planet);
}

Scales make_solar_system(const Bodies *bodies) {
    for (size_t i = 0; i < PLANETS_AND_SUN; i++) {
        const Planet *planet = &planets[i];
        const double year = 2 * M_PI * pow(planet->semi_major_axis, 1.5);
        bodies->mass[i] = 1 / planet->suns_per_mass;
        bodies->appearances[i] = point_appearance(
            planet->colour, i == 0 ? 0.1 : 1.3e-4 * planet->size * planet->size, planet->size);
        // Longer trails would overdraw the inner orbits.
        bodies->appearances[i].trail = (float)year;
        if (i > 0)
            set_planet(bodies, i);
    }
    return (Scales){.radius = 5, .speed = 1.4, .tilt = 32};
}
