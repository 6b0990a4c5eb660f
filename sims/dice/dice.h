// Random numbers on the host, from the same Philox that kernels use.
#ifndef DICE_DICE_H
#define DICE_DICE_H

#include "kernelscope/sim.h"

// One element's own supply. Set the first two.
typedef struct {
    const KsRandom *key;
    size_t element;
    uint32_t thrown;
    uint32_t words[4];
} Dice;

double dice_uniform(Dice *dice); // Between 0 and 1, and never either.
double dice_normal(Dice *dice);

#endif
