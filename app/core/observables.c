#include "core/observables.h"

#include <math.h>
#include <string.h>

#include "base/system.h"

static size_t sample_width(const Observables *observables) {
    return 1 + observables->sim->observables_count;
}

Observables observables_new(const KsSim *sim) {
    const size_t width = 1 + sim->observables_count;
    return (Observables){sim, g_new0(double, width), g_new0(double, width),
                         .history.samples = g_malloc0_n(HISTORY_LENGTH, width * sizeof(double))};
}

void observables_clear(Observables *observables) {
    g_free(observables->raw);
    g_free(observables->values);
    g_free(observables->equilibration);
    g_free(observables->history.samples);
}

void observables_restart(Observables *observables, const Equilibration *saved) {
    const size_t size = equilibration_size(observables->sim);
    observables->history.taken = 0;
    for (size_t i = 0; i < observables->sim->observables_count; i++)
        observables->values[i] = observables->raw[i] = NAN;
    g_free(observables->equilibration);
    observables->equilibration = saved ? g_memdup2(saved, size) : g_malloc0(size);
}

static bool is_unsettled_mean(const Observables *observables, size_t index) {
    return observables->sim->observables[index].span == KS_RUNNING_MEAN &&
           observables->equilibration && !observables->equilibration->has_settled;
}

void observables_update(Observables *observables, bool ends_step) {
    if (ends_step && observables->equilibration)
        equilibration_add(observables->equilibration, observables->sim, observables->raw);
    for (size_t i = 0; i < observables->sim->observables_count; i++)
        observables->values[i] = is_unsettled_mean(observables, i) ? NAN : observables->raw[i];
}

bool observables_are_equilibrating(const Observables *observables) {
    for (size_t i = 0; i < observables->sim->observables_count; i++)
        if (is_unsettled_mean(observables, i) && isfinite(observables->raw[i]))
            return true;
    return false;
}

void observables_sample(Observables *observables, uint64_t step) {
    History *history = &observables->history;
    const size_t width = sample_width(observables);
    double *sample = history->samples + history->taken++ % HISTORY_LENGTH * width;
    sample[0] = (double)step;
    memcpy(sample + 1, observables->values, (width - 1) * sizeof(double));
    history->last_step = step;
    history->last_time = now();
}

void observables_copy(Observables *to, const Observables *from) {
    const size_t size = sample_width(from) * sizeof(double);
    memcpy(to->raw, from->raw, size);
    memcpy(to->values, from->values, size);
    g_free(to->history.samples);
    to->history = from->history;
    to->history.samples = g_memdup2(from->history.samples, HISTORY_LENGTH * size);
}

History observables_history_until(const Observables *observables, uint64_t step) {
    const History *history = &observables->history;
    const size_t width = sample_width(observables);
    History past = {g_malloc0_n(HISTORY_LENGTH, width * sizeof(double)), .last_step = step};
    for (size_t i = history->taken - MIN(history->taken, HISTORY_LENGTH); i < history->taken; i++) {
        const double *sample = history->samples + i % HISTORY_LENGTH * width;
        if (sample[0] <= (double)step)
            memcpy(past.samples + past.taken++ * width, sample, width * sizeof(double));
    }
    return past;
}
