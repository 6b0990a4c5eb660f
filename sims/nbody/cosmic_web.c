// Generates initial conditions for a piece of an expanding universe: a ball of unit mass and
// radius, in which small ripples of density grow into walls, filaments and clusters.
//
// Newton's law holds for such a ball as Friedmann's equation does for the whole universe. The
// ripples are a Gaussian random field. They are put in by Zel'dovich's (1970) approximation, which
// moves each body down the field's gradient, with a velocity in proportion.
#include <complex.h>
#include <stdlib.h>

#include "nbody/start.h"

// The density, relative to that which would just stop the expansion. Below 1, the web stops growing
// once the ball has expanded about tenfold, and the energy is not 0.
static const double omega = 0.9;

static const double initial_contrast = 0.45; // The root mean square of the relative ripples.
static const double spectral_index = -2.5;   // The ripples' power goes as the wave number to this.
static const double longest_wave = 0.9;
static const double shortest_wave = 4; // In spacings of the bodies or of the grid.

enum { MIN_GRID = 8, MAX_GRID = 128 };

static double hubble_constant(void) {
    return sqrt(2 / omega);
}

// Friedmann's solution is a curve with a parameter, which is found from the time by bisection.
double nbody_expansion(double time) {
    const double radius_unit = omega / (2 * (1 - omega));
    const double time_unit = radius_unit / (hubble_constant() * sqrt(1 - omega));
    double low = acosh(1 + 1 / radius_unit);
    double high = 100;
    const double age = sinh(low) - low + time / time_unit;
    for (int i = 0; i < 60; i++) {
        const double middle = (low + high) / 2;
        *(sinh(middle) - middle < age ? &low : &high) = middle;
    }
    return radius_unit * (cosh(low) - 1);
}

// A periodic grid over the cube round the ball. Its side is a power of two.
typedef struct {
    size_t side;
    float complex *values;
} Grid;

static size_t volume_of(Grid grid) {
    return grid.side * grid.side * grid.side;
}

// Takes a spectrum to its waves along one axis, by the fast Fourier transform. Each row's results
// come out in bit-reversed order.
static void transform_axis(Grid grid, size_t stride) {
    for (size_t half = grid.side / 2; half > 0; half /= 2) {
        float complex turns[MAX_GRID / 2];
        for (size_t i = 0; i < half; i++)
            turns[i] = (float complex)cexp(I * M_PI * (double)i / (double)half);
        for (size_t block = 0; block < volume_of(grid); block += 2 * half * stride) {
            for (size_t i = 0; i < half; i++) {
                float complex *a = &grid.values[block + i * stride];
                float complex *b = a + half * stride;
                for (size_t k = 0; k < stride; k++) {
                    const float complex difference = a[k] - b[k];
                    a[k] += b[k];
                    b[k] = difference * turns[i];
                }
            }
        }
    }
}

static size_t bits_reversed(size_t index, size_t side) {
    size_t reversed = 0;
    for (size_t bit = 1; bit < side; bit *= 2)
        reversed = 2 * reversed + ((index & bit) != 0);
    return reversed;
}

// Fills the grid with random waves of the potential. A wave has the same numbers on any grid, so
// more bodies show the same web in more detail.
static void draw_spectrum(Grid grid, const KsRandom *key, double spacing) {
    const double cutoff = 2 * M_PI / (shortest_wave * spacing);
    double variance = 0;
    for (size_t i = 0; i < volume_of(grid); i++) {
        size_t element = MAX_BODIES;
        double square = 0;
        for (size_t rest = i, unit = 1, axis = 0; axis < 3; axis++, rest /= grid.side) {
            const size_t wrapped = (rest + grid.side / 2) % grid.side + (MAX_GRID - grid.side) / 2;
            square += pow(M_PI * ((double)wrapped - MAX_GRID / 2.0), 2);
            element += unit * wrapped;
            unit *= MAX_GRID;
        }
        if (square == 0 || square > 4 * cutoff * cutoff)
            continue;
        const double flattened = square + pow(2 * M_PI / longest_wave, 2);
        const double amplitude = pow(flattened, spectral_index / 4) * sqrt(square / flattened) *
                                 exp(-square / (2 * cutoff * cutoff));
        Rng rng = {key, element};
        const double real_part = rng_normal(&rng);
        grid.values[i] = (float complex)((real_part + I * rng_normal(&rng)) * amplitude / square);
        variance += amplitude * amplitude;
    }
    for (size_t i = 0; variance > 0 && i < volume_of(grid); i++)
        grid.values[i] *= (float)(initial_contrast / sqrt(variance));
}

