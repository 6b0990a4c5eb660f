// The state of step 0: one of the built-in shapes, or the input as it is. And the step and the
// softening that suit it.
#include "nbody/start.h"

#include <stdlib.h>

enum { MOST_SAMPLES = 2048, FEW_BODIES = 64 };

// What a look at some of the input's bodies tells of them all.
typedef struct {
    Vector centre;
    double inner_radius, inner_mass; // Of the innermost quarter of the bodies.
    double outer_radius, high_speed; // That nine in ten stay below.
} Survey;

typedef struct {
    double value, mass;
} Sample;

static int ascending(const void *a, const void *b) {
    const double first = ((const Sample *)a)->value;
    const double second = ((const Sample *)b)->value;
    return (first > second) - (first < second);
}

static Vector vector_in(const double *row, int column) {
    return (Vector){row[column], row[column + 1], row[column + 2]};
}

// Sorts the bodies that shine by the distance of a vector of theirs from its mean, which is by
// mass.
static size_t sample(KsMatrix input, int column, Vector *mean, Sample samples[MOST_SAMPLES]) {
    const size_t stride = (input.rows + MOST_SAMPLES - 1) / MOST_SAMPLES;
    const bool all_dark = input.values[COLUMN_KIND] == KIND_DARK &&
                          input.values[(input.rows - 1) * COLUMNS + COLUMN_KIND] == KIND_DARK;
    const double *rows[MOST_SAMPLES];
    size_t count = 0;
    double mass = 0;
    *mean = (Vector){0};
    for (size_t body = 0; body < input.rows; body += stride) {
        const double *row = &input.values[body * COLUMNS];
        if (row[COLUMN_KIND] == KIND_DARK && !all_dark)
            continue;
        rows[count++] = row;
        mass += row[COLUMN_MASS];
        *mean = added(*mean, scaled(vector_in(row, column), row[COLUMN_MASS]));
    }
    *mean = scaled(*mean, mass > 0 ? 1 / mass : 0);
    for (size_t i = 0; i < count; i++)
        samples[i] = (Sample){length_of(added(vector_in(rows[i], column), scaled(*mean, -1))),
                              rows[i][COLUMN_MASS] * (double)stride};
    qsort(samples, count, sizeof *samples, ascending);
    return count;
}

static double positive_or(double value, double otherwise) {
    return value > 0 && isfinite(value) ? value : otherwise;
}

static Survey survey_of(KsMatrix input) {
    Survey survey = {0};
    Sample samples[MOST_SAMPLES] = {{0}};
    const size_t count = sample(input, COLUMN_X, &survey.centre, samples);
    const size_t inner = count > 1 ? (count + 3) / 4 : 0;
    survey.outer_radius = positive_or(samples[count * 9 / 10].value, 1);
    survey.inner_radius = positive_or(samples[inner].value, survey.outer_radius);
    for (size_t i = 0; i <= inner; i++)
        survey.inner_mass += samples[i].mass;
    sample(input, COLUMN_VX, &(Vector){0}, samples);
    survey.high_speed = positive_or(
        fmax(samples[count * 9 / 10].value, sqrt(survey.inner_mass / survey.inner_radius)), 1);
    return survey;
}

// Down to 1, 2 or 5 times a power of ten, within the range of the parameters.
static double rounded(double value) {
    value = fmax(1e-15, fmin(value, 1e15));
    const double power = floor(log10(value));
    const double digit = value / pow(10, power);
    const double multiple = digit >= 5 ? 5 : digit >= 2 ? 2 : 1;
    return power < 0 ? multiple / pow(10, -power) : multiple * pow(10, power);
}

double nbody_fixed_count(KsRun *run) {
    switch (((const Nbody *)ks_params(run))->shape) {
    case SHAPE_BINARY:
        return 2;
    case SHAPE_FIGURE_EIGHT:
        return 3;
    case SHAPE_SOLAR_SYSTEM:
        return PLANETS_AND_SUN;
    default:
        return (double)ks_input(run).rows;
    }
}

