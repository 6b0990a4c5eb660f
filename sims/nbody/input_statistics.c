// Estimates the masses, sizes and timescales of the user's bodies, in whatever units they have.
#include <stdlib.h>

#include "nbody/start.h"

enum { FEW_BODIES = 64, MAX_SAMPLES = 256, NEIGHBOURHOODS = 20 };

typedef struct {
    double mass; // Includes the mass of the bodies that this sample stands for.
    Vector position, velocity;
    bool is_luminous;
} Sample;

typedef struct {
    Sample samples[MAX_SAMPLES];
    size_t count;
} Samples;

typedef struct {
    double distance;
    const Sample *sample;
} SampleDistance;

static bool is_luminous(const double *row) {
    return row[COLUMN_KIND] != KIND_DARK;
}

MassStatistics mass_statistics(KsMatrix input) {
    MassStatistics masses = {0};
    size_t massive = 0;
    for (size_t body = 0; body < input.rows; body++) {
        const double mass = input.values[body * COLUMNS + COLUMN_MASS];
        masses.total += mass;
        masses.max_mass = fmax(masses.max_mass, mass);
        massive += mass > 0;
    }
    masses.is_collisionless = massive > FEW_BODIES && masses.max_mass < masses.total / 2;
    return masses;
}

static void take_samples(KsMatrix input, Samples *set) {
    const size_t stride = (input.rows + MAX_SAMPLES - 1) / MAX_SAMPLES;
    const double total_mass = mass_statistics(input).total;
    double sampled_mass = 0;
    set->count = 0;
    for (size_t body = 0; body < input.rows; body += stride) {
        const double *row = &input.values[body * COLUMNS];
        sampled_mass += row[COLUMN_MASS];
        set->samples[set->count++] = (Sample){row[COLUMN_MASS], vector_from_array(&row[COLUMN_X]),
                                              vector_from_array(&row[COLUMN_VX]), is_luminous(row)};
    }
    for (size_t i = 0; i < set->count; i++)
        set->samples[i].mass *= positive_or(total_mass / sampled_mass, 1);
}

static int nearest_first(const void *a, const void *b) {
    const double first = ((const SampleDistance *)a)->distance;
    const double second = ((const SampleDistance *)b)->distance;
    return (first > second) - (first < second);
}

static void sort_by_distance(const Samples *set, Vector from, bool by_velocity,
                             SampleDistance sorted[MAX_SAMPLES]) {
    for (size_t i = 0; i < set->count; i++) {
        const Sample *sample = &set->samples[i];
        sorted[i] = (SampleDistance){
            vector_distance(by_velocity ? sample->velocity : sample->position, from), sample};
    }
    qsort(sorted, set->count, sizeof *sorted, nearest_first);
}

// Returns the shorter of `shortest` and the timescale of a sphere, which is its free-fall time or
// its crossing time, whichever is less.
static Timescale shorter_timescale(Timescale shortest, double radius, double mass, double speed) {
    const double time = radius / fmax(sqrt(mass / radius), speed);
    return radius > 0 && time < shortest.time ? (Timescale){time, radius} : shortest;
}

// Tries ever wider spheres around each sample. Spheres with only a few samples are skipped, as
// their density is mostly noise.
static Timescale shortest_region_timescale(KsMatrix input) {
    Samples set;
    take_samples(input, &set);
    Timescale timescale = {INFINITY, 0};
    for (const Sample *centre = set.samples; centre < set.samples + set.count; centre++) {
        SampleDistance sorted[MAX_SAMPLES];
        sort_by_distance(&set, centre->position, false, sorted);
        double mass = 0;
        for (size_t i = 0; i < set.count; i++) {
            mass += sorted[i].sample->mass;
            if (i >= set.count / NEIGHBOURHOODS)
                timescale = shorter_timescale(
                    timescale, sorted[i].distance, mass,
                    vector_distance(sorted[i].sample->velocity, centre->velocity));
        }
    }
    return timescale;
}

typedef struct {
    double distance, speed, mass;
    double from_origin; // The distance of the farther body from the origin.
} Pair;

// Returns the mass of the FEW_BODIES-th heaviest body, or 0 if there are fewer.
static double heavy_mass_threshold(KsMatrix input) {
    double heaviest[FEW_BODIES] = {0}; // In ascending order.
    for (size_t body = 0; body < input.rows; body++) {
        const double mass = input.values[body * COLUMNS + COLUMN_MASS];
        for (size_t i = 0; i < FEW_BODIES && mass > heaviest[i]; i++) {
            if (i > 0)
                heaviest[i - 1] = heaviest[i];
            heaviest[i] = mass;
        }
    }
    return heaviest[0];
}

