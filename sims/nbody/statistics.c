// Computes the observables from the device's sums, plots them, and halts a run that has blown up.
#include <math.h>

#include "nbody/nbody.h"

// A step that gains this many times the system's energy scale is a blow-up, and not drift.
static const double blow_up_factor = 2;

// Floats must hold the inverse cube of a distance, with room for close encounters, and the energy.
bool nbody_fits_floats(double mass, double radius) {
    return radius > 1e-10 && radius < 1e11 && mass * mass / radius < 1e34;
}

static double total_of(KsRun *run, int total) {
    const double(*parts)[TOTAL_PARTS] = ks_host(run, &nbody_totals);
    double sum = 0;
    for (int part = 0; part < TOTAL_PARTS; part++)
        sum += parts[total][part];
    return sum;
}

static double magnitude_of(KsRun *run, int vector) {
    return hypot(hypot(total_of(run, vector), total_of(run, vector + 1)),
                 total_of(run, vector + 2));
}

// Writes the centre of mass if `total` is TOTAL_MOMENT, or its velocity for TOTAL_MOMENTUM. The
// result is 0 where it is undefined.
void nbody_centre(KsRun *run, int total, double centre[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const double mean = total_of(run, total + axis) / total_of(run, TOTAL_MASS);
        centre[axis] = isfinite(mean) ? mean : 0;
    }
}

static void halt(KsRun *run, const char *cause, const char *remedy) {
    const double max_plausible_gm = 1e22; // In SI units, the Sun's GM is 1e20.
    if (total_of(run, TOTAL_MASS) * ((const Nbody *)ks_params(run))->G > max_plausible_gm)
        remedy = "set units=si if the masses are in kg";
    ks_halt(run, "The run blew up at step %llu: %s. To fix it, %s, and start again.",
            (unsigned long long)ks_step(run), cause, remedy);
}

static void check_for_blow_up(KsRun *run, const double *values, const Ledger *ledger) {
    const Nbody *nbody = ks_params(run);
    const Scales *scales = ks_host(run, &nbody_scales);
    const bool is_finite = isfinite(values[ENERGY] + values[ANGULAR_MOMENTUM] +
                                    magnitude_of(run, TOTAL_MOMENT) + total_of(run, TOTAL_VIRIAL));
    const bool has_stepped = (double)ks_step(run) > ledger->last_step;
    const double max_gain = blow_up_factor * fmax(ledger->energy_scale, ledger->last_energy);
    const char *remedy = nbody->law == LAW_NEWTON ? "raise softening or lower dt" : "lower dt";
    if (nbody->precision == FP32 &&
        !nbody_fits_floats(scales->mean_mass * nbody->bodies, scales->radius))
        halt(run, "the distances or masses are outside the range of fp32",
             "set precision=fp64 or use other units");
    else if (!is_finite && ks_step(run) == 0 && nbody->law == LAW_NEWTON && nbody->softening == 0)
        halt(run, "the forces are infinite, as when two bodies are in one place",
             "raise softening");
    else if (!is_finite && ks_step(run) == 0)
        halt(run, "the energy is too large to hold",
             nbody->precision == FP32 ? "set precision=fp64 or use other units"
                                      : "use other units");
    else if (!is_finite)
        halt(run, "some bodies' numbers are no longer finite", remedy);
    else if (has_stepped && values[ENERGY] - ledger->last_energy > max_gain)
        halt(run, "the energy shot up, as dt is too long for a close encounter", remedy);
}

static void observe_force_errors(KsRun *run, double *values) {
    values[FORCE_ERROR] = values[FORCE_ERROR_99] = NAN;
    if (!nbody_uses_tree(ks_params(run)))
        return;
    const float *measured = ks_host(run, &nbody_force_errors);
    double errors[ERROR_SAMPLES];
    for (size_t i = 0; i < ERROR_SAMPLES; i++)
        errors[i] = measured[i];
    values[FORCE_ERROR] = ks_median(errors, ERROR_SAMPLES);
    values[FORCE_ERROR_99] = errors[ERROR_SAMPLES * 99 / 100];
}

