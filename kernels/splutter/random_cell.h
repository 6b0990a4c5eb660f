// Chooses a cell uniformly at random.
#ifndef SPLUTTER_RANDOM_CELL_H
#define SPLUTTER_RANDOM_CELL_H

#include "lab/rng.h"
#include "splutter/layout.h"

enum { WORDS_PER_CELL_INDEX = 2 };

// Returns an index below `cells`, from 64 random bits. One word would not do: 2^32 does not divide
// evenly among a million cells, and the chi-square test detects the bias.
static inline uint random_cell(uint generator, Rng *rng, const Round *round, uint cells) {
    const uint high = rng_next(generator, rng, round);
    const uint low = rng_next(generator, rng, round);
    return (uint)(((ulong)high * cells + mul_hi(low, cells)) >> 32);
}

#endif
