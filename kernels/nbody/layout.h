// What the N-body kernels and their host code agree on. Both compile this file.
//
// Forces go from `sources` to `shares`. A source is a body's x, y, z and mass, and the array is
// padded to whole tiles with massless bodies far away. A share is a part of a body's acceleration,
// with a part of the depth of its potential in w. Shares lie in rows as long as the sources. No two
// threads write the same share, and `gather` adds the rows in order, so every run has the same
// bits.
#ifndef NBODY_LAYOUT_H
#define NBODY_LAYOUT_H

enum { LAW_NEWTON, LAW_EXPONENTIAL };

enum {
    HELD_FLOATS = 8, // The bodies that a thread keeps in registers, on the upper rungs.
    HELD_DOUBLES = 4,
    PAIRS_GROUP = 128,
    LARGEST_TILE = HELD_FLOATS * PAIRS_GROUP,
    LARGEST_GROUP = 1024,
};

typedef struct {
    Wide softening_squared;
    uint32_t law;
    uint32_t bodies;
    uint32_t padded; // The length of a row.
    uint32_t rows;   // Of shares.
} Gravity;

typedef struct {
    Wide by;
} Factor;

// One stage of a Runge-Kutta step. Both lengths are times.
typedef struct {
    Wide weight; // Of this stage's slope in the whole step.
    Wide reach;  // How far along this slope the next stage looks.
    uint32_t is_first, is_last;
} Stage;

// Sums over all bodies. The device leaves TOTAL_PARTS of each for the host to add.
enum {
    TOTAL_MASS,
    TOTAL_KINETIC,
    TOTAL_POTENTIAL,
    TOTAL_VIRIAL,
    TOTAL_MOMENT,                      // m x, m y and m z
    TOTAL_MOMENTUM = TOTAL_MOMENT + 3, // Likewise three.
    TOTAL_SPIN = TOTAL_MOMENTUM + 3,
    TOTALS = TOTAL_SPIN + 3,
    TOTAL_PARTS = 64,
};

enum { COLOUR_ORIGIN, COLOUR_SPEED, COLOUR_MASS };

// How a body shows when it is coloured by its origin.
typedef struct {
    float red, green, blue; // Its light, as in KsVertex.
    float size;             // Likewise.
    float trail;            // The longest time that its trail covers.
} Look;

// A ring of the last `length` positions and velocities of some bodies, spread evenly among all.
typedef struct {
    uint32_t count, spacing;
    uint32_t length;
    uint32_t newest, filled;
    uint32_t wanted; // The samples in a full trail.
} Trails;

typedef struct {
    Wide centre[3]; // Unless a body is followed.
    Wide per_speed, per_mass;
    uint32_t bodies;
    uint32_t followed;   // From 1. 0 for none.
    uint32_t velocities; // Velocity space.
    uint32_t colour;
    float exposure;
    float even_light; // One body's, if all were equally bright.
    float samples_per_time;
    float trail_light, trail_size;
} Scenery;

#endif