// Calls `visit` for the pairs that matter. Among many bodies, those are the pairs that hold a large
// fraction of the mass, and those in which a body is bound to one of the heaviest, as a moon is.
static void visit_pairs(KsMatrix input, void (*visit)(Pair, void *), void *data) {
    const double dominant =
        input.rows > FEW_BODIES ? mass_statistics(input).total / NEIGHBOURHOODS : 0;
    const double heavy = heavy_mass_threshold(input);
    const double *end = input.values + input.rows * COLUMNS;
    for (const double *a = input.values; a < end; a += COLUMNS) {
        const bool is_heavy = a[COLUMN_MASS] > fmin(heavy, dominant) || input.rows <= FEW_BODIES;
        for (const double *b = input.values; is_heavy && a[COLUMN_MASS] > 0 && b < end;
             b += COLUMNS) {
            const Vector from = vector_from_array(&a[COLUMN_X]);
            const Vector to = vector_from_array(&b[COLUMN_X]);
            const Pair pair = {
                vector_distance(from, to),
                vector_distance(vector_from_array(&a[COLUMN_VX]), vector_from_array(&b[COLUMN_VX])),
                a[COLUMN_MASS] + b[COLUMN_MASS], fmax(vector_length(from), vector_length(to))};
            const bool is_bound = pair.speed * pair.speed * pair.distance < 2 * pair.mass;
            if (pair.distance > 0 && (a[COLUMN_MASS] > dominant || is_bound))
                visit(pair, data);
        }
    }
}

static void keep_shortest_timescale(Pair pair, void *timescale) {
    *(Timescale *)timescale =
        shorter_timescale(*(Timescale *)timescale, pair.distance, pair.mass, pair.speed);
}

static Timescale shortest_pair_timescale(KsMatrix input) {
    Timescale timescale = {INFINITY, 0};
    visit_pairs(input, keep_shortest_timescale, &timescale);
    return timescale;
}

Timescale shortest_timescale(KsMatrix input) {
    const Timescale timescale = mass_statistics(input).is_collisionless
                                    ? shortest_region_timescale(input)
                                    : shortest_pair_timescale(input);
    return isfinite(timescale.time) ? timescale : (Timescale){1, 0};
}

// Returns the mass-weighted mean of the positions or the velocities, as `column` selects.
static Vector weighted_mean(KsMatrix input, int column, bool includes_dark) {
    Vector sum = {0};
    double mass = 0;
    for (size_t body = 0; body < input.rows; body++) {
        const double *row = &input.values[body * COLUMNS];
        const double weight = includes_dark || is_luminous(row) ? row[COLUMN_MASS] : 0;
        sum = vector_add(sum, vector_scale(vector_from_array(&row[column]), weight));
        mass += weight;
    }
    return vector_scale(sum, positive_or(1 / mass, 0));
}

// Returns the distance from the mean that nine samples in ten stay within.
static double percentile_90(const Samples *set, Vector mean, bool by_velocity, bool includes_dark) {
    SampleDistance sorted[MAX_SAMPLES];
    sort_by_distance(set, mean, by_velocity, sorted);
    size_t counted = 0;
    for (size_t i = 0; i < set->count; i++)
        if (includes_dark || sorted[i].sample->is_luminous)
            sorted[counted++] = sorted[i];
    return counted > 0 ? sorted[counted * 9 / 10].distance : 0;
}

Extent extent_of(KsMatrix input) {
    Samples set;
    take_samples(input, &set);
    bool dark = true;
    for (size_t body = 0; body < input.rows; body++)
        dark &= !is_luminous(&input.values[body * COLUMNS]);
    const Vector centre = weighted_mean(input, COLUMN_X, dark);
    const double radius = positive_or(percentile_90(&set, centre, false, dark), 1);
    const double speed = percentile_90(&set, weighted_mean(input, COLUMN_VX, dark), true, dark);
    const double orbital_speed = positive_or(sqrt(mass_statistics(input).total / radius), 1);
    return (Extent){centre, radius, fmax(speed, orbital_speed / 2), dark};
}

typedef struct {
    double softening, separation;
} Closest;

static void keep_closest(Pair pair, void *data) {
    Closest *closest = data;
    closest->separation =
        fmin(closest->separation, hypot(pair.distance, closest->softening) / pair.from_origin);
}

// In a collisionless system, only the bulk motion has to be resolved. Otherwise every body counts,
// and one that is at rest now will soon have about the speed of an orbit.
Resolution required_resolution(KsMatrix input, double softening) {
    const MassStatistics masses = mass_statistics(input);
    const Extent extent = extent_of(input);
    if (masses.is_collisionless)
        return (Resolution){INFINITY,
                            extent.speed / (vector_length(extent.centre) + extent.radius)};
    Closest closest = {softening, INFINITY};
    visit_pairs(input, keep_closest, &closest);
    double slowest = INFINITY;
    for (size_t body = 0; body < input.rows; body++) {
        const double *row = &input.values[body * COLUMNS];
        const Vector position = vector_from_array(&row[COLUMN_X]);
        const double radius = fmax(vector_distance(position, extent.centre), extent.radius);
        const double speed =
            fmax(vector_length(vector_from_array(&row[COLUMN_VX])), sqrt(masses.total / radius));
        if (speed > 0)
            slowest = fmin(slowest, speed / vector_length(position));
    }
    return (Resolution){closest.separation, slowest};
}
