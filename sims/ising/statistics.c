// Turns the kernels' tallies into observables, running averages and plots.
#include <math.h>

#include "ising/ising.h"

enum { CURVE_POINTS = 200 };

typedef struct {
    double energy, m, staggered_m;
} PerSpin;

// Returns the means over `count` bands of a replica, starting at band `first`.
static PerSpin per_spin(KsRun *run, uint32_t replica, uint32_t first, uint32_t count) {
    const Ising *ising = ks_params(run);
    const Lattice lattice = ising_lattice(ising);
    const Tally *tallies = ks_host(run, &ising_tallies);
    uint64_t opposed = 0;
    uint64_t up[2] = {0, 0};
    for (uint32_t band = first; band < first + count; band++) {
        const Tally *tally = &tallies[replica * lattice.bands + band];
        opposed += tally->opposed_bonds;
        up[0] += tally->up[0];
        up[1] += tally->up[1];
    }
    const double rows =
        fmin((first + count) << lattice.band_shift, lattice.size) - (first << lattice.band_shift);
    const double spins = rows * lattice.size;
    const double m = (2 * (double)(up[0] + up[1]) - spins) / spins;
    const double bonds = (2 * (double)opposed - 2 * spins) / spins; // Opposed minus aligned.
    return (PerSpin){.energy = ising->coupling * bonds - ising_field(ising, ks_step(run)) * m,
                     .m = m,
                     .staggered_m = 2 * ((double)up[0] - (double)up[1]) / spins};
}

static PerSpin whole_replica(KsRun *run, uint32_t replica) {
    return per_spin(run, replica, 0, ising_lattice(ks_params(run)).bands);
}

static double order_of(const Ising *ising, PerSpin sample) {
    return ising->coupling < 0 ? sample.staggered_m : sample.m;
}

double ising_order(KsRun *run, uint32_t replica) {
    return order_of(ks_params(run), whole_replica(run, replica));
}

void ising_accumulate(KsRun *run) {
    const Ising *ising = ks_params(run);
    Averages *averages = ks_host(run, &ising_averages);
    Binning *binning = ks_host(run, &ising_binning);
    for (uint32_t replica = 0; replica < ising_replicas(ising); replica++) {
        const PerSpin sample = whole_replica(run, replica);
        Averages *a = &averages[replica];
        a->samples++;
        add_to_moments(a->samples, sample.energy, &a->energy, &a->energy_squared_deviations);
        add_to_moments(a->samples, fabs(sample.m), &a->abs_m, &a->abs_m_squared_deviations);
        a->m_fourth += (sample.m * sample.m * sample.m * sample.m - a->m_fourth) / a->samples;
        binning_add(&binning[replica], fabs(order_of(ising, sample)));
    }
}

// A grid reports the mean over its lattices. Undefined values come out as NaN: the fluctuations
// before the first sweep, at zero temperature, or without a single temperature and field.
void ising_observe(KsRun *run) {
    const Ising *ising = ks_params(run);
    const uint32_t replicas = ising_replicas(ising);
    const Averages *averages = ks_host(run, &ising_averages);
    const Binning *binning = ks_host(run, &ising_binning);
    const double spins = (double)ising->size * ising->size;
    double sums[OBSERVABLES] = {0};
    for (uint32_t replica = 0; replica < replicas; replica++) {
        const PerSpin current = whole_replica(run, replica);
        const Averages *a = &averages[replica];
        const double temperature = ising_temperature(ising, replica, 0);
        const double beta = ising->layout != LAYOUT_RAMP && temperature > 0 ? 1 / temperature : NAN;
        const double m_variance = a->abs_m_squared_deviations / a->samples;
        const double m_squared = m_variance + a->abs_m * a->abs_m;
        sums[ENERGY] += current.energy;
        sums[MAGNETIZATION] += current.m;
        sums[ABS_MAGNETIZATION] += fabs(current.m);
        sums[STAGGERED_MAGNETIZATION] += current.staggered_m;
        sums[SPECIFIC_HEAT] += spins * beta * beta * a->energy_squared_deviations / a->samples;
        sums[SUSCEPTIBILITY] += spins * beta * m_variance;
        sums[BINDER_CUMULANT] += 1 - a->m_fourth / (3 * m_squared * m_squared);
        sums[CORRELATION_TIME] += binning_correlation_time(&binning[replica]);
    }
    double *values = ks_observables(run);
    for (int i = 0; i < OBSERVABLES; i++)
        values[i] = sums[i] / replicas;
    if (ising->field_swing != 0 ||
        (ising->layout == LAYOUT_GRID && ising->temperature_low != ising->temperature_high))
        values[SPECIFIC_HEAT] = values[SUSCEPTIBILITY] = values[BINDER_CUMULANT] =
            values[CORRELATION_TIME] = NAN;
    values[APPLIED_FIELD] = ising_field(ising, ks_step(run));
    ks_run_ahead(run, KS_ANY_STEPS);
}

