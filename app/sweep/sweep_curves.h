// A sweep's rows, sorted into curves. A curve runs along one axis, and there is one for each value
// of the other.
#ifndef SWEEP_SWEEP_CURVES_H
#define SWEEP_SWEEP_CURVES_H

#include "sweep/sweep.h"

size_t sweep_x_axis(const Sweep *sweep);
size_t sweep_curve_count(const Sweep *sweep);
char *sweep_curve_name(const Sweep *sweep, size_t curve); // "size=64", or "" if it is alone.
GPtrArray *sweep_curve(const Sweep *sweep, size_t curve); // Its rows, from left to right.

// Of the median wall time, in milliseconds. NaN unless the curve runs over `groups`.
Amdahl sweep_amdahl(const Sweep *sweep, size_t curve);

#endif
