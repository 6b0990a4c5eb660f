// Decides how many of a sweep's points are measured at a time. A small launch leaves most of a
// device idle, and the launches of other points can run there meanwhile.
#ifndef SWEEP_CONCURRENCY_H
#define SWEEP_CONCURRENCY_H

#include "sweep/sweep.h"

// Returns how many points the device has room for, or 1 if the sweep is about speed, which they
// would take from one another. It tries a few steps, and so may choose the sweep's device.
unsigned sweep_concurrency(Sweep *sweep);

#endif
