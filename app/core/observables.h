// The values of a sim's observables: the latest ones, and their recent history for plots.
#ifndef CORE_OBSERVABLES_H
#define CORE_OBSERVABLES_H

#include "core/equilibration.h"

enum { HISTORY_LENGTH = 600 };

// A sample is the number of a step, followed by the value of each observable.
typedef struct {
    double *samples;    // A ring buffer of HISTORY_LENGTH samples.
    size_t taken;       // How many samples have been added in all.
    uint64_t last_step; // The step of the latest sample.
    double last_time;   // When the latest sample was added, as now() gives it.
} History;

typedef struct {
    const KsSim *sim;
    double *raw;    // The values as the sim's `observe` wrote them.
    double *values; // The values to show, in which a running mean is NaN until it has settled.
    Equilibration *equilibration; // NULL if the sim has no running mean that must settle.
    History history;
} Observables;

// Allocates the arrays for a sim. observables_clear() frees them.
Observables observables_new(const KsSim *sim);
void observables_clear(Observables *observables);

// Forgets all values and the history. `saved` is a snapshot's equilibration, or NULL.
void observables_restart(Observables *observables, const Equilibration *saved);

// Fills in `values`, once the sim has written `raw`. `ends_step` is false after a measurement that
// took no step, which must not count towards equilibration.
void observables_update(Observables *observables, bool ends_step);

// Whether `values` leaves out a running mean that has not settled.
bool observables_are_equilibrating(const Observables *observables);

// Adds the present values to the history.
void observables_sample(Observables *observables, uint64_t step);

// Copies the values and the history from a sim with the same number of observables.
void observables_copy(Observables *to, const Observables *from);

// Returns a copy of the history up to `step`. The caller frees its samples.
History observables_history_until(const Observables *observables, uint64_t step);

#endif
