// Sizing up a file of bodies, in whatever units it has.
#include <stdlib.h>

#include "nbody/start.h"

enum { FEW_BODIES = 64, MOST_SAMPLES = 256, NEIGHBOURHOODS = 20 };

typedef struct {
    double mass; // With that of the bodies that it stands for.
    Vector position, velocity;
    bool shines;
} Sample;

typedef struct {
    Sample samples[MOST_SAMPLES];
    size_t count;
} Samples;

typedef struct {
    double distance;
    const Sample *sample;
} Ranked;

static bool shines(const double *row) {
    return row[COLUMN_KIND] != KIND_DARK;
}

Masses masses_of(KsMatrix input) {
    Masses masses = {0};
    size_t massive = 0;
    for (size_t body = 0; body < input.rows; body++) {
        const double mass = input.values[body * COLUMNS + COLUMN_MASS];
        masses.total += mass;
        masses.heaviest = fmax(masses.heaviest, mass);
        massive += mass > 0;
    }
    masses.is_crowd = massive > FEW_BODIES && masses.heaviest < masses.total / 2;
    return masses;
}

static void take_samples(KsMatrix input, Samples *all) {
    const size_t stride = (input.rows + MOST_SAMPLES - 1) / MOST_SAMPLES;
    const double whole_mass = masses_of(input).total;
    double sampled_mass = 0;
    all->count = 0;
    for (size_t body = 0; body < input.rows; body += stride) {
        const double *row = &input.values[body * COLUMNS];
        sampled_mass += row[COLUMN_MASS];
        all->samples[all->count++] = (Sample){row[COLUMN_MASS], vector_at(&row[COLUMN_X]),
                                              vector_at(&row[COLUMN_VX]), shines(row)};
    }
    for (size_t i = 0; i < all->count; i++)
        all->samples[i].mass *= positive_or(whole_mass / sampled_mass, 1);
}

static int nearest_first(const void *a, const void *b) {
    const double first = ((const Ranked *)a)->distance;
    const double second = ((const Ranked *)b)->distance;
    return (first > second) - (first < second);
}

static void rank(const Samples *all, Vector from, bool by_velocity, Ranked ranked[MOST_SAMPLES]) {
    for (size_t i = 0; i < all->count; i++) {
        const Sample *sample = &all->samples[i];
        ranked[i] = (Ranked){
            distance_between(by_velocity ? sample->velocity : sample->position, from), sample};
    }
    qsort(ranked, all->count, sizeof *ranked, nearest_first);
}

// A ball changes by its own gravity, or by being crossed.
static Pace quicker(Pace so_far, double radius, double mass, double speed) {
    const double time = radius / fmax(sqrt(mass / radius), speed);
    return radius > 0 && time < so_far.time ? (Pace){time, radius} : so_far;
}

// Looks at ever wider balls round each sample. One with only a few samples in it would be chance.
static Pace quickest_region(KsMatrix input) {
    Samples all;
    take_samples(input, &all);
    Pace pace = {INFINITY, 0};
    for (const Sample *middle = all.samples; middle < all.samples + all.count; middle++) {
        Ranked ranked[MOST_SAMPLES];
        rank(&all, middle->position, false, ranked);
        double mass = 0;
        for (size_t i = 0; i < all.count; i++) {
            mass += ranked[i].sample->mass;
            if (i >= all.count / NEIGHBOURHOODS)
                pace = quicker(pace, ranked[i].distance, mass,
                               distance_between(ranked[i].sample->velocity, middle->velocity));
        }
    }
    return pace;
}

typedef struct {
    double distance, speed, mass;
    double from_origin; // Of the farther of the two.
} Pair;

