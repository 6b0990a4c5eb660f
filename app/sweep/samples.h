// The observables of one run of a sweep, step by step, and the means and errors that they give.
#ifndef SWEEP_SAMPLES_H
#define SWEEP_SAMPLES_H

#include "base/statistics.h"
#include "core/engine.h"

// A shorter run underrates its correlation time, and with that its error.
enum { MIN_CORRELATION_TIMES = 200 };

typedef struct Samples Samples;

// Starts the engine's running means again, so that they cover the same steps.
Samples *samples_begin(Engine *engine);
void samples_free(Samples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Samples, samples_free)

// Adds the step that the engine has just taken.
void samples_add(Samples *samples);

// In steps: the longest among the observables, with their signs left out. NaN if there are none.
double samples_correlation_time(const Samples *samples);

// Whether the run spans MIN_CORRELATION_TIMES of that, and its running means have settled.
bool samples_are_resolved(const Samples *samples);

// Whether the observable is averaged over steps, and has no error as the run was too short. That
// can be so for one observable alone, whose sign is slower to change than its size.
bool samples_lack_error(const Samples *samples, size_t observable);

MeanWithError samples_estimate(const Samples *samples, size_t observable);

#endif
