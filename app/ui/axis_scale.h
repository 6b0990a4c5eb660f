// One axis of a plot: its range, its ticks, and the mapping from values to the screen.
#ifndef UI_AXIS_SCALE_H
#define UI_AXIS_SCALE_H

#include "base/text.h"
#include "kernelscope/sim.h"

// On a log scale, `min`, `max` and `tick` are logarithms.
typedef struct {
    double min, max;
    double tick;     // The distance between ticks. If linear, 1, 2 or 5 times a power of ten.
    double from, to; // Where `min` and `max` are on screen. The caller sets these.
    double base;     // The base of the logarithms, or 0 for a linear scale.
    const char *const *names; // Labels for the ticks at 0, 1, 2 and so on, or NULL for numbers.
} Scale;

// Returns a scale for data from `low` to `high`, with the fraction `margin` of that range added at
// each end. If the axis has a range of its own, that is used instead, with no margin.
Scale scale_for(KsAxis axis, double low, double high, double margin, int max_ticks);

// Returns a log scale whose ticks are powers of two. The arguments are those of scale_for().
Scale scale_log2(double low, double high, double margin, int max_ticks);

// Returns a scale with one tick for each name. It borrows `names`, which ends with NULL.
Scale scale_categorical(const char *const *names);

// Returns where a value lies on screen. A value outside the range is clamped to it.
double scale_position(const Scale *scale, double value);

// Gives the value and label of tick `i`, counted from the lowest. Returns false past the highest.
bool scale_tick(const Scale *scale, int i, double *value, ShortString *label);

#endif
