// A random number generator for host code, built on the same Philox that kernels use.
#ifndef RNG_RNG_H
#define RNG_RNG_H

#include "kernelscope/sim.h"

// The random stream of one element, such as a body or a point. Initialise `key` and `element`, and
// leave the other fields zero.
typedef struct {
    const KsRandom *key;
    size_t element;
    uint32_t words_drawn;
    uint32_t words[4]; // The current Philox block.
} Rng;

// Returns a uniform random number strictly between 0 and 1.
double rng_uniform(Rng *rng);

// Returns a normal random number with mean 0 and standard deviation 1.
double rng_normal(Rng *rng);

#endif