// Returns the potential's gradient at each point of the grid, for the caller to free.
static Vector *gradients_of(Grid grid) {
    const size_t side = grid.side;
    size_t at[MAX_GRID + 2]; // Where each coordinate's value is, from one before the first.
    for (size_t i = 0; i < side + 2; i++)
        at[i] = bits_reversed((i + side - 1) % side, side);
    Vector *gradients = malloc(volume_of(grid) * sizeof *gradients);
    for (size_t i = 0; gradients && i < volume_of(grid); i++) {
        const size_t *x = &at[i % side + 1], *y = &at[i / side % side + 1];
        const size_t *z = &at[i / side / side + 1];
#define POTENTIAL(x, y, z) crealf(grid.values[((z)*side + (y)) * side + (x)])
        const Vector differences = {POTENTIAL(x[1], *y, *z) - POTENTIAL(x[-1], *y, *z),
                                    POTENTIAL(*x, y[1], *z) - POTENTIAL(*x, y[-1], *z),
                                    POTENTIAL(*x, *y, z[1]) - POTENTIAL(*x, *y, z[-1])};
        gradients[i] = vector_scale(differences, (double)side / 4);
    }
    return gradients;
}

static Vector interpolate(const Vector *gradients, size_t side, Vector position) {
    const double coordinates[] = {position.z, position.y, position.x};
    Vector sum = {0};
    for (unsigned corner = 0; corner < 8; corner++) {
        double weight = 1;
        size_t index = 0;
        for (unsigned axis = 0; axis < 3; axis++) {
            const double on_grid = (coordinates[axis] + 1) / 2 * (double)side;
            const size_t point = (size_t)on_grid + (corner >> axis & 1);
            weight *= 1 - fabs(on_grid - (double)point);
            index = index * side + (point & (side - 1));
        }
        sum = vector_add(sum, vector_scale(gradients[index], weight));
    }
    return sum;
}

// Returns the next point within the ball, of a sequence that fills it more evenly than random
// points would, whose clumps would outgrow the ripples. The steps are powers of the root of x^4 = x
// + 1.
static Vector next_even_point(double fractions[3]) {
    static const double steps[] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    for (;;) {
        for (int axis = 0; axis < 3; axis++)
            fractions[axis] += steps[axis] - (fractions[axis] + steps[axis] >= 1);
        const Vector point = {2 * fractions[0] - 1, 2 * fractions[1] - 1, 2 * fractions[2] - 1};
        if (point.x * point.x + point.y * point.y + point.z * point.z < 1)
            return point;
    }
}

// Moving each point a little hides the sequence's pattern.
static Vector rng_in_cube(Rng *rng) {
    const double x = rng_uniform(rng);
    const double y = rng_uniform(rng);
    return (Vector){x - 0.5, y - 0.5, rng_uniform(rng) - 0.5};
}

static double spacing_of(const Bodies *bodies) {
    return cbrt(4 * M_PI / 3 / (double)bodies->count);
}

// Returns the displacements on a grid that suits the bodies, for the caller to free, or NULL.
static Vector *make_ripples(const Bodies *bodies, size_t *side) {
    const double spacing = spacing_of(bodies);
    for (*side = MIN_GRID; *side < MAX_GRID && 2 / (double)*side > spacing;)
        *side *= 2;
    const Grid grid = {*side, calloc(*side * *side * *side, sizeof(float complex))};
    if (!grid.values)
        return NULL;
    draw_spectrum(grid, &bodies->key, fmax(spacing, 2 / (double)*side));
    for (size_t stride = 1; stride < volume_of(grid); stride *= grid.side)
        transform_axis(grid, stride);
    Vector *gradients = gradients_of(grid);
    free(grid.values);
    return gradients;
}

Scales make_cosmic_web(KsRun *run, const Bodies *bodies) {
    size_t side = 0;
    Vector *displacements = make_ripples(bodies, &side);
    if (!displacements)
        ks_refuse(run, "there is not enough main memory for the cosmic web's ripples");
    const double growth_rate = pow(omega, 0.55); // Of the ripples, relative to the expansion.
    const double spacing = spacing_of(bodies);
    double fractions[3] = {0.5, 0.5, 0.5};
    for (size_t i = 0; displacements && i < bodies->count; i++) {
        const Vector even = next_even_point(fractions);
        const Vector shift = interpolate(displacements, side, even);
        const Vector home =
            vector_add(even, vector_scale(rng_in_cube(&(Rng){&bodies->key, i}), spacing / 2));
        bodies->mass[i] = 1 / (double)bodies->count;
        bodies->position[i] = vector_add(home, shift);
        bodies->velocity[i] = vector_scale(
            vector_add(bodies->position[i], vector_scale(shift, growth_rate)), hubble_constant());
        bodies->appearances[i] = scaled_appearance(bodies, colour_at_radius(1), 1.5, 1);
    }
    free(displacements);
    return (Scales){.radius = 0.8, .speed = 1.3, .tilt = 20};
}
