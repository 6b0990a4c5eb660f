#include "dice/dice.h"

#include <math.h>

// The little of the kernels' dialect that random.h needs.
typedef uint32_t uint;
typedef uint64_t ulong;
#define KS_SIDE_BY_SIDE
#define KS_KERNEL_BUILD
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#include "random.h"

double dice_uniform(Dice *dice) {
    const uint32_t word = dice->thrown++ % 4;
    if (word == 0) {
        const RandomBlock block =
            random_block(*dice->key, dice->element | (uint64_t)dice->thrown << 32, 0);
        for (int i = 0; i < 4; i++)
            dice->words[i] = block.word[i];
    }
    return (dice->words[word] + 0.5) * 0x1p-32;
}

// Box and Muller's method. Each throw is a statement of its own, as C leaves the order of a
// product's factors to the compiler.
double dice_normal(Dice *dice) {
    const double radius = sqrt(-2 * log(dice_uniform(dice)));
    return radius * cos(2 * M_PI * dice_uniform(dice));
}
