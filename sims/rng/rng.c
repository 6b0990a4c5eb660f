// Uniform and normal random numbers on the host, from kernels/random.h compiled as C.
#include "rng/rng.h"

#include <math.h>

// random.h is kernel code, and needs these few definitions to compile as plain C.
typedef uint32_t uint;
typedef uint64_t ulong;
#define KS_SIDE_BY_SIDE
#define KS_KERNEL_BUILD
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#include "random.h"

double rng_uniform(Rng *rng) {
    const uint32_t word = rng->words_drawn++ % 4;
    if (word == 0) {
        const RandomBlock block =
            random_block(*rng->key, rng->element | (uint64_t)rng->words_drawn << 32, 0);
        for (int i = 0; i < 4; i++)
            rng->words[i] = block.word[i];
    }
    return (rng->words[word] + 0.5) * 0x1p-32;
}

// The Box-Muller transform. The two draws are in separate statements, because C leaves the order in
// which a product's factors are evaluated to the compiler.
double rng_normal(Rng *rng) {
    const double radius = sqrt(-2 * log(rng_uniform(rng)));
    return radius * cos(2 * M_PI * rng_uniform(rng));
}
