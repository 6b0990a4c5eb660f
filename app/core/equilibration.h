// Finds the end of a sim's approach to equilibrium, so that its running means can leave that out.
//
// It follows the magnitude of each KS_NOW observable over a window: the steps that the sim's
// KS_AVERAGE buffers cover. If the window began with values that the later steps show to be
// outliers, the window starts again. The running means have settled once the window spans many
// correlation times.
#ifndef CORE_EQUILIBRATION_H
#define CORE_EQUILIBRATION_H

#include "base/statistics.h"
#include "kernelscope/sim.h"

// Every field is a double, so that a checkpoint can store it as an array.
typedef struct Equilibration {
    double dropped_steps; // The steps between the last reset and the start of the window.
    double window_steps;
    double has_settled;    // 1 or 0.
    BlockAverage series[]; // One for each of the sim's observables.
} Equilibration;

// Returns the size in bytes of a sim's Equilibration. That is 0 if the sim has nothing to wait for:
// no running mean, or no KS_NOW observable.
size_t equilibration_size(const KsSim *sim);

// Forgets every step, after a change that moves the equilibrium.
void equilibration_reset(Equilibration *equilibration, const KsSim *sim);

// Adds a step. If that leaves `window_steps` at 0, the window starts again with the next step.
void equilibration_add(Equilibration *equilibration, const KsSim *sim, const double *observables);

// Whether all the counts are whole numbers in range. A checkpoint may have been edited.
bool equilibration_is_valid(const Equilibration *equilibration, const KsSim *sim);

#endif
