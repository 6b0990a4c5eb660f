// Sorts a sweep's rows into curves. A curve runs along one axis, and there is one curve for each
// value of the other axis.
#ifndef SWEEP_SWEEP_CURVES_H
#define SWEEP_SWEEP_CURVES_H

#include "sweep/sweep.h"

// Returns the index of the axis that the curves run along.
size_t sweep_x_axis(const Sweep *sweep);
size_t sweep_curve_count(const Sweep *sweep);

// Returns a name such as "size=64", or "" if the sweep has one axis. The caller frees it.
char *sweep_curve_name(const Sweep *sweep, size_t curve);

// Returns pointers to the curve's rows, from left to right. The caller frees the array.
GPtrArray *sweep_curve(const Sweep *sweep, size_t curve);

// Fits Amdahl's law to the curve's median wall times, in milliseconds. The result is NaN unless the
// curve runs along the parameter `groups`.
Amdahl sweep_amdahl(const Sweep *sweep, size_t curve);

// Returns where an observable's curve crosses the one before it. The result is NaN if they do not
// clearly cross, or if the observable does not declare that its curves do.
MeanWithError sweep_crossing(const Sweep *sweep, size_t curve, size_t observable);

#endif
