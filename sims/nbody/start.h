// What the generators of initial conditions share. They run on the host, in doubles, so that every
// device starts from the same numbers.
#ifndef NBODY_START_H
#define NBODY_START_H

#include <math.h>

#include "nbody/nbody.h"
#include "rng/rng.h"

typedef struct {
    double x, y, z;
} Vector;

static inline Vector vector_scale(Vector vector, double factor) {
    return (Vector){vector.x * factor, vector.y * factor, vector.z * factor};
}

static inline Vector vector_add(Vector a, Vector b) {
    return (Vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline double vector_length(Vector vector) {
    return hypot(hypot(vector.x, vector.y), vector.z);
}

static inline double vector_distance(Vector a, Vector b) {
    return vector_length(vector_add(a, vector_scale(b, -1)));
}

static inline Vector vector_from_array(const double numbers[3]) {
    return (Vector){numbers[0], numbers[1], numbers[2]};
}

static inline double positive_or(double value, double fallback) {
    return value > 0 && isfinite(value) ? value : fallback;
}

// rotate_z() and rotate_x() rotate a vector anticlockwise about that axis, by an angle in radians.
static inline Vector rotate_z(Vector v, double angle) {
    return (Vector){v.x * cos(angle) - v.y * sin(angle), v.x * sin(angle) + v.y * cos(angle), v.z};
}

static inline Vector rotate_x(Vector v, double angle) {
    return (Vector){v.x, v.y * cos(angle) - v.z * sin(angle), v.y * sin(angle) + v.z * cos(angle)};
}

#define DEGREES (M_PI / 180)

// The arrays that a generator fills, and that are then uploaded.
typedef struct {
    size_t count;
    double *mass;
    Vector *position, *velocity;
    Look *appearances;
    KsRandom key;
} Bodies;

// parallel.c: calls `make` for each body from `first` up to `end`, on several threads at once.
typedef void BodyMaker(size_t body, const void *context);
void make_each_body(size_t first, size_t end, BodyMaker *make, const void *context);

// random_vectors.c: a uniform unit vector, and a vector of three standard normal numbers.
Vector rng_direction(Rng *rng);
Vector rng_normal_vector(Rng *rng);

// appearance.c: the bodies' colours and sizes. Colours are in linear light, not in sRGB.
typedef struct {
    double red, green, blue;
} Rgb;

Rgb mix_colours(Rgb from, Rgb to, double fraction);
Rgb colour_at_radius(double mass_fraction);
Look star_appearance(const Bodies *bodies, Rgb colour, double light, Rng *rng);
Look point_appearance(Rgb colour, double light, double size);
Look scaled_appearance(const Bodies *bodies, Rgb colour, double light, double size);
Look dark_matter_appearance(const Bodies *bodies);

// input_statistics.c: the scales of the user's own bodies, from which the defaults are chosen.
typedef struct {
    double total, max_mass;
    bool is_collisionless; // The bodies sample a smooth distribution, and are not single stars.
} MassStatistics;

// The time over which an orbit or a region changes, and its size.
typedef struct {
    double time, length;
} Timescale;

typedef struct {
    Vector centre;
    double radius, speed; // Nine bodies in ten stay within these.
    bool is_all_dark;     // Unless all matter is dark, dark matter is left out, here and on screen.
} Extent;

// The smallest changes that a position's digits must resolve, as fractions of its distance from the
// origin.
typedef struct {
    double separation; // The distance between the closest pair.
    double speed;      // The distance that the slowest body covers in a unit of time.
} Resolution;

MassStatistics mass_statistics(KsMatrix input);
Timescale shortest_timescale(KsMatrix input);
Resolution required_resolution(KsMatrix input, double softening);
Extent extent_of(KsMatrix input);

// Each generator fills in all the bodies, and returns the scales for the camera.
Scales make_cloud(const Bodies *bodies, const Nbody *nbody);  // clouds.c
Scales make_galaxies(const Bodies *bodies, double softening); // galaxies.c
Scales make_cosmic_web(KsRun *run, const Bodies *bodies);     // cosmic_web.c
Scales make_binary(const Bodies *bodies);                     // orbits.c
Scales make_figure_eight(const Bodies *bodies);
Scales make_solar_system(const Bodies *bodies);

// Returns the radius that encloses a fraction of a Plummer sphere's mass, in units of its scale
// length.
static inline double plummer_radius(double mass_fraction) {
    return 1 / sqrt(pow(mass_fraction, -2.0 / 3) - 1);
}

#endif
