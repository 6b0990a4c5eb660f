// Collects the observables of one run of a sweep, step by step, and estimates their means and
// standard errors. Successive steps are correlated, which the errors allow for.
#ifndef SWEEP_SAMPLES_H
#define SWEEP_SAMPLES_H

#include "base/statistics.h"
#include "core/engine.h"

// A run shorter than this many correlation times underrates that time, and so its errors.
enum { MIN_CORRELATION_TIMES = 200 };

typedef struct Samples Samples;

// Starts collecting from `engine`, which must outlive the samples. It also restarts the engine's
// running means, so that they cover the same steps.
Samples *samples_begin(Engine *engine);
void samples_free(Samples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Samples, samples_free)

// Adds the step that the engine has just taken.
void samples_add(Samples *samples);

// Returns the longest correlation time of the observables' absolute values, in steps. NaN if no
// observable is averaged.
double samples_correlation_time(const Samples *samples);

// Whether the run spans MIN_CORRELATION_TIMES of the longest correlation time, and its running
// means have reached equilibrium.
bool samples_are_resolved(const Samples *samples);

// Whether the observable is averaged over steps, and the run was too short to give it an error.
// This can hold for one observable alone, if its sign changes more slowly than its magnitude.
bool samples_lack_error(const Samples *samples, size_t observable);

// Returns the observable's mean and standard error. The error is NaN if the run was too short. An
// observable that is not averaged gives its last value, with an error of NaN.
MeanWithError samples_estimate(const Samples *samples, size_t observable);

#endif
