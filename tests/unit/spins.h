// The Ising lattice as an array of +1 and -1, worked on without any of the sim's own code.
#ifndef TESTS_SPINS_H
#define TESTS_SPINS_H

#include "ising/ising.h"
#include "support.h"

// Free it with g_free().
typedef struct {
    int size;
    int8_t at[]; // [y][x]
} Spins;

// Also checks that the padding of each row is zero.
Spins *spins_read(Engine *engine, int replica);

// Coordinates wrap round, from -size upwards.
static inline int spin_at(const Spins *spins, int x, int y) {
    const int size = spins->size;
    return spins->at[(y + size) % size * size + (x + size) % size];
}

int spins_around(const Spins *spins, int x, int y);

// All per spin.
double spins_energy(const Spins *spins, double coupling, double field);
double spins_magnetization(const Spins *spins, bool staggered);

#endif
