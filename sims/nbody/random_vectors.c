// Generates random vectors for the initial conditions.
#include "nbody/start.h"

Vector rng_direction(Rng *rng) {
    const double z = 2 * rng_uniform(rng) - 1;
    return rotate_z((Vector){sqrt(1 - z * z), 0, z}, 2 * M_PI * rng_uniform(rng));
}

Vector rng_normal_vector(Rng *rng) {
    Vector vector;
    vector.x = rng_normal(rng);
    vector.y = rng_normal(rng);
    vector.z = rng_normal(rng);
    return vector;
}
