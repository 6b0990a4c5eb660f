// What the makers of starting states share. They run on the host, in doubles, so that every device
// starts from the same numbers.
#ifndef NBODY_START_H
#define NBODY_START_H

#include <math.h>

#include "dice/dice.h"
#include "nbody/nbody.h"

typedef struct {
    double x, y, z;
} Vector;

static inline Vector scaled(Vector vector, double by) {
    return (Vector){vector.x * by, vector.y * by, vector.z * by};
}

static inline Vector added(Vector a, Vector b) {
    return (Vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline double length_of(Vector vector) {
    return hypot(hypot(vector.x, vector.y), vector.z);
}

static inline double distance_between(Vector a, Vector b) {
    return length_of(added(a, scaled(b, -1)));
}

static inline Vector vector_at(const double numbers[3]) {
    return (Vector){numbers[0], numbers[1], numbers[2]};
}

static inline double positive_or(double value, double otherwise) {
    return value > 0 && isfinite(value) ? value : otherwise;
}

// Turned anticlockwise about an axis, by radians.
static inline Vector turned_about_z(Vector v, double angle) {
    return (Vector){v.x * cos(angle) - v.y * sin(angle), v.x * sin(angle) + v.y * cos(angle), v.z};
}

static inline Vector turned_about_x(Vector v, double angle) {
    return (Vector){v.x, v.y * cos(angle) - v.z * sin(angle), v.y * sin(angle) + v.z * cos(angle)};
}

#define DEGREES (M_PI / 180)

// The arrays that will be uploaded.
typedef struct {
    size_t count;
    double *mass;
    Vector *position, *velocity;
    Look *looks;
    KsRandom key;
} Bodies;

// dice.c
Vector dice_direction(Dice *dice);
Vector dice_normal_vector(Dice *dice);

// looks.c. Colours are in light, not in the values of a screen.
typedef struct {
    double red, green, blue;
} Hue;

Hue hue_between(Hue from, Hue to, double share);
Hue hue_of_radius(double share_inside);
Look star_look(const Bodies *bodies, Hue hue, double light, Dice *dice);
Look lamp_look(Hue hue, double light, double size);
Look dark_look(const Bodies *bodies);

// survey.c
typedef struct {
    double total, heaviest;
    bool is_crowd; // Many bodies that stand for a smooth whole, and not real stars or planets.
} Masses;

typedef struct {
    double time, length;
} Pace;

typedef struct {
    Vector centre;
    double radius, speed; // Most bodies stay within these.
    bool is_all_dark;     // Otherwise dark matter is left out, here and in the picture.
} Extent;

// What the digits of a position must resolve, as shares of its distance from the origin.
typedef struct {
    double separation; // Of the closest pair.
    double speed;      // Of the slowest body, in a unit of time.
} Resolution;

Masses masses_of(KsMatrix input);
Pace quickest_motion(KsMatrix input);
Resolution resolution_needed(KsMatrix input, double softening);
Extent extent_of(KsMatrix input);

// Each fills in all the bodies, and gives the radius and the tilt of the view.
Scales make_cloud(const Bodies *bodies, const Nbody *nbody);  // clouds.c
Scales make_galaxies(const Bodies *bodies, double softening); // galaxies.c
Scales make_binary(const Bodies *bodies);                     // orbits.c
Scales make_figure_eight(const Bodies *bodies);
Scales make_solar_system(const Bodies *bodies);

// The radius that holds a share of a Plummer sphere's mass, in units of its scale.
static inline double plummer_radius(double share_inside) {
    return 1 / sqrt(pow(share_inside, -2.0 / 3) - 1);
}

#endif