static bool has_exact_solution(const Ising *ising) {
    return ising->field == 0 && ising->field_swing == 0;
}

double ising_theory(const void *params, size_t observable) {
    const Ising *ising = params;
    if (!has_exact_solution(ising) || ising->layout != LAYOUT_SINGLE)
        return NAN;
    if (observable == ABS_MAGNETIZATION && ising->coupling > 0)
        return onsager_order_parameter(ising->coupling, ising->temperature);
    return observable == ENERGY ? onsager_energy(ising->coupling, ising->temperature) : NAN;
}

// Plots E(T) or |M|(T) over the exact curve, with a dot for each lattice of a grid or band of a
// ramp.
static void plot_against_temperature(KsRun *run, bool energy) {
    const Ising *ising = ks_params(run);
    const bool anti = ising->coupling < 0;
    const double low = ising->temperature_low;
    const double high = ising->temperature_high;
    ks_plot(run, (KsAxis){"temperature"},
            energy ? (KsAxis){"energy"} : (KsAxis){anti ? "staggered |M|" : "|M|", 0, 1});
    if (has_exact_solution(ising)) {
        ks_series(run, KS_THEORY, "Onsager");
        for (int i = 0; i <= CURVE_POINTS; i++) {
            const double t = low + (high - low) * i / CURVE_POINTS;
            ks_point(run, t,
                     (energy ? onsager_energy : onsager_order_parameter)(ising->coupling, t));
        }
    }
    ks_series(run, KS_DOTS, NULL);
    const bool grid = ising->layout == LAYOUT_GRID;
    const Averages *averages = ks_host(run, &ising_averages);
    for (uint32_t i = 0; i < (grid ? ising_replicas(ising) : ising_lattice(ising).bands); i++) {
        PerSpin dot = grid ? whole_replica(run, i) : per_spin(run, 0, i, 1);
        if (grid && averages[i].samples > 0) {
            dot.energy = averages[i].energy;
            dot.m = averages[i].abs_m;
        }
        ks_point(run, ising_temperature(ising, i, i),
                 energy ? dot.energy : fabs(anti ? dot.staggered_m : dot.m));
    }
}

void ising_plot(KsRun *run) {
    const Ising *ising = ks_params(run);
    if (ising->rule == RULE_SWENDSEN_WANG && ising->coupling < 0 && ising->field != 0)
        ks_advise(run, "A field pins an antiferromagnet's clusters. Metropolis may settle sooner.");
    if (ising->layout != LAYOUT_SINGLE) {
        plot_against_temperature(run, true);
        plot_against_temperature(run, false);
        return;
    }
    if (ising->field_swing != 0) {
        ks_plot(
            run,
            (KsAxis){"field", ising->field - ising->field_swing, ising->field + ising->field_swing},
            (KsAxis){"magnetization", -1, 1});
        ks_history(run, APPLIED_FIELD, MAGNETIZATION, NULL);
    } else {
        ks_plot(run, (KsAxis){"sweep"}, (KsAxis){"energy"});
        ks_history(run, KS_STEP_NUMBER, ENERGY, NULL);
        if (has_exact_solution(ising))
            ks_level(run, onsager_energy(ising->coupling, ising->temperature), "Onsager");
    }
    const bool anti = ising->coupling < 0;
    ks_plot(run, (KsAxis){"sweep"}, (KsAxis){anti ? "staggered M" : "magnetization", -1, 1});
    ks_history(run, KS_STEP_NUMBER, anti ? STAGGERED_MAGNETIZATION : MAGNETIZATION, NULL);
}
