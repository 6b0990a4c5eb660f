// The types and constants that the N-body sim's host code and kernels share.
//
// A force kernel reads `sources` and writes `partial_sums` (the buffer named "shares"). A source is
// a body's x, y, z and mass, and the array is padded to whole tiles with massless bodies far away.
// A partial sum holds part of a body's acceleration in x, y and z, and part of minus its potential
// in w. The partial sums form rows that are as long as the sources. No two threads write the same
// partial sum, and `gather` adds the rows in a fixed order, so every run gives the same bits.
//
// Three more arguments are named differently from their buffers: `appearances` is "looks", `saved`
// is "memos" and `planets` is "named".
#ifndef NBODY_LAYOUT_H
#define NBODY_LAYOUT_H

enum { LAW_NEWTON, LAW_EXPONENTIAL };

enum {
    BODIES_PER_THREAD_FP32 = 8, // Kept in registers, from several.cl on.
    BODIES_PER_THREAD_FP64 = 4,
    BLOCK_BODIES = 256,
    WARPS_GROUP_SIZE = 32,
    PAIRS_GROUP_SIZE = 128,
    MAX_TILE_BODIES = BODIES_PER_THREAD_FP32 * PAIRS_GROUP_SIZE,
    MAX_GROUP_SIZE = 1024,
};

// The arguments of a force kernel.
typedef struct {
    Wide softening_squared;
    uint32_t law;
    uint32_t bodies;
    uint32_t padded_bodies; // The length of `sources`, and of each row of partial sums.
    uint32_t rows;          // The number of rows of partial sums.
} Gravity;

// A real-valued argument, wrapped in a struct so that it has one type in both precisions.
typedef struct {
    Wide value;
} Factor;

// One stage of a Runge-Kutta step. `weight` and `advance` are already multiplied by dt.
typedef struct {
    Wide weight;  // The weight of this stage's slope in the whole step.
    Wide advance; // How far along this slope the next stage is evaluated.
    uint32_t is_first, is_last;
} Stage;

// The sums over all bodies. The device leaves TOTAL_PARTS partial sums of each for the host to add.
// The moment (mass times position) and the two momenta take three entries each, for x, y and z.
enum {
    TOTAL_MASS,
    TOTAL_KINETIC,
    TOTAL_POTENTIAL,
    TOTAL_VIRIAL,
    TOTAL_MOMENT,
    TOTAL_MOMENTUM = TOTAL_MOMENT + 3,
    TOTAL_ANGULAR_MOMENTUM = TOTAL_MOMENTUM + 3,
    TOTALS = TOTAL_ANGULAR_MOMENTUM + 3,
    TOTAL_PARTS = 64,
};

enum { COLOUR_ORIGIN, COLOUR_SPEED, COLOUR_MASS, COLOUR_DENSITY };

// A body's appearance when it is coloured by its origin.
typedef struct {
    float red, green, blue; // Emitted light, as in KsVertex.
    float size;             // Radius on screen, as in KsVertex.
    float trail;            // The longest time that its trail covers.
} Look;

// Describes a ring buffer of the last `length` positions and velocities of `count` bodies, which
// are `spacing` apart in the arrays.
typedef struct {
    uint32_t count, spacing;
    uint32_t length;
    uint32_t newest, filled; // The slot of the latest sample, and the number of valid samples.
    uint32_t full_length;    // The samples in a full trail.
} Trails;

// The arguments of the drawing kernels.
typedef struct {
    Wide centre[3];                   // The centre of the view, unless a body is followed.
    Wide inverse_speed, inverse_mass; // These scale speed and mass for the colour map.
    uint32_t bodies;
    uint32_t followed;   // The followed body, counted from 1, or 0 for none.
    uint32_t velocities; // Nonzero to draw each body at its velocity.
    uint32_t colour;
    float exposure;
    float uniform_light; // One body's light, if all were equally bright.
    float samples_per_time;
    float trail_light, trail_size;
} Scenery;

#endif