// For a file, about 300 steps to an orbit of the inner bodies.
double nbody_usual_dt(KsRun *run) {
    const int shape = ((const Nbody *)ks_params(run))->shape;
    if (shape == SHAPE_FILE) {
        const Survey survey = survey_of(ks_input(run));
        return rounded(0.025 * survey.inner_radius / survey.high_speed);
    }
    return shape == SHAPE_GALAXIES ? 0.015 : shape == SHAPE_FIGURE_EIGHT ? 0.002 : 0.01;
}

// A few bodies are taken to be real ones, and many to be samples of a smooth whole.
double nbody_usual_softening(KsRun *run) {
    const int shape = ((const Nbody *)ks_params(run))->shape;
    if (shape == SHAPE_FILE && ks_input(run).rows > FEW_BODIES)
        return rounded(0.08 * survey_of(ks_input(run)).inner_radius);
    return shape < SHAPE_BINARY ? 0.03 : 0;
}

static Scales copy_input(const Bodies *bodies, KsMatrix input) {
    const Survey survey = survey_of(input);
    bool any_shine = false;
    for (size_t i = 0; i < bodies->count; i++)
        any_shine |= input.values[i * COLUMNS + COLUMN_KIND] != KIND_DARK;
    for (size_t i = 0; i < bodies->count; i++) {
        const double *row = &input.values[i * COLUMNS];
        Dice dice = {&bodies->key, i};
        bodies->mass[i] = row[COLUMN_MASS];
        bodies->position[i] = vector_in(row, COLUMN_X);
        bodies->velocity[i] = vector_in(row, COLUMN_VX);
        const double radius = length_of(added(bodies->position[i], scaled(survey.centre, -1)));
        const double share = bodies->count > FEW_BODIES ? radius / survey.outer_radius
                                                        : (double)i / (double)bodies->count;
        const Hue gas = {0.3, 1.0, 0.8};
        const Hue hue = row[COLUMN_KIND] == KIND_GAS ? gas : hue_of_radius(share);
        bodies->looks[i] = row[COLUMN_KIND] == KIND_DARK && any_shine
                               ? dark_look(bodies)
                               : star_look(bodies, hue, 2.5, &dice);
    }
    return (Scales){1.3 * survey.outer_radius, 1.2 * survey.high_speed, .tilt = 45};
}

static void bring_to_rest(Vector *vectors, const Bodies *bodies, double all_mass) {
    Vector shift = {0};
    for (size_t i = 0; i < bodies->count; i++)
        shift = added(shift, scaled(vectors[i], -bodies->mass[i] / all_mass));
    for (size_t i = 0; i < bodies->count; i++)
        vectors[i] = added(vectors[i], shift);
}

static Scales make_shape(KsRun *run, const Bodies *bodies, const Nbody *nbody) {
    switch (nbody->shape) {
    case SHAPE_GALAXIES:
        return make_galaxies(bodies, nbody->softening);
    case SHAPE_BINARY:
        return make_binary(bodies);
    case SHAPE_FIGURE_EIGHT:
        return make_figure_eight(bodies);
    case SHAPE_SOLAR_SYSTEM:
        return make_solar_system(bodies);
    case SHAPE_FILE:
        return copy_input(bodies, ks_input(run));
    default:
        return make_cloud(bodies, nbody);
    }
}

void nbody_start(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const Bodies bodies = {(size_t)nbody->bodies,          ks_write(run, &nbody_mass),
                           ks_write(run, &nbody_position), ks_write(run, &nbody_velocity),
                           ks_write(run, &nbody_looks),    ks_random_key(run)};
    Scales *scales = ks_host(run, &nbody_scales);
    *scales = make_shape(run, &bodies, nbody);

    double all_mass = 0;
    for (size_t i = 0; i < bodies.count; i++)
        all_mass += bodies.mass[i];
    scales->mean_mass = positive_or(all_mass / (double)bodies.count, 1);
    if (nbody->shape != SHAPE_FILE) {
        bring_to_rest(bodies.position, &bodies, all_mass);
        bring_to_rest(bodies.velocity, &bodies, all_mass);
    }
    const bool is_cloud = nbody->shape > SHAPE_GALAXIES && nbody->shape < SHAPE_BINARY;
    if (is_cloud && nbody->velocities == VELOCITIES_VIRIAL)
        nbody_virialise(run);
}
