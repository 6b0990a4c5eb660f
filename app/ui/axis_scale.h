// One axis of a plot: its range, its ticks, and where values lie on it.
#ifndef UI_AXIS_SCALE_H
#define UI_AXIS_SCALE_H

#include "base/text.h"
#include "kernelscope/sim.h"

// On a log scale, the first three are logarithms.
typedef struct {
    double min, max;
    double tick;              // The distance between ticks: 1, 2 or 5 times a power of ten.
    double from, to;          // Where min and max are on screen. For the caller to set.
    double base;              // Of the logarithms, or 0.
    const char *const *names; // Of the ticks at 0, 1, 2 and so on, in place of numbers. Or NULL.
} Scale;

// For data from `low` to `high`, with a share of that to spare at each end.
Scale scale_for(KsAxis axis, double low, double high, double margin, int max_ticks);

// A log scale whose ticks are powers of two.
Scale scale_in_twos(double low, double high, double margin, int max_ticks);
Scale scale_of_names(const char *const *names);

// A value beyond the ends is moved to the end.
double scale_place(const Scale *scale, double value);

// Tick number i, counted from the lowest. False past the highest.
bool scale_tick(const Scale *scale, int i, double *value, ShortString *label);

#endif
