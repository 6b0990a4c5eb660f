#include "sweep/samples.h"

#include "core/equilibration.h"

typedef struct {
    BlockAverage values;
    BlockAverage sizes; // The absolute values.
    double sum;         // Of the values.
} Record;

struct Samples {
    const Engine *engine;
    const KsSim *sim;
    Record of[]; // For each observable.
};

Samples *samples_begin(Engine *engine) {
    const KsSim *sim = engine_sim(engine);
    Samples *samples = g_malloc0(sizeof(Samples) + sim->observables_count * sizeof(Record));
    samples->engine = engine;
    samples->sim = sim;
    engine_clear_averages(engine);
    return samples;
}

void samples_free(Samples *samples) {
    g_free(samples);
}

// Of a total, or of a sim that finishes, what counts is where it ends up.
static bool is_averaged(const Samples *samples, size_t observable) {
    return !samples->sim->finishes && samples->sim->observables[observable].span != KS_SO_FAR;
}

// A running mean is turned back into what each step has added to it. Those have the same mean, and
// their scatter gives its error. They start again whenever the engine starts the mean again.
void samples_add(Samples *samples) {
    const Equilibration *equilibration = engine_observables(samples->engine)->equilibration;
    for (size_t i = 0; i < samples->sim->observables_count; i++) {
        Record *record = &samples->of[i];
        const bool is_running_mean = samples->sim->observables[i].span == KS_RUNNING_MEAN;
        double value = engine_observables(samples->engine)->raw[i];
        if (is_running_mean && equilibration && equilibration->window_steps == 0) {
            *record = (Record){0};
            continue;
        }
        if (!is_averaged(samples, i) || !isfinite(value))
            continue;
        if (is_running_mean)
            value = (record->values.count + 1) * value - record->sum;
        else
            block_average_add(&record->sizes, fabs(value));
        record->sum += value;
        block_average_add(&record->values, value);
    }
}

double samples_correlation_time(const Samples *samples) {
    double longest = NAN;
    for (size_t i = 0; i < samples->sim->observables_count; i++)
        longest = fmax(longest, block_average_correlation_time(&samples->of[i].sizes));
    return longest;
}

// A slow mode that shows plainly in one observable is also in the others, under their noise. So
// the slowest decides for all.
static bool spans_slowest(const Samples *samples) {
    for (size_t i = 0; i < samples->sim->observables_count; i++) {
        const BlockAverage *sizes = &samples->of[i].sizes;
        if (sizes->count > 0 && !block_average_spans(sizes, MIN_CORRELATION_TIMES))
            return false;
    }
    return true;
}

bool samples_are_resolved(const Samples *samples) {
    return spans_slowest(samples) &&
           !observables_are_equilibrating(engine_observables(samples->engine));
}

// The observable's own series gets half the length, as it is one more noisy test to pass.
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
