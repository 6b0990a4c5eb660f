// The loop that a C programmer would write first: Metropolis on one core, a byte a spin, with
// xorshift and a table of odds. It prints its rate on a 2048 x 2048 lattice at the critical point.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIZE = 2048, WARM_UP_SWEEPS = 30, TIMED_SWEEPS = 50 };

static uint32_t xorshift(uint32_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return *state;
}

static void sweep(int8_t spins[SIZE][SIZE], const uint32_t odds[5], uint32_t *state) {
    for (unsigned y = 0; y < SIZE; y++) {
        for (unsigned x = 0; x < SIZE; x++) {
            const int alignment =
                spins[y][x] * (spins[y][(x + 1) % SIZE] + spins[y][(x - 1) % SIZE] +
                               spins[(y + 1) % SIZE][x] + spins[(y - 1) % SIZE][x]);
            if (alignment <= 0 || xorshift(state) < odds[alignment])
                spins[y][x] = (int8_t)-spins[y][x];
        }
    }
}

int main(void) {
    const double critical = 2 / log(1 + sqrt(2));
    const uint32_t odds[5] = {[2] = (uint32_t)ldexp(exp(-4 / critical), 32),
                              [4] = (uint32_t)ldexp(exp(-8 / critical), 32)};
    int8_t(*spins)[SIZE] = malloc(SIZE * sizeof *spins);
    if (!spins)
        return EXIT_FAILURE;
    uint32_t state = 1;
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++)
            spins[y][x] = (int8_t)(xorshift(&state) >> 31 ? 1 : -1);
    for (int i = 0; i < WARM_UP_SWEEPS; i++)
        sweep(spins, odds, &state);

    const clock_t start = clock();
    for (int i = 0; i < TIMED_SWEEPS; i++)
        sweep(spins, odds, &state);
    const double nanoseconds = 1e9 * (double)(clock() - start) / CLOCKS_PER_SEC;

    long sum = 0;
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++)
            sum += spins[y][x];
    printf("%.3f flips/ns (magnetization %.3f)\n", (double)TIMED_SWEEPS * SIZE * SIZE / nanoseconds,
           (double)sum / SIZE / SIZE);
    free(spins);
    return EXIT_SUCCESS;
}
