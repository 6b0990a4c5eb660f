#include "sweep/samples.h"

#include "core/equilibration.h"

typedef struct {
    BlockAverage values;
    BlockAverage magnitudes; // Of the absolute values.
    double sum;              // Of the values.
} ObservableSamples;

struct Samples {
    const Engine *engine;
    const KsSim *sim;
    ObservableSamples of[]; // For each observable.
};

Samples *samples_begin(Engine *engine) {
    const KsSim *sim = engine_sim(engine);
    Samples *samples =
        g_malloc0(sizeof(Samples) + sim->observables_count * sizeof(ObservableSamples));
    samples->engine = engine;
    samples->sim = sim;
    engine_clear_averages(engine);
    return samples;
}

void samples_free(Samples *samples) {
    g_free(samples);
}

// For a total, or in a sim that finishes, only the last value counts.
static bool is_averaged(const Samples *samples, size_t observable) {
    return !samples->sim->finishes && samples->sim->observables[observable].span != KS_SO_FAR;
}

// A running mean is turned back into the terms that the steps have added to it. Those have the same
// mean, and their scatter gives its error. They are discarded when the engine restarts the mean.
void samples_add(Samples *samples) {
    const Equilibration *equilibration = engine_observables(samples->engine)->equilibration;
    for (size_t i = 0; i < samples->sim->observables_count; i++) {
        ObservableSamples *series = &samples->of[i];
        const bool is_running_mean = samples->sim->observables[i].span == KS_RUNNING_MEAN;
        double value = engine_observables(samples->engine)->raw[i];
        if (is_running_mean && equilibration && equilibration->window_steps == 0) {
            *series = (ObservableSamples){0};
            continue;
        }
        if (!is_averaged(samples, i) || !isfinite(value))
            continue;
        if (is_running_mean)
            value = (series->values.count + 1) * value - series->sum;
        else
            block_average_add(&series->magnitudes, fabs(value));
        series->sum += value;
        block_average_add(&series->values, value);
    }
}

double samples_correlation_time(const Samples *samples) {
    double longest = NAN;
    for (size_t i = 0; i < samples->sim->observables_count; i++)
        longest = fmax(longest, block_average_correlation_time(&samples->of[i].magnitudes));
    return longest;
}

// A slow mode that shows plainly in one observable is also in the others, under their noise. So
// the slowest decides for all.
static bool spans_slowest(const Samples *samples) {
    for (size_t i = 0; i < samples->sim->observables_count; i++) {
        const BlockAverage *magnitudes = &samples->of[i].magnitudes;
        if (magnitudes->count > 0 && !block_average_spans(magnitudes, MIN_CORRELATION_TIMES))
            return false;
    }
    return true;
}

bool samples_are_resolved(const Samples *samples) {
    return spans_slowest(samples) &&
           !observables_are_equilibrating(engine_observables(samples->engine));
}

// The observable's own series needs to span only half as many correlation times, as this is one
// more noisy test to pass.
bool samples_lack_error(const Samples *samples, size_t observable) {
    const BlockAverage *values = &samples->of[observable].values;
    const bool is_constant = values->count > 1 && values->squares == 0;
    if (samples->sim->observables[observable].span == KS_RUNNING_MEAN &&
        isnan(engine_observables(samples->engine)->values[observable]))
        return isfinite(engine_observables(samples->engine)->raw[observable]);
    return values->count > 0 && !is_constant &&
           !(spans_slowest(samples) && block_average_spans(values, MIN_CORRELATION_TIMES / 2.0));
}

MeanWithError samples_estimate(const Samples *samples, size_t observable) {
    const double last = engine_observables(samples->engine)->values[observable];
    const bool is_running_mean = samples->sim->observables[observable].span == KS_RUNNING_MEAN;
    if (!is_averaged(samples, observable) || (is_running_mean && isnan(last)))
        return (MeanWithError){last, NAN};
    const BlockAverage *values = &samples->of[observable].values;
    return (MeanWithError){
        block_average_estimate(values).mean,
        samples_lack_error(samples, observable) ? NAN : block_average_upper_error(values)};
}
