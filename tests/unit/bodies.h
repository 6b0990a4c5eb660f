// The N-body sim's state as plain structs, and gravity worked out apart from its kernels.
#ifndef TESTS_BODIES_H
#define TESTS_BODIES_H

#include "nbody/nbody.h"
#include "support.h"

typedef struct {
    double mass, position[3], velocity[3];
} Body;

// What all the other bodies do to one.
typedef struct {
    double acceleration[3];
    double depth;    // Minus the potential.
    double strength; // The sum of the sizes of the pulls, which rounding errors go by.
} Pull;

extern const KsSim nbody_sim;

// Indexed by FP32 and FP64. A device offers the first `precisions_on()` of them.
extern const char *const precision_names[2];
extern const double precision_epsilons[2];
int precisions_on(const Device *device);

// Skips the test unless the device is there and has doubles.
Device *doubles_or_skip(const char *id);

Engine *start_nbody(const char *device_id, const char *format, ...) G_GNUC_PRINTF(2, 3);

// As if the bodies had come from a file.
Engine *start_bodies(const char *device_id, const Body *bodies, size_t count, const char *format,
                     ...) G_GNUC_PRINTF(4, 5);

const Nbody *params_of(const Engine *engine);
size_t count_of(const Engine *engine);
Body *bodies_read(Engine *engine);

// Off centre, moving, and of unequal masses, some of them 0. Every number fits a float exactly.
Body *bodies_scattered(size_t count);

// The body, without any mass, that stands for their centre of mass.
Body bodies_centre(const Body *bodies, size_t count);

Pull pull_on(const Body *bodies, size_t count, size_t body, int law, double softening);

double distance_between(const double a[3], const double b[3]);

// The furthest that a body of one is from the same body of the other, in position or velocity.
double largest_difference(const Body *a, const Body *b, size_t count);

#endif
