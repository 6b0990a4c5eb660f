#include "core/equilibration.h"

#include <math.h>
#include <string.h>

// Each test is more lenient once the means have settled, so that they do not flicker.
typedef struct {
    double max_z_score;           // The limit for the window's first sample.
    double min_correlation_times; // How many the window must span.
} Thresholds;

static const Thresholds before_settling = {3, 100};
static const Thresholds after_settling = {6, 50};
enum { MIN_CHECK_INTERVAL = 16, CHECKS_PER_DOUBLING = 16 };

static bool has_span(const KsSim *sim, KsSpan span) {
    for (size_t i = 0; i < sim->observables_count; i++)
        if (sim->observables[i].span == span)
            return true;
    return false;
}

size_t equilibration_size(const KsSim *sim) {
    return has_span(sim, KS_RUNNING_MEAN) && has_span(sim, KS_NOW)
               ? sizeof(Equilibration) + sim->observables_count * sizeof(BlockAverage)
               : 0;
}

void equilibration_reset(Equilibration *equilibration, const KsSim *sim) {
    memset(equilibration, 0, equilibration_size(sim));
}

// A slow drift hides in the noise of a short window, so a window is checked only once it is half as
// long as all that was dropped before it.
static bool is_check_due(const Equilibration *equilibration) {
    const uint64_t steps = (uint64_t)equilibration->window_steps;
    const uint64_t power_of_two = (uint64_t)1 << (g_bit_storage(steps) - 1);
    return steps % MAX(MIN_CHECK_INTERVAL, power_of_two / CHECKS_PER_DOUBLING) == 0 &&
           equilibration->window_steps >= equilibration->dropped_steps / 2;
}

static void check_window(Equilibration *equilibration, const KsSim *sim) {
    const Thresholds limits = equilibration->has_settled ? after_settling : before_settling;
    bool began_too_early = false;
    bool is_long_enough = true;
    for (size_t i = 0; i < sim->observables_count; i++) {
        const BlockAverage *series = &equilibration->series[i];
        if (series->count < MIN_CHECK_INTERVAL) // This observable seldom or never has a value.
            continue;
        began_too_early |= block_average_first_z_score(series) > limits.max_z_score;
        is_long_enough =
            is_long_enough && block_average_spans(series, limits.min_correlation_times);
    }
    equilibration->has_settled = is_long_enough;
    if (began_too_early) {
        const double dropped_steps = equilibration->dropped_steps + equilibration->window_steps;
        equilibration_reset(equilibration, sim);
        equilibration->dropped_steps = dropped_steps;
    }
}

// The sign is left out. An ordered magnet takes far longer than any run to flip its sign, and
// neither its specific heat nor its susceptibility depends on it.
void equilibration_add(Equilibration *equilibration, const KsSim *sim, const double *observables) {
    for (size_t i = 0; i < sim->observables_count; i++)
        if (sim->observables[i].span == KS_NOW && isfinite(observables[i]))
            block_average_add(&equilibration->series[i], fabs(observables[i]));
    equilibration->window_steps++;
    if (is_check_due(equilibration))
        check_window(equilibration, sim);
}

static bool is_count(double value) {
    return value >= 0 && value < 0x1p53 && value == floor(value);
}

bool equilibration_is_valid(const Equilibration *equilibration, const KsSim *sim) {
    bool is_valid = is_count(equilibration->dropped_steps) && is_count(equilibration->window_steps);
    for (size_t i = 0; i < sim->observables_count; i++)
        is_valid &= is_count(equilibration->series[i].count);
    return is_valid;
}
