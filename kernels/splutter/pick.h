// Choosing a cell at random.
#ifndef SPLUTTER_PICK_H
#define SPLUTTER_PICK_H

#include "lab/dice.h"
#include "splutter/layout.h"

enum { WORDS_TO_A_PICK = 2 };

// One word would not do: 2^32 does not divide evenly among a million cells, and chi-square notices.
static inline uint pick(uint generator, Dice *dice, const Round *round, uint cells) {
    const uint high = roll(generator, dice, round);
    const uint low = roll(generator, dice, round);
    return (uint)(((ulong)high * cells + mul_hi(low, cells)) >> 32);
}

#endif