void nbody_observe(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    double *values = ks_observables(run);
    Ledger *ledger = ks_host(run, &nbody_ledger);
    values[KINETIC] = total_of(run, TOTAL_KINETIC);
    values[POTENTIAL] = total_of(run, TOTAL_POTENTIAL);
    values[ENERGY] = values[KINETIC] + values[POTENTIAL];
    values[VIRIAL_RATIO] = 2 * values[KINETIC] / fabs(total_of(run, TOTAL_VIRIAL));
    values[MOMENTUM] = magnitude_of(run, TOTAL_MOMENTUM);
    values[ANGULAR_MOMENTUM] = magnitude_of(run, TOTAL_ANGULAR_MOMENTUM);
    values[CENTRE_OF_MASS] = magnitude_of(run, TOTAL_MOMENT) / total_of(run, TOTAL_MASS);
    values[TIME] = ledger->time;
    observe_force_errors(run, values);

    const double softening = nbody->law == LAW_NEWTON ? nbody->softening : 0;
    if (ledger->is_set == 0 || ledger->law != nbody->law || ledger->softening != softening ||
        !isfinite(ledger->energy)) {
        *ledger = (Ledger){.time = ledger->time,
                           .is_set = 1,
                           .law = nbody->law,
                           .softening = softening,
                           .energy = values[ENERGY],
                           .energy_scale = values[KINETIC] + fabs(values[POTENTIAL]),
                           .last_step = (double)ks_step(run)};
    }
    const double gain = values[ENERGY] - ledger->energy;
    values[ENERGY_DRIFT] = gain == 0 ? 0 : gain / fabs(ledger->energy);
    check_for_blow_up(run, values, ledger);
    ledger->last_step = (double)ks_step(run);
    ledger->last_energy = values[ENERGY];
    ks_run_ahead(run, KS_ANY_STEPS);
}

// Before the first step has ended, its time is reckoned from the device's nominal speed.
static bool are_all_pairs_slow(KsRun *run) {
    const double slow_seconds = 1.0 / 25, flops_per_pair = 20, min_bodies_for_tree = 8192;
    const double bodies = ((const Nbody *)ks_params(run))->bodies;
    const double seconds = ks_seconds(run, 0) > 0
                               ? ks_seconds(run, 0)
                               : flops_per_pair * bodies * bodies / (1e9 * ks_nominal_gflops(run));
    return bodies >= min_bodies_for_tree && seconds > slow_seconds;
}

static void advise(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    if (!nbody_uses_tree(nbody) && (nbody->view == VIEW_CELLS || nbody->colour == COLOUR_DENSITY))
        ks_advise(run, "Set forces to tree to see the %s.",
                  nbody->view == VIEW_CELLS ? "cells" : "density");
    else if (!nbody_uses_tree(nbody) && are_all_pairs_slow(run))
        ks_advise(run, "All pairs are slow for this many bodies. Set forces to tree.");
    else if (nbody->view == VIEW_CELLS && nbody->bodies <= LEAF_BODIES)
        ks_advise(run, "So few bodies fit in one cell, so there are none to draw.");
    else if (nbody->view == VIEW_CELLS && nbody->follow == 0)
        ks_advise(run,
                  "A slice through the tree. Double-click a body to see which cells it opens.");
    else if (nbody->view == VIEW_CELLS)
        ks_advise(run, "Green cells pull as a whole, from their dots. Yellow ones are opened down "
                       "to their bodies.");
    else if (nbody_uses_tree(nbody))
        ks_advise(run, "The rate is what all pairs would need.");
}

void nbody_plot(KsRun *run) {
    static const struct {
        const char *label;
        int observable;
        double level;
        const char *level_name;
    } choices[] = {
        [PLOT_DRIFT] = {"energy drift", ENERGY_DRIFT, 0, "exact"},
        [PLOT_VIRIAL] = {"virial ratio Q", VIRIAL_RATIO, 1, "balance"},
        [PLOT_MOMENTUM] = {"momentum P", MOMENTUM},
        [PLOT_ANGULAR_MOMENTUM] = {"angular momentum L", ANGULAR_MOMENTUM},
        [PLOT_CENTRE] = {"centre of mass", CENTRE_OF_MASS},
    };
    const int chosen = ((const Nbody *)ks_params(run))->plot;
    const KsAxis time = {"time"};
    advise(run);
    ks_plot(run, time, (KsAxis){choices[chosen].label});
    ks_history(run, TIME, choices[chosen].observable, NULL);
    ks_level(run, choices[chosen].level, choices[chosen].level_name);

    ks_plot(run, time, (KsAxis){"energy"});
    ks_history(run, TIME, KINETIC, "K");
    ks_history(run, TIME, POTENTIAL, "U");
    ks_history(run, TIME, ENERGY, "E");
}