// The mass of the FEW_BODIES-th heaviest body, or 0 if there are fewer.
static double least_of_heaviest(KsMatrix input) {
    double heaviest[FEW_BODIES] = {0}; // From the lightest up.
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

// Visits the pairs that matter. Among many bodies, those are the pairs with a large share of the
// mass in them, and those in which a body is bound to one of the heaviest, as a moon is.
static void visit_pairs(KsMatrix input, void (*visit)(Pair, void *), void *data) {
    const double dominant = input.rows > FEW_BODIES ? masses_of(input).total / NEIGHBOURHOODS : 0;
    const double heavy = least_of_heaviest(input);
    const double *end = input.values + input.rows * COLUMNS;
    for (const double *a = input.values; a < end; a += COLUMNS) {
        const bool is_heavy = a[COLUMN_MASS] > fmin(heavy, dominant) || input.rows <= FEW_BODIES;
        for (const double *b = input.values; is_heavy && a[COLUMN_MASS] > 0 && b < end;
             b += COLUMNS) {
            const Vector from = vector_at(&a[COLUMN_X]);
            const Vector to = vector_at(&b[COLUMN_X]);
            const Pair pair = {distance_between(from, to),
                               distance_between(vector_at(&a[COLUMN_VX]), vector_at(&b[COLUMN_VX])),
                               a[COLUMN_MASS] + b[COLUMN_MASS],
                               fmax(length_of(from), length_of(to))};
            const bool is_bound = pair.speed * pair.speed * pair.distance < 2 * pair.mass;
            if (pair.distance > 0 && (a[COLUMN_MASS] > dominant || is_bound))
                visit(pair, data);
        }
    }
}

static void keep_quickest(Pair pair, void *pace) {
    *(Pace *)pace = quicker(*(Pace *)pace, pair.distance, pair.mass, pair.speed);
}

static Pace quickest_pair(KsMatrix input) {
    Pace pace = {INFINITY, 0};
    visit_pairs(input, keep_quickest, &pace);
    return pace;
}

Pace quickest_motion(KsMatrix input) {
    const Pace pace = masses_of(input).is_crowd ? quickest_region(input) : quickest_pair(input);
    return isfinite(pace.time) ? pace : (Pace){1, 0};
}

// Of positions or velocities, by mass.
static Vector mean_of(KsMatrix input, int column, bool counts_dark) {
    Vector sum = {0};
    double mass = 0;
    for (size_t body = 0; body < input.rows; body++) {
        const double *row = &input.values[body * COLUMNS];
        const double weight = counts_dark || shines(row) ? row[COLUMN_MASS] : 0;
        sum = added(sum, scaled(vector_at(&row[column]), weight));
        mass += weight;
    }
    return scaled(sum, positive_or(1 / mass, 0));
}

// The distance from the mean that nine in ten stay within.
static double spread_of(const Samples *all, Vector mean, bool by_velocity, bool counts_dark) {
    Ranked ranked[MOST_SAMPLES];
    rank(all, mean, by_velocity, ranked);
    size_t counted = 0;
    for (size_t i = 0; i < all->count; i++)
        if (counts_dark || ranked[i].sample->shines)
            ranked[counted++] = ranked[i];
    return counted > 0 ? ranked[counted * 9 / 10].distance : 0;
}

Extent extent_of(KsMatrix input) {
    Samples all;
    take_samples(input, &all);
    bool dark = true;
    for (size_t body = 0; body < input.rows; body++)
        dark &= !shines(&input.values[body * COLUMNS]);
    const Vector centre = mean_of(input, COLUMN_X, dark);
    const double radius = positive_or(spread_of(&all, centre, false, dark), 1);
    const double speed = spread_of(&all, mean_of(input, COLUMN_VX, dark), true, dark);
    const double orbital_speed = positive_or(sqrt(masses_of(input).total / radius), 1);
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

// A crowd stands for a smooth whole, so only the motion of that whole counts. A body that is at
// rest now will soon have about the speed of an orbit.
Resolution resolution_needed(KsMatrix input, double softening) {
    const Masses masses = masses_of(input);
    const Extent extent = extent_of(input);
    if (masses.is_crowd)
        return (Resolution){INFINITY, extent.speed / (length_of(extent.centre) + extent.radius)};
    Closest closest = {softening, INFINITY};
    visit_pairs(input, keep_closest, &closest);
    double slowest = INFINITY;
    for (size_t body = 0; body < input.rows; body++) {
        const double *row = &input.values[body * COLUMNS];
        const Vector position = vector_at(&row[COLUMN_X]);
        const double radius = fmax(distance_between(position, extent.centre), extent.radius);
        const double speed =
            fmax(length_of(vector_at(&row[COLUMN_VX])), sqrt(masses.total / radius));
        if (speed > 0)
            slowest = fmin(slowest, speed / length_of(position));
    }
    return (Resolution){closest.separation, slowest};
}
