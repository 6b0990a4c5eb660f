// Has a sweep's points measured, and hands them over in order. If several run side by side, each
// has a thread that opens the device for itself, which on CUDA gives it a stream of its own.
#ifndef SWEEP_SCHEDULER_H
#define SWEEP_SCHEDULER_H

#include "sweep/sweep.h"

typedef struct Scheduler Scheduler;

// Sets the sweep's `side_by_side`, and starts the threads if that is more than 1.
Scheduler *scheduler_new(Sweep *sweep);

// Interrupts the points that are still under way.
void scheduler_free(Scheduler *scheduler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scheduler, scheduler_free)

// Waits for the next point, showing its progress, and adds its row to the sweep. Returns false as
// sweep_measure() does. After an interrupt, it still returns the points that were complete.
bool scheduler_next(Scheduler *scheduler, GError **error);

#endif
